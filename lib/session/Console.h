// Where a session's standard output and standard error go, its own messages included: to this
// process's, to a Listener, or to the files that they are redirected to.
#pragma once

#include "curepl/Options.h"
#include "session/Capture.h"
#include "session/Interrupts.h"
#include "llvm/ADT/Twine.h"
#include <memory>
#include <vector>

namespace curepl {

class Console {
public:
  using Stream = std::shared_ptr<const Descriptor>;

  Console(const Options &Chosen, Interrupts &Keys);

  void print(const llvm::Twine &Text) const;
  void printDiagnostic(const llvm::Twine &Text) const;
  /// The advice becomes a note.
  void error(const llvm::Twine &Message, const llvm::Twine &Advice = "") const;
  /// For an error that is already rendered.
  void reportError(llvm::StringRef Summary, llvm::StringRef Report) const;
  void warning(const llvm::Twine &Message) const {
    printDiagnostic(labelled("warning", "1;35", Message));
  }
  void note(const llvm::Twine &Message) const {
    printDiagnostic(labelled("note", "1;36", Message));
  }

  const Stream &out() const { return Outs.back(); }
  const Stream &err() const { return Errs.back(); }
  /// With no stream, undoes the latest redirection.
  void redirectOut(Stream To) { redirect(Outs, std::move(To)); }
  bool isOutRedirected() const { return Outs.size() > 1; }
  void redirectErr(Stream To) { redirect(Errs, std::move(To)); }

  /// Null without a Listener.
  Capture *capture() const { return Captured.get(); }
  /// Hands the Listener, if there is one, what is waiting for it.
  void serve() const;
  void flush() const;

  /// The value that the running input prints is a cell's result.
  bool ExpectsResult = false;

private:
  std::string labelled(llvm::StringRef Label, llvm::StringRef Style,
                       const llvm::Twine &Message) const;
  void write(const Stream &To, const llvm::Twine &Text) const;
  RelayReply answer(const Relayed &Message) const;
  static void redirect(std::vector<Stream> &Stack, Stream To);

  bool Colour;
  const Interrupts &Keys;
  std::unique_ptr<Capture> Captured;
  std::vector<Stream> Outs;
  std::vector<Stream> Errs;
};

} // namespace curepl
