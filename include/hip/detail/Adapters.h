// The HIP calls that CUDA 13's runtime lacks, or has with another signature. All are inline, so an
// unused one never needs a function that the CPU device does not have.

#ifndef CUREPL_HIP_DETAIL_ADAPTERS_H
#define CUREPL_HIP_DETAIL_ADAPTERS_H

#include <cuda_runtime.h>
#include <stdio.h>

using hipDevice_t = int;
using hipDeviceptr_t = void *;

namespace curepl::hip {
inline cudaMemLocation locationOf(int Device) {
  if (Device == cudaCpuDeviceId)
    return {cudaMemLocationTypeHost, 0};
  return {cudaMemLocationTypeDevice, Device};
}
} // namespace curepl::hip

inline cudaError_t hipCUDAErrorTohipError(cudaError_t Error) { return Error; }

inline cudaError_t hipInit(unsigned Flags) {
  return Flags ? cudaErrorInvalidValue : cudaFree(nullptr);
}

inline cudaError_t hipDeviceGet(hipDevice_t *Device, int Ordinal) {
  int Count = 0;
  if (cudaError_t Error = cudaGetDeviceCount(&Count))
    return Error;
  if (!Device)
    return cudaErrorInvalidValue;
  if (Ordinal < 0 || Ordinal >= Count)
    return cudaErrorInvalidDevice;
  *Device = Ordinal;
  return cudaSuccess;
}

inline cudaError_t hipDeviceGetName(char *Name, int Size, hipDevice_t Device) {
  if (!Name || Size <= 0)
    return cudaErrorInvalidValue;
  cudaDeviceProp Properties;
  if (cudaError_t Error = cudaGetDeviceProperties(&Properties, Device))
    return Error;
  snprintf(Name, Size, "%s", Properties.name);
  return cudaSuccess;
}

/// CUDA's properties, and the fields that CUDA 13 dropped or never had.
struct hipDeviceProp_t : cudaDeviceProp {
  char gcnArchName[256];
  int clockRate, memoryClockRate, computeMode, deviceOverlap, kernelExecTimeoutEnabled;
  size_t maxSharedMemoryPerMultiProcessor;
};

inline cudaError_t hipGetDeviceProperties(hipDeviceProp_t *Out, int Device) {
  if (!Out)
    return cudaErrorInvalidValue;
  *Out = {};
  if (cudaError_t Error = cudaGetDeviceProperties(Out, Device))
    return Error;
  snprintf(Out->gcnArchName, sizeof Out->gcnArchName, "sm_%d%d", Out->major, Out->minor);
  Out->maxSharedMemoryPerMultiProcessor = Out->sharedMemPerMultiprocessor;
  Out->deviceOverlap = Out->asyncEngineCount > 0;
  cudaDeviceGetAttribute(&Out->clockRate, cudaDevAttrClockRate, Device);
  cudaDeviceGetAttribute(&Out->memoryClockRate, cudaDevAttrMemoryClockRate, Device);
  cudaDeviceGetAttribute(&Out->computeMode, cudaDevAttrComputeMode, Device);
  return cudaDeviceGetAttribute(&Out->kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout,
                                Device);
}

template <class T> cudaError_t hipHostMalloc(T **Pointer, size_t Size, unsigned Flags = 0) {
  return cudaHostAlloc((void **)Pointer, Size, Flags);
}

inline cudaError_t hipMemPrefetchAsync(const void *Pointer, size_t Size, int Device,
                                       cudaStream_t Stream = nullptr) {
  return cudaMemPrefetchAsync(Pointer, Size, curepl::hip::locationOf(Device), 0, Stream);
}

inline cudaError_t hipMemAdvise(const void *Pointer, size_t Size, cudaMemoryAdvise Advice,
                                int Device) {
  return cudaMemAdvise(Pointer, Size, Advice, curepl::hip::locationOf(Device));
}

inline cudaError_t hipMemcpyWithStream(void *To, const void *From, size_t Size, cudaMemcpyKind Kind,
                                       cudaStream_t Stream) {
  cudaError_t Error = cudaMemcpyAsync(To, From, Size, Kind, Stream);
  return Error ? Error : cudaStreamSynchronize(Stream);
}

#define CUREPL_HIP_COPY(Name, Kind)                                                                \
  inline cudaError_t Name(void *To, const void *From, size_t Size) {                               \
    return cudaMemcpy(To, From, Size, Kind);                                                       \
  }                                                                                                \
  inline cudaError_t Name##Async(void *To, const void *From, size_t Size, cudaStream_t Stream) {   \
    return cudaMemcpyAsync(To, From, Size, Kind, Stream);                                          \
  }
CUREPL_HIP_COPY(hipMemcpyHtoD, cudaMemcpyHostToDevice)
CUREPL_HIP_COPY(hipMemcpyDtoH, cudaMemcpyDeviceToHost)
CUREPL_HIP_COPY(hipMemcpyDtoD, cudaMemcpyDeviceToDevice)
#undef CUREPL_HIP_COPY

inline cudaError_t hipMemsetD8(hipDeviceptr_t To, unsigned char Value, size_t Count) {
  return cudaMemset(To, Value, Count);
}

inline cudaError_t hipGraphInstantiate(cudaGraphExec_t *Executable, cudaGraph_t Graph,
                                       cudaGraphNode_t * /*ErrorNode*/, char * /*Log*/,
                                       size_t /*LogSize*/) {
  return cudaGraphInstantiateWithFlags(Executable, Graph, 0);
}

inline cudaError_t hipGraphExecUpdate(cudaGraphExec_t Executable, cudaGraph_t Graph,
                                      cudaGraphNode_t *ErrorNode,
                                      cudaGraphExecUpdateResult *Result) {
  cudaGraphExecUpdateResultInfo Info = {};
  cudaError_t Error = cudaGraphExecUpdate(Executable, Graph, &Info);
  if (ErrorNode)
    *ErrorNode = Info.errorNode;
  if (Result)
    *Result = Info.result;
  return Error;
}

// CUDA 13 added a parameter for edge data to each of these.
#define hipGraphAddDependencies(Graph, From, To, Count)                                            \
  cudaGraphAddDependencies(Graph, From, To, nullptr, Count)
#define hipGraphRemoveDependencies(Graph, From, To, Count)                                         \
  cudaGraphRemoveDependencies(Graph, From, To, nullptr, Count)
#define hipGraphGetEdges(Graph, From, To, Count) cudaGraphGetEdges(Graph, From, To, nullptr, Count)
#define hipGraphNodeGetDependencies(Node, Nodes, Count)                                            \
  cudaGraphNodeGetDependencies(Node, Nodes, nullptr, Count)
#define hipGraphNodeGetDependentNodes(Node, Nodes, Count)                                          \
  cudaGraphNodeGetDependentNodes(Node, Nodes, nullptr, Count)

#endif
