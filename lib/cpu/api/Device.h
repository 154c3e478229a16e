// The state behind the CPU device's runtime API, and what the files of entry points share.
#pragma once

#include "cpu/api/Module.h"
#include "cpu/api/Stream.h"
#include "cpu/run/Grid.h"
#include "llvm/ADT/DenseMap.h"
// Deprecated calls are implemented too.
#define CUDA_ENABLE_DEPRECATED
#include <cuda_runtime_api.h>

namespace curepl::cpu {

struct Array;
struct MipmappedArray;
struct Texture;
struct TextureObject;

/// The objects behind one kind of the API's opaque handles.
template <class Handle, class Object> class Handles {
public:
  Handle add(const std::shared_ptr<Object> &Added) {
    return add(reinterpret_cast<Handle>(Added.get()), Added);
  }
  Handle add(Handle Key, std::shared_ptr<Object> Added) {
    const std::scoped_lock Guard(Lock);
    Objects[Key] = std::move(Added);
    return Key;
  }
  /// Null for a handle that is not valid.
  std::shared_ptr<Object> find(const std::remove_pointer_t<Handle> *Key) const {
    const std::scoped_lock Guard(Lock);
    return Objects.lookup(Key);
  }
  bool remove(Handle Key) {
    const std::scoped_lock Guard(Lock);
    return Objects.erase(Key);
  }
  void clear() {
    const std::scoped_lock Guard(Lock);
    Objects.clear();
  }
  std::vector<std::shared_ptr<Object>> all() const {
    const std::scoped_lock Guard(Lock);
    const auto Values = llvm::make_second_range(Objects);
    return {Values.begin(), Values.end()};
  }

private:
  mutable std::mutex Lock;
  llvm::DenseMap<const void *, std::shared_ptr<Object>> Objects;
};

/// Its threads never end, so it is never destroyed.
class Device {
public:
  explicit Device(std::unique_ptr<Arena> Created);

  /// Null for a handle that is not valid.
  std::shared_ptr<Stream> stream(cudaStream_t Handle);

  /// Queues the work, or adds it to the graph that the stream is recording.
  cudaError_t submit(cudaStream_t Handle, Task Planned, std::vector<Ticket> After = {});
  bool isCapturing(cudaStream_t Handle);

  /// The points that new work in the stream would wait for.
  std::vector<Ticket> pendingBefore(Stream &Queue);
  /// Each of these also shows what kernels have printed, and returns the fault if there is one.
  cudaError_t finish(const std::vector<Ticket> &Points);
  cudaError_t finishStream(cudaStream_t Handle);
  cudaError_t finishAll();

  /// Whether the range lies in one allocation or registration.
  bool owns(const void *Start, size_t Size);

  const std::unique_ptr<Arena> Memory;
  Services Host{*Memory};
  Processors Cores{Host};
  /// A kernel's fault, which every later call returns.
  std::atomic<cudaError_t> Fault = cudaSuccess;
  std::atomic<bool> IsChecking = false;
  Reports Found;
  const std::shared_ptr<Stream> DefaultStream;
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
  struct Symbol {
    char *Address;
    size_t Size;
  };
  std::map<const void *, Symbol> Symbols;
  RegisteredMemory Registered;
  std::unique_ptr<KernelCompiler> Compiler;
  size_t StackSize = 1024;
  unsigned Flags = 0;
};

/// The entry points have the runtime's signatures, with no room for context.
Device &device();
cudaError_t &lastError();

using EntryPoints = llvm::StringMap<void *>;

/// Adds what every call does: a fault is sticky, and an error becomes the last error.
template <class Signature, Signature *Function> struct Checked;
template <class... Arguments, cudaError_t (*Function)(Arguments...)>
struct Checked<cudaError_t(Arguments...), Function> {
  static cudaError_t call(Arguments... Values) {
    cudaError_t Status = device().Fault;
    if (Status == cudaSuccess)
      Status = Function(Values...);
    if (Status != cudaSuccess && Status != cudaErrorNotReady)
      lastError() = Status;
    return Status;
  }
};

/// Makes `Function` the runtime's `Name`; their signatures must be the same.
#define ENTRY_POINT(Name, Function)                                                                \
  {#Name, reinterpret_cast<void *>(&Checked<decltype(Name), Function>::call)}

/// For a call that only gives a hint.
template <class... Arguments> cudaError_t acceptHint(Arguments...) { return cudaSuccess; }

/// Says what the device lacks, and gives the error for that.
cudaError_t refuse(const llvm::Twine &What);

/// Stores a call's result.
template <class T> cudaError_t give(T *Into, std::type_identity_t<T> Value) {
  if (!Into)
    return cudaErrorInvalidValue;
  *Into = Value;
  return cudaSuccess;
}

EntryPoints deviceEntryPoints();
EntryPoints allocationEntryPoints();
EntryPoints poolEntryPoints();
EntryPoints copyEntryPoints();
EntryPoints arrayEntryPoints();
EntryPoints textureEntryPoints();
EntryPoints streamEntryPoints();
EntryPoints kernelEntryPoints();
EntryPoints captureEntryPoints();
EntryPoints graphEntryPoints();
EntryPoints graphNodeEntryPoints();
EntryPoints executableEntryPoints();
void *findRandomFunction(llvm::StringRef Name, llvm::function_ref<void *(llvm::StringRef)> Library);

// What graphs need of the other files. Each checks its arguments and makes the task.
cudaError_t planLaunch(const cudaKernelNodeParams &Given, bool IsCooperative, Task &Planned);
cudaError_t planCopy(const cudaMemcpy3DParms &Given, Task &Planned);
cudaError_t planFill(const cudaMemsetParams &Given, Task &Planned);
cudaError_t planHostCall(const cudaHostNodeParams &Given, Task &Planned);

cudaMemcpy3DParms linearCopy(void *To, const void *From, size_t Count, cudaMemcpyKind Kind);

/// With a stream, the copy is asynchronous.
cudaError_t startCopy(cudaMemcpy3DParms Given);
cudaError_t startCopy(cudaMemcpy3DParms Given, cudaStream_t Handle);

/// Finds that many bytes in a variable.
cudaError_t findInSymbol(const void *Key, size_t Offset, size_t Count, void *&Start);
bool startsAllocation(const void *Start, std::initializer_list<Arena::Use> Kinds);
cudaError_t recordEvent(cudaEvent_t Handle, cudaStream_t On);
cudaError_t waitForEvent(cudaStream_t Handle, cudaEvent_t Awaited, unsigned Flags);
/// Null if the executable graph has no copy of the node.
GraphNode *findInExecutable(cudaGraphExec_t Handle, cudaGraphNode_t Original);

/// The limits of compute capability 9.0, with this machine's cores and memory.
const cudaDeviceProp &properties();

} // namespace curepl::cpu
