#include "Pipe.h"

#include "support/Descriptor.h"
#include "support/Limits.h"
#include "support/Poll.h"
#include <array>
#include <fcntl.h>

namespace curepl {
namespace {

/// A program that drives the session answers sooner than this.
constexpr std::chrono::milliseconds PauseBeforeIdle(10);

/// Takes not a byte more than a line, as the next may be meant for user code.
class LineReader {
public:
  LineReader() {
    if (int Ends[2]; pipe2(Ends, O_CLOEXEC) == 0) {
      CopyOut = Descriptor(Ends[0]);
      CopyIn = Descriptor(Ends[1]);
    }
  }

  /// False at the end of the input. A line that is too long anyway is cut short.
  bool readLine(std::string &Line) {
    for (Line.clear();;) {
      const std::string_view Seen = peek();
      const size_t Wanted = Seen.empty() ? 1 : std::min(Seen.find('\n'), Seen.size() - 1) + 1;
      const ssize_t Count = read(STDIN_FILENO, Bytes.data(), Wanted);
      // A late Ctrl-C and a descriptor that does not block are not the end.
      if (Count < 0 && (errno == EINTR || errno == EAGAIN)) {
        inputIsWaiting(std::chrono::milliseconds(-1));
        continue;
      }
      if (Count <= 0)
        return !Line.empty();
      const bool Ends = Bytes[Count - 1] == '\n';
      if (Line.size() <= MaxSkippedLineSize)
        Line.append(Bytes.data(), Count - Ends);
      if (Ends)
        return true;
    }
  }

  /// Some of what is waiting in a file or a pipe, which stays there.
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
  return hasEvent(STDIN_FILENO, POLLIN, Within);
}

void runPipe(Session &Interpreter) {
  LineReader Input;
  for (std::string Line; !Interpreter.hasEnded() && Input.readLine(Line);) {
    Interpreter.addLine(Line, Input.peek());
    if (!inputIsWaiting(PauseBeforeIdle))
      Interpreter.idle();
  }
  if (!Interpreter.hasEnded())
    Interpreter.endOfInput();
}

} // namespace curepl
