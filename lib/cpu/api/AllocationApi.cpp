// Device, managed, pinned and pitched memory.
#include "cpu/api/Pool.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

using Use = Arena::Use;

constexpr size_t PitchAlignment = 512;

cudaError_t allocate(void **Into, size_t Size, Use Kind) {
  if (!Into || Size == 0)
    return give(Into, nullptr);
  if (const cudaError_t Status = device().checkUnsafeCall())
    return Status;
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

cudaError_t release(void *Start, std::initializer_list<Use> Kinds) {
  if (!Start)
    return cudaSuccess;
  if (const cudaError_t Status = device().checkUnsafeCall())
    return Status;
  if (const std::shared_ptr<OrderedAllocation> Ordered = OrderedAllocation::find(Start))
    return Ordered->setInUse(false) ? device().finishAll() : cudaErrorInvalidValue;
  if (!startsAllocation(Start, Kinds))
    return cudaErrorInvalidValue;
  if (const cudaError_t Status = device().finishAll())
    return Status;
  device().Memory->release(Start);
  return cudaSuccess;
}

cudaError_t releaseDevice(void *Start) { return release(Start, {Use::Device, Use::Managed}); }
cudaError_t releasePinned(void *Start) { return release(Start, {Use::Pinned}); }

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

bool startsAllocation(const void *Start, std::initializer_list<Use> Kinds) {
  const std::optional<Arena::Allocation> Found = device().Memory->find(Start);
  return Found && Found->Start == Start && is_contained(Kinds, Found->Kind);
}

EntryPoints allocationEntryPoints() {
  return {ENTRY_POINT(cudaMalloc, allocateDevice),
          ENTRY_POINT(cudaMallocHost, allocatePinned),
          ENTRY_POINT(cudaHostAlloc, allocateMapped),
          ENTRY_POINT(cudaMallocManaged, allocateManaged),
          ENTRY_POINT(cudaMallocPitch, allocatePitched),
          ENTRY_POINT(cudaMalloc3D, allocateVolume),
          ENTRY_POINT(cudaFree, releaseDevice),
          ENTRY_POINT(cudaFreeHost, releasePinned),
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
