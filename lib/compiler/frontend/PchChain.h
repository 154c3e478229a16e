// The PCH stage. The prelude is precompiled once for each set of flags, and so is each header that
// opens a session, on top of what came before it. Clang refuses a PCH if any file in it has
// changed.
#pragma once

#include "protocol/CompilerMessages.h"
#include "clang/Frontend/CompilerInvocation.h"

namespace curepl {

class PchChain {
public:
  /// The user's directives go between the prelude and the first header, if there is a header.
  PchChain(const StartCompiler &Config, const clang::CompilerInvocation &Invocation,
           const std::string &Directives);

  /// Of the last link, whether or not it exists.
  const std::string &path() const { return Links.back().Path; }

  /// Writes the last link, and those before it that are missing or stale, each atomically. Returns
  /// false if it cannot, for whatever reason: the headers are then read as text, which shows the
  /// reason if it lies in them.
  bool build() const;

private:
  struct Link {
    std::string Path;
    /// Empty for the prelude.
    std::string Text;
  };
  enum class Outcome : uint8_t { Built, Failed, NeedsParent };

  bool build(size_t Index) const;
  Outcome generateInChild(size_t Index) const;
  Outcome generate(size_t Index) const;

  const StartCompiler &Config;
  const clang::CompilerInvocation &Invocation;
  std::vector<Link> Links;
};

} // namespace curepl
