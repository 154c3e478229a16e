// Where a session's standard output and standard error go, its own messages included.
#pragma once

#include "support/Descriptor.h"
#include "llvm/ADT/Twine.h"
#include <memory>
#include <vector>

namespace curepl {

class Console {
public:
  using Stream = std::shared_ptr<const Descriptor>;

  explicit Console(bool Colour);

  void print(const llvm::Twine &Text) const;
  void printDiagnostic(const llvm::Twine &Text) const;
  void error(const llvm::Twine &Message) const { labelled("error", "1;31", Message); }
  void warning(const llvm::Twine &Message) const { labelled("warning", "1;35", Message); }
  void note(const llvm::Twine &Message) const { labelled("note", "1;36", Message); }

  const Stream &out() const { return Outs.back(); }
  const Stream &err() const { return Errs.back(); }
  /// With no stream, undoes the latest redirection.
  void redirectOut(Stream To) { redirect(Outs, std::move(To)); }
  bool isOutRedirected() const { return Outs.size() > 1; }
  void redirectErr(Stream To) { redirect(Errs, std::move(To)); }

private:
  void labelled(llvm::StringRef Label, llvm::StringRef Style, const llvm::Twine &Message) const;

  static void redirect(std::vector<Stream> &Stack, Stream To);

  bool Colour;
  std::vector<Stream> Outs;
  std::vector<Stream> Errs;
};

} // namespace curepl
