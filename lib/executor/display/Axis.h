// Places values along an axis, and chooses where to label it.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

namespace curepl::pictures {

/// The least and the greatest of some finite values.
struct Range {
  void add(double Value) {
    Low = std::min(Low, Value);
    High = std::max(High, Value);
  }
  bool isEmpty() const { return Low > High; }
  /// From 0 at `Low` to 1 at `High`. Halves keep the widest ranges from overflowing.
  double fractionOf(double Value) const {
    const double Span = High / 2 - Low / 2;
    return Span > 0 ? (Value / 2 - Low / 2) / Span : 0.5;
  }
  /// Such as "from 1 to 2".
  std::string text() const;

  double Low = INFINITY;
  double High = -INFINITY;
};

class Axis {
public:
  struct Traits {
    bool IsLog = false;
    /// Only whole numbers are labelled.
    bool IsWhole = false;
    /// What to add at each end, as a part of the length.
    double Margin = 0;
  };
  /// The range may be empty, or a single value.
  Axis(Range Data, Traits Wanted);

  static bool canShow(double Value, bool IsLog) {
    return std::isfinite(Value) && (!IsLog || Value > 0);
  }

  /// From 0 at the start to 1 at the end.
  double fractionOf(double Value) const {
    return Ends.fractionOf(Kind.IsLog ? std::log10(Value) : Value);
  }

  struct Tick {
    double Fraction;
    std::string Text;
  };
  /// At round values, and no more than about `Most`.
  std::vector<Tick> ticks(int Most) const;

private:
  std::vector<double> roundValues(int Most) const;

  Traits Kind;
  /// Logarithms, on such an axis.
  Range Ends;
};

} // namespace curepl::pictures
