#include "executor/FaultReport.h"

#include "executor/Libraries.h"
#include "executor/output/ScalarText.h"
#include "support/SymbolNames.h"

using namespace llvm;

namespace curepl {
namespace {

std::string causeOf(const Fault &Happened) {
  if (!Happened.Exception.empty())
    return Happened.Exception;
  if (Happened.IsStackOverflow)
    return "stack overflow";
  switch (Happened.Signal) {
  case SIGSEGV:
    return "segmentation fault at address " +
           addressText(reinterpret_cast<void *>(Happened.Address));
  case SIGBUS:
    return "bus error";
  case SIGFPE:
    return "arithmetic fault, such as an integer division by zero";
  case SIGILL:
  case SIGTRAP:
    return "trap, or undefined behaviour that the compiler turned into one";
  case SIGABRT:
    return "aborted";
  default:
    return "interrupted";
  }
}

} // namespace

RunReport reportFault(const Fault &Happened, const Jit &Linker, const JitMemory &Memory,
                      const Device *Cuda) {
  RunReport Report{RunReport::Outcome::Failed, causeOf(Happened)};
  if (const StringRef Name = Linker.missingFunctionAt(Happened.Instruction); !Name.empty())
    Report.Message = explainMissingCudaFunction(
        "call of '" + sourceName(Name) + "', which has no definition", Cuda);
  if (Happened.IsFatal) {
    Report.Result = RunReport::Outcome::ExecutorLost;
    Report.Message += Happened.InOtherThread ? ", in another thread"
                                             : ", inside a library call that may hold a lock";
  }
  for (const uintptr_t Frame : ArrayRef(Happened.Frames).take_front(Happened.FrameCount))
    if (const std::optional<CodeAddress> Located = Memory.locate(Frame))
      Report.Backtrace.push_back(*Located);
  return Report;
}

} // namespace curepl
