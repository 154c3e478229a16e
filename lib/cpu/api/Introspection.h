// What on a GPU is asked of the driver and of CUPTI.
#pragma once

#include "support/Activity.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <chrono>
#include <optional>
#include <vector>

namespace curepl::cpu {

/// The bytes from the address to the end of its allocation; zero if it is in none.
uint64_t bytesLeft(const void *Address);

void startRecording();
std::vector<Activity> stopRecording();

/// Records the work that is done while it lives, if recording is on.
class Recorded {
public:
  explicit Recorded(llvm::function_ref<Activity()> Describe);
  Recorded(const Recorded &) = delete;
  ~Recorded();

private:
  std::optional<Activity> What;
  std::chrono::steady_clock::time_point Start;
};

} // namespace curepl::cpu
