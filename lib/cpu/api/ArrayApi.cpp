// Making, describing and copying CUDA arrays.
#include "cpu/api/Array.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

bool hasLayers(unsigned Flags) { return Flags & (cudaArrayLayered | cudaArrayCubemap); }

bool isValidShape(cudaExtent Size, unsigned Flags) {
  const cudaDeviceProp &Limits = properties();
  const auto FitsIn = [&](size_t Width, size_t Height, size_t Depth) {
    return Size.width - 1 < Width && Size.height <= Height && Size.depth <= Depth;
  };
  if (Flags & cudaArrayTextureGather)
    return Size.height != 0 && !hasLayers(Flags) &&
           FitsIn(Limits.maxTexture2DGather[0], Limits.maxTexture2DGather[1], 0);
  if (hasLayers(Flags) && Size.depth == 0)
    return false;
  if (Flags & cudaArrayCubemap)
    return Size.width == Size.height && Size.depth % CubeFaces == 0 &&
           FitsIn(Limits.maxTextureCubemap, Limits.maxTextureCubemap,
                  Flags & cudaArrayLayered ? Limits.maxTextureCubemapLayered[1] : CubeFaces);
  const auto FitsInVolume = [&](const int (&Most)[3]) { return FitsIn(Most[0], Most[1], Most[2]); };
  if (Flags & cudaArrayLayered)
    return FitsInVolume(Limits.maxTexture2DLayered);
  if (Size.depth != 0)
    return Size.height != 0 &&
           (FitsInVolume(Limits.maxTexture3D) || FitsInVolume(Limits.maxTexture3DAlt));
  return FitsIn(Limits.maxTexture2D[0], Limits.maxTexture2D[1], 0);
}

cudaError_t createVolume(cudaArray_t *Into, const cudaChannelFormatDesc *Channels, cudaExtent Size,
                         unsigned Flags) {
  if (Flags & (cudaArraySparse | cudaArrayDeferredMapping))
    return refuse("sparse arrays and deferred mapping");
  if (!Into || !Channels || !isValidShape(Size, Flags))
    return cudaErrorInvalidValue;
  const auto Made = std::make_shared<Array>(*Channels, Size, Flags);
  if (const cudaError_t Status = readFormat(*Channels, Made->Format))
    return Status;
  const auto AtLeastOne = [](size_t Count) { return std::max<uint32_t>(Count, 1); };
  Image &Texels = Made->Texels;
  Texels.Size = {AtLeastOne(Size.width), AtLeastOne(Size.height), AtLeastOne(Size.depth)};
  Texels.Pitch = Size.width * Made->Format.size();
  Made->Memory = device().Memory->allocateInternal(Texels.Pitch * Texels.Size[1] * Texels.Size[2]);
  Texels.Start = Made->Memory.get();
  return Texels.Start ? give(Into, device().Arrays.add(Made)) : cudaErrorMemoryAllocation;
}

cudaError_t createPlane(cudaArray_t *Into, const cudaChannelFormatDesc *Channels, size_t Width,
                        size_t Height, unsigned Flags) {
  return createVolume(Into, Channels, {Width, Height, 0}, Flags);
}

cudaError_t destroy(cudaArray_t Handle) {
  if (!Handle)
    return cudaSuccess;
  const cudaError_t Status = device().finishAll();
  return device().Arrays.remove(Handle) ? Status : cudaErrorInvalidResourceHandle;
}

cudaError_t destroyMipmapped(cudaMipmappedArray_t Handle) {
  const std::shared_ptr<MipmappedArray> Found = device().MipmappedArrays.find(Handle);
  if (!Found)
    return Handle ? cudaErrorInvalidResourceHandle : cudaSuccess;
  for_each(Found->Levels, destroy);
  device().MipmappedArrays.remove(Handle);
  return device().Fault;
}

cudaError_t createMipmapped(cudaMipmappedArray_t *Into, const cudaChannelFormatDesc *Channels,
                            cudaExtent Size, unsigned LevelCount, unsigned Flags) {
  const size_t Longest = std::max({Size.width, Size.height, hasLayers(Flags) ? 1 : Size.depth});
  if (!Into || Longest == 0 || Log2_64(Longest) >= Texture::MaxLevels)
    return cudaErrorInvalidValue;
  const auto Made = std::make_shared<MipmappedArray>();
  Made->Levels.resize(std::clamp(LevelCount, 1U, Log2_64(Longest) + 1));
  const auto Halve = [](size_t Count) { return Count > 1 ? Count / 2 : Count; };
  for (cudaArray_t &Level : Made->Levels) {
    if (const cudaError_t Status = createVolume(&Level, Channels, Size, Flags)) {
      for_each(Made->Levels, destroy);
      return Status;
    }
    Size = {Halve(Size.width), Halve(Size.height),
            hasLayers(Flags) ? Size.depth : Halve(Size.depth)};
  }
  return give(Into, device().MipmappedArrays.add(Made));
}

