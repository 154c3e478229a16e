#include "executor/cuda/DeviceMemory.h"

#include "executor/InputFailure.h"

namespace curepl {

void DeviceMemory::check(cudaError_t Status) const {
  if (Status != cudaSuccess)
    throw InputFailure("cannot read device memory: " + Cuda.Api->describe(Status));
}

std::optional<RemoteMemory::Region> DeviceMemory::regionAt(const void *Address) {
  const CudaRuntime &Api = *Cuda.Api;
  cudaPointerAttributes Attributes{};
  if (Cuda.Launches.isDeviceLost() ||
      CUDA_API(Api, cudaPointerGetAttributes)(&Attributes, Address) != cudaSuccess ||
      (Attributes.type != cudaMemoryTypeDevice && Attributes.type != cudaMemoryTypeManaged))
    return std::nullopt;
  return Region{static_cast<const char *>(Address), Api.bytesLeft(Address),
                Attributes.type == cudaMemoryTypeDevice ? "device" : "managed"};
}

RemoteMemory::Region DeviceMemory::variableAt(const void *InShadow) {
  const char *Shadow = Cuda.Modules.shadowHolding(InShadow);
  const DeviceModules::VariableInfo Variable = Cuda.Modules.findVariable(Shadow);
  const size_t Offset = static_cast<const char *>(InShadow) - Shadow;
  void *Start = nullptr;
  const auto Relaxed = outsideCapture(*Cuda.Api);
  check(CUDA_API(*Cuda.Api, cudaGetSymbolAddress)(&Start, Variable.Key));
  check(Offset < Variable.Size ? cudaSuccess : cudaErrorInvalidValue);
  return {static_cast<char *>(Start) + Offset, Variable.Size - Offset,
          Variable.IsConstant ? "constant" : "device"};
}

std::string DeviceMemory::read(const char *Address, size_t Size) {
  const CudaRuntime &Api = *Cuda.Api;
  // Even cudaMemset returns before it is done.
  if (std::exchange(Waits, false) && !Cuda.Launches.isCapturing())
    Cuda.Launches.wait();
  std::string Bytes(Size, '\0');
  check(Api.onOwnStream([&](cudaStream_t Stream) {
    return CUDA_API(Api, cudaMemcpyAsync)(Bytes.data(), Address, Size, cudaMemcpyDefault, Stream);
  }));
  return Bytes;
}

} // namespace curepl
