#include "compiler/frontend/Invocation.h"

#include "support/Error.h"
#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/TextDiagnosticBuffer.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Serialization/ASTReader.h"

using namespace clang;

namespace curepl {
namespace {

/// The PCH's own path if it cannot be read, for the error to name.
std::string headerOf(const std::string &Pch, CompilerInvocation &Invocation) {
  FileManager Files({});
  DiagnosticsEngine Quiet(DiagnosticIDs::create(), Invocation.getDiagnosticOpts(),
                          new IgnoringDiagConsumer);
  std::vector<std::string> Paths{Pch};
  for (const HeaderSearchOptions::Entry &Entry : Invocation.getHeaderSearchOpts().UserEntries)
    Paths.push_back(Entry.Path + "/" + Pch);
  for (const std::string &Path : Paths)
    if (std::string Header =
            ASTReader::getOriginalSourceFile(Path, Files, RawPCHContainerReader(), Quiet);
        !Header.empty())
      return Header;
  return Pch;
}

} // namespace

llvm::Expected<std::shared_ptr<CompilerInvocation>> createInvocation(const StartCompiler &Config) {
  std::vector<const char *> Arguments;
  Arguments.reserve(Config.Arguments.size());
  for (const std::string &Argument : Config.Arguments)
    Arguments.push_back(Argument.c_str());

  DiagnosticOptions DiagnosticOpts;
  TextDiagnosticBuffer Messages;
  CreateInvocationOptions Options;
  Options.Diags = CompilerInstance::createDiagnostics(*llvm::vfs::getRealFileSystem(),
                                                      DiagnosticOpts, &Messages, false);
  std::shared_ptr<CompilerInvocation> Invocation = clang::createInvocation(Arguments, Options);
  if (Messages.err_begin() != Messages.err_end())
    return failure(Messages.err_begin()->second);
  if (!Invocation)
    return failure("the flags do not describe one compilation");
  Invocation->getHeaderSearchOpts().ModulesValidateSystemHeaders = true;
  return Invocation;
}

llvm::Expected<std::vector<std::string>> headerFolders(const StartCompiler &Config) {
  auto Invocation = createInvocation(Config);
  if (!Invocation)
    return Invocation.takeError();
  std::vector<HeaderSearchOptions::Entry> &Entries =
      (*Invocation)->getHeaderSearchOpts().UserEntries;
  // The groups are searched in turn, whatever the order of the flags.
  std::ranges::stable_sort(Entries, {}, &HeaderSearchOptions::Entry::Group);
  std::vector<std::string> Folders(Entries.size());
  std::ranges::transform(Entries, Folders.begin(), &HeaderSearchOptions::Entry::Path);
  return Folders;
}

std::string takeUserDirectives(CompilerInvocation &Invocation) {
  std::string Directives;
  llvm::erase_if(Invocation.getPreprocessorOpts().Macros, [&](const auto &Macro) {
    const auto [Name, Value] = StringRef(Macro.first).split('=');
    if (Name.starts_with("_") || Name.starts_with("CUDA") || Name == "NDEBUG")
      return false;
    const StringRef Body = Name.size() == Macro.first.size() ? "1" : Value;
    Directives +=
        (Macro.second ? "#undef " + Name + "\n" : "#define " + Name + " " + Body + "\n").str();
    return true;
  });
  PreprocessorOptions &Options = Invocation.getPreprocessorOpts();
  // Another compiler's PCH cannot be chained to ours, so its header is read in its place.
  if (const std::string Pch = std::exchange(Options.ImplicitPCHInclude, {}); !Pch.empty())
    Options.Includes.insert(Options.Includes.begin(), headerOf(Pch, Invocation));
  for (const std::string &Header : std::exchange(Options.Includes, {}))
    Directives += "#include \"" + Header + "\"\n";
  return Directives;
}

} // namespace curepl
