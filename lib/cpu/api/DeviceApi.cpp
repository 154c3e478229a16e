// Choosing, limiting and resetting the device.
#include "cpu/api/Pool.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

cudaError_t checkDevice(int Number) { return Number == 0 ? cudaSuccess : cudaErrorInvalidDevice; }

cudaError_t getLimit(size_t *Into, cudaLimit Limit) {
  Device &Own = device();
  const std::scoped_lock Guard(Own.Lock);
  return Own.Limits.contains(Limit) ? give(Into, Own.Limits[Limit]) : cudaErrorUnsupportedLimit;
}

cudaError_t setLimit(cudaLimit Limit, size_t Value) {
  Device &Own = device();
  if (Limit == cudaLimitPrintfFifoSize || Limit == cudaLimitMallocHeapSize) {
    // A kernel that uses it may still be queued.
    if (const cudaError_t Status = Own.finishAll())
      return Status;
    if (Limit == cudaLimitPrintfFifoSize ? Own.HasPrinted : Own.HasUsedHeap)
      return cudaErrorInvalidValue;
  }
  const std::scoped_lock Guard(Own.Lock);
  constexpr size_t MaxStackSize = 512 << 10;
  if (!Own.Limits.contains(Limit))
    return cudaErrorUnsupportedLimit;
  if (Limit == cudaLimitStackSize && Value > MaxStackSize)
    return cudaErrorInvalidValue;
  Own.setLimit(Limit, Value);
  return cudaSuccess;
}

cudaError_t synchronise() {
  const cudaError_t Status = device().Captures.checkDeviceWait();
  return Status ? Status : device().finishAll();
}

/// As on a GPU, it succeeds after a fault and does not clear it.
cudaError_t reset() {
  Device &Own = device();
  if (Own.finishAll() == cudaErrorNotPermitted)
    return cudaErrorNotPermitted;
  for (const std::shared_ptr<Stream> &Each : Own.Streams.all()) {
    Own.Captures.endFrom(*Each);
    Each->close();
  }
  Own.Streams.clear();
  Own.Events.clear();
  const std::scoped_lock Guard(Own.Lock);
  Own.Textures.clear();
  Own.MipmappedArrays.clear();
  Own.Arrays.clear();
  Own.Memory->reset([](const void *Start) { return OrderedAllocation::find(Start) != nullptr; });
  Own.Host.resetHeap();
  Own.Registered.clear();
  Own.HasRegistered = false;
  Own.resetLimits();
  for (Kernel &Each : make_second_range(Own.Kernels))
    Each.Settings = {};
  for (const Module &Each : Own.Modules)
    Each.initialise(Own.Memory->Window);
  return cudaSuccess;
}

cudaError_t getVersion(int *Into) { return give(Into, CUDART_VERSION); }
cudaError_t getCount(int *Into) { return give(Into, 1); }
cudaError_t getCurrent(int *Into) { return give(Into, 0); }
cudaError_t choose(int *Into, const cudaDeviceProp *) { return give(Into, 0); }
cudaError_t getFlags(unsigned *Into) { return give(Into, device().Flags | cudaDeviceMapHost); }

cudaError_t setFlags(unsigned Flags) {
  const bool IsValid = Flags <= cudaDeviceMask && popcount(Flags & cudaDeviceScheduleMask) <= 1;
  return IsValid ? give(&device().Flags, Flags) : cudaErrorInvalidValue;
}

cudaError_t initialise(int Number, unsigned DeviceFlags, unsigned Flags) {
  return Number == 0 && (Flags & cudaInitDeviceFlagsAreValid) ? setFlags(DeviceFlags)
                                                              : checkDevice(Number);
}

cudaError_t getCacheConfig(cudaFuncCache *Into) { return give(Into, cudaFuncCachePreferNone); }

cudaError_t canAccessPeer(int *Into, int Number, int Peer) {
  return Number == 0 && Peer == 0 ? give(Into, 0) : cudaErrorInvalidDevice;
}

/// No other device exists to be a peer.
template <class... Arguments> cudaError_t rejectPeer(Arguments...) {
  return cudaErrorInvalidDevice;
}

cudaError_t setCandidates(int *Numbers, int Count) {
  if (Count < 0 || (Count > 0 && !Numbers))
    return cudaErrorInvalidValue;
  return any_of(ArrayRef(Numbers, Count), checkDevice) ? cudaErrorInvalidDevice : cudaSuccess;
}

cudaError_t getBankSize(cudaSharedMemConfig *Into) {
  return give(Into, cudaSharedMemBankSizeFourByte);
}

cudaError_t getPriorityRange(int *Least, int *Greatest) {
  give(Least, 0);
  give(Greatest, 0);
  return cudaSuccess;
}

} // namespace

EntryPoints deviceEntryPoints() {
  return {ENTRY_POINT(cudaSetDevice, checkDevice),
          ENTRY_POINT(cudaInitDevice, initialise),
          ENTRY_POINT(cudaChooseDevice, choose),
          ENTRY_POINT(cudaGetDeviceFlags, getFlags),
          ENTRY_POINT(cudaSetDeviceFlags, setFlags),
          ENTRY_POINT(cudaDeviceGetLimit, getLimit),
          ENTRY_POINT(cudaDeviceSetLimit, setLimit),
          ENTRY_POINT(cudaDeviceSynchronize, synchronise),
          ENTRY_POINT(cudaDeviceCanAccessPeer, canAccessPeer),
          ENTRY_POINT(cudaDeviceEnablePeerAccess, rejectPeer),
          ENTRY_POINT(cudaDeviceDisablePeerAccess, rejectPeer),
          ENTRY_POINT(cudaDeviceGetP2PAttribute, rejectPeer),
          ENTRY_POINT(cudaSetValidDevices, setCandidates),
          ENTRY_POINT(cudaDeviceGetSharedMemConfig, getBankSize),
          ENTRY_POINT(cudaDeviceSetSharedMemConfig, acceptHint),
          ENTRY_POINT(cudaCtxResetPersistingL2Cache, acceptHint),
          ENTRY_POINT(cudaDeviceGetStreamPriorityRange, getPriorityRange),
          ENTRY_POINT(cudaDeviceGetCacheConfig, getCacheConfig),
          ENTRY_POINT(cudaDeviceSetCacheConfig, acceptHint),
          // These work after a fault too.
          {"cudaGetDeviceCount", reinterpret_cast<void *>(&getCount)},
          {"cudaGetDevice", reinterpret_cast<void *>(&getCurrent)},
          {"cudaDriverGetVersion", reinterpret_cast<void *>(&getVersion)},
          {"cudaRuntimeGetVersion", reinterpret_cast<void *>(&getVersion)},
          {"cudaDeviceReset", reinterpret_cast<void *>(&reset)},
          {"cudaProfilerStart", reinterpret_cast<void *>(&acceptHint<>)},
          {"cudaProfilerStop", reinterpret_cast<void *>(&acceptHint<>)}};
}

} // namespace curepl::cpu
