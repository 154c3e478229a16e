// Device, managed, pinned, pitched and stream-ordered memory.
#include "cpu/api/Device.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

using Use = Arena::Use;

constexpr size_t PitchAlignment = 512;

cudaError_t allocate(void **Into, size_t Size, Use Kind) {
  if (!Into || Size == 0)
    return give(Into, nullptr);
  *Into = device().Memory->allocate(Size, Kind);
  return *Into ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t allocateDevice(void **Into, size_t Size) { return allocate(Into, Size, Use::Device); }
cudaError_t allocatePinned(void **Into, size_t Size) { return allocate(Into, Size, Use::Pinned); }
cudaError_t allocateMapped(void **Into, size_t Size, unsigned) {
  return allocatePinned(Into, Size);
}
cudaError_t allocateManaged(void **Into, size_t Size, unsigned) {
  return allocate(Into, Size, Use::Managed);
}

cudaError_t allocatePitched(void **Into, size_t *Pitch, size_t Width, size_t Height) {
  if (const cudaError_t Status = give(Pitch, alignTo(Width, PitchAlignment)))
    return Status;
  return allocateDevice(Into, SaturatingMultiply(*Pitch, Height));
}

cudaError_t allocateVolume(cudaPitchedPtr *Into, cudaExtent Size) {
  if (const cudaError_t Status = give(Into, {nullptr, 0, Size.width, Size.height}))
    return Status;
  return allocatePitched(&Into->ptr, &Into->pitch, Size.width,
                         SaturatingMultiply(Size.height, Size.depth));
}

bool startsAllocation(const void *Start, std::initializer_list<Use> Kinds) {
  const std::optional<Arena::Allocation> Found = device().Memory->find(Start);
  return Found && Found->Start == Start && is_contained(Kinds, Found->Kind);
}

cudaError_t release(void *Start, std::initializer_list<Use> Kinds) {
  if (!Start)
    return cudaSuccess;
  if (!startsAllocation(Start, Kinds))
    return cudaErrorInvalidValue;
  const cudaError_t Status = device().finishAll();
  device().Memory->release(Start);
  return Status;
}

cudaError_t releaseDevice(void *Start) { return release(Start, {Use::Device, Use::Managed}); }
cudaError_t releasePinned(void *Start) { return release(Start, {Use::Pinned}); }

cudaError_t allocateInOrder(void **Into, size_t Size, cudaStream_t Handle) {
  return device().stream(Handle) ? allocateDevice(Into, Size) : cudaErrorInvalidResourceHandle;
}

cudaError_t allocateFromPool(void **Into, size_t Size, cudaMemPool_t, cudaStream_t Handle) {
  return allocateInOrder(Into, Size, Handle);
}

cudaError_t releaseInOrder(void *Start, cudaStream_t Handle) {
  if (!Start)
    return cudaSuccess;
  if (!startsAllocation(Start, {Use::Device}))
    return cudaErrorInvalidValue;
  // The memory goes with the work: at once in a stream, and with the last graph that can run again.
  const std::shared_ptr<void> Owner(Start, [](void *Own) { device().Memory->release(Own); });
  return device().submit(Handle, cudaGraphNodeTypeMemFree, [Owner] { return cudaSuccess; });
}

/// All memory comes from one pool, which keeps what it likes.
cudaError_t getPool(cudaMemPool_t *Into, int) {
  return give(Into, reinterpret_cast<cudaMemPool_t>(device().Memory.get()));
}

cudaError_t registerHost(void *Start, size_t Size, unsigned) {
  if (!Start || Size == 0)
    return cudaErrorInvalidValue;
  if (device().owns(Start, 1))
    return cudaErrorHostMemoryAlreadyRegistered;
  const std::scoped_lock Guard(device().Lock);
  device().Registered[static_cast<char *>(Start)] = Size;
  return cudaSuccess;
}

cudaError_t unregisterHost(void *Start) {
  const std::scoped_lock Guard(device().Lock);
  return device().Registered.erase(static_cast<char *>(Start)) ? cudaSuccess
                                                               : cudaErrorHostMemoryNotRegistered;
}

cudaError_t getDevicePointer(void **Into, void *OnHost, unsigned) {
  return device().owns(OnHost, 1) ? give(Into, OnHost) : cudaErrorInvalidValue;
}

cudaError_t describePointer(cudaPointerAttributes *Into, const void *Address) {
  if (!device().owns(Address, 1))
    return give(Into, {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr,
                       const_cast<void *>(Address)});
  const std::optional<Arena::Allocation> Found = device().Memory->find(Address);
  const cudaMemoryType Type = !Found || Found->Kind == Use::Pinned ? cudaMemoryTypeHost
                              : Found->Kind == Use::Managed        ? cudaMemoryTypeManaged
                                                                   : cudaMemoryTypeDevice;
  void *Same = const_cast<void *>(Address);
  return give(Into, {Type, 0, Same, Type == cudaMemoryTypeDevice ? nullptr : Same});
}

cudaError_t getUsage(size_t *Free, size_t *Total) {
  const Arena &Memory = *device().Memory;
  give(Free, Memory.Capacity - Memory.used());
  give(Total, Memory.Capacity);
  return cudaSuccess;
}

} // namespace

EntryPoints allocationEntryPoints() {
  return {ENTRY_POINT(cudaMalloc, allocateDevice),
          ENTRY_POINT(cudaMallocHost, allocatePinned),
          ENTRY_POINT(cudaHostAlloc, allocateMapped),
          ENTRY_POINT(cudaMallocManaged, allocateManaged),
          ENTRY_POINT(cudaMallocPitch, allocatePitched),
          ENTRY_POINT(cudaMalloc3D, allocateVolume),
          ENTRY_POINT(cudaFree, releaseDevice),
          ENTRY_POINT(cudaFreeHost, releasePinned),
          ENTRY_POINT(cudaMallocAsync, allocateInOrder),
          ENTRY_POINT(cudaMallocFromPoolAsync, allocateFromPool),
          ENTRY_POINT(cudaFreeAsync, releaseInOrder),
          ENTRY_POINT(cudaDeviceGetDefaultMemPool, getPool),
          ENTRY_POINT(cudaDeviceGetMemPool, getPool),
          ENTRY_POINT(cudaMemPoolSetAttribute, acceptHint),
          ENTRY_POINT(cudaMemPoolTrimTo, acceptHint),
          ENTRY_POINT(cudaHostRegister, registerHost),
          ENTRY_POINT(cudaHostUnregister, unregisterHost),
          ENTRY_POINT(cudaHostGetDevicePointer, getDevicePointer),
          ENTRY_POINT(cudaPointerGetAttributes, describePointer),
          ENTRY_POINT(cudaMemGetInfo, getUsage),
          ENTRY_POINT(cudaMemPrefetchAsync, acceptHint),
          ENTRY_POINT(cudaMemAdvise, acceptHint),
          ENTRY_POINT(cudaStreamAttachMemAsync, acceptHint)};
}

} // namespace curepl::cpu
