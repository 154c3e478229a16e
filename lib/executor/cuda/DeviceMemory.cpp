#include "executor/cuda/DeviceMemory.h"

#include "executor/cuda/Device.h"
#include "executor/faults/InputFailure.h"
#include "support/Error.h"

using namespace llvm;

namespace curepl {
namespace {

void check(Error Failed) {
  if (Failed)
    throw InputFailure("cannot read device memory: " + toString(std::move(Failed)));
}

} // namespace

Expected<std::optional<DeviceRegion>> findBehindShadow(Device &Cuda, const void *Address) {
  const char *Shadow = Cuda.Modules.shadowHolding(Address);
  const DeviceModules::VariableInfo Variable = Cuda.Modules.findVariable(Shadow);
  const size_t Offset = static_cast<const char *>(Address) - Shadow;
  if (Variable.Managed || Offset >= Variable.Size)
    return std::nullopt;
  const CudaRuntime &Api = *Cuda.Api;
  const auto Relaxed = outsideCapture(Api);
  void *Start = nullptr;
  if (Error Failed = Api.check(CUDA_API(Api, cudaGetSymbolAddress)(&Start, Variable.Key)))
    return Failed;
  return DeviceRegion{static_cast<char *>(Start) + Offset, Variable.Size - Offset,
                      Variable.IsConstant ? "constant" : "device"};
}

std::optional<DeviceRegion> DeviceMemory::regionAt(const void *Address) const {
  const CudaRuntime &Api = *Cuda.Api;
  cudaPointerAttributes Attributes{};
  if (Cuda.Launches.isDeviceLost() ||
      CUDA_API(Api, cudaPointerGetAttributes)(&Attributes, Address) != cudaSuccess ||
      (Attributes.type != cudaMemoryTypeDevice && Attributes.type != cudaMemoryTypeManaged))
    return std::nullopt;
  return DeviceRegion{static_cast<const char *>(Address), Api.bytesLeft(Address),
                      Attributes.type == cudaMemoryTypeDevice ? "device" : "managed"};
}

DeviceRegion DeviceMemory::variableAt(const void *InShadow) const {
  std::optional<DeviceRegion> Found;
  check(findBehindShadow(Cuda, InShadow).moveInto(Found));
  if (!Found)
    check(failure("the address is in no device variable"));
  return *Found;
}

std::string DeviceMemory::read(const char *Address, size_t Size) {
  const CudaRuntime &Api = *Cuda.Api;
  // Even cudaMemset returns before it is done.
  if (std::exchange(Waits, false) && !Cuda.Launches.isCapturing())
    Cuda.Launches.wait();
  std::string Bytes(Size, '\0');
  check(Api.check(Api.onOwnStream([&](cudaStream_t Stream) {
    return CUDA_API(Api, cudaMemcpyAsync)(Bytes.data(), Address, Size, cudaMemcpyDefault, Stream);
  })));
  return Bytes;
}

} // namespace curepl
