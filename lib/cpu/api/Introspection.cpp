#include "cpu/api/Introspection.h"

#include "cpu/api/Device.h"

namespace curepl::cpu {
namespace {

using Clock = std::chrono::steady_clock;

struct Recording {
  std::atomic<bool> IsOn = false;
  std::mutex Lock;
  std::vector<Activity> All;
};

Recording &recording() {
  static auto &Only = *new Recording;
  return Only;
}

} // namespace

uint64_t bytesLeft(const void *Address) { return device().memoryAt(Address).Size; }

void startRecording() { recording().IsOn = true; }

std::vector<Activity> stopRecording() {
  const std::scoped_lock Guard(recording().Lock);
  recording().IsOn = false;
  return std::exchange(recording().All, {});
}

Recorded::Recorded(llvm::function_ref<Activity()> Describe) {
  if (!recording().IsOn)
    return;
  What = Describe();
  Start = Clock::now();
}

Recorded::~Recorded() {
  if (!What)
    return;
  What->Seconds = std::chrono::duration<double>(Clock::now() - Start).count();
  const std::scoped_lock Guard(recording().Lock);
  if (recording().IsOn)
    recording().All.push_back(std::move(*What));
}

} // namespace curepl::cpu
