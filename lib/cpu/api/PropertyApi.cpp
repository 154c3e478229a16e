// What the device says of itself.
#include "cpu/api/EntryPoints.h"
#include "cpu/run/Texture.h"
#include "llvm/TargetParser/Host.h"
#include <unistd.h>

using namespace llvm;

namespace curepl::cpu {
namespace {

void describeTextures(cudaDeviceProp &Own) {
  const auto Set = [](int *Limits, std::initializer_list<int> Values) { copy(Values, Limits); };
  constexpr int Side = 32768;
  constexpr int Layers = 2048;
  Own.maxTexture1D = 4 * Side;
  Own.maxTexture1DMipmap = Own.maxTextureCubemap = Own.maxSurface1D = Own.maxSurfaceCubemap = Side;
  for (int *Limits : {Own.maxTexture2D, Own.maxSurface2D})
    Set(Limits, {4 * Side, 2 * Side});
  for (int *Limits : {Own.maxTexture2DMipmap, Own.maxTexture2DGather})
    Set(Limits, {Side, Side});
  for (int *Limits : {Own.maxTexture3D, Own.maxSurface3D})
    Set(Limits, {Side / 2, Side / 2, Side / 2});
  for (int *Limits : {Own.maxTexture1DLayered, Own.maxSurface1DLayered})
    Set(Limits, {Side, Layers});
  for (int *Limits : {Own.maxTexture2DLayered, Own.maxSurface2DLayered})
    Set(Limits, {Side, Side, Layers});
  for (int *Limits : {Own.maxTextureCubemapLayered, Own.maxSurfaceCubemapLayered})
    Set(Limits, {Side, Layers / CubeFaces * CubeFaces});
  Set(Own.maxTexture3DAlt, {Side / 4, Side / 4, Side});
  Set(Own.maxTexture2DLinear, {4 * Side, 65000, 2097120});
  Own.textureAlignment = Own.surfaceAlignment = 512;
  Own.texturePitchAlignment = 32;
}

cudaDeviceProp describe() {
  cudaDeviceProp Own{};
  describeTextures(Own);
  ("curepl CPU device (" + sys::getHostCPUName() + ")").str().copy(Own.name, sizeof Own.name - 1);
  Own.major = 9;
  Own.totalGlobalMem = device().Memory->Capacity;
  Own.multiProcessorCount = static_cast<int>(device().Cores.Count);
  Own.l2CacheSize = static_cast<int>(sysconf(_SC_LEVEL2_CACHE_SIZE));
  Own.warpSize = WarpSize;
  Own.maxThreadsPerBlock = Own.maxThreadsDim[0] = Own.maxThreadsDim[1] = MaxBlockSize;
  Own.maxThreadsDim[2] = 64;
  Own.maxGridSize[0] = INT32_MAX;
  Own.maxGridSize[1] = Own.maxGridSize[2] = UINT16_MAX;
  Own.maxThreadsPerMultiProcessor = 2 * MaxBlockSize;
  Own.maxBlocksPerMultiProcessor = MaxBlocksPerProcessor;
  Own.regsPerBlock = Own.regsPerMultiprocessor = 64 << 10;
  Own.sharedMemPerBlock = 48 << 10;
  Own.sharedMemPerBlockOptin = MaxSharedSize;
  Own.reservedSharedMemPerBlock = ReservedSharedSize;
  Own.sharedMemPerMultiprocessor = MaxSharedSize + Own.reservedSharedMemPerBlock;
  Own.totalConstMem = 64 << 10;
  Own.memPitch = INT32_MAX;
  Own.memoryBusWidth = 64;
  Own.canMapHostMemory = Own.concurrentKernels = Own.asyncEngineCount = Own.unifiedAddressing =
      Own.managedMemory = Own.concurrentManagedAccess = Own.hostNativeAtomicSupported =
          Own.canUseHostPointerForRegisteredMem = Own.hostRegisterSupported =
              Own.hostRegisterReadOnlySupported = Own.cooperativeLaunch = Own.memoryPoolsSupported =
                  1;
  return Own;
}

cudaError_t getProperties(cudaDeviceProp *Into, int Number) {
  return Number == 0 ? give(Into, properties()) : cudaErrorInvalidDevice;
}

cudaError_t getAttribute(int *Into, cudaDeviceAttr Attribute, int Number) {
  const cudaDeviceProp &Own = properties();
  constexpr int KilohertzOfClock = 1'000'000;
  const std::pair<cudaDeviceAttr, size_t> Values[] = {
      {cudaDevAttrMaxThreadsPerBlock, Own.maxThreadsPerBlock},
      {cudaDevAttrMaxBlockDimX, Own.maxThreadsDim[0]},
      {cudaDevAttrMaxBlockDimY, Own.maxThreadsDim[1]},
      {cudaDevAttrMaxBlockDimZ, Own.maxThreadsDim[2]},
      {cudaDevAttrMaxGridDimX, Own.maxGridSize[0]},
      {cudaDevAttrMaxGridDimY, Own.maxGridSize[1]},
      {cudaDevAttrMaxGridDimZ, Own.maxGridSize[2]},
      {cudaDevAttrMaxSharedMemoryPerBlock, Own.sharedMemPerBlock},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, Own.sharedMemPerBlockOptin},
      {cudaDevAttrMaxSharedMemoryPerMultiprocessor, Own.sharedMemPerMultiprocessor},
      {cudaDevAttrReservedSharedMemoryPerBlock, Own.reservedSharedMemPerBlock},
      {cudaDevAttrTotalConstantMemory, Own.totalConstMem},
      {cudaDevAttrWarpSize, Own.warpSize},
      {cudaDevAttrMaxPitch, Own.memPitch},
      {cudaDevAttrMaxRegistersPerBlock, Own.regsPerBlock},
      {cudaDevAttrMaxRegistersPerMultiprocessor, Own.regsPerMultiprocessor},
      {cudaDevAttrClockRate, KilohertzOfClock},
      {cudaDevAttrTextureAlignment, Own.textureAlignment},
      {cudaDevAttrTexturePitchAlignment, Own.texturePitchAlignment},
      {cudaDevAttrSurfaceAlignment, Own.surfaceAlignment},
      {cudaDevAttrMaxTexture1DLinearWidth, MaxLinearTextureWidth},
      {cudaDevAttrMaxTexture1DMipmappedWidth, Own.maxTexture1DMipmap},
      {cudaDevAttrMaxTexture1DWidth, Own.maxTexture1D},
      {cudaDevAttrMaxTexture2DWidth, Own.maxTexture2D[0]},
      {cudaDevAttrMaxTexture2DHeight, Own.maxTexture2D[1]},
      {cudaDevAttrMaxTexture3DWidth, Own.maxTexture3D[0]},
      {cudaDevAttrMaxTexture3DHeight, Own.maxTexture3D[1]},
      {cudaDevAttrMaxTexture3DDepth, Own.maxTexture3D[2]},
      {cudaDevAttrMaxTexture1DLayeredWidth, Own.maxTexture1DLayered[0]},
      {cudaDevAttrMaxTexture1DLayeredLayers, Own.maxTexture1DLayered[1]},
      {cudaDevAttrMaxTexture2DLayeredWidth, Own.maxTexture2DLayered[0]},
      {cudaDevAttrMaxTexture2DLayeredHeight, Own.maxTexture2DLayered[1]},
      {cudaDevAttrMaxTexture2DLayeredLayers, Own.maxTexture2DLayered[2]},
      {cudaDevAttrMaxTextureCubemapWidth, Own.maxTextureCubemap},
      {cudaDevAttrMaxTextureCubemapLayeredWidth, Own.maxTextureCubemapLayered[0]},
      {cudaDevAttrMaxTextureCubemapLayeredLayers, Own.maxTextureCubemapLayered[1]},
      {cudaDevAttrMaxSurface1DWidth, Own.maxSurface1D},
      {cudaDevAttrMaxSurface2DWidth, Own.maxSurface2D[0]},
      {cudaDevAttrMaxSurface2DHeight, Own.maxSurface2D[1]},
      {cudaDevAttrMaxSurface3DWidth, Own.maxSurface3D[0]},
      {cudaDevAttrMaxSurface3DHeight, Own.maxSurface3D[1]},
      {cudaDevAttrMaxSurface3DDepth, Own.maxSurface3D[2]},
      {cudaDevAttrMaxSurface1DLayeredWidth, Own.maxSurface1DLayered[0]},
      {cudaDevAttrMaxSurface1DLayeredLayers, Own.maxSurface1DLayered[1]},
      {cudaDevAttrMaxSurface2DLayeredWidth, Own.maxSurface2DLayered[0]},
      {cudaDevAttrMaxSurface2DLayeredHeight, Own.maxSurface2DLayered[1]},
      {cudaDevAttrMaxSurface2DLayeredLayers, Own.maxSurface2DLayered[2]},
      {cudaDevAttrMaxSurfaceCubemapWidth, Own.maxSurfaceCubemap},
      {cudaDevAttrMaxSurfaceCubemapLayeredWidth, Own.maxSurfaceCubemapLayered[0]},
      {cudaDevAttrMaxSurfaceCubemapLayeredLayers, Own.maxSurfaceCubemapLayered[1]},
      {cudaDevAttrMaxTexture2DLinearWidth, Own.maxTexture2DLinear[0]},
      {cudaDevAttrMaxTexture2DLinearHeight, Own.maxTexture2DLinear[1]},
      {cudaDevAttrMaxTexture2DLinearPitch, Own.maxTexture2DLinear[2]},
      {cudaDevAttrMaxTexture2DGatherWidth, Own.maxTexture2DGather[0]},
      {cudaDevAttrMaxTexture2DGatherHeight, Own.maxTexture2DGather[1]},
      {cudaDevAttrMaxTexture2DMipmappedWidth, Own.maxTexture2DMipmap[0]},
      {cudaDevAttrMaxTexture2DMipmappedHeight, Own.maxTexture2DMipmap[1]},
      {cudaDevAttrMaxTexture3DWidthAlt, Own.maxTexture3DAlt[0]},
      {cudaDevAttrMaxTexture3DHeightAlt, Own.maxTexture3DAlt[1]},
      {cudaDevAttrMaxTexture3DDepthAlt, Own.maxTexture3DAlt[2]},
      {cudaDevAttrMultiProcessorCount, Own.multiProcessorCount},
      {cudaDevAttrMaxThreadsPerMultiProcessor, Own.maxThreadsPerMultiProcessor},
      {cudaDevAttrMaxBlocksPerMultiprocessor, Own.maxBlocksPerMultiProcessor},
      {cudaDevAttrGlobalMemoryBusWidth, Own.memoryBusWidth},
      {cudaDevAttrL2CacheSize, Own.l2CacheSize},
      {cudaDevAttrComputeCapabilityMajor, Own.major},
      {cudaDevAttrComputeCapabilityMinor, Own.minor},
      {cudaDevAttrGpuOverlap, Own.asyncEngineCount},
      {cudaDevAttrAsyncEngineCount, Own.asyncEngineCount},
      {cudaDevAttrCanMapHostMemory, Own.canMapHostMemory},
      {cudaDevAttrConcurrentKernels, Own.concurrentKernels},
      {cudaDevAttrUnifiedAddressing, Own.unifiedAddressing},
      {cudaDevAttrManagedMemory, Own.managedMemory},
      {cudaDevAttrConcurrentManagedAccess, Own.concurrentManagedAccess},
      {cudaDevAttrHostNativeAtomicSupported, Own.hostNativeAtomicSupported},
      {cudaDevAttrCanUseHostPointerForRegisteredMem, Own.canUseHostPointerForRegisteredMem},
      {cudaDevAttrHostRegisterSupported, Own.hostRegisterSupported},
      {cudaDevAttrHostRegisterReadOnlySupported, Own.hostRegisterReadOnlySupported},
      {cudaDevAttrCooperativeLaunch, Own.cooperativeLaunch},
      {cudaDevAttrMemoryPoolsSupported, Own.memoryPoolsSupported}};
  if (Number != 0 || Attribute <= 0 || Attribute >= cudaDevAttrMax)
    return Number != 0 ? cudaErrorInvalidDevice : cudaErrorInvalidValue;
  // Every other attribute is a feature or a limit of something that the device does not have.
  const auto *Found = find_if(Values, [&](const auto &Each) { return Each.first == Attribute; });
  return give(Into, Found == std::end(Values) ? 0 : static_cast<int>(Found->second));
}

/// The device is on no bus, so its properties have zeros for its place.
cudaError_t getBusId(char *Into, int Room, int Number) {
  if (!Into || Room <= 0 || Number != 0)
    return Number != 0 ? cudaErrorInvalidDevice : cudaErrorInvalidValue;
  const cudaDeviceProp &Own = properties();
  std::snprintf(Into, Room, "%04x:%02x:%02x.0", Own.pciDomainID, Own.pciBusID, Own.pciDeviceID);
  return cudaSuccess;
}

cudaError_t findByBusId(int *Into, const char *Id) {
  if (!Id || !StringRef(Id).contains(':'))
    return cudaErrorInvalidValue;
  return StringRef(Id).ltrim("0:.").empty() ? give(Into, 0) : cudaErrorInvalidDevice;
}

} // namespace

const cudaDeviceProp &properties() {
  static const cudaDeviceProp Own = describe();
  return Own;
}

EntryPoints propertyEntryPoints() {
  return {ENTRY_POINT(cudaGetDeviceProperties, getProperties),
          ENTRY_POINT(cudaDeviceGetAttribute, getAttribute),
          ENTRY_POINT(cudaDeviceGetPCIBusId, getBusId),
          ENTRY_POINT(cudaDeviceGetByPCIBusId, findByBusId)};
}

} // namespace curepl::cpu
