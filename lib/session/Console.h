// Where a session's standard output and standard error go, its own messages included.
#pragma once

#include "support/Descriptor.h"
#include "llvm/ADT/Twine.h"
#include <array>
#include <memory>
#include <vector>

namespace curepl {

class Console {
public:
  using Stream = std::shared_ptr<const Descriptor>;
  struct Streams {
    Stream Out;
    Stream Err;
  };

  explicit Console(bool Colour);

  void print(const llvm::Twine &Text) const;
  void printDiagnostic(const llvm::Twine &Text) const;
  void error(const llvm::Twine &Message) const { labelled("error", "1;31", Message); }
  void warning(const llvm::Twine &Message) const { labelled("warning", "1;35", Message); }
  void note(const llvm::Twine &Message) const { labelled("note", "1;36", Message); }

  const Streams &streams() const { return Stack.back(); }
  void redirect(Streams To) { Stack.push_back(std::move(To)); }
  void undoRedirection();

private:
  void labelled(llvm::StringRef Label, llvm::StringRef Style, const llvm::Twine &Message) const;

  bool Colour;
  std::vector<Streams> Stack;
};

} // namespace curepl
