// Planning a launch, and what that needs to know of a registered kernel.
#pragma once

#include "cpu/api/EntryPoints.h"

namespace curepl::cpu {

/// Calls `Use` with the device locked.
cudaError_t withKernel(const void *Key, llvm::function_ref<cudaError_t(Kernel &)> Use);
cudaError_t refuseKernel(const Kernel &Refused, llvm::Error Missing);
cudaFuncAttributes attributesOf(Kernel &Described);
int blocksPerProcessor(const cudaFuncAttributes &Own, int Threads, size_t DynamicShared);

cudaError_t planLaunch(const cudaKernelNodeParams &Given, bool IsCooperative, Task &Planned);

} // namespace curepl::cpu
