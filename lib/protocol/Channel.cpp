#include "protocol/Channel.h"

#include "support/Error.h"
#include "support/Poll.h"
#include "llvm/Support/Errno.h"
#include <sys/socket.h>

namespace curepl {
namespace {

/// Far above any object file or fatbinary; a longer message means that the stream is damaged.
constexpr uint64_t MaxMessageSize = uint64_t{1} << 32;

/// The header of one sendmsg or recvmsg call, with room for one descriptor.
struct Envelope {
  Envelope(void *Data, size_t Size) : Part{Data, Size} {
    Header.msg_iov = &Part;
    Header.msg_iovlen = 1;
  }
  void makeRoomForDescriptor() {
    Header.msg_control = Control;
    Header.msg_controllen = sizeof Control;
  }

  iovec Part;
  msghdr Header{};
  alignas(cmsghdr) char Control[CMSG_SPACE(sizeof(int))]{};
};

} // namespace

bool Channel::isReadable() const { return hasEvent(Socket.get(), POLLIN); }
bool Channel::hasEnded() const { return hasEvent(Socket.get(), 0); }

llvm::Expected<std::pair<Channel, Channel>> Channel::createPair() {
  int Ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends) != 0)
    return systemFailure("cannot create a socket");
  return std::pair(Channel(Descriptor(Ends[0])), Channel(Descriptor(Ends[1])));
}

void Channel::sendFrame(llvm::StringRef Frame, int Attached) const {
  for (size_t Sent = 0; Sent < Frame.size();) {
    Envelope Out(const_cast<char *>(Frame.data() + Sent), Frame.size() - Sent);
    if (Attached >= 0 && Sent == 0) {
      Out.makeRoomForDescriptor();
      cmsghdr *Control = CMSG_FIRSTHDR(&Out.Header);
      *Control = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
      std::memcpy(CMSG_DATA(Control), &Attached, sizeof Attached);
    }
    const ssize_t Count =
        llvm::sys::RetryAfterSignal(-1, sendmsg, Socket.get(), &Out.Header, MSG_NOSIGNAL);
    if (Count < 0)
      return;
    Sent += Count;
  }
}

bool Channel::receiveExactly(void *Into, size_t Size) {
  for (size_t Received = 0; Received < Size;) {
    Envelope In(static_cast<char *>(Into) + Received, Size - Received);
    In.makeRoomForDescriptor();
    const ssize_t Count =
        llvm::sys::RetryAfterSignal(-1, recvmsg, Socket.get(), &In.Header, MSG_CMSG_CLOEXEC);
    if (Count <= 0)
      return false;
    if (const cmsghdr *Control = CMSG_FIRSTHDR(&In.Header)) {
      int Number = -1;
      std::memcpy(&Number, CMSG_DATA(Control), sizeof Number);
      Attachment = Descriptor(Number);
    }
    Received += Count;
  }
  return true;
}

std::optional<std::string> Channel::receiveBytes() {
  uint64_t Size = 0;
  if (!receiveExactly(&Size, sizeof Size) || Size > MaxMessageSize)
    return std::nullopt;
  std::string Bytes(Size, '\0');
  if (!receiveExactly(Bytes.data(), Size))
    return std::nullopt;
  return Bytes;
}

} // namespace curepl
