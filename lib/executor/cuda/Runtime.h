// The CUDA runtime API of the session's device.
#pragma once

#include "protocol/ExecutorMessages.h"
#include "support/Activity.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Error.h"
#include <cuda_runtime_api.h>
#include <functional>
#include <thread>

/// The runtime's function of that name, with its type.
#define CUDA_API(Api, Function) (Api).get<decltype(Function)>(#Function)

namespace curepl {

class CudaRuntime {
public:
  /// Fills in the report, and returns while a GPU's context is still being created.
  static llvm::Expected<std::unique_ptr<CudaRuntime>> open(const StartExecutor &Request,
                                                           DeviceReport &Report);

  /// Null if the runtime has no such function.
  void *find(llvm::StringRef Name) const { return Find(Name); }

  template <class Function> Function *get(llvm::StringRef Name) const {
    return reinterpret_cast<Function *>(find(Name));
  }

  /// Such as "invalid argument (cudaErrorInvalidValue)".
  std::string describe(cudaError_t Status) const;
  llvm::Error check(cudaError_t Status) const;

  /// Only for what to say of a function that is missing, and which libraries can work.
  bool isCpu() const { return IsCpu; }

  /// The bytes from the address to the end of its allocation; zero if it is in none.
  uint64_t bytesLeft(const void *Address) const;

  /// Waits for the work that `Submit` gives to a new stream. The default stream would wait for
  /// running kernels too, and spoil a capture.
  cudaError_t onOwnStream(llvm::function_ref<cudaError_t(cudaStream_t)> Submit) const;

  llvm::Error startRecording() const;
  /// What the device has run since. It must be idle.
  std::vector<Activity> stopRecording() const;

  /// The process must not exit while the context is being created.
  void finishStarting();

private:
  llvm::Error checkGpu() const;

  bool IsCpu = false;
  std::vector<std::string> LibraryFolders;
  std::function<void *(llvm::StringRef)> Find;
  std::jthread Starting;
};

/// While the result lives, our own calls neither fail nor spoil a stream capture that user code
/// began.
inline auto outsideCapture(const CudaRuntime &Api) {
  auto *Exchange = CUDA_API(Api, cudaThreadExchangeStreamCaptureMode);
  cudaStreamCaptureMode Mode = cudaStreamCaptureModeRelaxed;
  Exchange(&Mode);
  return llvm::scope_exit([Exchange, Mode]() mutable { Exchange(&Mode); });
}

} // namespace curepl
