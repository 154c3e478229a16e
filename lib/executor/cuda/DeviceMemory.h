// Reads device memory for the value printer.
#pragma once

#include "executor/ValuePrinter.h"
#include "executor/cuda/Device.h"

namespace curepl {

class DeviceMemory final : public RemoteMemory {
public:
  /// If `Waits`, the first read waits for the work that may still be writing.
  DeviceMemory(Device &Cuda, bool Waits) : Cuda(Cuda), Waits(Waits) {}

  std::optional<Region> regionAt(const void *Address) override;
  Region variableAt(const void *InShadow) override;
  std::string read(const char *Address, size_t Size) override;

private:
  void check(cudaError_t Status) const;

  Device &Cuda;
  bool Waits;
};

} // namespace curepl
