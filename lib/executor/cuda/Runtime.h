// The CUDA runtime API of the session's device.
#pragma once

#include "protocol/ExecutorMessages.h"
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

  /// The process must not exit while the context is being created.
  void finishStarting();

private:
  llvm::Error checkGpu() const;

  bool IsCpu = false;
  std::function<void *(llvm::StringRef)> Find;
  std::jthread Starting;
};

} // namespace curepl
