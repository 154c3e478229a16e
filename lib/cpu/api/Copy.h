// Checks and runs copies and fills. Every copy is a 3-D copy, and every fill a 2-D fill.
#pragma once

#include "cpu/api/EntryPoints.h"

namespace curepl::cpu {

cudaMemcpy3DParms linearCopy(void *To, const void *From, size_t Count, cudaMemcpyKind Kind);
/// Finds that many bytes in a variable, for a copy whose kind must suit `Way`.
cudaError_t findInSymbol(const void *Key, size_t Offset, size_t Count, cudaMemcpyKind Kind,
                         cudaMemcpyKind Way, void *&Start);

cudaError_t planCopy(const cudaMemcpy3DParms &Given, Task &Planned);
cudaError_t planFill(const cudaMemsetParams &Given, Task &Planned);

/// With a stream, the copy is asynchronous.
cudaError_t startCopy(const cudaMemcpy3DParms &Given);
cudaError_t startCopy(const cudaMemcpy3DParms &Given, cudaStream_t Handle);

} // namespace curepl::cpu
