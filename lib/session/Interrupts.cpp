#include "session/Interrupts.h"

#include "support/Poll.h"
#include "llvm/Support/Errno.h"

using namespace std::chrono;

namespace curepl {

bool Interrupts::isRaised() const { return hasEvent(Counter.get(), POLLIN); }

void Interrupts::clear() const {
  eventfd_t Count = 0;
  eventfd_read(Counter.get(), &Count);
}

void Interrupts::serveMeanwhile(int Readable, std::function<void()> Serve) {
  Served = Readable;
  Server = std::move(Serve);
}

Interrupts::Event Interrupts::wait(int Readable, std::optional<milliseconds> Limit,
                                   int Other) const {
  const auto Start = steady_clock::now();
  while (true) {
    const auto Left =
        Limit ? std::max(0ms, ceil<milliseconds>(*Limit - (steady_clock::now() - Start))) : -1ms;
    pollfd Watched[] = {
        {Readable, POLLIN, 0}, {Counter.get(), POLLIN, 0}, {Served, POLLIN, 0}, {Other, POLLIN, 0}};
    llvm::sys::RetryAfterSignal(-1, poll, +Watched, std::size(Watched), Left.count());
    if (Watched[0].revents != 0)
      return Event::Message;
    if (Watched[1].revents != 0) {
      clear();
      return Event::Interrupt;
    }
    if (Watched[3].revents != 0)
      return Event::Other;
    if (Watched[2].revents == 0 || Left == 0ms)
      return Event::Timeout;
    Server();
  }
}

} // namespace curepl
