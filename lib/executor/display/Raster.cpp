#include "executor/display/Raster.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace curepl::pictures {
namespace {

constexpr size_t MaxSide = 1024;

} // namespace

Expected<Raster> Raster::read(const detail::Request &Asked, Device *Cuda, Traits Wanted) {
  Expected<GridSize> Whole = gridSizeOf(Asked);
  if (!Whole)
    return Whole.takeError();
  Expected<Source> Elements = Source::open(Asked.Data, Cuda, Wanted.Accepted);
  if (!Elements)
    return Elements.takeError();
  if (Elements->size() == 0)
    return Raster{.Whole = *Whole};
  GridSize Block{divideCeil(Whole->Width, MaxSide), divideCeil(Whole->Height, MaxSide)};
  if (Wanted.KeepsShape)
    Block.Width = Block.Height = std::max(Block.Width, Block.Height);
  const unsigned Channels = Elements->type().Channels;
  Raster Out{
      .Whole = *Whole,
      .Size = {divideCeil(Whole->Width, Block.Width), divideCeil(Whole->Height, Block.Height)},
      .Channels = Channels};
  Out.Counts.resize(Out.Size.Width * Out.Size.Height);
  Out.Means.resize(Out.Counts.size() * Channels);

  // Parts of the mean are added up, as a sum of the elements could overflow.
  const double Share = 1.0 / Block.Width / Block.Height;
  const auto Add = [&](size_t Cell, ArrayRef<double> Element) {
    if (!all_of(Element, [](double Level) { return std::isfinite(Level); })) {
      ++Out.LeftOut;
      return;
    }
    ++Out.Counts[Cell];
    Out.Data.add(Element[0]);
    Out.HasOpacity |= Channels == 4 && Element[3] != 0;
    for (unsigned Channel = 0; Channel < Channels; ++Channel)
      Out.Means[Cell * Channels + Channel] += Element[Channel] * Share;
  };
  if (Error Failed = Elements->forEachPiece([&](size_t Index, ArrayRef<double> Piece) {
        while (!Piece.empty()) {
          const size_t X = Index % Whole->Width;
          const size_t Cell =
              Index / Whole->Width / Block.Height * Out.Size.Width + X / Block.Width;
          const size_t End = Index + std::min(Block.Width - X % Block.Width, Whole->Width - X);
          for (; Index < End && !Piece.empty(); ++Index) {
            Add(Cell, Piece.take_front(Channels));
            Piece = Piece.drop_front(Channels);
          }
        }
        return Error::success();
      }))
    return Failed;
  for (auto [Index, Mean] : enumerate(Out.Means))
    Mean /= std::max<uint32_t>(1, Out.Counts[Index / Channels]) * Share;
  return Out;
}

ArrayRef<double> Raster::at(size_t X, size_t Y) const {
  const size_t Cell = Y * Size.Width + X;
  return ArrayRef(Means).slice(Cell * Channels, Counts[Cell] == 0 ? 0 : Channels);
}

} // namespace curepl::pictures
