// Line and scatter plots. The data is read twice: for the axes, and then to draw it.
#include "executor/display/Chart.h"
#include "executor/display/Markup.h"
#include "executor/display/Paths.h"
#include "executor/display/Source.h"
#include "support/Error.h"
#include "support/Tables.h"
#include "llvm/Support/FormatVariadic.h"
#include <numeric>

using namespace llvm;

namespace curepl::pictures {
namespace {

constexpr size_t MaxSeries = 20;
/// A line with no more points than this has each one marked.
constexpr size_t FewPoints = 30;
/// With more, dots are smaller and close ones are merged.
constexpr size_t ManyPoints = 2000;
constexpr double Margin = 0.03;
constexpr Chart::Layout Area;

bool isGiven(const detail::View &Data) { return Data.Type.Kind != detail::Element::Form::None; }

struct Points {
  static Expected<Points> open(const Series &Given, const Request &Asked, Device *Cuda) {
    Expected<Source> Y = Source::open(Given.Y, Cuda);
    if (!Y)
      return Y.takeError();
    const detail::View &Across = isGiven(Given.X) ? Given.X : Asked.Data;
    if (!isGiven(Across))
      return Points{Asked.Look, std::nullopt, std::move(*Y)};
    Expected<Source> X = Source::open(Across, Cuda);
    if (!X)
      return X.takeError();
    if (X->size() != Y->size())
      return failure("x has " + counted(X->size(), "value") + ", but " +
                     (Given.Name.Size == 0 ? "y" : "'" + plainText(Given.Name) + "'") + " has " +
                     Twine(Y->size()));
    return Points{Asked.Look, std::move(*X), std::move(*Y)};
  }

  /// Calls `Take` for each point that the axes can show, and `Skip` for each other.
  Error forEach(auto Take, auto Skip) const {
    std::vector<double> Xs;
    return Y.forEachPiece([&](size_t First, ArrayRef<double> Ys) -> Error {
      Xs.resize(Ys.size());
      if (!X)
        std::iota(Xs.begin(), Xs.end(), static_cast<double>(First));
      else if (Error Failed = X->read(First, Xs))
        return Failed;
      for (size_t Index = 0; Index < Ys.size(); ++Index)
        if (Axis::canShow(Xs[Index], Look.LogX) && Axis::canShow(Ys[Index], Look.LogY))
          Take(Xs[Index], Ys[Index]);
        else
          Skip();
      return Error::success();
    });
  }

  const Style &Look;
  std::optional<Source> X;
  Source Y;
};

void addStroke(Chart &Out, StringRef Path, StringRef Colour, double Width) {
  if (!Path.empty())
    Out.add(formatv(R"(<path fill="none" stroke="{}" stroke-width="{}" stroke-linecap="round" )"
                    R"(stroke-linejoin="round" d="{}"/>)",
                    Colour, px(Width), Path));
}

Error addSeries(Chart &Out, const Points &Data, bool IsJoined, StringRef Colour) {
  const bool HasDots = !IsJoined || Data.Y.size() <= FewPoints;
  const bool IsDense = Data.Y.size() > ManyPoints;
  LinePath Line;
  DotPath Dots(Area.Width, Area.Height, IsDense ? 2.5 : 1);
  const auto Take = [&](double X, double Y) {
    // A running thread or kernel may have changed the data since the axes were chosen.
    const Point At{std::clamp(Out.x(X), 0.0, Area.Width), std::clamp(Out.y(Y), 0.0, Area.Height)};
    if (IsJoined)
      Line.add(At);
    if (HasDots)
      Dots.add(At);
  };
  if (Error Failed = Data.forEach(Take, [&] { Line.lift(); }))
    return Failed;
  addStroke(Out, Line.finish(), Colour, IsDense ? 1.2 : 2);
  addStroke(Out, Dots.finish(), Colour, IsDense ? 3.5 : 6);
  return Error::success();
}

} // namespace

Expected<Picture> drawPlot(const Request &Asked, Device *Cuda) {
  const ArrayRef<Series> Given(Asked.Lines.Start, Asked.Lines.Count);
  if (Given.size() > MaxSeries)
    return failure("cannot show " + Twine(Given.size()) + " series; the most is " +
                   Twine(MaxSeries));
  std::vector<Points> All;
  Range Xs;
  Range Ys;
  Axis::Traits Across{Asked.Look.LogX, true, Margin};
  Axis::Traits Up{Asked.Look.LogY, true, Margin};
  size_t Count = 0;
  size_t LeftOut = 0;
  for (const Series &Each : Given) {
    Expected<Points> Opened = Points::open(Each, Asked, Cuda);
    if (!Opened)
      return Opened.takeError();
    const Points &Data = All.emplace_back(std::move(*Opened));
    const auto Measure = [&](double X, double Y) {
      Xs.add(X);
      Ys.add(Y);
    };
    if (Error Failed = Data.forEach(Measure, [&] { ++LeftOut; }))
      return Failed;
    Count += Data.Y.size();
    Across.IsWhole &= !Data.X || Data.X->holdsIntegers();
    Up.IsWhole &= Data.Y.holdsIntegers();
  }

  const bool IsJoined = Asked.Wanted == Request::Kind::Plot;
  Chart Out(Asked.Look, {Xs, Across}, {Ys, Up}, Area);
  for (const auto [Index, Data] : enumerate(All)) {
    if (Error Failed = addSeries(Out, Data, IsJoined, seriesColour(Index)))
      return Failed;
    Out.addLegendEntry(Given[Index].Name, seriesColour(Index));
  }
  return Out.finish((IsJoined ? "line plot" : "scatter plot") + quotedTitle(Asked.Look) + " of " +
                    counted(Count, "point") +
                    (All.size() > 1 ? " in " + std::to_string(All.size()) + " series" : "") +
                    (Xs.isEmpty() ? "" : ", x " + Xs.text() + ", y " + Ys.text()) +
                    leftOutNote(LeftOut));
}

} // namespace curepl::pictures
