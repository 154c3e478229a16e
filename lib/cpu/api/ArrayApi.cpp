// Making and describing CUDA arrays.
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
  if (const cudaError_t Status = device().checkUnsafeCall())
    return Status;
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
  return device().Arrays.remove(Handle) ? Status : BadHandle;
}

cudaError_t destroyMipmapped(cudaMipmappedArray_t Handle) {
  const std::shared_ptr<MipmappedArray> Found = device().MipmappedArrays.find(Handle);
  if (!Found)
    return Handle ? BadHandle : cudaSuccess;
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
    return BadHandle;
  return Level < Found->Levels.size() ? give(Into, Found->Levels[Level]) : cudaErrorInvalidValue;
}

cudaError_t describe(cudaChannelFormatDesc *Channels, cudaExtent *Size, unsigned *Flags,
                     cudaArray_t Handle) {
  const std::shared_ptr<Array> Found = device().Arrays.find(Handle);
  if (!Found)
    return BadHandle;
  give(Channels, Found->Channels);
  give(Size, Found->Extent);
  give(Flags, Found->Flags);
  return cudaSuccess;
}

cudaError_t getChannels(cudaChannelFormatDesc *Into, cudaArray_const_t Handle) {
  return Into ? describe(Into, nullptr, nullptr, const_cast<cudaArray_t>(Handle))
              : cudaErrorInvalidValue;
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

EntryPoints arrayEntryPoints() {
  return {ENTRY_POINT(cudaMallocArray, createPlane),
          ENTRY_POINT(cudaMalloc3DArray, createVolume),
          ENTRY_POINT(cudaFreeArray, destroy),
          ENTRY_POINT(cudaMallocMipmappedArray, createMipmapped),
          ENTRY_POINT(cudaFreeMipmappedArray, destroyMipmapped),
          ENTRY_POINT(cudaGetMipmappedArrayLevel, getLevel),
          ENTRY_POINT(cudaArrayGetInfo, describe),
          ENTRY_POINT(cudaGetChannelDesc, getChannels)};
}

} // namespace curepl::cpu
