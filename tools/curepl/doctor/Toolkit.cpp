#include "doctor/Checks.h"

#include "support/ToolkitLibraries.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace curepl::doctor {
namespace {

struct OptionalLibrary {
  StringLiteral Name;
  StringLiteral File;
  StringLiteral Purpose;
  StringLiteral CondaPackage;
};

constexpr OptionalLibrary OptionalLibraries[] = {
    {"cuBLAS", toolkit::Cublas, "code that calls it", "libcublas-dev"},
    {"cuFFT", toolkit::Cufft, "code that calls it", "libcufft-dev"},
    {"cuRAND", toolkit::Curand, "code that calls it", "libcurand-dev"},
    {"cuSOLVER", toolkit::Cusolver, "code that calls it", "libcusolver-dev"},
    {"cuSPARSE", toolkit::Cusparse, "code that calls it", "libcusparse-dev"},
    {"CUPTI", toolkit::Cupti, ".profile on a GPU", "cuda-cupti"},
    {"nvJitLink", toolkit::NvJitLink, "a kernel that launches kernels", "libnvjitlink"}};

/// `Path` is empty if the part is missing.
Finding optionalPart(StringRef Name, const std::string &Path, StringRef Purpose,
                     StringRef CondaPackage) {
  if (!Path.empty())
    return {Name.str(), Path};
  return {Name.str(), formatv("optional, for {0}", Purpose),
          formatv("Add it to the toolkit; with conda, it is {0}.", CondaPackage)};
}

std::string findLibrary(StringRef File, ArrayRef<std::string> Folders) {
  for (const std::string &Folder : Folders)
    if (std::string Path = Folder + "/" + File.str(); sys::fs::exists(Path))
      return Path;
  return {};
}

std::string versionOf(const Toolchain::Toolkit &Toolkit) {
  const auto Header = MemoryBuffer::getFile(Toolkit.Headers + "/cuda_runtime_api.h");
  StringRef Value =
      Header ? (*Header)->getBuffer().split("#define CUDART_VERSION").second.ltrim() : "";
  unsigned Version = 0;
  if (Value.consumeInteger(10, Version))
    return "an unknown version";
  return cudaVersionText(Version);
}

} // namespace

std::vector<Finding> checkToolkit(const Options &Chosen) {
  Expected<Toolchain> Tools = Toolchain::find(Chosen);
  if (!Tools) {
    consumeError(Tools.takeError());
    return {{"Toolkit", Chosen.CudaPath.empty() ? "none found" : "none in " + Chosen.CudaPath,
             "Install the CUDA 13 toolkit, and name it with CUDA_PATH or --cuda-path=DIR. "
             "-x c++ needs none."}};
  }
  const Toolchain::Toolkit &Toolkit = Tools->toolkits().front();
  std::vector<Finding> Findings{{"Toolkit", versionOf(Toolkit) + ", " + Toolkit.Root}};
  const StartCompiler Config = Tools->compiler(/*ForDevice=*/true, /*Architecture=*/"");
  for (const auto &[Name, File, Purpose, CondaPackage] : OptionalLibraries)
    Findings.push_back(
        optionalPart(Name, findLibrary(File, Config.CudaLibraryFolders), Purpose, CondaPackage));
  Findings.push_back(optionalPart("nvdisasm", Config.Disassembler, ".sass", "cuda-nvdisasm"));
  return Findings;
}

} // namespace curepl::doctor
