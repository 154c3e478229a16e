// The arguments of meta commands, and the directives of -verify.
#include "Fuzzer.h"
#include "input/CommandSyntax.h"
#include "session/Verifier.h"
#include "llvm/ADT/StringExtras.h"

using namespace curepl;
using namespace llvm;

void fuzz(StringRef Text) {
  for (const StringRef Name : {"O", "undo", "2>"})
    assert(!startsWithCommand(Text, Name) || Text.starts_with(Name));

  const auto [File, Arguments] = splitCall(Text);
  assert(Text.contains(File) && Text.contains(Arguments));
  assert(Arguments.empty() || (Arguments.front() == '(' && Arguments.back() == ')'));
  const std::string Function = functionNameFor(File);
  assert(all_of(Function, [](char Letter) { return isAlnum(Letter) || Letter == '_'; }));
  assert(Function.empty() || !isDigit(Function[0]));

  const auto [Kernel, Architecture] = splitArchitecture(Text);
  assert(Text.contains(Kernel) && Text.ends_with(Architecture));

  const SourcePlace Place{inputName(1), 1, 1};
  Verifier Expectations;
  Expectations.add({.Diagnostics = {{Severity::Error, Place, "no such name"}},
                    .Comments = {{Place, Text.str()}},
                    .StartsAsStatement = true},
                   {.Number = 1, .Text = Text.str()});
  assert(!Expectations.finish().empty() || Text.contains("expected-error"));
}
