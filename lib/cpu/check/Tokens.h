// Follows values that were read from unset shared memory, so that only their use is reported.
//
// A register that can hold such a value gets a second one for its token: zero for a good value, and
// otherwise the checker's name for the read that it came from.
#pragma once

#include "cpu/flow/Program.h"

namespace curepl::cpu {

class Tokens {
public:
  /// `Reads` says which steps give tokens. New steps go to the end of `Out`.
  Tokens(Program &Code, std::vector<Step> &Out, llvm::function_ref<bool(const Step &)> Reads);

  /// The constant zero for a value that is always good.
  Source of(const Source &Value) const;
  /// A token if any of the values has one.
  Source ofAny(llvm::ArrayRef<Source> Values);
  /// A token if each of the values has one.
  Source ofAll(llvm::ArrayRef<Source> Values);

  void set(unsigned Register, const Source &Token, const std::optional<Source> &Guard = {});
  /// Goes before the pure step itself.
  void propagate(const Step &Each);
  /// Gives a token to each register that may be read before it is written.
  void initialise();

private:
  Source compute(llvm::StringRef Opcode, llvm::ArrayRef<Source> Sources);
  Source either(const Source &First, const Source &Second);
  Source both(const Source &First, const Source &Second);
  Source choose(const Source &IfTrue, const Source &IfFalse, const Source &Condition);
  Source ofResult(const Step &Each);

  Program &Code;
  std::vector<Step> &Out;
  /// By register; NoRegister where there is none.
  std::vector<unsigned> Holders;
};

} // namespace curepl::cpu
