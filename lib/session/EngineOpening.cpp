// How a session opens. Its first `#include <...>` lines are not compiled as inputs: they wait in
// the journal, and the compilers then start, or start again, from a cached PCH that has them all.
#include "session/Engine.h"

#include "input/Includes.h"

#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace curepl {

bool Engine::isOpening() const {
  return all_of(Accepted, [](const JournalEntry &Each) { return Each.Input.Text.empty(); });
}

/// The user's own headers change often, and what they declare can be entered again.
bool Engine::isCacheable(StringRef Header) const {
  return IncludeFolders.empty() && !Header.starts_with("/") &&
         none_of(Tools.userIncludeFolders(),
                 [&](StringRef Folder) { return sys::fs::exists(Folder + "/" + Header); });
}

std::vector<std::string> Engine::openingHeaders(StringRef Text) const {
  std::vector<std::string> Headers = findOpeningIncludes(Text).Headers;
  Headers.erase(find_if_not(Headers, [this](StringRef Header) { return isCacheable(Header); }),
                Headers.end());
  return Headers;
}

void Engine::expectHeaders(std::vector<std::string> Headers) {
  if (isOpening() && !Headers.empty())
    Accepted.push_back({.Input = {.Number = ++LastNumber}, .Headers = std::move(Headers)});
}

void Engine::loadHeaders() {
  if (!isOpening() || CannotStart)
    return;
  std::vector<std::string> Headers;
  for (const JournalEntry &Each : Accepted)
    append_range(Headers, Each.Headers);
  const std::vector<std::string> Loaded = Compiling.headers();
  const Compilers::Switch Result = Compiling.hasStarted() && Headers == Loaded
                                       ? Compilers::Switch::Done
                                       : Compiling.useHeaders(Headers);
  if (Result == Compilers::Switch::Done)
    return;

  // Go back to the headers that worked, and read the rest as text to show what is wrong.
  size_t Kept = 0;
  Headers.clear();
  for (; Kept < Accepted.size() && Headers.size() + Accepted[Kept].Headers.size() <= Loaded.size();
       ++Kept)
    append_range(Headers, Accepted[Kept].Headers);
  if (Headers.empty() || Headers != Loaded ||
      Compiling.useHeaders(Headers) != Compilers::Switch::Done) {
    Kept = 0;
    if (Error Failed = Compiling.usePrelude()) {
      CannotStart = true;
      Accepted.clear();
      return fail(toString(std::move(Failed)));
    }
  }
  const Journal Rest(Accepted.begin() + static_cast<ptrdiff_t>(Kept), Accepted.end());
  Accepted.resize(Kept);
  if (Result == Compilers::Switch::Interrupted)
    return fail("interrupted");
  endOpening();
  for (const JournalEntry &Each : Rest)
    if (Each.Headers.empty())
      Accepted.push_back(Each);
    else if (!Each.Typed.empty())
      transact(entryFor({.Text = Each.Typed, .Origin = Each.Input.Origin}, Each.Input.Number));
}

/// What the headers define is emitted with the first input. So that their initialisers run once,
/// whatever becomes of the user's first input, the last #include stands in as an empty one.
void Engine::endOpening(const Submission *Next) {
  loadHeaders();
  const auto Last =
      find_if(reverse(Accepted), [](const JournalEntry &Each) { return !Each.Headers.empty(); });
  if (!isOpening() || Last == Accepted.rend())
    return;
  const Journal Comments(Last.base(), Accepted.end());
  JournalEntry Entry = *Last;
  Accepted.resize(Accepted.size() - Comments.size() - 1);
  Entry.Input.Text = ";";
  if (transact(std::move(Entry), {.Next = Next}).Accepted)
    append_range(Accepted, Comments);
  else
    loadHeaders();
}

} // namespace curepl
