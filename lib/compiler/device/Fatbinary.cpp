#include "compiler/device/Fatbinary.h"

#include "support/Error.h"
#include "support/SymbolNames.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include <mutex>
#include <nvFatbin.h>
#include <nvPTXCompiler.h>

using namespace llvm;

// Set by AssemblerConstructors.ld.
using Constructor = void (*)();
extern const Constructor ConstructorsBegin[] asm("curepl_assembler_ctors_begin");
extern const Constructor ConstructorsEnd[] asm("curepl_assembler_ctors_end");

namespace curepl {
namespace {

void startAssembler() {
  static std::once_flag Started;
  std::call_once(Started, [] {
    for (const Constructor Run : reverse(ArrayRef(ConstructorsBegin, ConstructorsEnd)))
      Run();
  });
}

} // namespace

std::string explainRejection(StringRef Log, StringRef Ptx) {
  const SmallVector<StringRef> PtxLines = to_vector(split(Ptx, '\n'));
  const Regex Entry("(line ([0-9]+); )?(error|fatal) *: (.*)");
  const Regex Mangled("_Z[A-Za-z0-9_$]+");
  std::vector<std::string> Causes;
  for (const StringRef Line : split(Log, '\n')) {
    SmallVector<StringRef> Match;
    if (!Entry.match(Line, &Match) || Match[4].contains("assembly aborted"))
      continue;
    std::string Cause = Match[4].str();
    if (size_t Number = 0; to_integer(Match[2], Number) && Number - 1 < PtxLines.size())
      Cause += " in `" + PtxLines[Number - 1].trim().str() + "`";
    if (Mangled.match(Cause, &Match))
      Cause.replace(Match[0].data() - Cause.data(), Match[0].size(), sourceName(Match[0]));
    Causes.push_back(Cause);
  }
  return Causes.empty() ? Log.trim().str() : join(Causes, "; ");
}

Assembled assemble(const std::string &Ptx, StringRef Architecture,
                   const std::vector<std::string> &Flags) {
  startAssembler();
  nvPTXCompilerHandle Assembler = nullptr;
  if (nvPTXCompilerCreate(&Assembler, Ptx.size(), Ptx.c_str()) != NVPTXCOMPILE_SUCCESS)
    return {.Log = "it did not start"};
  const scope_exit Destroy([&] { nvPTXCompilerDestroy(&Assembler); });

  const std::string Target = "--gpu-name=" + Architecture.str();
  std::vector<const char *> Options{Target.c_str()};
  for (const std::string &Flag : Flags)
    Options.push_back(Flag.c_str());
  size_t Size = 0;
  std::string Log;
  if (nvPTXCompilerCompile(Assembler, static_cast<int>(Options.size()), Options.data()) !=
      NVPTXCOMPILE_SUCCESS) {
    nvPTXCompilerGetErrorLogSize(Assembler, &Size);
    Log.resize(Size);
    nvPTXCompilerGetErrorLog(Assembler, Log.data());
    return {.Log = Log};
  }
  nvPTXCompilerGetInfoLogSize(Assembler, &Size);
  Log.resize(Size);
  nvPTXCompilerGetInfoLog(Assembler, Log.data());
  nvPTXCompilerGetCompiledProgramSize(Assembler, &Size);
  std::string Cubin(Size, '\0');
  nvPTXCompilerGetCompiledProgram(Assembler, Cubin.data());
  return {Cubin, Log};
}

Expected<std::string> wrapInFatbinary(const std::string &Ptx, StringRef Cubin,
                                      StringRef Architecture) {
  const std::string Number = Architecture.substr(strlen("sm_")).str();
  const char *Options[] = {"-compress=false"};
  nvFatbinHandle Builder = nullptr;
  nvFatbinResult Result = nvFatbinCreate(&Builder, Options, std::size(Options));
  const scope_exit Destroy([&] { nvFatbinDestroy(&Builder); });

  size_t Size = 0;
  if (!Result)
    Result = nvFatbinAddCubin(Builder, Cubin.data(), Cubin.size(), Number.c_str(), "input");
  if (!Result)
    Result = nvFatbinAddPTX(Builder, Ptx.c_str(), Ptx.size() + 1, Number.c_str(), "input", "");
  if (!Result)
    Result = nvFatbinSize(Builder, &Size);
  std::string Fatbinary(Size, '\0');
  if (!Result)
    Result = nvFatbinGet(Builder, Fatbinary.data());
  if (Result)
    return failure(nvFatbinGetErrorString(Result));
  return Fatbinary;
}

} // namespace curepl
