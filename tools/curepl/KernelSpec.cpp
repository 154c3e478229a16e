#include "KernelSpec.h"

#include "support/Environment.h"
#include "support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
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

std::string kernelBeside(StringRef Program) {
  return (sys::path::parent_path(Program) + "/curepl-kernel").str();
}

Expected<std::string> installKernelSpec(const CommandLine &Command) {
  const std::string Kernel = kernelBeside(Command.Session.Program);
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

std::string findKernelSpec(StringRef Program) {
  const std::string Listed = environmentVariable("JUPYTER_PATH");
  std::vector<std::string> Folders;
  for (const StringRef Folder : split(Listed, ':'))
    Folders.push_back(Folder.str());
  // Jupyter puts its own environment before the user's folder.
  for (const char *Variable : {"VIRTUAL_ENV", "CONDA_PREFIX"})
    if (const std::string Prefix = environmentVariable(Variable); !Prefix.empty())
      Folders.push_back(jupyterFolder(Prefix));
  const std::string OwnPrefix = sys::path::parent_path(sys::path::parent_path(Program)).str();
  append_values(Folders, jupyterFolder(""), jupyterFolder(OwnPrefix), jupyterFolder("/usr/local"),
                jupyterFolder("/usr"));
  for (const std::string &Folder : Folders)
    if (std::string File = Folder + "/kernels/curepl/kernel.json"; sys::fs::exists(File))
      return File;
  return {};
}

std::string programOfKernelSpec(StringRef File) {
  const auto Text = MemoryBuffer::getFile(File);
  if (!Text)
    return {};
  const std::optional<json::Value> Spec = expectedToOptional(json::parse((*Text)->getBuffer()));
  const json::Object *Fields = Spec ? Spec->getAsObject() : nullptr;
  const json::Array *Arguments = Fields ? Fields->getArray("argv") : nullptr;
  if (!Arguments || Arguments->empty())
    return {};
  return Arguments->front().getAsString().value_or("").str();
}

} // namespace curepl
