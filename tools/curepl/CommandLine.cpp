#include "CommandLine.h"

#include "support/Error.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Option/OptTable.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace llvm::opt;

namespace curepl {
namespace {

// NOLINTBEGIN: TableGen writes these tables.
enum FlagID {
  OPT_INVALID = 0,
#define OPTION(...) LLVM_MAKE_OPT_ID(__VA_ARGS__),
#include "Flags.inc"
#undef OPTION
};

#define OPTTABLE_STR_TABLE_CODE
#include "Flags.inc"
#undef OPTTABLE_STR_TABLE_CODE
#define OPTTABLE_PREFIXES_TABLE_CODE
#include "Flags.inc"
#undef OPTTABLE_PREFIXES_TABLE_CODE

constexpr OptTable::Info FlagInfo[] = {
#define OPTION(...) LLVM_CONSTRUCT_OPT_INFO(__VA_ARGS__),
#include "Flags.inc"
#undef OPTION
};
// NOLINTEND

struct FlagTable : GenericOptTable {
  FlagTable() : GenericOptTable(OptionStrTable, OptionPrefixesTable, FlagInfo) {}
};

/// Sets `Into` to the choice that the flag's last value names.
template <class T>
Error choose(const ArgList &Flags, FlagID ID, T &Into,
             std::initializer_list<std::pair<StringRef, T>> Choices) {
  const Arg *Flag = Flags.getLastArg(ID);
  if (!Flag)
    return Error::success();
  for (const auto &[Name, Choice] : Choices)
    if (Name == Flag->getValue()) {
      Into = Choice;
      return Error::success();
    }
  return failure("invalid value in '" + Flag->getAsString(Flags) + "'; see --help");
}

void collectCompilerFlags(const ArgList &Flags, Options &Session) {
  ArgStringList Rendered;
  for (const Arg *Flag : Flags.filtered(OPT_Compiler, OPT_xclang)) {
    if (Flag->getOption().matches(OPT_xclang) && Flag->containsValue("-verify"))
      Session.Verify = true;
    else
      Flag->render(Flags, Rendered);
  }
  if (Flags.hasArg(OPT_fast_math))
    Rendered.append({"-fgpu-flush-denormals-to-zero", "-fgpu-approx-transcendentals",
                     "-Xarch_device", "-fapprox-func"});
  // Clang's driver passes its own flag on only for HIP, and the macro alone misses `<<<>>>`.
  if (Flags.getLastArgValue(OPT_default_stream) == "per-thread" ||
      any_of(Flags.getAllArgValues(OPT_define), [](StringRef Macro) {
        return Macro.split('=').first == "CUDA_API_PER_THREAD_DEFAULT_STREAM";
      }))
    Rendered.append({"-Xclang", "-fgpu-default-stream=per-thread"});
  if (Flags.hasArg(OPT_debug) && Flags.getLastArgValue(OPT_debug) != "0")
    Rendered.append({"-Xarch_host", "-g"});
  if (Flags.hasArg(OPT_lineinfo))
    Session.AssemblerFlags.emplace_back("--generate-line-info");
  if (const Arg *Limit = Flags.getLastArg(OPT_max_registers))
    Session.AssemblerFlags.push_back("--maxrregcount=" + std::string(Limit->getValue()));
  Session.CompilerFlags.assign(Rendered.begin(), Rendered.end());
}

/// A kernel starts in its notebook's folder, so paths are made absolute.
std::vector<std::string> flagsForKernel(const ArgList &Flags) {
  ArgStringList Rendered;
  for (const Arg *Flag : Flags) {
    const auto Is = [Flag](auto... IDs) { return (Flag->getOption().matches(IDs) || ...); };
    if (Is(OPT_install_kernel, OPT_install_prefix))
      continue;
    Arg Copy(Flag->getOption(), Flags.MakeArgString(Flag->getOption().getPrefixedName()),
             Flag->getIndex());
    Copy.getValues() = Flag->getValues();
    SmallString<128> Path;
    if (Is(OPT_include_folder, OPT_library_folder, OPT_isystem, OPT_iquote, OPT_include_file,
           OPT_include_pch, OPT_cuda_path, OPT_save_temps) &&
        !sys::fs::real_path(Flag->getValue(), Path))
      Copy.getValues()[0] = Flags.MakeArgString(Path);
    Copy.render(Flags, Rendered);
  }
  return {Rendered.begin(), Rendered.end()};
}

} // namespace

Expected<CommandLine> parseCommandLine(ArrayRef<const char *> Arguments) {
  const FlagTable Table;
  unsigned MissingIndex = 0;
  unsigned MissingCount = 0;
  const InputArgList Flags = Table.ParseArgs(Arguments, MissingIndex, MissingCount);
  if (MissingCount != 0)
    return failure("'" + Twine(Arguments[MissingIndex]) + "' needs a value");
  if (const Arg *Unknown = Flags.getLastArg(OPT_UNKNOWN))
    return failure("unknown flag '" + Unknown->getAsString(Flags) + "'; see --help");
  if (Flags.hasArg(OPT_noruntime))
    return failure("-noruntime works on Cling's internals, and curepl does not have it");

  CommandLine Parsed{.Inputs = Flags.getAllArgValues(OPT_INPUT),
                     .ProgramArguments = Flags.getAllArgValues(OPT_rest),
                     .InstallKernel = Flags.hasArg(OPT_install_kernel),
                     .KernelPrefix = Flags.getLastArgValue(OPT_install_prefix).str(),
                     .KernelFlags = flagsForKernel(Flags),
                     .RunDoctor = Flags.hasArg(OPT_doctor),
                     .ShowHelp = Flags.hasArg(OPT_help),
                     .ShowVersion = Flags.hasArg(OPT_version),
                     .ShowBanner = !Flags.hasArg(OPT_nologo),
                     .Verbose = Flags.hasArg(OPT_verbose)};
  if (Parsed.InstallKernel ? !Parsed.Inputs.empty() : Flags.hasArg(OPT_install_prefix))
    return failure(Parsed.InstallKernel ? "--install-kernel takes flags, and no files"
                                        : "--prefix goes with --install-kernel");
  if (Parsed.RunDoctor && (Parsed.InstallKernel || !Parsed.Inputs.empty()))
    return failure("--doctor takes a session's flags, and no files or --install-kernel");
  if (!is_contained({"legacy", "null", "per-thread"},
                    Flags.getLastArgValue(OPT_default_stream, "legacy")))
    return failure("--default-stream takes legacy or per-thread");
  Options &Session = Parsed.Session;
  collectCompilerFlags(Flags, Session);
  Session.LibraryFolders = Flags.getAllArgValues(OPT_library_folder);
  Session.Libraries = Flags.getAllArgValues(OPT_library);
  Session.CommandPrefix = Flags.getLastArgValue(OPT_metastr, ".");
  Session.CudaPath = Flags.getLastArgValue(OPT_cuda_path);
  if (StringRef Name = Flags.getLastArgValue(OPT_gpu_arch); Name != "native")
    Session.GpuArchitecture = Name.consume_front("compute_") ? "sm_" + Name.str() : Name.str();
  Session.TempsFolder = Flags.getLastArgValue(OPT_save_temps);
  Session.Redefine = !Flags.hasArg(OPT_no_redefine);

  if (Error Failed =
          choose(Flags, OPT_language, Session.Source,
                 {{"cuda", Language::Cuda}, {"cu", Language::Cuda}, {"c++", Language::Cxx}}))
    return Failed;
  if (Error Failed = choose(
          Flags, OPT_device, Session.Device,
          {{"auto", DeviceChoice::Auto}, {"gpu", DeviceChoice::Gpu}, {"cpu", DeviceChoice::Cpu}}))
    return Failed;
  Session.CheckKernels = Flags.hasArg(OPT_check);
  if (Session.CheckKernels && Session.Device == DeviceChoice::Gpu)
    return failure("--check runs kernels on the CPU device, and cannot go with --device=gpu");
  if (Error Failed = choose(Flags, OPT_optimise, Session.OptLevel,
                            {{"0", 0}, {"", 1}, {"1", 1}, {"g", 1}, {"2", 2}, {"s", 2}, {"3", 3}}))
    return Failed;
  return Parsed;
}

void printHelp(raw_ostream &Out) {
  FlagTable().printHelp(Out, "curepl [flags] [files or lines...] [-- arguments for main]",
                        "an interactive C++/CUDA interpreter");
  Out << "\nWith no file, curepl reads the standard input. At the prompt, .help lists the "
         "commands.\n";
}

} // namespace curepl
