#include "executor/cuda/Runtime.h"

#include "cpu/CpuDevice.h"
#include "cpu/api/Introspection.h"
#include "executor/cuda/Cupti.h"
#include "support/Error.h"
#include "support/SharedLibrary.h"
#include "support/ToolkitLibraries.h"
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

uint64_t CudaRuntime::bytesLeft(const void *Address) const {
  if (IsCpu)
    return cpu::bytesLeft(Address);
  // The runtime has no such call.
  using GetRange = int(const char **Start, size_t *Size, const void *Address);
  const char *Start = nullptr;
  size_t Size = 0;
  auto *Ask = reinterpret_cast<GetRange *>(
      dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuMemGetAddressRange_v2"));
  return Ask(&Start, &Size, Address) == 0 ? Start + Size - static_cast<const char *>(Address) : 0;
}

cudaError_t CudaRuntime::onOwnStream(function_ref<cudaError_t(cudaStream_t)> Submit) const {
  const auto Relaxed = outsideCapture(*this);
  cudaStream_t Stream = nullptr;
  if (const cudaError_t Status =
          CUDA_API(*this, cudaStreamCreateWithFlags)(&Stream, cudaStreamNonBlocking))
    return Status;
  const cudaError_t Submitted = Submit(Stream);
  const cudaError_t Finished = CUDA_API(*this, cudaStreamSynchronize)(Stream);
  CUDA_API(*this, cudaStreamDestroy)(Stream);
  return Submitted ? Submitted : Finished;
}

Error CudaRuntime::startRecording() const {
  if (!IsCpu)
    return cupti::startRecording(LibraryFolders);
  cpu::startRecording();
  return Error::success();
}

std::vector<Activity> CudaRuntime::stopRecording() const {
  return IsCpu ? cpu::stopRecording() : cupti::stopRecording();
}

void CudaRuntime::finishStarting() {
  if (Starting.joinable())
    Starting.join();
}

Error CudaRuntime::checkGpu() const {
  if (!dlopen("libcuda.so.1", RTLD_LAZY))
    return failure("no NVIDIA driver is installed");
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
  Api->LibraryFolders = Request.CudaLibraries;
  void *Library = openInFolders("libcudart.so.13", Request.CudaLibraries);
  if (!Library)
    return failure(Twine("cannot load the CUDA runtime: ") + dlerror());
  Api->Find = [Library, Folders = Request.CudaLibraries](StringRef Name) {
    void *Holder = Name.starts_with("curand") ? openInFolders(toolkit::Curand, Folders) : Library;
    return Holder ? dlsym(Holder, Name.str().c_str()) : nullptr;
  };

  if (Request.Device != DeviceChoice::Cpu)
    Report.FallbackReason = toString(Api->checkGpu());
  if (Request.Device == DeviceChoice::Gpu && !Report.FallbackReason.empty())
    return failure(Report.FallbackReason);
  Api->IsCpu = Request.Device == DeviceChoice::Cpu || !Report.FallbackReason.empty();
  if (Api->IsCpu)
    if (Error Failed = cpu::openDevice(Api->Find).moveInto(Api->Find))
      return Failed;

  cudaDeviceProp Properties{};
  if (Error Failed = Api->check(CUDA_API(*Api, cudaGetDeviceProperties)(&Properties, 0)))
    return Failed;
  Report.IsCpu = Api->IsCpu;
  Report.Name = Properties.name;
  Report.Architecture = "sm_" + std::to_string(Properties.major * 10 + Properties.minor);
  if (!Api->IsCpu)
    Api->Starting = std::jthread([Start = CUDA_API(*Api, cudaInitDevice)] { Start(0, 0, 0); });
  return Api;
}

} // namespace curepl
