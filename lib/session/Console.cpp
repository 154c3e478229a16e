#include "session/Console.h"

#include "llvm/Support/raw_ostream.h"
#include <fcntl.h>

using namespace llvm;

namespace curepl {

Console::Console(const Options &Chosen, Interrupts &Keys) : Colour(Chosen.Colour), Keys(Keys) {
  if (Chosen.Receiver) {
    Captured = std::make_unique<Capture>(*Chosen.Receiver);
    Keys.serveMeanwhile(Captured->descriptor(), [this] { serve(); });
  }
  const auto Open = [this](Listener::Stream Which, int Standard) {
    return std::make_shared<Descriptor>(Captured ? Captured->takeWritingEnd(Which)
                                                 : Descriptor(fcntl(Standard, F_DUPFD_CLOEXEC, 3)));
  };
  Outs = {Open(Listener::Stream::Output, STDOUT_FILENO)};
  Errs = {Open(Listener::Stream::Errors, STDERR_FILENO)};
}

void Console::write(const Stream &To, const Twine &Text) const {
  // Nobody would empty the pipe while we filled it.
  if (Captured && (To == Outs[0] || To == Errs[0]))
    return Captured->print(To == Outs[0] ? Listener::Stream::Output : Listener::Stream::Errors,
                           Text.str());
  raw_fd_ostream Out(To->get(), /*shouldClose=*/false, /*unbuffered=*/true);
  Out << Text.str();
  // There is nowhere left to report a stream that is closed or full.
  Out.clear_error();
}

void Console::print(const Twine &Text) const { write(out(), Text); }

void Console::printDiagnostic(const Twine &Text) const { write(err(), Text); }

void Console::error(const Twine &Message, const Twine &Advice) const {
  const std::string Text = Message.str();
  reportError(StringRef(Text).split('\n').first,
              labelled("error", "1;31", Text) +
                  (Advice.str().empty() ? "" : labelled("note", "1;36", Advice)));
}

void Console::reportError(StringRef Summary, StringRef Report) const {
  if (Captured)
    Captured->flush().fail(Summary, Report);
  if (!Captured || Errs.size() > 1)
    printDiagnostic(Report);
}

std::string Console::labelled(StringRef Label, StringRef Style, const Twine &Message) const {
  if (Colour && Errs.size() == 1)
    return ("\033[" + Style + "m" + Label + ":\033[0m " + Message + "\n").str();
  return (Label + ": " + Message + "\n").str();
}

RelayReply Console::answer(const Relayed &Message) const {
  using Topic = Relayed::Topic;
  if (Message.Kind == Topic::ReadLine) {
    const std::optional<std::string> Line = Captured->flush().readLine();
    return {Line ? *Line + "\n" : "", !Line && Keys.isRaised()};
  }
  if (Message.Kind == Topic::Errors)
    printDiagnostic(Message.Text);
  else if (Message.Kind == Topic::Value && isOutRedirected())
    print(Message.Text + "\n");
  else
    Captured->flush().show(
        {Message.Text, Message.Bundle, Message.Kind == Topic::Value && ExpectsResult});
  return {};
}

void Console::serve() const {
  if (Captured)
    Captured->serve([this](const Relayed &Message) { return answer(Message); });
}

void Console::flush() const {
  if (Captured)
    Captured->flush();
}

void Console::redirect(std::vector<Stream> &Stack, Stream To) {
  if (To)
    Stack.push_back(std::move(To));
  else if (Stack.size() > 1)
    Stack.pop_back();
}

} // namespace curepl
