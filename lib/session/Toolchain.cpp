#include "session/Toolchain.h"

#include "support/Environment.h"
#include "support/Error.h"
#include "clang/Basic/OffloadArch.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include <dlfcn.h>

using namespace llvm;

namespace curepl {
namespace {

constexpr StringLiteral LibdevicePath = "/nvvm/libdevice/libdevice.10.bc";
/// What CUDA 13.0's assembler takes.
constexpr StringLiteral PtxVersion = "+ptx90";

/// Empty if it does not exist.
std::string realPath(const Twine &Path) {
  SmallString<128> Real;
  return sys::fs::real_path(Path, Real) ? "" : Real.str().str();
}

std::string grandparentOf(StringRef File) {
  return sys::path::parent_path(sys::path::parent_path(realPath(File))).str();
}

/// The first of the folders under `Root` that has the file.
std::string folderWith(StringRef File, StringRef Root, ArrayRef<StringRef> Folders) {
  for (const StringRef Folder : Folders)
    if (sys::fs::exists(Root + "/" + Folder + "/" + File))
      return (Root + "/" + Folder).str();
  return {};
}

/// The environment that a build tree links to, or that curepl is installed in together with a C++
/// library. Empty if there is none.
std::string condaEnvironment(const std::string &Prefix) {
  if (sys::fs::exists(Prefix + "/x86_64-conda-linux-gnu/sysroot") &&
      sys::fs::exists(Prefix + "/lib/gcc/x86_64-conda-linux-gnu"))
    return Prefix;
  return realPath(Prefix + "/lib/curepl/conda");
}

unsigned numberOf(StringRef Architecture) {
  unsigned Number = 0;
  Architecture.consume_front("sm_");
  Architecture.consumeInteger(10, Number);
  return Number;
}

} // namespace

std::string installedProgram() {
  Dl_info Library{};
  dladdr(reinterpret_cast<void *>(&installedProgram), &Library);
  return grandparentOf(Library.dli_fname) + "/bin/curepl";
}

Expected<Toolchain> Toolchain::find(const Options &Chosen) {
  Toolchain Found;
  Found.Chosen = Chosen;
  const std::string Prefix = grandparentOf(Chosen.Program);
  Found.Resources = Prefix + "/lib/curepl";
  Found.Worker = Prefix + "/libexec/curepl-worker";
  for (const std::string &Part : {Found.Resources, Found.Worker})
    if (!sys::fs::exists(Part))
      return failure("the installation is incomplete: " + Part + " is missing");
  Found.Conda = condaEnvironment(Prefix);
  if (Chosen.Source == Language::Cuda)
    if (Error Failed = Found.findCuda())
      return inStage("CUDA toolkit", std::move(Failed));
  return Found;
}

Error Toolchain::findCuda() {
  std::vector<std::string> Candidates{Chosen.CudaPath};
  if (Chosen.CudaPath.empty()) {
    const ErrorOr<std::string> Nvcc = sys::findProgramByName("nvcc");
    Candidates = {Resources + "/cuda",
                  Conda,
                  environmentVariable("CUDA_PATH"),
                  environmentVariable("CUDA_HOME"),
                  Nvcc ? grandparentOf(*Nvcc) : "",
                  "/usr/local/cuda",
                  "/usr/local/cuda-13",
                  "/usr/local/cuda-13.0",
                  "/opt/cuda",
                  environmentVariable("CONDA_PREFIX")};
  }
  for (const std::string &Candidate : Candidates) {
    const std::string Root = Candidate.empty() ? "" : realPath(Candidate);
    const Toolkit Found{
        Root, folderWith("cuda_runtime.h", Root, {"targets/x86_64-linux/include", "include"}),
        folderWith("libcudart.so.13", Root, {"targets/x86_64-linux/lib", "lib64", "lib"})};
    if (Found.Headers.empty() || Found.Libraries.empty() || !sys::fs::exists(Root + LibdevicePath))
      continue;
    const bool HasLibraries = sys::fs::exists(Found.Headers + "/cublas_v2.h");
    if (Toolkits.empty() || HasLibraries)
      Toolkits.push_back(Found);
    if (HasLibraries)
      break;
  }
  if (!Toolkits.empty())
    return Error::success();
  if (!Chosen.CudaPath.empty())
    return failure("no CUDA 13 toolkit in " + Chosen.CudaPath +
                   "; it must have cuda_runtime.h, libcudart.so.13 and libdevice");
  return failure("no CUDA 13 toolkit found; name one with --cuda-path=DIR, or use -x c++");
}

std::vector<std::string> Toolchain::userIncludeFolders() const {
  std::vector<std::string> Folders;
  for (StringRef Flag : Chosen.CompilerFlags)
    if (Flag.consume_front("-I"))
      Folders.push_back(Flag.str());
  return Folders;
}

std::vector<std::string> Toolchain::cudaLibraryFolders() const {
  std::vector<std::string> Folders(Toolkits.size());
  std::ranges::transform(Toolkits, Folders.begin(), &Toolkit::Libraries);
  return Folders;
}

std::vector<std::string> Toolchain::systemLibraryFolders() const {
  std::vector<std::string> Folders = cudaLibraryFolders();
  if (!Conda.empty())
    Folders.insert(Folders.begin(), Conda + "/lib");
  append_values(Folders, "/usr/local/lib", "/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib");
  erase_if(Folders, [](const std::string &Folder) { return !sys::fs::is_directory(Folder); });
  return Folders;
}

StartCompiler Toolchain::compiler(bool ForDevice, const std::string &Architecture) const {
  StartCompiler Config{.ForDevice = ForDevice,
                       .Prelude = Resources + "/include/curepl/prelude/Prelude.h",
                       .AssemblerFlags = Chosen.AssemblerFlags,
                       .Architecture = Architecture,
                       .PtxVersion = PtxVersion.str(),
                       .CudaLibraryFolders = cudaLibraryFolders(),
                       .TempsFolder = Chosen.TempsFolder,
                       .Colour = Chosen.Colour,
                       .Verify = Chosen.Verify,
                       .Redefine = Chosen.Redefine};
  if (const std::string Cache = userFolder("XDG_CACHE_HOME", ".cache"); !Cache.empty())
    Config.CacheFolder = Cache + "/curepl";

  const auto Add = [&](std::initializer_list<std::string> Flags) {
    append_range(Config.Arguments, Flags);
  };
  // The IR is always made for optimising; the back ends decide what to optimise.
  Add({"clang++", "--no-default-config", "-resource-dir", Resources + "/clang", "-std=gnu++20",
       "-O2", "-fPIC", "-ferror-limit=1000", "-fno-diagnostics-show-line-numbers",
       "-Werror=return-type", "-Wno-main", "-ffile-compilation-dir=.", "-Xclang",
       "-mno-constructor-aliases"});
  // With modules on, reading a PCH merges a class's in-class specialisations into one, so that
  // tex2D<float4> gives only `x`.
  Add({"-fno-cxx-modules"});
  // For `.ptx`, `.check` and -lineinfo.
  if (ForDevice)
    Add({"-gline-directives-only"});
  if (!ForDevice) {
    // A null pointer must fault and an endless loop must loop, for the session to recover.
    Add({"-fno-delete-null-pointer-checks", "-fno-finite-loops"});
    // DWARF 5 would hash every header again for each input.
    Add({"-gline-tables-only", "-fdebug-default-version=4", "-gno-key-instructions"});
  }

  if (Chosen.Source == Language::Cxx) {
    Add({"-x", "c++"});
  } else {
    const std::string &CudaHeaders = Toolkits[0].Headers;
    Config.Libdevice = Toolkits[0].Root + LibdevicePath.str();
    for (const Toolkit &Each : reverse(Toolkits))
      if (sys::fs::can_execute(Each.Root + "/bin/nvdisasm"))
        Config.Disassembler = Each.Root + "/bin/nvdisasm";
    // A program that names its standard gets every header that nvcc would bring it.
    if (none_of(Chosen.CompilerFlags, [](StringRef Flag) { return Flag.starts_with("-std="); }))
      Add({"-isystem", Resources + "/include/curepl/overlay"});
    // Clang 22 knows neither CUDA 13 nor conda's layout of it, so it is told everything.
    Add({"-x", "cuda", ForDevice ? "--cuda-device-only" : "--cuda-host-only", "-nocudainc",
         "-nocudalib", "--cuda-path=" + Resources, "-Xclang", "-target-sdk-version=12.9",
         "-isystem", Resources + "/clang/include/cuda_wrappers", "-isystem", CudaHeaders,
         "-isystem", CudaHeaders + "/cccl", "--cuda-feature=" + PtxVersion.str()});
    // nvcc only warns of these.
    Add({"-Wno-error=c++11-narrowing", "-Wno-error=register", "-fno-strict-return"});
    // The host needs it too: Thrust and CUB put it in the names of their kernels.
    Add({"--cuda-gpu-arch=" + Architecture});
    for (const Toolkit &Spare : drop_begin(Toolkits))
      Add({"-idirafter", Spare.Headers});
  }
  Add({"-isystem", Resources + "/include"});
  if (!Conda.empty())
    Add({"--target=x86_64-conda-linux-gnu", "--gcc-toolchain=" + Conda,
         "--sysroot=" + Conda + "/x86_64-conda-linux-gnu/sysroot", "-idirafter", Conda + "/include",
         "-idirafter", "/usr/local/include", "-idirafter", "/usr/include/x86_64-linux-gnu",
         "-idirafter", "/usr/include"});
  else
    Add({"--target=x86_64-linux-gnu"});
  append_range(Config.Arguments, Chosen.CompilerFlags);
  Add({"-"});
  return Config;
}

Error checkArchitecture(StringRef Wanted, const DeviceReport &Device, bool MustRun) {
  const StringRef Actual = Device.Architecture;
  if (!clang::IsNVIDIAOffloadArch(clang::StringToOffloadArch(Wanted)))
    return failure("'" + Wanted + "' is not a GPU architecture; this device's is " + Actual);
  if (numberOf(Wanted) < OldestArchitecture)
    return failure("CUDA 13 needs sm_" + Twine(OldestArchitecture) + " or later, not " + Wanted);
  if (MustRun && (numberOf(Wanted) > numberOf(Actual) ||
                  (Wanted.ends_with("a") && Wanted.drop_back() != Actual)))
    return failure("the device is " + Actual + " and cannot run code for " + Wanted);
  return Error::success();
}

} // namespace curepl
