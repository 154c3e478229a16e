// Cuts lines into the inputs that are compiled, the same way for a terminal and for a pipe.
#pragma once

#include "input/Completeness.h"
#include "input/Macros.h"
#include "llvm/ADT/SmallVector.h"

namespace curepl {

struct Chunk {
  std::string Text;
  bool HasCode = true;
  /// No later line has been read, so it can be reopened.
  bool MayContinue = false;
};

class Chunker {
public:
  /// Returns the inputs that the line completes: at most one that was waiting, then its own.
  llvm::SmallVector<Chunk, 2> addLine(llvm::StringRef Line);

  /// The first inputs with code that these lines would complete, if nothing is open now. Looks no
  /// further than a directive, or a line for which `Stops` holds.
  std::vector<Chunk> foresee(llvm::StringRef Lines, size_t Count,
                             llvm::function_ref<bool(llvm::StringRef)> Stops);

  /// Gives up waiting, and returns what there is.
  std::optional<Chunk> flush();

  /// Drops the open input, this line of it, and those that are still to come until all that it
  /// opened is closed.
  void abandon(llvm::StringRef Line);

  /// Takes back the last input, which the compiler has judged differently.
  void reopen(llvm::StringRef Text, Completeness Found);

  void forgetMacros() { Known = {}; }
  /// Takes note of the macros that an earlier input defines.
  void learnMacros(llvm::StringRef Text);

  bool isEmpty() const { return !Open && !Abandoned; }
  /// The next line is C++ whatever it looks like.
  bool isUnfinished() const {
    return Abandoned || (Open && (Judged == Completeness::Unfinished || !Held.empty()));
  }
  /// Ending here would cut a construct short.
  bool needsMore() const { return isUnfinished() || (Open && Judged == Completeness::Head); }
  /// A closing bracket did not match in the last input.
  bool wasBroken() const { return Broken; }
  size_t depth() const { return Open ? Open->Typed.depth() : 0; }
  llvm::StringRef text() const { return Open ? Open->Typed.text() : ""; }

private:
  struct OpenInput {
    Outline Typed;
    /// What is judged: the same lines with their macros expanded.
    Outline Expanded;
    /// The last lines, while they are cut short and cannot be expanded.
    std::string Unexpanded;
  };

  bool belongsToWaitingInput(llvm::StringRef Line) const;
  void append(llvm::StringRef Line);
  void expand(llvm::StringRef Line);

  Macros Known;
  std::optional<OpenInput> Open;
  std::optional<Outline> Abandoned;
  /// An #if after a waiting input, until the code in it shows which input it belongs to.
  std::vector<std::string> Held;
  Completeness Judged = Completeness::Complete;
  bool Broken = false;
};

} // namespace curepl
