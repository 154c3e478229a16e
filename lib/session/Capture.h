// Collects what user code and shell commands write, for a Listener. Text is held back for a moment,
// so that many small writes make one call.
#pragma once

#include "curepl/Listener.h"
#include "protocol/Channel.h"
#include "protocol/RelayMessages.h"
#include <array>
#include <functional>

namespace curepl {

class Capture {
public:
  using Stream = Listener::Stream;

  explicit Capture(Listener &Receiver);

  /// What to give a process as that stream.
  Descriptor takeWritingEnd(Stream Of) { return std::move(Pipes[static_cast<size_t>(Of)].Writing); }
  /// Opens the channel for a new executor, and returns the executor's end.
  llvm::Expected<Channel> openRelay();

  /// Readable when `serve` has something to do.
  int descriptor() const { return Watch.get(); }
  void serve(llvm::function_ref<RelayReply(const Relayed &)> Answer);

  /// Adds text after all that has been written so far.
  void print(Stream To, llvm::StringRef Text);
  /// Delivers all that has been written so far, after which the receiver may be told something
  /// else.
  Listener &flush();

private:
  struct Pipe {
    Descriptor Reading;
    Descriptor Writing;
  };

  void watch(int Readable) const;
  void readPipes();
  void hold(Stream To, llvm::StringRef Text);
  void deliver();

  Listener &Receiver;
  Descriptor Watch;
  Descriptor Timer;
  std::array<Pipe, 2> Pipes;
  Channel Relay;
  Stream HeldFor = Stream::Output;
  std::string Held;
  bool TimerRuns = false;
};

} // namespace curepl
