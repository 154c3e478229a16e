// What the files of entry points share.
#pragma once

#include "cpu/api/Device.h"
#include "llvm/Support/SaveAndRestore.h"

namespace curepl::cpu {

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
      caller().LastError = Status;
    return Status;
  }

  static cudaError_t callPerThread(Arguments... Values) {
    const llvm::SaveAndRestore Meaning(caller().NullStream, cudaStreamPerThread);
    return call(Values...);
  }
};

std::pair<llvm::StringRef, void *> entryPoint(llvm::StringRef Name, auto *Function) {
  return {Name, reinterpret_cast<void *>(Function)};
}

/// Makes `Function` the runtime's `Name`, and its variant for a per-thread default stream; their
/// signatures must be the same.
#define ENTRY_POINT(Name, Function)                                                                \
  entryPoint(#Name, Checked<decltype(Name), Function>::call),                                      \
      entryPoint(#Name "_pt", Checked<decltype(Name), Function>::callPerThread)

/// For a call that only gives a hint.
template <class... Arguments> cudaError_t acceptHint(Arguments...) { return cudaSuccess; }

/// Stores a call's result.
template <class T> cudaError_t give(T *Into, std::type_identity_t<T> Value) {
  if (!Into)
    return cudaErrorInvalidValue;
  *Into = Value;
  return cudaSuccess;
}

EntryPoints deviceEntryPoints();
EntryPoints propertyEntryPoints();
EntryPoints allocationEntryPoints();
EntryPoints poolEntryPoints();
EntryPoints copyEntryPoints();
EntryPoints arrayEntryPoints();
EntryPoints arrayCopyEntryPoints();
EntryPoints textureEntryPoints();
EntryPoints streamEntryPoints();
EntryPoints eventEntryPoints();
EntryPoints kernelEntryPoints();
EntryPoints launchEntryPoints();
EntryPoints captureEntryPoints();
EntryPoints graphEntryPoints();
EntryPoints graphNodeEntryPoints();
EntryPoints executableEntryPoints();
void *findRandomFunction(llvm::StringRef Name, llvm::function_ref<void *(llvm::StringRef)> Library);

/// Checks the arguments and makes the task, as every function named "plan..." does.
cudaError_t planHostCall(const cudaHostNodeParams &Given, Task &Planned);
bool startsAllocation(const void *Start, std::initializer_list<Arena::Use> Kinds);
/// Synchronises with a stream or an event, or only queries it.
cudaError_t awaitPoints(const std::vector<Ticket> &Points, bool Waits);
cudaError_t recordEvent(cudaEvent_t Handle, cudaStream_t On);
cudaError_t waitForEvent(cudaStream_t Handle, cudaEvent_t Awaited, unsigned Flags);
/// Null if the executable graph has no copy of the node.
GraphNode *findInExecutable(cudaGraphExec_t Handle, cudaGraphNode_t Original);

} // namespace curepl::cpu
