// Copies and fills of linear memory and of variables.
#include "cpu/api/Copy.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

template <class... Queue> cudaError_t copyVolume(const cudaMemcpy3DParms *Given, Queue... Handle) {
  return Given ? startCopy(*Given, Handle...) : cudaErrorInvalidValue;
}

template <class... Queue>
cudaError_t copyLine(void *To, const void *From, size_t Count, cudaMemcpyKind Kind,
                     Queue... Handle) {
  return startCopy(linearCopy(To, From, Count, Kind), Handle...);
}

template <class... Queue>
cudaError_t copyPlane(void *To, size_t ToPitch, const void *From, size_t FromPitch, size_t Width,
                      size_t Height, cudaMemcpyKind Kind, Queue... Handle) {
  return startCopy({.srcPtr = {const_cast<void *>(From), FromPitch},
                    .dstPtr = {To, ToPitch},
                    .extent = {Width, Height, 1},
                    .kind = Kind},
                   Handle...);
}

/// The device is its own only peer.
template <class... Queue>
cudaError_t copyLineToPeer(void *To, int ToDevice, const void *From, int FromDevice, size_t Count,
                           Queue... Handle) {
  return ToDevice == 0 && FromDevice == 0
             ? copyLine(To, From, Count, cudaMemcpyDeviceToDevice, Handle...)
             : cudaErrorInvalidDevice;
}

template <class... Queue>
cudaError_t copyVolumeToPeer(const cudaMemcpy3DPeerParms *Given, Queue... Handle) {
  if (!Given || Given->srcDevice != 0 || Given->dstDevice != 0)
    return Given ? cudaErrorInvalidDevice : cudaErrorInvalidValue;
  return startCopy({Given->srcArray, Given->srcPos, Given->srcPtr, Given->dstArray, Given->dstPos,
                    Given->dstPtr, Given->extent, cudaMemcpyDeviceToDevice},
                   Handle...);
}

cudaError_t copyBatch(void *const *To, const void *const *From, const size_t *Sizes, size_t Count,
                      cudaMemcpyAttributes *Attributes, size_t *Firsts, size_t AttributeCount,
                      cudaStream_t Handle) {
  const auto AnyHas = [&](cudaMemcpySrcAccessOrder Order) {
    return any_of(ArrayRef(Attributes, AttributeCount),
                  [&](const cudaMemcpyAttributes &Each) { return Each.srcAccessOrder == Order; });
  };
  if (!To || !From || !Sizes || !Attributes || !Firsts || AttributeCount == 0 ||
      AttributeCount > Count || Firsts[0] != 0 || AnyHas(cudaMemcpySrcAccessOrderInvalid) ||
      device().stream(Handle) == device().DefaultStream)
    return cudaErrorInvalidValue;
  for (size_t Index = 0; Index < Count; ++Index)
    if (const cudaError_t Status =
            copyLine(To[Index], From[Index], Sizes[Index], cudaMemcpyDefault, Handle))
      return Status;
  // The caller may overwrite such a source as soon as this returns, even if it is pinned.
  return AnyHas(cudaMemcpySrcAccessOrderDuringApiCall) ? device().finishStream(Handle)
                                                       : cudaSuccess;
}

template <class... Queue>
cudaError_t copyToSymbol(const void *Key, const void *From, size_t Count, size_t Offset,
                         cudaMemcpyKind Kind, Queue... Handle) {
  void *To = nullptr;
  const cudaError_t Status = findInSymbol(Key, Offset, Count, Kind, cudaMemcpyHostToDevice, To);
  return Status ? Status : copyLine(To, From, Count, Kind, Handle...);
}

template <class... Queue>
cudaError_t copyFromSymbol(void *To, const void *Key, size_t Count, size_t Offset,
                           cudaMemcpyKind Kind, Queue... Handle) {
  void *From = nullptr;
  const cudaError_t Status = findInSymbol(Key, Offset, Count, Kind, cudaMemcpyDeviceToHost, From);
  return Status ? Status : copyLine(To, From, Count, Kind, Handle...);
}

