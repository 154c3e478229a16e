#include "executor/display/Axis.h"

#include "executor/display/Markup.h"
#include <cfloat>

namespace curepl::pictures {
namespace {

/// The multiples of 1, 2 or 5 times a power of ten that lie in the range.
std::vector<double> multiplesIn(Range Span, int Most, bool IsWhole) {
  const double Least = std::max(Span.High / Most - Span.Low / Most, IsWhole ? 1 : DBL_MIN);
  const double Power = std::pow(10, std::floor(std::log10(Least)));
  double Step = Power;
  for (const int Factor : {2, 5, 10})
    Step = Step < Least ? Power * Factor : Step;
  std::vector<double> Values;
  const double First = std::ceil(Span.Low / Step);
  // Adding the index also turns -0 into 0.
  for (int Index = 0; Index <= Most && First + Index <= Span.High / Step + 1e-9; ++Index)
    Values.push_back((First + Index) * Step);
  return Values;
}

/// Enough to tell neighbours apart, and to write them in full if all are under ten million.
int digitsFor(const std::vector<double> &Values) {
  double Digits =
      std::ranges::all_of(Values, [](double Each) { return std::abs(Each) < 1e7; }) ? 7 : 3;
  for (size_t Index = 1; Index < Values.size(); ++Index)
    Digits = std::max(
        Digits, 2 + std::log10(std::abs(Values[Index]) / (Values[Index] - Values[Index - 1])));
  return static_cast<int>(std::min(Digits, 15.0));
}

} // namespace

std::string Range::text() const { return "from " + numberText(Low) + " to " + numberText(High); }

Axis::Axis(Range Data, Traits Wanted) : Kind(Wanted), Ends(Data) {
  if (Data.isEmpty())
    Ends = {0, 1};
  else if (Kind.IsLog)
    Ends = {std::log10(Data.Low), std::log10(Data.High)};
  const double Magnitude = std::max(std::abs(Ends.Low), std::abs(Ends.High));
  double Extra = Ends.High * Kind.Margin - Ends.Low * Kind.Margin;
  if (Ends.Low == Ends.High)
    Extra = Magnitude == 0 || Kind.IsWhole || Kind.IsLog ? 1 : Magnitude / 10;
  // Labels could not tell the ends of a narrower range apart.
  if (const double Least = std::max(Magnitude * 1e-12, 1e-300); Ends.High - Ends.Low < Least)
    Extra = std::max(Extra, Least);
  Ends = {std::max(Ends.Low - Extra, -DBL_MAX), std::min(Ends.High + Extra, DBL_MAX)};
}

std::vector<double> Axis::roundValues(int Most) const {
  if (!Kind.IsLog)
    return multiplesIn(Ends, Most, Kind.IsWhole);
  const double Decades = Ends.High - Ends.Low;
  if (Decades < 1)
    return multiplesIn({std::pow(10, Ends.Low), std::min(std::pow(10, Ends.High), DBL_MAX)}, Most,
                       Kind.IsWhole);
  std::vector<double> Values;
  for (const double Exponent : multiplesIn({std::floor(Ends.Low), Ends.High}, Most, true))
    for (const int Factor : {1, 2, 5})
      if (const double Value = Factor * std::pow(10, Exponent);
          (Factor == 1 || Decades * 3 < Most) && std::abs(fractionOf(Value) - 0.5) <= 0.5)
        Values.push_back(Value);
  return Values;
}

std::vector<Axis::Tick> Axis::ticks(int Most) const {
  std::vector<double> Values = roundValues(Most);
  // One label does not show the scale.
  if (Values.size() < 2)
    Values = roundValues(2 * Most + 1);
  const int Digits = digitsFor(Values);
  std::vector<Tick> Ticks;
  Ticks.reserve(Values.size());
  for (const double Value : Values)
    Ticks.push_back({fractionOf(Value), numberText(Value, Digits)});
  return Ticks;
}

} // namespace curepl::pictures
