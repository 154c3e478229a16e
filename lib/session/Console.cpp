#include "session/Console.h"

#include "llvm/Support/raw_ostream.h"
#include <fcntl.h>

using namespace llvm;

namespace curepl {
namespace {

void write(const Descriptor &To, const Twine &Text) {
  raw_fd_ostream Out(To.get(), /*shouldClose=*/false, /*unbuffered=*/true);
  Out << Text.str();
  // There is nowhere left to report a stream that is closed or full.
  Out.clear_error();
}

Console::Stream copyOf(int Standard) {
  return std::make_shared<Descriptor>(fcntl(Standard, F_DUPFD_CLOEXEC, 3));
}

} // namespace

Console::Console(bool Colour)
    : Colour(Colour), Outs{copyOf(STDOUT_FILENO)}, Errs{copyOf(STDERR_FILENO)} {}

void Console::print(const Twine &Text) const { write(*out(), Text); }

void Console::printDiagnostic(const Twine &Text) const { write(*err(), Text); }

void Console::labelled(StringRef Label, StringRef Style, const Twine &Message) const {
  if (Colour && Errs.size() == 1)
    printDiagnostic("\033[" + Style + "m" + Label + ":\033[0m " + Message + "\n");
  else
    printDiagnostic(Label + ": " + Message + "\n");
}

void Console::redirect(std::vector<Stream> &Stack, Stream To) {
  if (To)
    Stack.push_back(std::move(To));
  else if (Stack.size() > 1)
    Stack.pop_back();
}

} // namespace curepl
