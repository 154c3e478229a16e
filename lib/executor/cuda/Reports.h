// The text of `.kernels`, `.device` and `.profile`.
#pragma once

#include "executor/cuda/Device.h"

namespace curepl {

llvm::Expected<std::string> describeKernels(Device &Cuda);
llvm::Expected<std::string> describeDevice(const CudaRuntime &Api);
std::string describeProfile(llvm::ArrayRef<Activity> All);

} // namespace curepl
