// What a Session is made of, and the steps that lines and cells have in common.
#pragma once

#include "curepl/Session.h"
#include "input/Chunker.h"
#include "session/Commands.h"

namespace curepl {

struct Session::Parts {
  Parts(const Options &Chosen, Toolchain Tools);

  /// Reports text that is too long or has null bytes.
  bool isAcceptable(llvm::StringRef Text);
  void run(const Chunk &Input, llvm::StringRef Following = {});
  void runWaitingInput();
  void runCommand(llvm::StringRef Line, const SourcePlace &Origin = {});
  /// For when inputs were taken back, and their macros with them.
  void relearnMacros();
  void report(llvm::Error Failed);

  /// Of a cell: code with no command in it. False if it fails.
  bool runCode(llvm::StringRef Text, SourcePlace Origin, bool IsLast);

  Interrupts Keys;
  Console Out;
  Engine Core;
  Loader Files;
  Commands Meta;
  Chunker Lines;
};

inline constexpr llvm::StringLiteral ByteOrderMark = "\xef\xbb\xbf";

} // namespace curepl
