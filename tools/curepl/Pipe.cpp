#include "Pipe.h"

#include "support/Descriptor.h"
#include <array>
#include <fcntl.h>
#include <iostream>
#include <poll.h>

namespace curepl {
namespace {

/// A program that drives the session answers sooner than this.
constexpr std::chrono::milliseconds PauseBeforeIdle(10);

/// Shows what is waiting in a file or a pipe, and leaves it there.
class Peeker {
public:
  Peeker() {
    if (int Ends[2]; pipe2(Ends, O_CLOEXEC) == 0) {
      CopyOut = Descriptor(Ends[0]);
      CopyIn = Descriptor(Ends[1]);
    }
  }

  std::string_view peek() {
    ssize_t Count = 0;
    if (const off_t Offset = lseek(STDIN_FILENO, 0, SEEK_CUR); Offset >= 0)
      Count = pread(STDIN_FILENO, Bytes.data(), Bytes.size(), Offset);
    else if (tee(STDIN_FILENO, CopyIn.get(), Bytes.size(), SPLICE_F_NONBLOCK) > 0)
      Count = read(CopyOut.get(), Bytes.data(), Bytes.size());
    return {Bytes.data(), static_cast<size_t>(std::max<ssize_t>(Count, 0))};
  }

private:
  Descriptor CopyOut;
  Descriptor CopyIn;
  std::array<char, 4096> Bytes{};
};

} // namespace

bool inputIsWaiting(std::chrono::milliseconds Within) {
  pollfd Input{STDIN_FILENO, POLLIN, 0};
  return poll(&Input, 1, static_cast<int>(Within.count())) > 0;
}

void runPipe(Session &Interpreter) {
  // Not a byte ahead: the next line may be meant for user code.
  std::setvbuf(stdin, nullptr, _IONBF, 0);
  Peeker Waiting;
  for (std::string Line; !Interpreter.hasEnded() && std::getline(std::cin, Line);) {
    Interpreter.addLine(Line, Waiting.peek());
    if (!inputIsWaiting(PauseBeforeIdle))
      Interpreter.idle();
  }
  if (!Interpreter.hasEnded())
    Interpreter.endOfInput();
}

} // namespace curepl
