#include "session/Capture.h"

#include "llvm/Support/ConvertUTF.h"
#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/timerfd.h>

using namespace llvm;

namespace curepl {
namespace {

constexpr size_t MaxHeld = 256 << 10;
constexpr long HoldNanoseconds = 25'000'000;

/// The length of the text without a last character that is cut short.
size_t wholeCharacters(StringRef Text) {
  for (size_t Back = 1; Back <= std::min<size_t>(3, Text.size()); ++Back)
    if (const auto Byte = static_cast<UTF8>(Text[Text.size() - Back]); (Byte & 0xc0) != 0x80)
      return getNumBytesForUTF8(Byte) > Back ? Text.size() - Back : Text.size();
  return Text.size();
}

} // namespace

Capture::Capture(Listener &Receiver)
    : Receiver(Receiver), Watch(epoll_create1(EPOLL_CLOEXEC)),
      Timer(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK)) {
  watch(Timer.get());
  for (Pipe &Each : Pipes) {
    int Ends[] = {-1, -1};
    std::ignore = pipe2(Ends, O_CLOEXEC);
    Each = {Descriptor(Ends[0]), Descriptor(Ends[1])};
    watch(Each.Reading.get());
  }
}

void Capture::watch(int Readable) const {
  epoll_event Wanted{EPOLLIN, {.fd = Readable}};
  epoll_ctl(Watch.get(), EPOLL_CTL_ADD, Readable, &Wanted);
}

Expected<Channel> Capture::openRelay() {
  auto Ends = Channel::createPair();
  if (!Ends)
    return Ends.takeError();
  Relay = std::move(Ends->first);
  watch(Relay.descriptor());
  return std::move(Ends->second);
}

void Capture::serve(function_ref<RelayReply(const Relayed &)> Answer) {
  std::array<epoll_event, 4> Ready{};
  const int Count = epoll_wait(Watch.get(), Ready.data(), Ready.size(), 0);
  readPipes();
  for (const epoll_event &Each : ArrayRef(Ready).take_front(std::max(Count, 0))) {
    if (uint64_t Ticks = 0;
        Each.data.fd == Timer.get() && read(Timer.get(), &Ticks, sizeof Ticks) > 0) {
      TimerRuns = false;
      deliver();
    } else if (Each.data.fd == Relay.descriptor()) {
      if (const std::optional<Relayed> Message = Relay.receive<Relayed>())
        Relay.send(Answer(*Message));
      else
        Relay = {};
    }
  }
}

/// Only what is there now, as a thread may go on writing for ever.
void Capture::readPipes() {
  for (const Stream From : {Stream::Output, Stream::Errors}) {
    const int Reading = Pipes[static_cast<size_t>(From)].Reading.get();
    int Size = 0;
    if (ioctl(Reading, FIONREAD, &Size) != 0 || Size == 0)
      continue;
    std::string Text(Size, '\0');
    Text.resize(std::max<ssize_t>(0, read(Reading, Text.data(), Text.size())));
    hold(From, Text);
  }
}

void Capture::hold(Stream To, StringRef Text) {
  if (To != HeldFor && !Held.empty())
    Receiver.print(HeldFor, std::exchange(Held, {}));
  HeldFor = To;
  Held += Text;
  if (Held.size() >= MaxHeld)
    deliver();
  if (!std::exchange(TimerRuns, true)) {
    const itimerspec Once{.it_value = {0, HoldNanoseconds}};
    timerfd_settime(Timer.get(), 0, &Once, nullptr);
  }
}

void Capture::deliver() {
  const size_t Size = wholeCharacters(Held);
  if (Size != 0)
    Receiver.print(HeldFor, std::string_view(Held).substr(0, Size));
  Held.erase(0, Size);
}

void Capture::print(Stream To, StringRef Text) {
  readPipes();
  if (!Text.empty())
    hold(To, Text);
}

Listener &Capture::flush() {
  readPipes();
  deliver();
  return Receiver;
}

} // namespace curepl
