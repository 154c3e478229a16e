// The state behind the CPU device's runtime API.
#pragma once

#include "cpu/api/Handles.h"
#include "cpu/api/Module.h"
#include "cpu/api/Stream.h"
#include "cpu/grid/Grid.h"
#include "llvm/ADT/DenseMap.h"
// Deprecated calls are implemented too.
#define CUDA_ENABLE_DEPRECATED
#include <cuda_runtime_api.h>

namespace curepl::cpu {

struct Array;
struct Executable;
struct MipmappedArray;
struct Texture;
struct TextureObject;

inline constexpr cudaError_t BadHandle = cudaErrorInvalidResourceHandle;

/// Its threads never end, so it is never destroyed.
class Device {
public:
  explicit Device(std::unique_ptr<Arena> Created);

  /// Null for a handle that is not valid.
  std::shared_ptr<Stream> stream(cudaStream_t Handle);
  /// The stream's work goes on, and the device still waits for it.
  cudaError_t destroyStream(cudaStream_t Handle);

  /// Queues the work, or adds it to the graph that the stream is recording.
  cudaError_t submit(cudaStream_t Handle, Task Planned, std::vector<Ticket> After = {});
  bool isCapturing(cudaStream_t Handle);
  /// For a call that a capture's mode may forbid.
  cudaError_t checkUnsafeCall();

  /// The points that new work in the stream would wait for. It fails if a capture is in the way.
  cudaError_t findPending(cudaStream_t Handle, std::vector<Ticket> &Into);
  /// Each of these also shows what kernels have printed, and returns the fault if there is one.
  cudaError_t finish(const std::vector<Ticket> &Points);
  cudaError_t finishStream(cudaStream_t Handle);
  cudaError_t finishAll();

  /// Call these three with the device locked.
  void resetLimits();
  void setLimit(cudaLimit Limit, size_t Value);
  /// The bytes of a CUDA thread's stack.
  uint64_t stackSize() const;

  /// What is known of the memory from an address to the end of its allocation or registration.
  struct Remainder {
    cudaMemoryType Type = cudaMemoryTypeUnregistered;
    size_t Size = 0;
  };
  Remainder memoryAt(const void *Address);

  struct Symbol {
    char *Address = nullptr;
    size_t Size = 0;
  };
  /// It has no address if the key is not a symbol's.
  Symbol symbol(const void *Key);

  const std::unique_ptr<Arena> Memory;
  Services Host{*Memory};
  Processors Cores{Host};
  /// A kernel's fault, which every later call returns.
  std::atomic<cudaError_t> Fault = cudaSuccess;
  std::atomic<bool> IsChecking = false;
  /// Whether `Registered` has any memory, to be read without the lock.
  std::atomic<bool> HasRegistered = false;
  /// A kernel has run that can do so, and the limit for that is fixed.
  std::atomic<bool> HasPrinted = false;
  std::atomic<bool> HasUsedHeap = false;
  Reports Found;
  const std::shared_ptr<Stream> DefaultStream;
  OpenCaptures Captures;
  Handles<cudaStream_t, Stream> Streams;
  Handles<cudaEvent_t, Event> Events;
  Handles<cudaGraph_t, Graph> Graphs;
  Handles<cudaGraphExec_t, Executable> Executables;
  Handles<cudaArray_t, Array> Arrays;
  Handles<cudaMipmappedArray_t, MipmappedArray> MipmappedArrays;
  Handles<const Texture *, TextureObject> Textures;

  /// Guards the members that follow. It is never held while waiting for a stream.
  std::mutex Lock;
  std::deque<Module> Modules;
  std::map<const void *, Kernel> Kernels;
  llvm::DenseMap<const void *, Symbol> Symbols;
  RegisteredMemory Registered;
  std::unique_ptr<KernelCompiler> Compiler;
  std::map<cudaLimit, size_t> Limits;
  unsigned Flags = 0;
};

/// The entry points have the runtime's signatures, with no room for context.
Device &device();

/// What the runtime keeps for each host thread.
struct Caller {
  cudaError_t LastError = cudaSuccess;
  cudaStreamCaptureMode CaptureMode = cudaStreamCaptureModeGlobal;
  /// It is a stream's own thread, which runs host functions.
  bool ServesStream = false;
  /// What the null stream stands for in the current call.
  cudaStream_t NullStream = cudaStreamLegacy;
};
Caller &caller();

/// Says what the device lacks, and gives the error for that.
cudaError_t refuse(const llvm::Twine &What);

/// The limits of compute capability 9.0, with this machine's cores and memory.
const cudaDeviceProp &properties();

} // namespace curepl::cpu
