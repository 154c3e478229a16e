#include "KernelSpec.h"

#include "support/Environment.h"
#include "support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace curepl {
namespace {

std::string jupyterFolder(const std::string &Prefix) {
  if (!Prefix.empty())
    return Prefix + "/share/jupyter";
  const std::string Named = environmentVariable("JUPYTER_DATA_DIR");
  return Named.empty() ? userFolder("XDG_DATA_HOME", ".local/share") + "/jupyter" : Named;
}

} // namespace

Expected<std::string> installKernelSpec(const CommandLine &Command, StringRef Program) {
  const std::string Kernel = (sys::path::parent_path(Program) + "/curepl-kernel").str();
  if (!sys::fs::can_execute(Kernel))
    return failure("the installation is incomplete: " + Kernel + " is missing");
  json::Array Arguments{Kernel, "{connection_file}"};
  for (const std::string &Flag : Command.KernelFlags)
    Arguments.push_back(Flag);
  const json::Value Spec =
      json::Object{{"argv", std::move(Arguments)},
                   {"display_name", Command.Session.Source == Language::Cuda ? "CUDA C++ (curepl)"
                                                                             : "C++ (curepl)"},
                   {"language", "c++"}};

  const std::string Folder = jupyterFolder(Command.KernelPrefix) + "/kernels/curepl";
  if (const std::error_code Failed = sys::fs::create_directories(Folder, true, sys::fs::all_all))
    return failure("cannot create " + Folder + ": " + Failed.message());
  if (Error Failed = writeToOutput(Folder + "/kernel.json", [&](raw_ostream &Out) {
        Out << formatv("{0:2}\n", Spec);
        return Error::success();
      }))
    return Failed;
  return Folder;
}

} // namespace curepl
