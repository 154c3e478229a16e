// The flags of the curepl command.
include "llvm/Option/OptParser.td"

def Compiler : OptionGroup<"compiler">;

def help : Flag<["--", "-"], "help">, HelpText<"Show this text">;
def : Flag<["-"], "h">, Alias<help>;
def version : Flag<["--"], "version">, HelpText<"Show the version">;
def doctor : Flag<["--"], "doctor">,
  HelpText<"Show what curepl finds on this machine, and what to do about what it lacks">;
def nologo : Flag<["--"], "nologo">, HelpText<"Leave out the banner">;
def verbose : Flag<["-"], "v">, HelpText<"Show the version and the device at the start">;

def language : JoinedOrSeparate<["-"], "x">, MetaVarName<"<cuda|c++>">,
  HelpText<"The language; cuda by default">;
def device : Joined<["--"], "device=">, MetaVarName<"<auto|gpu|cpu>">,
  HelpText<"Where kernels run; auto takes a GPU if there is one">;
def check : Flag<["--"], "check">,
  HelpText<"Run kernels on the CPU device, and report bad accesses and races">;
def cuda_path : Joined<["--"], "cuda-path=">, MetaVarName<"<dir>">, HelpText<"The CUDA 13 toolkit">;
def gpu_arch : Joined<["--"], "cuda-gpu-arch=">, MetaVarName<"<sm_NN>">,
  HelpText<"The architecture to compile for; the device's own by default">;
def : Joined<["--"], "offload-arch=">, Alias<gpu_arch>;
def optimise : Joined<["-"], "O">, MetaVarName<"<0-3>">,
  HelpText<"The optimisation level of host code; 2 by default">;
def save_temps : Joined<["--"], "save-temps=">, MetaVarName<"<dir>">,
  HelpText<"Keep what each stage makes: PCH, IR, PTX, cubin, fatbinary, object">;
def : Flag<["--"], "save-temps">, Alias<save_temps>, AliasArgs<["."]>;
def debug : Joined<["-"], "g">, HelpText<"Let a debugger see the local variables of host code">;
def no_redefine : Flag<["--"], "no-redefine">, HelpText<"Make a second definition an error">;
def metastr : Joined<["--"], "metastr=">, MetaVarName<"<text>">,
  HelpText<"What starts a meta command; a dot by default">;
def library_folder : JoinedOrSeparate<["-"], "L">, MetaVarName<"<dir>">,
  HelpText<"Search this folder for libraries">;
def library : JoinedOrSeparate<["-"], "l">, MetaVarName<"<name>">, HelpText<"Load this library">;
def xclang : Separate<["-"], "Xclang">, MetaVarName<"<flag>">,
  HelpText<"Pass a flag to Clang; -Xclang -verify checks expected-error comments">;
def install_kernel : Flag<["--"], "install-kernel">,
  HelpText<"Install the Jupyter kernel for this user, with the other flags given">;
def install_prefix : Joined<["--"], "prefix=">, MetaVarName<"<dir>">,
  HelpText<"With --install-kernel: install under this prefix instead">;
def : Separate<["--"], "prefix">, Alias<install_prefix>;
def rest : Option<["--"], "", KIND_REMAINING_ARGS>;

let Group = Compiler in {
def include_folder : JoinedOrSeparate<["-"], "I">, MetaVarName<"<dir>">, Flags<[RenderJoined]>,
  HelpText<"Search this folder for headers">;
def define : JoinedOrSeparate<["-"], "D">, MetaVarName<"<macro>[=<value>]">, HelpText<"Define a macro">;
def undefine : JoinedOrSeparate<["-"], "U">, MetaVarName<"<macro>">, HelpText<"Undefine a macro">;
def standard : Joined<["-", "--"], "std=">, MetaVarName<"<c++17|c++20|c++23>">,
  HelpText<"The C++ standard; 20 by default">;
def warning : Joined<["-"], "W">, MetaVarName<"<warning>">, HelpText<"As for Clang; so are -w, -f... and -m...">;
def no_warnings : Flag<["-"], "w">;
def feature : Joined<["-"], "f">;
def machine : Joined<["-"], "m">;
def pedantic : Flag<["-"], "pedantic">;
def isystem : JoinedOrSeparate<["-"], "isystem">;
def iquote : JoinedOrSeparate<["-"], "iquote">;
def include_pch : Separate<["-"], "include-pch">;
def include_file : Separate<["-"], "include">;
}

// nvcc's spellings.
def : Joined<["-", "--"], "arch=">, Alias<gpu_arch>;
def : Separate<["-"], "arch">, Alias<gpu_arch>;
def : Joined<["--"], "gpu-architecture=">, Alias<gpu_arch>;
def fast_math : Flag<["--", "-"], "use_fast_math">, HelpText<"As for nvcc; so are -arch, -lineinfo and -maxrregcount">;
def default_stream : Joined<["-", "--"], "default-stream=">;
def : Separate<["-", "--"], "default-stream">, Alias<default_stream>;
def : Joined<["-"], "fgpu-default-stream=">, Alias<default_stream>;
def lineinfo : Flag<["-", "--"], "lineinfo">;
def max_registers : Joined<["-", "--"], "maxrregcount=">;
def : Separate<["-", "--"], "maxrregcount">, Alias<max_registers>;

// Always so in curepl.
def extended_lambda : Flag<["--", "-"], "extended-lambda">;
def expt_extended_lambda : Flag<["--", "-"], "expt-extended-lambda">;
def relaxed_constexpr : Flag<["--", "-"], "expt-relaxed-constexpr">;
def rdc : Joined<["-", "--"], "rdc">;

// Accepted, and without effect: faults are always caught, and line tables and threads always work.
def ptrcheck : Flag<["--"], "ptrcheck">;
def errorout : Flag<["--"], "errorout">;
def pthread : Flag<["-"], "pthread">;

def noruntime : Flag<["-"], "noruntime">;
