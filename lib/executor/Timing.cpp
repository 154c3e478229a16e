#include "executor/Timing.h"

#include "support/Tables.h"
#include "llvm/ADT/ArrayRef.h"
#include <chrono>
#include <optional>

using namespace llvm;

namespace curepl {
namespace {

constexpr double ShortestBatch = 4e-3;
constexpr double EnoughTime = 0.25;
constexpr size_t EnoughBatches = 7;
/// After this long, however few batches there are will do.
constexpr double LongestTime = 3;

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

struct Batch {
  /// Until the last statement returned, and until the device had finished too.
  double Host;
  double Device;
};

class Spread {
public:
  Spread(ArrayRef<Batch> Batches, double Batch::*Part) {
    for (const Batch &Each : Batches)
      Sorted.push_back(Each.*Part);
    sort(Sorted);
  }

  double quartile(size_t Which) const { return Sorted[(Which * (Sorted.size() - 1) + 2) / 4]; }

  std::string text(size_t Runs) const {
    const auto Each = [&](size_t Which) {
      return durationText(quartile(Which) / static_cast<double>(Runs));
    };
    return Each(2) + " median, quartiles " + Each(1) + " and " + Each(3) + "\n";
  }

private:
  std::vector<double> Sorted;
};

} // namespace

std::string timeStatements(ArrayRef<void (*)()> Statements, const FaultGuard &Guard,
                           LaunchWatch *Launches) {
  size_t Total = 0;
  bool HasLaunched = false;
  const auto Measure = [&](size_t Runs) -> std::optional<Batch> {
    Total += Runs;
    const double Start = now();
    for (; Runs > 0 && !Guard.isInterrupted(); --Runs)
      for (const auto Statement : Statements)
        Statement();
    const double Host = now() - Start;
    HasLaunched |= Launches && Launches->hasPendingWork();
    if (Runs > 0 || (Launches && (!Launches->wait() || Launches->hasRefusedLaunch())))
      return std::nullopt;
    return Batch{Host, now() - Start};
  };

  // The first run loads and caches things, so it says nothing of how long a batch must be.
  size_t Runs = 1;
  std::optional<Batch> Last = Measure(Runs) ? Measure(Runs) : std::nullopt;
  while (Last && Last->Device < ShortestBatch)
    Last = Measure(Runs *= 2);
  std::vector<Batch> Batches;
  for (double Spent = 0; Last; Last = Measure(Runs)) {
    Batches.push_back(*Last);
    Spent += Last->Device;
    if (Spent > (Batches.size() < EnoughBatches ? LongestTime : EnoughTime))
      break;
  }
  if (!Last)
    return {};

  const Spread Host(Batches, &Batch::Host);
  const Spread Device(Batches, &Batch::Device);
  // A library may have launched work that we did not see.
  const bool UsesDevice = Launches && (HasLaunched || Device.quartile(2) > 1.02 * Host.quartile(2));
  return (UsesDevice ? "device: " + Device.text(Runs) : "") + "host:   " + Host.text(Runs) +
         "ran " + std::to_string(Total) +
         " times: " + std::to_string(Total - Runs * Batches.size()) + " to warm up, then " +
         std::to_string(Batches.size()) + " batches of " + std::to_string(Runs) + "\n";
}

} // namespace curepl
