// Registering, describing and launching kernels.
#include "cpu/Introspection.h"
#include "cpu/api/Device.h"
#include "cpu/flow/Flatten.h"
#include "support/SymbolNames.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"
#include <cstring>

using namespace llvm;

namespace curepl::cpu {
namespace {

/// A frame here keeps every register that lives across a call in a slot of its own.
constexpr uint64_t StackSizeFactor = 16;
/// The grid barrier of cooperative groups: a size, then a counter.
constexpr size_t WorkspaceSize = 8;

Module *registerFatbinary(const void *Wrapper) {
  const std::scoped_lock Guard(device().Lock);
  return &device().Modules.emplace_back(static_cast<const char *const *>(Wrapper)[1],
                                        *device().Memory);
}

void registerFunction(const Module *Owner, const void *Key, const char *, const char *Name) {
  const std::scoped_lock Guard(device().Lock);
  device().Kernels.try_emplace(Key, *Owner, Name);
}

void registerVariable(const Module *Owner, const void *Key, const char *, const char *Name, int,
                      size_t Size) {
  const std::scoped_lock Guard(device().Lock);
  device().Symbols[Key] = {Owner->Addresses.lookup(Name), Size};
}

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

cudaError_t refuseKernel(const Kernel &Refused, Error Missing) {
  return refuse(toString(std::move(Missing)) + ", which kernel '" + sourceName(Refused.Name) +
                "' needs");
}

/// Calls `Use` with the device locked.
cudaError_t withKernel(const void *Key, function_ref<cudaError_t(Kernel &)> Use) {
  const std::scoped_lock Guard(device().Lock);
  const auto Found = device().Kernels.find(Key);
  if (Found == device().Kernels.end())
    return Key ? cudaErrorInvalidResourceHandle : cudaErrorInvalidDeviceFunction;
  if (Found->second.Owner.Problem.empty())
    return Use(Found->second);
  std::fprintf(stderr, "error: CPU device: %s\n", Found->second.Owner.Problem.c_str());
  return cudaErrorInvalidPtx;
}

/// Registers are given to whole warps, in each of a multiprocessor's four parts.
int warpsThatFit(int Registers) {
  return properties().regsPerMultiprocessor / 4 /
         static_cast<int>(alignTo(std::max(Registers, 1), 8) * WarpSize) * 4;
}

cudaFuncAttributes attributesOf(Kernel &Described) {
  cudaFuncAttributes Own{};
  Own.numRegs = Described.Owner.Contents.RegisterCounts.lookup(Described.Name);
  Own.maxThreadsPerBlock =
      std::min<int>(Described.syntax().MaxThreads ? Described.syntax().MaxThreads : MaxBlockSize,
                    warpsThatFit(Own.numRegs) * WarpSize);
  Own.ptxVersion = Own.binaryVersion = static_cast<int>(Described.Owner.Syntax.Architecture);
  Own.preferredShmemCarveout = cudaSharedmemCarveoutDefault;
  // What cannot be translated is reported when it is launched.
  if (Expected<const Program &> Code = Described.program(device().StackSize * StackSizeFactor)) {
    Own.sharedSizeBytes = Code->StaticSharedSize;
    Own.localSizeBytes = Code->LocalSize;
  } else {
    consumeError(Code.takeError());
  }
  Own.maxDynamicSharedSizeBytes = Described.DynamicSharedLimit.value_or(
      static_cast<int>(properties().sharedMemPerBlock - Own.sharedSizeBytes));
  return Own;
}

int blocksPerProcessor(const cudaFuncAttributes &Own, int Threads, size_t DynamicShared) {
  const cudaDeviceProp &Limits = properties();
  if (Threads > Own.maxThreadsPerBlock ||
      DynamicShared > static_cast<size_t>(Own.maxDynamicSharedSizeBytes))
    return 0;
  const size_t Shared =
      alignTo(Own.sharedSizeBytes + DynamicShared + Limits.reservedSharedMemPerBlock, 128);
  const int Warps =
      std::min(warpsThatFit(Own.numRegs), Limits.maxThreadsPerMultiProcessor / Limits.warpSize);
  return std::min({Limits.maxBlocksPerMultiProcessor,
                   Warps / static_cast<int>(divideCeil(Threads, WarpSize)),
                   static_cast<int>(Limits.sharedMemPerMultiprocessor / Shared)});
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
  Expected<const Program &> Code = Launched.program(Own.StackSize * StackSizeFactor, IsChecked);
  if (!Code)
    return Code.takeError();
  Variant Chosen = Own.Compiler->chooseVariant(*Code, Block.x, Block.y * Block.z);
  Chosen.HasRegisteredMemory = !Own.Registered.empty();
  Chosen.HasHugeAllocation =
      Own.Memory->hasHugeAllocation() || any_of(make_second_range(Own.Registered), Arena::isHuge);
  return Launched.code(Chosen, *Own.Compiler);
}

cudaError_t runChecked(const void *Key, Launch Made) {
  std::optional<CheckedLaunch> Checked;
  StringRef Name;
  cudaError_t Status = withKernel(Key, [&](Kernel &Launched) {
    Expected<const CompiledKernel &> Code = compileFor(Launched, Made.BlockSize, true);
    if (!Code)
      return refuseKernel(Launched, Code.takeError());
    Made.Checked = &Checked.emplace(Launched.checks(), device().Registered);
    Name = Launched.Name;
    return give(&Made.Kernel, &*Code);
  });
  if (Status)
    return Status;
  Status = device().Cores.run(Made);
  device().Found.add(Checked->Found.reports(sourceName(Name)));
  return Status;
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
  if (!Config)
    return cudaErrorInvalidValue;
  bool IsCooperative = false;
  for (const cudaLaunchAttribute &Each : ArrayRef(Config->attrs, Config->numAttrs)) {
    IsCooperative |= Each.id == cudaLaunchAttributeCooperative && Each.val.cooperative;
    if (Each.id == cudaLaunchAttributeClusterDimension)
      return withKernel(Key, [](Kernel &Each) {
        return refuseKernel(Each, createStringError("thread block clusters"));
      });
  }
  return (IsCooperative ? launch<true> : launch<false>)(Key, Config->gridDim, Config->blockDim,
                                                        Arguments, Config->dynamicSmemBytes,
                                                        Config->stream);
}

cudaError_t getAttributes(cudaFuncAttributes *Into, const void *Key) {
  return withKernel(Key, [&](Kernel &Each) { return give(Into, attributesOf(Each)); });
}

cudaError_t setAttribute(const void *Key, cudaFuncAttribute Attribute, int Value) {
  return withKernel(Key, [&](Kernel &Each) {
    if (Attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
      return Attribute == cudaFuncAttributePreferredSharedMemoryCarveout ? cudaSuccess
                                                                         : cudaErrorNotSupported;
    if (Value < 0 || Value + attributesOf(Each).sharedSizeBytes > MaxSharedSize)
      return cudaErrorInvalidValue;
    return give(&Each.DynamicSharedLimit, Value);
  });
}

cudaError_t getName(const char **Into, const void *Key) {
  return withKernel(Key, [&](Kernel &Each) { return give(Into, Each.Name.c_str()); });
}

template <class... Flags>
cudaError_t getOccupancy(int *Into, const void *Key, int Threads, size_t Shared, Flags...) {
  return withKernel(Key, [&](Kernel &Each) {
    return Threads > 0 ? give(Into, blocksPerProcessor(attributesOf(Each), Threads, Shared))
                       : cudaErrorInvalidValue;
  });
}

cudaError_t getSharedLeft(size_t *Into, const void *Key, int Blocks, int Threads) {
  return withKernel(Key, [&](Kernel &Each) {
    const cudaFuncAttributes Own = attributesOf(Each);
    if (Blocks <= 0 || Threads <= 0 || blocksPerProcessor(Own, Threads, 0) < Blocks)
      return cudaErrorInvalidValue;
    const auto Fits = [&](size_t Shared) {
      return blocksPerProcessor(Own, Threads, Shared) >= Blocks;
    };
    return give(Into, *partition_point(seq(2 * MaxSharedSize), Fits) - 1);
  });
}

cudaError_t getParameter(const void *Key, size_t Index, size_t *Offset, size_t *Size) {
  return withKernel(Key, [&](Kernel &Each) {
    if (Index >= Each.syntax().ParameterCount)
      return cudaErrorInvalidValue;
    give(Size, Each.syntax().Variables[Index].Size);
    return give(Offset, parameterOffsets(Each.syntax())[Index]);
  });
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
  if (Status || (Syntax->ParameterCount > 0 && !Given.kernelParams))
    return Status ? Status : cudaErrorInvalidValue;

  const std::vector<uint64_t> Offsets = parameterOffsets(*Syntax);
  Made.Parameters = device().Memory->allocateInternal(Offsets.back());
  Made.Workspace = IsCooperative ? device().Memory->allocateInternal(WorkspaceSize) : nullptr;
  if (!Made.Parameters || (IsCooperative && !Made.Workspace))
    return cudaErrorMemoryAllocation;
  KernelCall Call{Given, IsCooperative, std::make_shared<void *[]>(Syntax->ParameterCount)};
  Call.Given.kernelParams = Call.Arguments.get();
  for (unsigned Index = 0; Index < Syntax->ParameterCount; ++Index)
    Call.Arguments[Index] = std::memcpy(Made.Parameters.get() + Offsets[Index],
                                        Given.kernelParams[Index], Syntax->Variables[Index].Size);
  if (IsCooperative)
    std::memset(Made.Workspace.get(), 0, WorkspaceSize);
  // A graph's node may run long after it was planned, so it only decides then.
  const auto Run = [Made, Syntax, Key = Given.func] {
    const Recorded Work([&] { return Activity{std::string(Syntax->Name)}; });
    return device().IsChecking ? runChecked(Key, Made) : device().Cores.run(Made);
  };
  Planned = {cudaGraphNodeTypeKernel, Run, std::move(Call)};
  return cudaSuccess;
}

EntryPoints kernelEntryPoints() {
  return {{"__cudaRegisterFatBinary", reinterpret_cast<void *>(&registerFatbinary)},
          {"__cudaRegisterFunction", reinterpret_cast<void *>(&registerFunction)},
          {"__cudaRegisterVar", reinterpret_cast<void *>(&registerVariable)},
          {"__cudaRegisterFatBinaryEnd", reinterpret_cast<void *>(&acceptHint<>)},
          {"__cudaPushCallConfiguration", reinterpret_cast<void *>(&pushConfiguration)},
          {"__cudaPopCallConfiguration", reinterpret_cast<void *>(&popConfiguration)},
          ENTRY_POINT(cudaLaunchKernel, launch<false>),
          ENTRY_POINT(cudaLaunchCooperativeKernel, launch<true>),
          ENTRY_POINT(cudaLaunchKernelExC, launchWithConfig),
          ENTRY_POINT(cudaFuncGetAttributes, getAttributes),
          ENTRY_POINT(cudaFuncSetAttribute, setAttribute),
          ENTRY_POINT(cudaFuncSetCacheConfig, acceptHint),
          ENTRY_POINT(cudaFuncSetSharedMemConfig, acceptHint),
          ENTRY_POINT(cudaFuncGetName, getName),
          ENTRY_POINT(cudaFuncGetParamInfo, getParameter),
          ENTRY_POINT(cudaOccupancyAvailableDynamicSMemPerBlock, getSharedLeft),
          ENTRY_POINT(cudaOccupancyMaxActiveBlocksPerMultiprocessor, getOccupancy),
          ENTRY_POINT(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, getOccupancy)};
}

} // namespace curepl::cpu
