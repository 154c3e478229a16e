// The session's device as user code sees it. That code is linked against stand-ins for the runtime
// calls that take a kernel or a device variable or that LaunchWatch must see, and against the
// runtime itself for every other call.
#pragma once

#include "executor/cuda/LaunchWatch.h"

namespace curepl {

/// There is one in a process.
class Device {
public:
  explicit Device(std::unique_ptr<CudaRuntime> Opened);

  /// What user code gets for a function of the runtime; null for any other name.
  void *resolve(llvm::StringRef Name) const;

  std::unique_ptr<CudaRuntime> Api;
  DeviceModules Modules;
  LaunchWatch Launches;
};

} // namespace curepl
