// The meta commands that look at kernels: their time, their resources, their code and their bugs.
#include "session/Commands.h"

#include "input/CommandSyntax.h"
#include "support/Error.h"

using namespace llvm;

namespace curepl {

Error Commands::measure(StringRef Statement) {
  if (Statement.trim("; \t").empty())
    return failure(Prefix + Running + " takes a statement");
  Core.submit({.Text = Statement.str(),
               .Origin = RunningAt,
               .PrintValue = false,
               .Measure = Running == "time" ? Measurement::Time : Measurement::Profile});
  return Error::success();
}

Error Commands::describe(StringRef) {
  Core.describe(Running == "kernels" ? DescribeState::Topic::Kernels
                                     : DescribeState::Topic::Device);
  return Error::success();
}

Error Commands::list(StringRef Argument) {
  const auto [Kernel, Architecture] = splitArchitecture(Argument);
  if (Kernel.empty())
    return failure(Prefix + Running + " takes the name of a kernel; " + Prefix +
                   "kernels lists them");
  Expected<std::vector<std::string>> Listing =
      Core.list({Running.str(), Kernel.str()}, Architecture.str());
  if (Listing)
    Out.print(Listing->front());
  return Listing.takeError();
}

Error Commands::check(StringRef Setting) {
  if (Setting == "on" && !Core.device().IsCpu)
    return failure("kernels are checked on the CPU device; to take this session there, `" + Prefix +
                   "save FILE` and run `curepl --check < FILE`");
  return toggle(Core.CheckKernels, Setting);
}

Error Commands::debug(StringRef) {
  Out.print("Generating debug symbols: line tables are always on, and -g adds variables\n");
  Core.describe(DescribeState::Topic::Debugger);
  return Error::success();
}

} // namespace curepl
