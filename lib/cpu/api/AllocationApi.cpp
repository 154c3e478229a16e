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
cudaError_t allocateMapped(void **Into, size_t Size, unsigned Flags) {
  constexpr unsigned Known =
      cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined;
  return Flags & ~Known ? cudaErrorInvalidValue : allocatePinned(Into, Size);
}
cudaError_t allocateManaged(void **Into, size_t Size, unsigned Flags) {
  return Flags == cudaMemAttachGlobal || Flags == cudaMemAttachHost
             ? allocate(Into, Size, Use::Managed)
             : cudaErrorInvalidValue;
}

cudaError_t allocatePitched(void **Into, size_t *Pitch, size_t Width, size_t Height) {
  // Rounding it up must not wrap to zero.
  if (Width > SIZE_MAX - PitchAlignment)
    return cudaErrorMemoryAllocation;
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
    return is_contained(Kinds, Use::Device) && Ordered->setInUse(false) ? device().finishAll()
                                                                        : cudaErrorInvalidValue;
  if (!startsAllocation(Start, Kinds))
    return cudaErrorInvalidValue;
  if (const cudaError_t Status = device().finishAll())
    return Status;
  device().Memory->release(Start);
  return cudaSuccess;
}

cudaError_t releaseDevice(void *Start) { return release(Start, {Use::Device, Use::Managed}); }
cudaError_t releasePinned(void *Start) { return release(Start, {Use::Pinned}); }

cudaError_t registerHost(void *Start, size_t Size, unsigned Flags) {
  constexpr unsigned Known = cudaHostRegisterPortable | cudaHostRegisterMapped |
                             cudaHostRegisterIoMemory | cudaHostRegisterReadOnly;
  const cudaMemoryType Type = device().memoryAt(Start).Type;
  if (!Start || Size == 0 || (Flags & ~Known) || Type == cudaMemoryTypeDevice)
    return cudaErrorInvalidValue;
  const char *Begin = static_cast<char *>(Start);
  const std::scoped_lock Guard(device().Lock);
  RegisteredMemory &All = device().Registered;
  const auto Next = All.lower_bound(Begin);
  if (Type != cudaMemoryTypeUnregistered ||
      (Next != All.end() && static_cast<size_t>(Next->first - Begin) < Size))
    return cudaErrorHostMemoryAlreadyRegistered;
  device().Memory->noteReachable(Size);
  device().HasRegistered = true;
  return give(&All[Begin], Size);
}

cudaError_t unregisterHost(void *Start) {
  const std::scoped_lock Guard(device().Lock);
  if (!device().Registered.erase(static_cast<char *>(Start)))
    return cudaErrorHostMemoryNotRegistered;
  device().HasRegistered = !device().Registered.empty();
  return cudaSuccess;
}

cudaError_t getDevicePointer(void **Into, void *OnHost, unsigned Flags) {
  return Flags == 0 && is_contained({cudaMemoryTypeHost, cudaMemoryTypeManaged},
                                    device().memoryAt(OnHost).Type)
             ? give(Into, OnHost)
             : cudaErrorInvalidValue;
}

cudaError_t describePointer(cudaPointerAttributes *Into, const void *Address) {
  const cudaMemoryType Type = device().memoryAt(Address).Type;
  void *Same = const_cast<void *>(Address);
  if (Type == cudaMemoryTypeUnregistered)
    return give(Into, {Type, cudaInvalidDeviceId, nullptr, Same});
  return give(Into, {Type, 0, Same, Type == cudaMemoryTypeDevice ? nullptr : Same});
}

// Managed memory never moves here, so these hints are only checked.

cudaError_t checkHint(const void *Start, cudaMemLocation Place) {
  if (device().memoryAt(Start).Type != cudaMemoryTypeManaged ||
      Place.type == cudaMemLocationTypeInvalid)
    return cudaErrorInvalidValue;
  return Place.type == cudaMemLocationTypeDevice && Place.id != 0 ? cudaErrorInvalidDevice
                                                                  : cudaSuccess;
}

cudaError_t prefetch(const void *Start, size_t, cudaMemLocation To, unsigned Flags,
                     cudaStream_t On) {
  if (!device().stream(On))
    return BadHandle;
  return Flags == 0 ? checkHint(Start, To) : cudaErrorInvalidValue;
}

cudaError_t advise(const void *Start, size_t, cudaMemoryAdvise Advice, cudaMemLocation Place) {
  const bool UsesPlace = is_contained(
      {cudaMemAdviseSetPreferredLocation, cudaMemAdviseSetAccessedBy, cudaMemAdviseUnsetAccessedBy},
      Advice);
  return checkHint(Start, UsesPlace ? Place : cudaMemLocation{cudaMemLocationTypeHost});
}

cudaError_t attach(cudaStream_t To, void *Start, size_t, unsigned Flags) {
  const std::shared_ptr<Stream> Queue = device().stream(To);
  if (!Queue)
    return BadHandle;
  const bool IsValid = Flags == cudaMemAttachGlobal || Flags == cudaMemAttachHost ||
                       (Flags == cudaMemAttachSingle && Queue != device().DefaultStream);
  return IsValid ? checkHint(Start, {cudaMemLocationTypeHost}) : cudaErrorInvalidValue;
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
          ENTRY_POINT(cudaMemPrefetchAsync, prefetch),
          ENTRY_POINT(cudaMemAdvise, advise),
          ENTRY_POINT(cudaStreamAttachMemAsync, attach)};
}

} // namespace curepl::cpu
