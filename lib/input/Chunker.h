// Cuts lines into the inputs that are compiled, the same way for a terminal and for a pipe.
#pragma once

#include "input/Completeness.h"
#include "llvm/ADT/SmallVector.h"

namespace curepl {

struct Chunk {
  std::string Text;
  bool HasCode = true;
};

class Chunker {
public:
  /// Returns the inputs that the line completes: at most one that was waiting, then its own.
  llvm::SmallVector<Chunk, 2> addLine(llvm::StringRef Line);

  /// Gives up waiting, and returns what there is.
  std::optional<Chunk> flush();

  bool isEmpty() const { return !Open; }
  /// The next line is C++ whatever it looks like.
  bool isUnfinished() const { return Open && Judged == Completeness::Unfinished; }
  /// Ending here would cut a construct short.
  bool needsMore() const { return Open && Judged != Completeness::MayGoOn; }
  size_t depth() const { return Open ? Open->depth() : 0; }
  llvm::StringRef text() const { return Open ? Open->text() : ""; }

private:
  bool belongsToWaitingInput(llvm::StringRef Line) const;

  std::optional<Outline> Open;
  Completeness Judged = Completeness::Complete;
};

} // namespace curepl
