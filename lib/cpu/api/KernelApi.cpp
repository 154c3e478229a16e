// Registering and describing kernels.
#include "cpu/api/Launch.h"
#include "cpu/flow/Flatten.h"
#include "support/SymbolNames.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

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

/// Registers are given to whole warps, in each of a multiprocessor's four parts.
int warpsThatFit(int Registers) {
  return properties().regsPerMultiprocessor / 4 /
         static_cast<int>(alignTo(std::max(Registers, 1), 8) * WarpSize) * 4;
}

cudaError_t getAttributes(cudaFuncAttributes *Into, const void *Key) {
  return withKernel(Key, [&](Kernel &Each) {
    cudaFuncAttributes Own = attributesOf(Each);
    // A module's kernels share one bank.
    for (const ptx::Variable &Held : Each.Owner.Syntax.Variables)
      if (Held.Where == ptx::Space::Constant)
        Own.constSizeBytes = alignTo(Own.constSizeBytes, Held.Alignment) + Held.Size;
    return give(Into, Own);
  });
}

cudaError_t setAttribute(const void *Key, cudaFuncAttribute Attribute, int Value) {
  return withKernel(Key, [&](Kernel &Each) {
    if (Attribute == cudaFuncAttributePreferredSharedMemoryCarveout)
      return Value >= cudaSharedmemCarveoutDefault && Value <= cudaSharedmemCarveoutMaxShared
                 ? give(&Each.Settings.Carveout, Value)
                 : cudaErrorInvalidValue;
    if (Attribute >= cudaFuncAttributeClusterDimMustBeSet && Attribute < cudaFuncAttributeMax)
      return refuseKernel(Each, createStringError("thread block clusters"));
    if (Attribute != cudaFuncAttributeMaxDynamicSharedMemorySize || Value < 0 ||
        Value + attributesOf(Each).sharedSizeBytes > MaxSharedSize)
      return cudaErrorInvalidValue;
    return give(&Each.Settings.DynamicSharedLimit, Value);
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

cudaError_t refuseKernel(const Kernel &Refused, Error Missing) {
  return refuse(toString(std::move(Missing)) + ", which kernel '" + sourceName(Refused.Name) +
                "' needs");
}

cudaError_t withKernel(const void *Key, function_ref<cudaError_t(Kernel &)> Use) {
  const std::scoped_lock Guard(device().Lock);
  const auto Found = device().Kernels.find(Key);
  if (Found == device().Kernels.end())
    return Key ? BadHandle : cudaErrorInvalidDeviceFunction;
  if (Found->second.Owner.Problem.empty())
    return Use(Found->second);
  std::fprintf(stderr, "error: CPU device: %s\n", Found->second.Owner.Problem.c_str());
  return cudaErrorInvalidPtx;
}

cudaFuncAttributes attributesOf(Kernel &Described) {
  cudaFuncAttributes Own{};
  Own.numRegs = Described.Owner.Contents.RegisterCounts.lookup(Described.Name);
  Own.maxThreadsPerBlock =
      std::min<int>(Described.syntax().MaxThreads ? Described.syntax().MaxThreads : MaxBlockSize,
                    warpsThatFit(Own.numRegs) * WarpSize);
  Own.ptxVersion = Own.binaryVersion = static_cast<int>(Described.Owner.Syntax.Architecture);
  Own.preferredShmemCarveout = Described.Settings.Carveout;
  // What cannot be translated is reported when it is launched.
  if (Expected<const Program &> Code = Described.program(device().stackSize())) {
    Own.sharedSizeBytes = Code->StaticSharedSize;
    Own.localSizeBytes = Code->LocalSize;
  } else {
    consumeError(Code.takeError());
  }
  Own.maxDynamicSharedSizeBytes = Described.Settings.DynamicSharedLimit.value_or(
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

EntryPoints kernelEntryPoints() {
  return {{"__cudaRegisterFatBinary", reinterpret_cast<void *>(&registerFatbinary)},
          {"__cudaRegisterFunction", reinterpret_cast<void *>(&registerFunction)},
          {"__cudaRegisterVar", reinterpret_cast<void *>(&registerVariable)},
          {"__cudaRegisterFatBinaryEnd", reinterpret_cast<void *>(&acceptHint<>)},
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
