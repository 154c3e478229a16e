// Asks the driver itself, as the CUDA runtime belongs to a toolkit that may be missing.
#include "doctor/Checks.h"

#include "llvm/Support/FormatVariadic.h"
#include <cuda.h>
#include <dlfcn.h>

using namespace llvm;

/// Calls a function of the driver, or fails if the driver lacks it.
#define CALL_DRIVER(Driver, Name, ...) call<decltype(Name)>(Driver, #Name, __VA_ARGS__)

namespace curepl::doctor {
namespace {

constexpr int OldestCuda = 13000;
constexpr const char *InstallDriver =
    "For a GPU, install NVIDIA's driver 580 or later; in a container, pass the GPU in.";
constexpr const char *UseCpu = "Without one, kernels run on the CPU device.";

template <class Function> CUresult call(void *Driver, const char *Name, auto... Arguments) {
  auto *Found = reinterpret_cast<Function *>(dlsym(Driver, Name));
  return Found ? Found(Arguments...) : CUDA_ERROR_NOT_FOUND;
}

Finding checkDriver(void *Driver) {
  int Version = 0;
  if (CALL_DRIVER(Driver, cuDriverGetVersion, &Version) != CUDA_SUCCESS)
    return {"Driver", "libcuda.so.1 is a stub, or is damaged", InstallDriver};
  const std::string Supported = cudaVersionText(Version);
  if (Version < OldestCuda)
    return {"Driver", "too old: it supports " + Supported, InstallDriver};
  Dl_info Library{};
  dladdr(dlsym(Driver, "cuDriverGetVersion"), &Library);
  return {"Driver", Supported + ", " + Library.dli_fname};
}

Finding checkDevice(void *Driver, int Index) {
  CUdevice Device = 0;
  std::array<char, 256> Name{};
  int Major = 0;
  int Minor = 0;
  CALL_DRIVER(Driver, cuDeviceGet, &Device, Index);
  CALL_DRIVER(Driver, cuDeviceGetName, Name.data(), static_cast<int>(Name.size()), Device);
  CALL_DRIVER(Driver, cuDeviceGetAttribute, &Major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
              Device);
  CALL_DRIVER(Driver, cuDeviceGetAttribute, &Minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
              Device);
  const unsigned Architecture = (Major * 10) + Minor;
  Finding Found{formatv("GPU {0}", Index), formatv("{0}, sm_{1}", Name.data(), Architecture)};
  if (Architecture < OldestArchitecture)
    Found.Remedy = formatv("CUDA 13 needs sm_{0} or later. Choose another GPU with "
                           "CUDA_VISIBLE_DEVICES, or use --device=cpu.",
                           OldestArchitecture);
  return Found;
}

} // namespace

std::vector<Finding> checkGpu() {
  void *Driver = dlopen("libcuda.so.1", RTLD_LAZY);
  if (!Driver)
    return {{"Driver", dlerror(), InstallDriver}, {"GPU", "none without a driver", UseCpu}};

  std::vector<Finding> Findings{checkDriver(Driver)};
  int Count = 0;
  CUresult Status = CALL_DRIVER(Driver, cuInit, 0U);
  if (Status == CUDA_SUCCESS)
    Status = CALL_DRIVER(Driver, cuDeviceGetCount, &Count);
  if (Count == 0) {
    const char *Reason = "an unknown error";
    const char *Described = nullptr;
    if (CALL_DRIVER(Driver, cuGetErrorString, Status, &Described) == CUDA_SUCCESS)
      Reason = Described;
    Findings.push_back({"GPU", Status == CUDA_SUCCESS ? "the driver finds none" : Reason,
                        std::string("Check nvidia-smi and CUDA_VISIBLE_DEVICES. ") + UseCpu});
  }
  for (int Index = 0; Index < Count; ++Index)
    Findings.push_back(checkDevice(Driver, Index));
  return Findings;
}

} // namespace curepl::doctor