cudaError_t getLevel(cudaArray_t *Into, cudaMipmappedArray_const_t Handle, unsigned Level) {
  const std::shared_ptr<MipmappedArray> Found = device().MipmappedArrays.find(Handle);
  if (!Found)
    return cudaErrorInvalidResourceHandle;
  return Level < Found->Levels.size() ? give(Into, Found->Levels[Level]) : cudaErrorInvalidValue;
}

cudaError_t describe(cudaChannelFormatDesc *Channels, cudaExtent *Size, unsigned *Flags,
                     cudaArray_t Handle) {
  const std::shared_ptr<Array> Found = device().Arrays.find(Handle);
  if (!Found)
    return cudaErrorInvalidResourceHandle;
  give(Channels, Found->Channels);
  give(Size, Found->Extent);
  give(Flags, Found->Flags);
  return cudaSuccess;
}

cudaError_t getChannels(cudaChannelFormatDesc *Into, cudaArray_const_t Handle) {
  return Into ? describe(Into, nullptr, nullptr, const_cast<cudaArray_t>(Handle))
              : cudaErrorInvalidValue;
}

/// One end of a copy, with the error that makes it unusable if there is one.
struct End {
  cudaPitchedPtr Memory;
  cudaPos At{};
  cudaError_t Status = cudaSuccess;
};

End inMemory(const void *Start, size_t Pitch) { return {{const_cast<void *>(Start), Pitch}}; }

/// The position and the size are in bytes along a row.
End inArray(cudaArray_const_t Handle, cudaPos At, cudaExtent Size) {
  const std::shared_ptr<Array> Found = device().Arrays.find(Handle);
  if (!Found)
    return {.Status = cudaErrorInvalidResourceHandle};
  const Image &Texels = Found->Texels;
  const bool Fits = SaturatingAdd(At.x, Size.width) <= Texels.Pitch &&
                    SaturatingAdd(At.y, Size.height) <= Texels.Size[1] &&
                    SaturatingAdd(At.z, Size.depth) <= Texels.Size[2];
  return {{Texels.Start, Texels.Pitch, Texels.Pitch, Texels.Size[1]},
          At,
          Fits ? cudaSuccess : cudaErrorInvalidValue};
}

/// A run of bytes that goes on from the end of one row in the next.
End runInArray(cudaArray_const_t Handle, size_t X, size_t Y, size_t Count) {
  const End First = inArray(Handle, {X, Y, 0}, {0, 1, 1});
  const cudaPitchedPtr &Whole = First.Memory;
  const size_t Offset = Y * Whole.pitch + X;
  if (First.Status || Count > Whole.pitch * Whole.ysize - Offset)
    return {.Status = First.Status ? First.Status : cudaErrorInvalidValue};
  return inMemory(static_cast<char *>(Whole.ptr) + Offset, Count);
}

template <class... Queue>
cudaError_t copyBetween(const End &To, const End &From, size_t Width, size_t Height,
                        cudaMemcpyKind Kind, Queue... Handle) {
  if (To.Status || From.Status)
    return To.Status ? To.Status : From.Status;
  return startCopy(
      {nullptr, From.At, From.Memory, nullptr, To.At, To.Memory, {Width, Height, 1}, Kind},
      Handle...);
}

template <class... Queue>
cudaError_t copyPlaneIn(cudaArray_t To, size_t X, size_t Y, const void *From, size_t Pitch,
                        size_t Width, size_t Height, cudaMemcpyKind Kind, Queue... Handle) {
  return copyBetween(inArray(To, {X, Y, 0}, {Width, Height, 1}), inMemory(From, Pitch), Width,
                     Height, Kind, Handle...);
}

template <class... Queue>
cudaError_t copyPlaneOut(void *To, size_t Pitch, cudaArray_const_t From, size_t X, size_t Y,
                         size_t Width, size_t Height, cudaMemcpyKind Kind, Queue... Handle) {
  return copyBetween(inMemory(To, Pitch), inArray(From, {X, Y, 0}, {Width, Height, 1}), Width,
                     Height, Kind, Handle...);
}

cudaError_t copyPlaneAcross(cudaArray_t To, size_t ToX, size_t ToY, cudaArray_const_t From,
                            size_t FromX, size_t FromY, size_t Width, size_t Height,
                            cudaMemcpyKind Kind) {
  return copyBetween(inArray(To, {ToX, ToY, 0}, {Width, Height, 1}),
                     inArray(From, {FromX, FromY, 0}, {Width, Height, 1}), Width, Height, Kind);
}

template <class... Queue>
cudaError_t copyRunIn(cudaArray_t To, size_t X, size_t Y, const void *From, size_t Count,
                      cudaMemcpyKind Kind, Queue... Handle) {
  return copyBetween(runInArray(To, X, Y, Count), inMemory(From, Count), Count, 1, Kind, Handle...);
}

