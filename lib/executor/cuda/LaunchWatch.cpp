#include "executor/cuda/LaunchWatch.h"

#include "cpu/Checking.h"
#include "support/SymbolNames.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace curepl {
namespace {

using Outcome = RunReport::Outcome;

constexpr size_t MaxKernelsNamed = 3;

/// The errors that the runtime's manual says leave the process unable to use the device.
bool isSticky(cudaError_t Status) {
  return is_contained({cudaErrorIllegalAddress, cudaErrorLaunchTimeout, cudaErrorAssert,
                       cudaErrorHardwareStackError, cudaErrorIllegalInstruction,
                       cudaErrorMisalignedAddress, cudaErrorInvalidAddressSpace, cudaErrorInvalidPc,
                       cudaErrorLaunchFailure, cudaErrorECCUncorrectable, cudaErrorContained,
                       cudaErrorTensorMemoryLeak, cudaErrorMpsClientTerminated,
                       cudaErrorExternalDevice},
                      Status);
}

std::string quoted(StringRef Symbol) {
  return Symbol.empty() ? "a kernel" : "'" + sourceName(Symbol) + "'";
}

std::string suspects(ArrayRef<StringRef> Kernels) {
  if (Kernels.empty())
    return "work on the device";
  if (Kernels.size() == 1)
    return "kernel " + quoted(Kernels[0]);
  return "one of the kernels " + join(map_range(Kernels.take_back(MaxKernelsNamed), quoted), ", ") +
         (Kernels.size() > MaxKernelsNamed ? " or an earlier one" : "");
}

} // namespace

void LaunchWatch::noteLaunch(const DeviceModules::KernelInfo &Kernel, cudaError_t Status) {
  const std::scoped_lock Guard(Lock);
  Pending = true;
  if (Status == cudaSuccess) {
    if (!Kernel.Symbol.empty())
      Launched.insert(Kernel.Symbol);
  } else if (isSticky(Status)) {
    Fault = Status;
  } else if (!Kernel.Missing.empty()) {
    Unbuilt = "launch of " + quoted(Kernel.Symbol) + " failed: the device has no definition of " +
              quoted(Kernel.Missing);
  } else if (Unread.empty()) {
    Unread = "launch of " + quoted(Kernel.Symbol) + " failed: " + Api.describe(Status);
  }
}

void LaunchWatch::noteErrorRead() {
  const std::scoped_lock Guard(Lock);
  Unread.clear();
}

void LaunchWatch::noteCaptureBegun(cudaStream_t Origin) {
  const std::scoped_lock Guard(Lock);
  CaptureOrigins.push_back(Origin);
}

void LaunchWatch::noteCaptureEnded(cudaStream_t Origin) {
  const std::scoped_lock Guard(Lock);
  if (const auto Found = find(CaptureOrigins, Origin); Found != CaptureOrigins.end())
    CaptureOrigins.erase(Found);
}

void LaunchWatch::noteDeviceReset() {
  const std::scoped_lock Guard(Lock);
  CaptureOrigins.clear();
}

bool LaunchWatch::isCapturing() const {
  const std::scoped_lock Guard(Lock);
  return !CaptureOrigins.empty();
}

bool LaunchWatch::hasRefusedLaunch() {
  const std::scoped_lock Guard(Lock);
  return !Unread.empty() || !Unbuilt.empty();
}

bool LaunchWatch::wait() {
  Pending = false;
  const cudaError_t Status = CUDA_API(Api, cudaDeviceSynchronize)();
  const std::scoped_lock Guard(Lock);
  if (Status == cudaSuccess)
    Launched.clear();
  else
    Fault = Status;
  return Status == cudaSuccess;
}

void LaunchWatch::setChecking(bool On) {
  HasChecked |= On;
  if (HasChecked)
    cpu::setChecking(On);
}

std::string LaunchWatch::takeHidden() {
  const std::scoped_lock Guard(Lock);
  std::vector<std::string> All = HasChecked ? cpu::takeFindings() : std::vector<std::string>();
  if (!Unbuilt.empty())
    All.push_back(std::exchange(Unbuilt, {}));
  return join(All, "\nerror: ");
}

RunReport LaunchWatch::takeReport() {
  const std::string Hidden = takeHidden();
  const std::scoped_lock Guard(Lock);
  const std::string Refused = Hidden.empty() ? Unread : Hidden;
  Unread.clear();
  if (ManagedVariablesLost.exchange(false))
    return {Outcome::ExecutorLost,
            "the session's __managed__ variables cannot be made again after cudaDeviceReset"};
  if (const cudaError_t Status = std::exchange(Fault, cudaSuccess)) {
    const std::string Culprit = AlreadyLost ? "an earlier kernel" : suspects(Launched.takeVector());
    AlreadyLost |= isSticky(Status);
    return {isSticky(Status) ? Outcome::DeviceLost : Outcome::LaunchFailed,
            (Hidden.empty() ? "" : Hidden + "\nerror: ") + Culprit +
                " failed: " + Api.describe(Status)};
  }
  return {Refused.empty() ? Outcome::Done : Outcome::LaunchFailed, Refused};
}

} // namespace curepl
