// Heat maps: a grid of numbers as colours, with their scale beside it.
#include "executor/display/Chart.h"
#include "executor/display/Markup.h"
#include "executor/display/Png.h"
#include "executor/display/Raster.h"

using namespace llvm;

namespace curepl::pictures {
namespace {

constexpr size_t ScaleSteps = 128;

/// Samples of the viridis colour map, whose lightness rises evenly.
constexpr uint32_t Stops[] = {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c,
                              0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};

Colour colourAt(double Fraction) {
  const double Position = std::clamp(Fraction, 0.0, 1.0) * (std::size(Stops) - 1);
  const size_t Below = std::min(static_cast<size_t>(Position), std::size(Stops) - 2);
  const auto Mix = [&](int Shift) {
    return std::lerp(Stops[Below] >> Shift & 255, Stops[Below + 1] >> Shift & 255,
                     Position - Below) /
           255;
  };
  return {Mix(16), Mix(8), Mix(0), 1};
}

/// Cells are square, unless that would make the chart too thin.
Chart::Layout layoutFor(GridSize Size) {
  const double Width = std::max<size_t>(Size.Width, 1);
  const double Height = std::max<size_t>(Size.Height, 1);
  const double Scale = std::min(560 / Width, 360 / Height);
  return {std::max(120.0, std::round(Width * Scale)), std::max(120.0, std::round(Height * Scale)),
          true};
}

/// An index is at the middle of its cell.
Axis indexAxis(size_t Count) { return {{-0.5, Count - 0.5}, {.IsWhole = true}}; }

} // namespace

Expected<Picture> drawHeatMap(const Request &Asked, Device *Cuda) {
  Expected<Raster> Cells =
      Raster::read(Asked, Cuda, {.KeepsShape = false, .Accepted = Source::Also::Nothing});
  if (!Cells)
    return Cells.takeError();
  const Chart::Layout Area = layoutFor(Cells->Whole);
  Chart Out(Asked.Look, indexAxis(Cells->Whole.Width), indexAxis(Cells->Whole.Height), Area);
  if (!Cells->Data.isEmpty()) {
    const Axis Scale(Cells->Data, {});
    const auto CellColour = [&](size_t X, size_t Y) {
      const ArrayRef<double> Cell = Cells->at(X, Y);
      return Cell.empty() ? Colour() : colourAt(Scale.fractionOf(Cell[0]));
    };
    const auto ScaleColour = [](size_t, size_t Y) { return colourAt(1 - Y / (ScaleSteps - 1.0)); };
    Out.addImage(encodePng(Cells->Size.Width, Cells->Size.Height, CellColour), 0, Area.Width);
    Out.addScale(encodePng(1, ScaleSteps, ScaleColour), Scale);
  }
  return Out.finish("heat map" + quotedTitle(Asked.Look) + " of " + Cells->Whole.text() +
                    " values" + (Cells->Data.isEmpty() ? "" : " " + Cells->Data.text()) +
                    leftOutNote(Cells->LeftOut));
}

} // namespace curepl::pictures