template <class... Queue>
cudaError_t copyRunOut(void *To, cudaArray_const_t From, size_t X, size_t Y, size_t Count,
                       cudaMemcpyKind Kind, Queue... Handle) {
  return copyBetween(inMemory(To, Count), runInArray(From, X, Y, Count), Count, 1, Kind, Handle...);
}

cudaError_t copyRunAcross(cudaArray_t To, size_t ToX, size_t ToY, cudaArray_const_t From,
                          size_t FromX, size_t FromY, size_t Count, cudaMemcpyKind Kind) {
  return copyBetween(runInArray(To, ToX, ToY, Count), runInArray(From, FromX, FromY, Count), Count,
                     1, Kind);
}

} // namespace

cudaError_t readFormat(const cudaChannelFormatDesc &Given, TexelFormat &Into) {
  if (Given.f == cudaChannelFormatKindNV12 || Given.f > cudaChannelFormatKindSignedNormalized16X4)
    return refuse("planar, packed and block-compressed channel formats");
  const std::array Widths{Given.x, Given.y, Given.z, Given.w};
  const unsigned Channels = find(Widths, 0) - Widths.begin();
  const bool IsFloat = Given.f == cudaChannelFormatKindFloat;
  if (Given.f == cudaChannelFormatKindNone || !isPowerOf2_32(Channels) ||
      count(Widths, Given.x) != Channels || count(Widths, 0) + Channels != Widths.size() ||
      !(Given.x == 16 || Given.x == 32 || (Given.x == 8 && !IsFloat)))
    return cudaErrorInvalidChannelDescriptor;
  const bool IsSigned =
      Given.f == cudaChannelFormatKindSigned || Given.f >= cudaChannelFormatKindSignedNormalized8X1;
  return give(&Into, {IsFloat    ? TexelFormat::Float
                      : IsSigned ? TexelFormat::Signed
                                 : TexelFormat::Unsigned,
                      Channels, static_cast<unsigned>(Given.x / 8),
                      Given.f >= cudaChannelFormatKindUnsignedNormalized8X1});
}

cudaError_t resolveArrays(cudaMemcpy3DParms &Copy) {
  const size_t Texels = Copy.extent.width;
  size_t TexelSize = 0;
  const auto Resolve = [&](cudaArray_t &Handle, cudaPos &At, cudaPitchedPtr &Memory) {
    if (!Handle)
      return cudaSuccess;
    const std::shared_ptr<Array> Found = device().Arrays.find(Handle);
    if (!Found)
      return cudaErrorInvalidResourceHandle;
    if (Memory.ptr || (TexelSize != 0 && TexelSize != Found->Format.size()))
      return cudaErrorInvalidValue;
    TexelSize = Found->Format.size();
    At.x = SaturatingMultiply(At.x, TexelSize);
    Copy.extent.width = SaturatingMultiply(Texels, TexelSize);
    const End Resolved = inArray(std::exchange(Handle, nullptr), At, Copy.extent);
    Memory = Resolved.Memory;
    return Resolved.Status;
  };
  const cudaError_t Status = Resolve(Copy.srcArray, Copy.srcPos, Copy.srcPtr);
  return Status ? Status : Resolve(Copy.dstArray, Copy.dstPos, Copy.dstPtr);
}

EntryPoints arrayEntryPoints() {
  return {ENTRY_POINT(cudaMallocArray, createPlane),
          ENTRY_POINT(cudaMalloc3DArray, createVolume),
          ENTRY_POINT(cudaFreeArray, destroy),
          ENTRY_POINT(cudaMallocMipmappedArray, createMipmapped),
          ENTRY_POINT(cudaFreeMipmappedArray, destroyMipmapped),
          ENTRY_POINT(cudaGetMipmappedArrayLevel, getLevel),
          ENTRY_POINT(cudaArrayGetInfo, describe),
          ENTRY_POINT(cudaGetChannelDesc, getChannels),
          ENTRY_POINT(cudaMemcpy2DToArray, copyPlaneIn),
          ENTRY_POINT(cudaMemcpy2DToArrayAsync, copyPlaneIn),
          ENTRY_POINT(cudaMemcpy2DFromArray, copyPlaneOut),
          ENTRY_POINT(cudaMemcpy2DFromArrayAsync, copyPlaneOut),
          ENTRY_POINT(cudaMemcpy2DArrayToArray, copyPlaneAcross),
          ENTRY_POINT(cudaMemcpyToArray, copyRunIn),
          ENTRY_POINT(cudaMemcpyToArrayAsync, copyRunIn),
          ENTRY_POINT(cudaMemcpyFromArray, copyRunOut),
          ENTRY_POINT(cudaMemcpyFromArrayAsync, copyRunOut),
          ENTRY_POINT(cudaMemcpyArrayToArray, copyRunAcross)};
}

} // namespace curepl::cpu
