// One end of a socket between the session and a worker, carrying whole messages.
#pragma once

#include "protocol/Codec.h"
#include "support/Descriptor.h"
#include "llvm/Support/Error.h"

namespace curepl {

class Channel {
public:
  Channel() = default;
  explicit Channel(Descriptor Socket) : Socket(std::move(Socket)) {}

  /// Two connected ends.
  static llvm::Expected<std::pair<Channel, Channel>> createPair();

  /// Sending to an end that is gone does nothing; the next receive reports it.
  template <class T> void send(const T &Message, int Attached = -1) {
    sendFrame(frame(Message), Attached);
  }
  /// The two halves of `send`. The second is safe in a signal handler.
  template <class T> static std::string frame(const T &Message) { return encode(encode(Message)); }
  void sendFrame(llvm::StringRef Frame, int Attached = -1) const;

  /// Waits for a message. Returns nothing once the other end is gone.
  template <class T> std::optional<T> receive() {
    std::optional<std::string> Bytes = receiveBytes();
    return Bytes ? decode<T>(*Bytes) : std::nullopt;
  }

  /// The descriptor that was sent with the last message.
  Descriptor takeAttached() { return std::move(Attachment); }

  /// Whether `receive` would not wait.
  bool isReadable() const;
  /// Whether the other end is gone.
  bool hasEnded() const;

  int descriptor() const { return Socket.get(); }

private:
  std::optional<std::string> receiveBytes();
  bool receiveExactly(void *Into, size_t Size);

  Descriptor Socket;
  Descriptor Attachment;
};

} // namespace curepl
