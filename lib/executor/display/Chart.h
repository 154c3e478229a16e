// The SVG around a picture's data: title, axes, grid, and a legend or a colour scale.
//
// A notebook shows SVG as an image, which cannot see the page's theme. So there is no background,
// and every colour is one that shows on both white and black.
#pragma once

#include "executor/display/Axis.h"
#include "executor/display/Picture.h"

namespace curepl::pictures {

llvm::StringRef seriesColour(size_t Index);

/// Coordinates are pixels from the top left of the area that the axes enclose.
class Chart {
public:
  struct Layout {
    double Width = 560;
    double Height = 300;
    /// The y axis runs downwards, and there is no grid.
    bool IsMatrix = false;
  };
  Chart(const Style &Look, Axis Across, Axis Up, Layout Area);

  double x(double Value) const { return Across.fractionOf(Value) * Area.Width; }
  double y(double Value) const { return heightAt(Up.fractionOf(Value)); }

  void add(const llvm::Twine &Element) { Body += (Element + "\n").str(); }
  /// Stretches a PNG, given in base64, over the whole height.
  void addImage(llvm::StringRef Png, double Left, double Width);
  void addLegendEntry(Label Name, llvm::StringRef Colour);
  /// `Png` has the colours, with the one for the end of the axis at the top.
  void addScale(llvm::StringRef Png, const Axis &Values);

  /// `Summary` is the plain form.
  Picture finish(std::string Summary);

private:
  double heightAt(double Fraction) const {
    return (Area.IsMatrix ? Fraction : 1 - Fraction) * Area.Height;
  }
  /// Also makes room for it. `Anchor` is 0 for text that starts at `X`, 0.5 or 1.
  void addText(Label Text, double X, double Y, double Anchor, int Size = 12);
  void addGridLine(const llvm::Twine &Path);
  void addAxes(const Style &Look);

  Axis Across;
  Axis Up;
  Layout Area;
  /// Of all that has been drawn.
  Range Horizontal;
  Range Vertical;
  size_t LegendEntries = 0;
  std::string Body;
};

} // namespace curepl::pictures
