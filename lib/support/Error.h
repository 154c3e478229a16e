// The error policy: a failure travels as an llvm::Error whose text is ready for the user, and only
// a front end prints it. Nothing that a user types may reach an abort.
#pragma once

#include "llvm/Support/Error.h"

namespace curepl {

inline llvm::Error failure(const llvm::Twine &Message) { return llvm::createStringError(Message); }

/// Puts the name of the stage that failed in front of the cause.
inline llvm::Error inStage(llvm::StringRef Stage, llvm::Error Cause) {
  if (!Cause)
    return Cause;
  return failure(Stage + ": " + toString(std::move(Cause)));
}

/// The failure of the system call that just set errno.
inline llvm::Error systemFailure(const llvm::Twine &Action) {
  return failure(Action + ": " + llvm::errnoAsErrorCode().message());
}

} // namespace curepl
