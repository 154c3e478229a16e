#include "executor/display/Chart.h"

#include "executor/display/Markup.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace curepl::pictures {
namespace {

constexpr StringLiteral Ink = "#797979";
constexpr StringLiteral Palette[] = {"#2f81d8", "#e3770f", "#2ea05a", "#dc4753", "#9668d6",
                                     "#17a2b0", "#d65fae", "#a3971c", "#a8714f", "#7d8a99"};
constexpr double Padding = 8;

/// The font is the viewer's, so this errs on the wide side.
double widthOf(StringRef Text, int Size = 12) { return 0.64 * Size * columnsOf(Text); }

/// As many as have room for their labels.
std::vector<Axis::Tick> ticksAcross(const Axis &Across, double Width) {
  for (int Most = std::max(2, static_cast<int>(Width / 55));; --Most) {
    std::vector<Axis::Tick> Ticks = Across.ticks(Most);
    const auto Collide = [&](const Axis::Tick &Left, const Axis::Tick &Right) {
      return (Right.Fraction - Left.Fraction) * Width <
             widthOf(Left.Text + Right.Text) / 2 + Padding;
    };
    if (Most == 2 || std::ranges::adjacent_find(Ticks, Collide) == Ticks.end())
      return Ticks;
  }
}

std::vector<Axis::Tick> ticksUp(const Axis &Up, double Height) {
  return Up.ticks(std::max(2, static_cast<int>(Height / 36)));
}

} // namespace

StringRef seriesColour(size_t Index) { return Palette[Index % std::size(Palette)]; }

Chart::Chart(const Style &Look, Axis Across, Axis Up, Layout Area)
    : Across(Across), Up(Up), Area(Area), Horizontal{0, Area.Width}, Vertical{0, Area.Height} {
  addAxes(Look);
  addText(Look.Title, Area.Width / 2, -18, 0.5, 15);
}

void Chart::addText(Label Text, double X, double Y, double Anchor, int Size) {
  if (Text.Size == 0)
    return;
  const double Width = widthOf(plainText(Text), Size);
  Horizontal.add(X - Anchor * Width);
  Horizontal.add(X + (1 - Anchor) * Width);
  Vertical.add(Y - Size / 2.0);
  Vertical.add(Y + Size / 2.0);
  constexpr StringLiteral Anchors[] = {"start", "middle", "end"};
  add(formatv(R"(<text x="{}" y="{}" text-anchor="{}" font-size="{}">{}</text>)", px(X),
              px(Y + Size / 3.0), Anchors[static_cast<int>(Anchor * 2)], Size, escaped(Text)));
}

void Chart::addGridLine(const Twine &Path) {
  add("<path d=\"" + Path + "\" stroke=\"" + Ink + "\" stroke-opacity=\"" +
      (Area.IsMatrix ? "1" : ".22") + "\"/>");
}

void Chart::addAxes(const Style &Look) {
  constexpr double TickLength = 4;
  for (const Axis::Tick &Each : ticksAcross(Across, Area.Width)) {
    const double X = Each.Fraction * Area.Width;
    addGridLine("M" + px(X) + " " + px(Area.IsMatrix ? Area.Height : 0) + "V" +
                px(Area.Height + TickLength));
    addText(Each.Text, X, Area.Height + 15, 0.5);
  }
  for (const Axis::Tick &Each : ticksUp(Up, Area.Height)) {
    const double Y = heightAt(Each.Fraction);
    addGridLine("M" + px(-TickLength) + " " + px(Y) + "H" + px(Area.IsMatrix ? 0 : Area.Width));
    addText(Each.Text, -Padding, Y, 1);
  }
  add(formatv(R"(<rect width="{}" height="{}" fill="none" stroke="{}" stroke-opacity=".6"/>)",
              px(Area.Width), px(Area.Height), Ink));
  if (Look.YLabel.Size != 0) {
    add(formatv(R"svg(<text transform="translate({} {}) rotate(-90)" text-anchor="middle" )svg"
                R"(font-size="13">{}</text>)",
                px(Horizontal.Low - Padding), px(Area.Height / 2), escaped(Look.YLabel)));
    Horizontal.add(Horizontal.Low - Padding - 11);
  }
  addText(Look.XLabel, Area.Width / 2, Area.Height + 36, 0.5, 13);
}

void Chart::addImage(StringRef Png, double Left, double Width) {
  add(formatv(R"(<image x="{}" width="{}" height="{}" preserveAspectRatio="none" )"
              R"(style="image-rendering:pixelated" href="data:image/png;base64,{}"/>)",
              px(Left), px(Width), px(Area.Height), Png));
}

void Chart::addLegendEntry(Label Name, StringRef Colour) {
  if (Name.Size == 0)
    return;
  const double Y = 10 + 19.0 * LegendEntries++;
  add(formatv(R"(<circle cx="{}" cy="{}" r="5" fill="{}"/>)", px(Area.Width + 18), px(Y), Colour));
  addText(Name, Area.Width + 29, Y, 0);
}

void Chart::addScale(StringRef Png, const Axis &Values) {
  addImage(Png, Area.Width + 14, 14);
  Horizontal.add(Area.Width + 28);
  for (const Axis::Tick &Each : ticksUp(Values, Area.Height))
    addText(Each.Text, Area.Width + 34, (1 - Each.Fraction) * Area.Height, 0);
}

Picture Chart::finish(std::string Summary) {
  // Whole pixels and a half, so that the frame is sharp.
  const double Left = std::floor(Horizontal.Low - Padding) + 0.5;
  const double Top = std::floor(Vertical.Low - Padding) + 0.5;
  std::string Svg = formatv(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{2}" height="{3}" )"
                            R"(viewBox="{0} {1} {2} {3}" font-family="sans-serif" fill="{4}">)"
                            "\n{5}</svg>\n",
                            px(Left), px(Top), px(std::ceil(Horizontal.High + Padding - Left)),
                            px(std::ceil(Vertical.High + Padding - Top)), Ink, Body);
  return {std::move(Summary), json::Object{{"image/svg+xml", std::move(Svg)}}};
}

} // namespace curepl::pictures