cudaError_t getSymbolAddress(void **Into, const void *Key) {
  const Device::Symbol Found = device().symbol(Key);
  return Found.Address ? give(Into, Found.Address) : cudaErrorInvalidSymbol;
}

cudaError_t getSymbolSize(size_t *Into, const void *Key) {
  const Device::Symbol Found = device().symbol(Key);
  return Found.Address ? give(Into, Found.Size) : cudaErrorInvalidSymbol;
}

template <class... Queue>
cudaError_t fillPlane(void *To, size_t Pitch, int Byte, size_t Width, size_t Height,
                      Queue... Handle) {
  Task Planned;
  if (const cudaError_t Status =
          planFill({To, Pitch, static_cast<unsigned>(Byte), 1, Width, Height}, Planned))
    return Status;
  if constexpr (sizeof...(Handle) != 0)
    return device().submit(Handle..., std::move(Planned));
  // Without a stream, only a fill of memory that the host cannot see may still be running.
  const cudaError_t Status = device().submit(nullptr, std::move(Planned));
  return Status || device().Memory->Window.forHost(To) != To ? Status
                                                             : device().finishStream(nullptr);
}

template <class... Queue> cudaError_t fillLine(void *To, int Byte, size_t Count, Queue... Handle) {
  return fillPlane(To, Count, Byte, Count, 1, Handle...);
}

template <class... Queue>
cudaError_t fillVolume(cudaPitchedPtr To, int Byte, cudaExtent Size, Queue... Handle) {
  if (Size.depth > 1 && Size.height > To.ysize)
    return cudaErrorInvalidValue;
  cudaError_t Status = cudaSuccess;
  for (size_t Z = 0; Z < Size.depth && !Status; ++Z)
    Status = fillPlane(static_cast<char *>(To.ptr) + Z * To.pitch * To.ysize, To.pitch, Byte,
                       Size.width, Size.height, Handle...);
  return Status;
}

} // namespace

EntryPoints copyEntryPoints() {
  return {ENTRY_POINT(cudaMemcpy, copyLine),
          ENTRY_POINT(cudaMemcpyAsync, copyLine),
          ENTRY_POINT(cudaMemcpy2D, copyPlane),
          ENTRY_POINT(cudaMemcpy2DAsync, copyPlane),
          ENTRY_POINT(cudaMemcpy3D, copyVolume),
          ENTRY_POINT(cudaMemcpy3DAsync, copyVolume),
          ENTRY_POINT(cudaMemcpyPeer, copyLineToPeer),
          ENTRY_POINT(cudaMemcpyPeerAsync, copyLineToPeer),
          ENTRY_POINT(cudaMemcpy3DPeer, copyVolumeToPeer),
          ENTRY_POINT(cudaMemcpy3DPeerAsync, copyVolumeToPeer),
          ENTRY_POINT(cudaMemcpyBatchAsync, copyBatch),
          ENTRY_POINT(cudaMemcpyToSymbol, copyToSymbol),
          ENTRY_POINT(cudaMemcpyToSymbolAsync, copyToSymbol),
          ENTRY_POINT(cudaMemcpyFromSymbol, copyFromSymbol),
          ENTRY_POINT(cudaMemcpyFromSymbolAsync, copyFromSymbol),
          ENTRY_POINT(cudaGetSymbolAddress, getSymbolAddress),
          ENTRY_POINT(cudaGetSymbolSize, getSymbolSize),
          ENTRY_POINT(cudaMemset, fillLine),
          ENTRY_POINT(cudaMemsetAsync, fillLine),
          ENTRY_POINT(cudaMemset2D, fillPlane),
          ENTRY_POINT(cudaMemset2DAsync, fillPlane),
          ENTRY_POINT(cudaMemset3D, fillVolume),
          ENTRY_POINT(cudaMemset3DAsync, fillVolume)};
}

} // namespace curepl::cpu
