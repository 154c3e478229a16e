// The PCH stage. The prelude is precompiled once for each set of flags, and so are the headers that
// open a session, on top of what came before them. Clang refuses a PCH if any file in it has
// changed.
#pragma once

#include "protocol/CompilerMessages.h"
#include "clang/Frontend/CompilerInvocation.h"
#include "llvm/Support/Chrono.h"

namespace curepl {

class PchChain {
public:
  /// The user's directives go between the prelude and the first header, if there is a header.
  PchChain(const StartCompiler &Config, const clang::CompilerInvocation &Invocation,
           const std::string &Directives);

  /// Of the last link, whether or not it exists.
  const std::string &path() const { return Links.back().Path; }

  /// Writes the last link atomically, on top of the longest earlier one that is still good. Returns
  /// false if it cannot, for whatever reason: the headers are then read as text, which shows the
  /// reason if it lies in them.
  bool build() const;

private:
  struct Link {
    std::string Path;
    std::string Text;
    /// When its file last changed, as of the start. Later, it is the work of another session.
    llvm::sys::TimePoint<> Changed;
  };
  /// The exit status of the child that builds.
  enum class Outcome : uint8_t { Built, Failed, NeedsParent };

  /// Writes link `Last` from the texts of `First` to `Last`, on top of the link before `First`.
  Outcome generate(size_t First, size_t Last) const;
  pid_t generateInChild(size_t First, size_t Last) const;
  static Outcome await(pid_t Child);

  const StartCompiler &Config;
  const clang::CompilerInvocation &Invocation;
  std::vector<Link> Links;
};

} // namespace curepl
