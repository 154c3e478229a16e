// Stream-ordered memory, from pools and from graphs. A pool only keeps accounts: the arena already
// reuses what is released.
#pragma once

#include "cpu/api/EntryPoints.h"

namespace curepl::cpu {

struct Pool;

/// Its memory is kept while it is in use, and while queued work or a graph refers to it. A graph's
/// allocation comes into use at each launch, at the same address.
class OrderedAllocation : public std::enable_shared_from_this<OrderedAllocation> {
public:
  OrderedAllocation(void *Start, size_t Size, std::shared_ptr<Pool> From);
  ~OrderedAllocation();

  /// Null if no such allocation starts there.
  static std::shared_ptr<OrderedAllocation> find(const void *Start);

  bool isInUse() const;
  /// False if it was so already.
  bool setInUse(bool IsInUse);
  bool belongsToGraph() const;
  cudaMemAllocNodeParams describe() const;

private:
  void *const Start;
  const size_t Size;
  const std::shared_ptr<Pool> From;
  /// Set while it is in use.
  std::shared_ptr<OrderedAllocation> Self;
};

/// For a graph's nodes.
cudaError_t planAllocation(const cudaMemPoolProps &Kind, size_t Size, void *&Start, Task &Planned);
cudaError_t planRelease(const void *Start, Task &Planned);

} // namespace curepl::cpu
