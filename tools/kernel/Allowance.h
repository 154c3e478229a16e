#pragma once

#include <algorithm>
#include <chrono>

namespace curepl {

/// How many more bytes may be published. It grows back with time.
class Allowance {
public:
  struct Terms {
    double Full;
    double BytesPerSecond;
    /// A front end spends far more on a message than on its bytes.
    double LeastCost;
  };
  explicit Allowance(Terms Given) : Given(Given) {}

  void refill() { Left = Given.Full; }

  /// Returns false, and takes nothing, if too little is left for a message of that size.
  bool take(size_t Bytes) {
    const auto Now = std::chrono::steady_clock::now();
    const std::chrono::duration<double> Pause = Now - Updated;
    Updated = Now;
    Left = std::min(Given.Full, Left + Pause.count() * Given.BytesPerSecond);
    const double Cost = std::max(Given.LeastCost, static_cast<double>(Bytes));
    if (Cost > Left)
      return false;
    Left -= Cost;
    return true;
  }

private:
  Terms Given;
  double Left = 0;
  std::chrono::steady_clock::time_point Updated;
};

} // namespace curepl
