#include "executor/cuda/Runtime.h"

#include "support/Error.h"
#include <dlfcn.h>

using namespace llvm;

namespace curepl {

std::string CudaRuntime::describe(cudaError_t Status) const {
  return (Twine(CUDA_API(*this, cudaGetErrorString)(Status)) + " (" +
          CUDA_API(*this, cudaGetErrorName)(Status) + ")")
      .str();
}

Error CudaRuntime::check(cudaError_t Status) const {
  return Status == cudaSuccess ? Error::success() : failure(describe(Status));
}

void CudaRuntime::finishStarting() {
  if (Starting.joinable())
    Starting.join();
}

Error CudaRuntime::openGpu(const std::string &Folder) {
  if (!dlopen("libcuda.so.1", RTLD_LAZY))
    return failure("no NVIDIA driver is installed");
  void *Library = dlopen((Folder + "/libcudart.so.13").c_str(), RTLD_LAZY | RTLD_GLOBAL);
  if (!Library)
    return failure(Twine("cannot load the CUDA runtime: ") + dlerror());
  Find = [Library](StringRef Name) { return dlsym(Library, Name.str().c_str()); };

  int Count = 0;
  const cudaError_t Status = CUDA_API(*this, cudaGetDeviceCount)(&Count);
  if (Status == cudaErrorNoDevice)
    return failure("the NVIDIA driver finds no GPU");
  if (Status != cudaErrorInsufficientDriver)
    return check(Status);
  int Version = 0;
  CUDA_API(*this, cudaDriverGetVersion)(&Version);
  return failure("the NVIDIA driver is too old: it supports CUDA " + Twine(Version / 1000) + "." +
                 Twine(Version % 1000 / 10) + ", and curepl needs 13.0 (driver 580 or later)");
}

Expected<std::unique_ptr<CudaRuntime>> CudaRuntime::open(const StartExecutor &Request,
                                                         DeviceReport &Report) {
  auto Api = std::make_unique<CudaRuntime>();
  if (Error NoGpu = Api->openGpu(Request.CudaLibraries))
    return NoGpu;

  cudaDeviceProp Properties{};
  if (Error Failed = Api->check(CUDA_API(*Api, cudaGetDeviceProperties)(&Properties, 0)))
    return Failed;
  Report.Name = Properties.name;
  Report.Architecture = "sm_" + std::to_string(Properties.major * 10 + Properties.minor);
  Api->Starting = std::jthread([Start = CUDA_API(*Api, cudaInitDevice)] { Start(0, 0, 0); });
  return Api;
}

} // namespace curepl
