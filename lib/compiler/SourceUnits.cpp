#include "compiler/SourceUnits.h"

#include "compiler/frontend/Frontend.h"
#include "support/Error.h"
#include "support/SymbolNames.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/BuryPointer.h"

using namespace llvm;

namespace curepl {
namespace {

Expected<std::unique_ptr<Frontend>> startFrontend(StartCompiler Config, const SourceUnit &Unit,
                                                  LLVMContext &Context) {
  Config.Redefine = false;
  Config.Headers = Unit.Headers;
  CompileReply Ignored;
  if (auto Precompiled = expectedToOptional(Frontend::create(Config, Context, Ignored)))
    return std::move(*Precompiled);
  // Read as text, the headers show what is wrong with them.
  Config.Headers.clear();
  return Frontend::create(Config, Context, Ignored);
}

bool isStrongDefinition(const GlobalValue *Symbol) {
  return Symbol && Symbol->hasExternalLinkage() && !Symbol->isDeclaration();
}

Error link(ParsedInput &Whole, ParsedInput Part) {
  // LLVM would end the process over this.
  for (const GlobalValue &Symbol : Part.Module->global_values())
    if (isStrongDefinition(&Symbol) &&
        isStrongDefinition(Whole.Module->getNamedValue(Symbol.getName())))
      return failure("link: '" + sourceName(Symbol.getName()) + "' is defined in two files");
  if (Linker::linkModules(*Whole.Module, std::move(Part.Module)))
    return failure("link: the files do not fit together");
  for (DeviceHandle &Each : Part.Handles)
    if (!is_contained(Whole.Handles, Each))
      Whole.Handles.push_back(std::move(Each));
  append_range(Whole.Exported, Part.Exported);
  Whole.Managed.insert_range(Part.Managed.keys());
  return Error::success();
}

} // namespace

Expected<bool> addSourceUnits(ParsedInput &Whole, const StartCompiler &Session,
                              const CompileInput &Input, CompileReply &Reply) {
  for (const auto &[Index, Unit] : enumerate(Input.Units)) {
    Expected<std::unique_ptr<Frontend>> Front =
        startFrontend(Session, Unit, Whole.Module->getContext());
    if (!Front)
      return Front.takeError();
    CompileInput File = Input;
    File.Text = Unit.Text;
    File.IncludeFolders = Unit.IncludeFolders;
    CompileReply Own;
    std::optional<ParsedInput> Part =
        (*Front)->compile(File, Own, (VersionSuffix + "file" + Twine(Index)).str());
    BuryPointer(std::move(*Front));
    append_range(Reply.Diagnostics, Own.Diagnostics);
    append_range(Reply.Comments, Own.Comments);
    append_range(Reply.Pragmas, Own.Pragmas);
    append_range(Reply.Files, Own.Files);
    if (!Part)
      return false;
    if (Error Failed = link(Whole, std::move(*Part)))
      return Failed;
  }
  return true;
}

} // namespace curepl
