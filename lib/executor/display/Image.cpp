// Images: a grid of grey or coloured pixels as a PNG.
#include "executor/display/Markup.h"
#include "executor/display/Picture.h"
#include "executor/display/Png.h"
#include "executor/display/Raster.h"

using namespace llvm;

namespace curepl::pictures {
namespace {

using Form = detail::Element::Form;

/// A smaller image has its pixels repeated.
constexpr size_t MinSide = 256;

/// The values that stand for black and for white.
Range levelsOf(const detail::Element &Type, Range Data) {
  const bool IsByte = Type.Kind == Form::Unsigned && Type.Size == 1;
  if (Type.Channels == 1)
    return IsByte && Data.High > 1 ? Range{0, 255} : Data;
  if (Type.Kind == Form::Floating || Type.Kind == Form::BFloat)
    return {0, 1};
  return {0, Type.Kind == Form::Unsigned && Type.Size == 2 ? 65535.0 : 255.0};
}

} // namespace

Expected<Picture> drawImage(const Request &Asked, Device *Cuda) {
  Expected<Raster> Pixels =
      Raster::read(Asked, Cuda, {.KeepsShape = true, .Accepted = Source::Also::Pixels});
  if (!Pixels)
    return Pixels.takeError();
  Picture Drawn{"image" + quotedTitle(Asked.Look) + " of " + Pixels->Whole.text() + " pixels" +
                leftOutNote(Pixels->LeftOut)};
  const auto [Width, Height] = Pixels->Size;
  // PNG has no empty image.
  if (Width == 0)
    return Drawn;

  const Range Levels = levelsOf(Asked.Data.Type, Pixels->Data);
  const size_t Zoom = std::max<size_t>(1, MinSide / std::max(Width, Height));
  std::string Png = encodePng(Width * Zoom, Height * Zoom, [&](size_t X, size_t Y) -> Colour {
    const ArrayRef<double> Pixel = Pixels->at(X / Zoom, Y / Zoom);
    if (Pixel.empty())
      return {};
    const auto Level = [&](size_t Channel) {
      return Levels.fractionOf(Pixel[std::min(Channel, Pixel.size() - 1)]);
    };
    // Kernels often leave the fourth channel zero, as padding.
    return {Level(0), Level(1), Level(2), Pixels->HasOpacity ? Level(3) : 1};
  });
  if (Asked.Look.Title.Size != 0)
    Drawn.Forms["text/html"] = "<div " + NoMathematics.str() + ">" + escaped(Asked.Look.Title) +
                               "</div><img src=\"data:image/png;base64," + Png + "\">";
  Drawn.Forms["image/png"] = std::move(Png);
  return Drawn;
}

} // namespace curepl::pictures
