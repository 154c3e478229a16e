// Histograms. The values are read twice, for their range and for the counts, and never kept.
#include "executor/display/Chart.h"
#include "executor/display/Markup.h"
#include "executor/display/Source.h"
#include "support/Error.h"
#include "support/Tables.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace curepl::pictures {
namespace {

constexpr int MaxBins = 1000;
/// Integers with no more possible values than this get a bin each.
constexpr double MaxWholeBins = 256;
constexpr Chart::Layout Area;

struct Bins {
  Range Ends;
  int Count;
};

Bins chooseBins(const Style &Look, Range Data, size_t Values, bool IsWhole) {
  if (Look.Bins != 0)
    return {Data, Look.Bins};
  // Rice's rule.
  const double Usual = std::clamp(std::ceil(2 * std::cbrt(Values)), 1.0, 100.0);
  const double Possible = Data.High - Data.Low + 1;
  if (!IsWhole || Look.LogX || Data.isEmpty())
    return {Data, Data.Low == Data.High ? 1 : static_cast<int>(Usual)};
  // Bins that held different numbers of integers would show a pattern that the data lacks.
  const double Width = Possible <= MaxWholeBins ? 1 : std::ceil(Possible / Usual);
  const double Count = std::ceil(Possible / Width);
  return {{Data.Low - 0.5, Data.Low - 0.5 + Count * Width}, static_cast<int>(Count)};
}

Error forEachNumber(const Source &Numbers, bool IsLog, auto Take) {
  return Numbers.forEachPiece([&](size_t, ArrayRef<double> Piece) {
    for (const double Value : Piece)
      if (Axis::canShow(Value, IsLog))
        Take(Value);
    return Error::success();
  });
}

void addBars(Chart &Out, ArrayRef<size_t> Counts) {
  const double Width = Area.Width / Counts.size();
  const double Gap = Width > 4 ? 1 : 0;
  for (const auto [Index, Count] : enumerate(Counts)) {
    if (Count == 0)
      continue;
    // A bin that holds anything stays visible.
    const double Top = std::min(Out.y(Count), Area.Height - 1);
    Out.add(formatv(R"(<rect x="{}" y="{}" width="{}" height="{}" fill="{}">)"
                    "<title>{}</title></rect>",
                    px(Index * Width + Gap / 2), px(Top), px(Width - Gap), px(Area.Height - Top),
                    seriesColour(0), Count));
  }
}

} // namespace

Expected<Picture> drawHistogram(const Request &Asked, Device *Cuda) {
  const Style &Look = Asked.Look;
  if (Look.Bins < 0 || Look.Bins > MaxBins)
    return failure("there can be 1 to " + Twine(MaxBins) + " bins, not " + Twine(Look.Bins));
  Expected<Source> Numbers = Source::open(Asked.Data, Cuda);
  if (!Numbers)
    return Numbers.takeError();
  Range Data;
  size_t Shown = 0;
  if (Error Failed = forEachNumber(*Numbers, Look.LogX, [&](double Value) {
        Data.add(Value);
        ++Shown;
      }))
    return Failed;

  const Bins Chosen = chooseBins(Look, Data, Shown, Numbers->holdsIntegers());
  const Axis Across(Chosen.Ends, {Look.LogX, Numbers->holdsIntegers()});
  std::vector<size_t> Counts(Chosen.Count);
  if (Error Failed = forEachNumber(*Numbers, Look.LogX, [&](double Value) {
        // Rounding must not put a value on an edge into the bin below.
        const double Bin = Across.fractionOf(Value) * Chosen.Count + 1e-9;
        ++Counts[static_cast<size_t>(std::clamp(Bin, 0.0, Chosen.Count - 1.0))];
      }))
    return Failed;

  const double Highest = std::max<size_t>(1, *max_element(Counts));
  const Range Heights = Look.LogY ? Range{0.5, Highest * 1.5} : Range{0, Highest * 1.05};
  Chart Out(Look, Across, {Heights, {Look.LogY, true}}, Area);
  addBars(Out, Counts);
  return Out.finish("histogram" + quotedTitle(Look) + " of " + counted(Numbers->size(), "value") +
                    (Shown == 0 ? "" : " " + Data.text() + " in " + counted(Counts.size(), "bin")) +
                    leftOutNote(Numbers->size() - Shown));
}

} // namespace curepl::pictures
