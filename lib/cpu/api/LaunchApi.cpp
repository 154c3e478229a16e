// Checks a launch's configuration, compiles the kernel for it and takes its arguments.
#include "cpu/api/Introspection.h"
#include "cpu/api/Launch.h"
#include "cpu/flow/Flatten.h"
#include "support/SymbolNames.h"
#include <cstring>

using namespace llvm;

namespace curepl::cpu {
namespace {

/// The grid barrier of cooperative groups: a size, then a counter.
constexpr size_t WorkspaceSize = 8;

/// What `<<<...>>>` says, on its way to the kernel's stub. An argument may launch too.
std::vector<cudaLaunchConfig_t> &configurations() {
  thread_local std::vector<cudaLaunchConfig_t> Stack;
  return Stack;
}

unsigned pushConfiguration(dim3 Grid, dim3 Block, size_t Shared, cudaStream_t On) {
  configurations().push_back({Grid, Block, Shared, On});
  return 0;
}

cudaError_t popConfiguration(dim3 *Grid, dim3 *Block, size_t *Shared, cudaStream_t *On) {
  if (configurations().empty())
    return cudaErrorMissingConfiguration;
  const cudaLaunchConfig_t &Top = configurations().back();
  std::tie(*Grid, *Block, *Shared, *On) =
      std::tie(Top.gridDim, Top.blockDim, Top.dynamicSmemBytes, Top.stream);
  configurations().pop_back();
  return cudaSuccess;
}

uint64_t volumeOf(dim3 Size) { return uint64_t{Size.x} * Size.y * Size.z; }

bool fitsIn(dim3 Size, const int (&Limits)[3]) {
  return Size.x - 1 < static_cast<unsigned>(Limits[0]) &&
         Size.y - 1 < static_cast<unsigned>(Limits[1]) &&
         Size.z - 1 < static_cast<unsigned>(Limits[2]);
}

cudaError_t checkConfiguration(Kernel &Launched, const cudaKernelNodeParams &Given,
                               bool IsCooperative) {
  const cudaDeviceProp &Limits = properties();
  const cudaFuncAttributes Own = attributesOf(Launched);
  const uint64_t Threads = volumeOf(Given.blockDim);
  const unsigned Bound = Launched.syntax().MaxThreads;
  if (!fitsIn(Given.gridDim, Limits.maxGridSize) || !fitsIn(Given.blockDim, Limits.maxThreadsDim) ||
      Threads > (Bound ? Bound : MaxBlockSize) ||
      Given.sharedMemBytes > static_cast<size_t>(Own.maxDynamicSharedSizeBytes))
    return cudaErrorInvalidValue;
  if (Threads > static_cast<uint64_t>(Own.maxThreadsPerBlock))
    return cudaErrorLaunchOutOfResources;
  if (IsCooperative &&
      volumeOf(Given.gridDim) >
          static_cast<uint64_t>(Limits.multiProcessorCount) *
              blocksPerProcessor(Own, static_cast<int>(Threads), Given.sharedMemBytes))
    return cudaErrorCooperativeLaunchTooLarge;
  return cudaSuccess;
}

Expected<const CompiledKernel &> compileFor(Kernel &Launched, dim3 Block, bool IsChecked) {
  Device &Own = device();
  if (!Own.Compiler)
    if (Error Failed = KernelCompiler::create(Own.Memory->Window).moveInto(Own.Compiler))
      return Failed;
  Expected<const Program &> Code = Launched.program(Own.stackSize(), IsChecked);
  if (!Code)
    return Code.takeError();
  Variant Chosen = Own.Compiler->chooseVariant(*Code, Block.x, Block.y * Block.z);
  Chosen.HasRegisteredMemory = Own.HasRegistered;
  Chosen.HasHugeAllocation = Own.Memory->hasHugeAllocation();
  return Launched.code(Chosen, *Own.Compiler);
}

cudaError_t compileAndRun(const void *Key, Launch Made, bool IsChecked) {
  std::optional<CheckedLaunch> Checked;
  StringRef Name;
  cudaError_t Status = withKernel(Key, [&](Kernel &Launched) {
    Expected<const CompiledKernel &> Code = compileFor(Launched, Made.BlockSize, IsChecked);
    if (!Code)
      return refuseKernel(Launched, Code.takeError());
    if (IsChecked)
      Made.Checked = &Checked.emplace(Launched.checks(), device().Registered);
    Name = Launched.Name;
    return give(&Made.Kernel, &*Code);
  });
  if (Status)
    return Status;
  Status = device().Cores.run(Made);
  if (Checked)
    device().Found.add(Checked->Found.reports(sourceName(Name)));
  return Status;
}

/// A graph's node may run long after it was planned, when its code no longer suits the device.
cudaError_t run(const void *Key, const Launch &Made) {
  Device &Own = device();
  const CompiledKernel &Code = *Made.Kernel;
  if (Code.Prints)
    Own.HasPrinted = true;
  if (Code.UsesHeap)
    Own.HasUsedHeap = true;
  const bool IsChecked = Own.IsChecking;
  const bool IsStale = (Own.HasRegistered && !Code.AllowsRegisteredMemory) ||
                       (Own.Memory->hasHugeAllocation() && !Code.AllowsHugeAllocation);
  return IsChecked || IsStale ? compileAndRun(Key, Made, IsChecked) : Own.Cores.run(Made);
}

template <bool IsCooperative>
cudaError_t launch(const void *Key, dim3 Grid, dim3 Block, void **Arguments, size_t Shared,
                   cudaStream_t On) {
  Task Planned;
  const auto Capped = static_cast<unsigned>(std::min<size_t>(Shared, UINT_MAX));
  const cudaError_t Status =
      planLaunch({const_cast<void *>(Key), Grid, Block, Capped, Arguments}, IsCooperative, Planned);
  return Status ? Status : device().submit(On, std::move(Planned));
}

cudaError_t launchWithConfig(const cudaLaunchConfig_t *Config, const void *Key, void **Arguments) {
  if (!Config || (Config->numAttrs != 0 && !Config->attrs))
    return cudaErrorInvalidValue;
  bool IsCooperative = false;
  // A GPU may set these off early. Here they wait for the kernel to end.
  SmallVector<cudaEvent_t> Events;
  for (const cudaLaunchAttribute &Each : ArrayRef(Config->attrs, Config->numAttrs)) {
    IsCooperative |= Each.id == cudaLaunchAttributeCooperative && Each.val.cooperative;
    if (Each.id == cudaLaunchAttributeProgrammaticEvent)
      Events.push_back(Each.val.programmaticEvent.event);
    if (Each.id == cudaLaunchAttributeLaunchCompletionEvent)
      Events.push_back(Each.val.launchCompletionEvent.event);
    if (Each.id == cudaLaunchAttributeClusterDimension)
      return withKernel(Key, [](Kernel &Each) {
        return refuseKernel(Each, createStringError("thread block clusters"));
      });
  }
  cudaError_t Status =
      (IsCooperative ? launch<true> : launch<false>)(Key, Config->gridDim, Config->blockDim,
                                                     Arguments, Config->dynamicSmemBytes,
                                                     Config->stream);
  for (cudaEvent_t Each : Events)
    Status = Status ? Status : recordEvent(Each, Config->stream);
  return Status;
}

/// The arguments' buffer in a list of names and values; empty if there is none.
ArrayRef<char> packedArguments(void *const *Extra) {
  // CU_LAUNCH_PARAM_BUFFER_POINTER and CU_LAUNCH_PARAM_BUFFER_SIZE.
  constexpr uintptr_t StartName = 1;
  constexpr uintptr_t SizeName = 2;
  SmallDenseMap<uintptr_t, const void *> Values;
  for (; Extra && Extra[0]; Extra += 2)
    Values[reinterpret_cast<uintptr_t>(Extra[0])] = Extra[1];
  const auto *Start = static_cast<const char *>(Values.lookup(StartName));
  const auto *Size = static_cast<const size_t *>(Values.lookup(SizeName));
  return {Start, Start && Size ? *Size : 0};
}

} // namespace

cudaError_t planLaunch(const cudaKernelNodeParams &Given, bool IsCooperative, Task &Planned) {
  Launch Made{nullptr, Given.gridDim, Given.blockDim, Given.sharedMemBytes};
  const ptx::Function *Syntax = nullptr;
  const cudaError_t Status = withKernel(Given.func, [&](Kernel &Launched) {
    if (const cudaError_t Refused = checkConfiguration(Launched, Given, IsCooperative))
      return Refused;
    Expected<const CompiledKernel &> Code = compileFor(Launched, Given.blockDim, false);
    Syntax = &Launched.syntax();
    return Code ? give(&Made.Kernel, &*Code) : refuseKernel(Launched, Code.takeError());
  });
  if (Status)
    return Status;

  const std::vector<uint64_t> Offsets = parameterOffsets(*Syntax);
  const ArrayRef<char> Packed = packedArguments(Given.extra);
  if (Given.kernelParams ? Given.extra != nullptr : Packed.size() < Offsets.back())
    return cudaErrorInvalidValue;
  Made.Parameters = device().Memory->allocateInternal(Offsets.back());
  Made.Workspace = IsCooperative ? device().Memory->allocateInternal(WorkspaceSize) : nullptr;
  if (!Made.Parameters || (IsCooperative && !Made.Workspace))
    return cudaErrorMemoryAllocation;
  KernelCall Call{Given, IsCooperative, std::make_shared<void *[]>(Syntax->ParameterCount)};
  Call.Given.kernelParams = Call.Arguments.get();
  Call.Given.extra = nullptr;
  for (unsigned Index = 0; Index < Syntax->ParameterCount; ++Index)
    Call.Arguments[Index] =
        std::memcpy(Made.Parameters.get() + Offsets[Index],
                    Given.kernelParams ? Given.kernelParams[Index] : Packed.data() + Offsets[Index],
                    Syntax->Variables[Index].Size);
  if (IsCooperative)
    std::memset(Made.Workspace.get(), 0, WorkspaceSize);
  const auto Run = [Made, Syntax, Key = Given.func] {
    const Recorded Work([&] { return Activity{std::string(Syntax->Name)}; });
    return run(Key, Made);
  };
  Planned = {cudaGraphNodeTypeKernel, Run, std::move(Call)};
  return cudaSuccess;
}

EntryPoints launchEntryPoints() {
  return {{"__cudaPushCallConfiguration", reinterpret_cast<void *>(&pushConfiguration)},
          {"__cudaPopCallConfiguration", reinterpret_cast<void *>(&popConfiguration)},
          ENTRY_POINT(cudaLaunchKernel, launch<false>),
          ENTRY_POINT(cudaLaunchCooperativeKernel, launch<true>),
          ENTRY_POINT(cudaLaunchKernelExC, launchWithConfig)};
}

} // namespace curepl::cpu
