// Texture and surface objects. A surface is a texture that nobody samples.
#include "cpu/api/Array.h"
#include "llvm/Support/Alignment.h"

using namespace llvm;

namespace curepl::cpu {

struct TextureObject {
  cudaResourceDesc Resource;
  cudaTextureDesc Sampling;
  /// Holds the Texture, where kernels can reach it.
  std::shared_ptr<char> Memory;
};

namespace {

cudaError_t addLevel(Texture &Into, cudaArray_const_t Handle) {
  const std::shared_ptr<Array> Found = device().Arrays.find(Handle);
  if (!Found)
    return BadHandle;
  Into.Format = Found->Format;
  return give(&Into.Levels[Into.LevelCount++], Found->Texels);
}

cudaError_t addRows(Texture &Into, void *Start, size_t Width, size_t Height, size_t Pitch) {
  if (Width == 0 || Height == 0 || !isAddrAligned(Align(properties().textureAlignment), Start) ||
      device().memoryAt(Start).Size == 0)
    return cudaErrorInvalidValue;
  return give(&Into.Levels[Into.LevelCount++],
              {device().Memory->Window.forHost(static_cast<char *>(Start)),
               {static_cast<uint32_t>(Width), static_cast<uint32_t>(Height), 1},
               Pitch});
}

cudaError_t addResource(Texture &Into, const cudaResourceDesc &Given) {
  switch (Given.resType) {
  case cudaResourceTypeArray:
    return addLevel(Into, Given.res.array.array);
  case cudaResourceTypeMipmappedArray: {
    const auto Found = device().MipmappedArrays.find(Given.res.mipmap.mipmap);
    const auto Adds = [&](cudaArray_t Level) { return addLevel(Into, Level) == cudaSuccess; };
    return Found && all_of(Found->Levels, Adds) ? cudaSuccess : BadHandle;
  }
  case cudaResourceTypeLinear: {
    const auto &Line = Given.res.linear;
    if (const cudaError_t Status = readFormat(Line.desc, Into.Format))
      return Status;
    const size_t Width = Line.sizeInBytes / Into.Format.size();
    return Width <= MaxLinearTextureWidth ? addRows(Into, Line.devPtr, Width, 1, Line.sizeInBytes)
                                          : cudaErrorInvalidValue;
  }
  case cudaResourceTypePitch2D: {
    const auto &Plane = Given.res.pitch2D;
    if (const cudaError_t Status = readFormat(Plane.desc, Into.Format))
      return Status;
    const int *Most = properties().maxTexture2DLinear;
    if (Plane.width > static_cast<size_t>(Most[0]) || Plane.height > static_cast<size_t>(Most[1]) ||
        Plane.pitchInBytes > static_cast<size_t>(Most[2]) ||
        Plane.pitchInBytes % properties().texturePitchAlignment != 0 ||
        Plane.pitchInBytes < Plane.width * Into.Format.size())
      return cudaErrorInvalidValue;
    return addRows(Into, Plane.devPtr, Plane.width, Plane.height, Plane.pitchInBytes);
  }
  }
  return cudaErrorInvalidValue;
}

cudaError_t setSampling(Texture &Into, cudaTextureDesc Sampling, cudaResourceType Resource) {
  TexelFormat &Format = Into.Format;
  Format.IsNormalised |= Sampling.readMode == cudaReadModeNormalizedFloat && Format.ChannelSize < 4;
  Into.Read = Format.reader(Sampling.sRGB);
  for (cudaTextureAddressMode &Mode : Sampling.addressMode) {
    if (Mode > cudaAddressModeBorder)
      return cudaErrorInvalidValue;
    if (Sampling.seamlessCubemap || (!Sampling.normalizedCoords && Mode != cudaAddressModeBorder))
      Mode = cudaAddressModeClamp;
  }
  // Linear memory is not filtered, and reads as zero beyond its ends.
  if (Resource == cudaResourceTypeLinear)
    Sampling = {.addressMode = {cudaAddressModeBorder, cudaAddressModeClamp, cudaAddressModeClamp}};
  Sampling.normalizedCoords |= Resource == cudaResourceTypeMipmappedArray;
  if (!Format.givesFloats()) {
    if (Sampling.filterMode == cudaFilterModeLinear)
      return cudaErrorInvalidFilterSetting;
    Sampling.mipmapFilterMode = cudaFilterModePoint;
  }
  return give(&Into.Sampling, Sampling);
}

cudaError_t createTexture(cudaTextureObject_t *Into, const cudaResourceDesc *Resource,
                          const cudaTextureDesc *Sampling, const cudaResourceViewDesc *View) {
  if (!Into || !Resource || !Sampling)
    return cudaErrorInvalidValue;
  if (View)
    return refuse("resource views");
  Texture Described;
  if (const cudaError_t Status = addResource(Described, *Resource))
    return Status;
  if (const cudaError_t Status = setSampling(Described, *Sampling, Resource->resType))
    return Status;
  const std::shared_ptr<char> Memory = device().Memory->allocateInternal(sizeof(Texture));
  if (!Memory)
    return cudaErrorMemoryAllocation;
  const Texture *Placed = new (Memory.get()) Texture(Described);
  device().Textures.add(Placed, std::make_shared<TextureObject>(*Resource, *Sampling, Memory));
  return give(Into, reinterpret_cast<cudaTextureObject_t>(Placed));
}

cudaError_t createSurface(cudaSurfaceObject_t *Into, const cudaResourceDesc *Resource) {
  const cudaTextureDesc Unused{};
  return Resource && Resource->resType == cudaResourceTypeArray
             ? createTexture(Into, Resource, &Unused, nullptr)
             : cudaErrorInvalidValue;
}

cudaError_t destroy(cudaTextureObject_t Handle) {
  auto *Placed = reinterpret_cast<Texture *>(Handle);
  if (!device().Textures.find(Placed))
    return Handle ? cudaErrorInvalidValue : cudaSuccess;
  // Programs destroy an object as soon as they have launched its last kernel.
  const cudaError_t Status = device().finishAll();
  Placed->Mark = 0;
  device().Textures.remove(Placed);
  return Status;
}

template <auto Member, class Description>
cudaError_t describe(Description *Into, cudaTextureObject_t Handle) {
  const auto Found = device().Textures.find(reinterpret_cast<const Texture *>(Handle));
  return Found ? give(Into, (*Found).*Member) : cudaErrorInvalidValue;
}

cudaError_t getMaxLinearWidth(size_t *Into, const cudaChannelFormatDesc *, int Number) {
  return Number == 0 ? give(Into, MaxLinearTextureWidth) : cudaErrorInvalidDevice;
}

} // namespace

EntryPoints textureEntryPoints() {
  return {ENTRY_POINT(cudaCreateTextureObject, createTexture),
          ENTRY_POINT(cudaDestroyTextureObject, destroy),
          ENTRY_POINT(cudaGetTextureObjectResourceDesc, describe<&TextureObject::Resource>),
          ENTRY_POINT(cudaGetTextureObjectTextureDesc, describe<&TextureObject::Sampling>),
          ENTRY_POINT(cudaCreateSurfaceObject, createSurface),
          ENTRY_POINT(cudaDestroySurfaceObject, destroy),
          ENTRY_POINT(cudaGetSurfaceObjectResourceDesc, describe<&TextureObject::Resource>),
          ENTRY_POINT(cudaDeviceGetTexture1DLinearMaxWidth, getMaxLinearWidth)};
}

} // namespace curepl::cpu
