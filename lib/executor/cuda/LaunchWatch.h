// Sees to it that no launch is silent: the session waits for what an input launched, and an error
// that the input left unread is reported with the kernel's name.
#pragma once

#include "executor/cuda/Modules.h"
#include "llvm/ADT/SetVector.h"
#include <atomic>

namespace curepl {

class LaunchWatch {
public:
  explicit LaunchWatch(const CudaRuntime &Api) : Api(Api) {}

  void noteLaunch(const DeviceModules::KernelInfo &Kernel, cudaError_t Status);
  /// For work that is not one kernel's: a graph, or a copy to a symbol.
  void noteWork() { Pending = true; }
  /// User code has seen the last error.
  void noteErrorRead();
  void noteCaptureBegun(cudaStream_t Origin);
  /// It does nothing if no capture began in the stream.
  void noteCaptureEnded(cudaStream_t Origin);
  void noteDeviceReset();
  bool isCapturing() const;
  void noteManagedVariablesLost() { ManagedVariablesLost = true; }

  /// Whether there is work to wait for, and waiting is allowed.
  bool shouldWait() const { return Pending && !isCapturing(); }
  /// False if the device reports an error.
  bool wait();
  /// Whether a launch has been refused since the last report.
  bool hasRefusedLaunch();
  bool hasPendingWork() const { return Pending; }
  bool isDeviceLost() const { return AlreadyLost; }

  /// Turns the CPU device's checks on or off for the launches that follow.
  void setChecking(bool On);
  /// What user code cannot find out: that a kernel could not be built, and what the checks found.
  std::string takeHidden();

  /// What went wrong since the last call.
  RunReport takeReport();

private:
  const CudaRuntime &Api;
  mutable std::mutex Lock;
  std::atomic<bool> Pending = false;
  std::atomic<bool> ManagedVariablesLost = false;
  /// Each thread's own default stream has the same handle, so one may be here twice.
  std::vector<cudaStream_t> CaptureOrigins;
  /// Since the last wait.
  llvm::SmallSetVector<llvm::StringRef, 4> Launched;
  std::string Unread;
  /// Reading the error code would not have told the user this.
  std::string Unbuilt;
  cudaError_t Fault = cudaSuccess;
  bool AlreadyLost = false;
  bool HasChecked = false;
};

} // namespace curepl
