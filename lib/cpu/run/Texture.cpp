// Addressing and filtering, as the programming guide's "Texture Fetching" defines them.
#include "cpu/run/Texture.h"

#include "cpu/run/Escape.h"
#include "cpu/run/LaneFunctions.h"
#include "llvm/Support/MathExtras.h"
#include <cmath>

using namespace llvm;

namespace curepl::cpu {
namespace {

using Mode = TextureFetch::Mode;

/// A filter's weights have eight fractional bits.
constexpr int WeightBits = 8;
constexpr int64_t WholeWeight = 1 << WeightBits;
/// As an offset, it keeps any sum of offsets negative.
constexpr int64_t OnBorder = INT64_MIN / 4;

/// NaN counts as zero, and what is too far out to tell texels apart is drawn in.
int64_t floorOf(double Number) {
  constexpr int64_t Far = int64_t{1} << 60;
  if (!(std::abs(Number) < Far)) [[unlikely]]
    return Number > 0 ? Far : Number < 0 ? -Far : 0;
  const auto Whole = static_cast<int64_t>(Number);
  return Whole - (static_cast<double>(Whole) > Number);
}

int64_t toFixedPoint(double Number) { return floorOf(Number * WholeWeight + 0.5); }

/// For an index outside the range.
int64_t bringInRange(int64_t Index, int64_t Size, cudaTextureAddressMode Addressing) {
  if (Addressing == cudaAddressModeClamp)
    return Index < 0 ? 0 : Size - 1;
  if (Addressing == cudaAddressModeWrap)
    return mod(Index, Size);
  const int64_t Folded = mod(Index, 2 * Size);
  return Folded < Size ? Folded : 2 * Size - 1 - Folded;
}

/// A texel with no weight does not count, even if it is not finite.
Texel mix(Texel First, int64_t Weight, Texel Second) {
  const float Share = static_cast<float>(Weight) / WholeWeight;
  return Weight == 0 ? First : (1 - Share) * First + Share * Second;
}

/// Two neighbours along an axis, as offsets, and the weight of the second.
struct Pair {
  int64_t First;
  int64_t Second;
  int64_t Weight;
};

/// One lane's fetch.
template <unsigned Dimensions> class Sampler {
public:
  [[gnu::always_inline]] Sampler(const TextureFetch &Fetch, int Lane)
      : Fetch(Fetch), Lane(Lane), Source(textureAt(Fetch.Handle[Lane])), Sampling(Source.Sampling),
        Layer(Fetch.Layer[Lane]) {
    for (unsigned Axis = 0; Axis < Dimensions; ++Axis)
      Position[Axis] = coordinate(Axis);
    if (Fetch.Asked.IsCube)
      projectOnCube();
    Layer = std::min<int64_t>(Layer, Source.Levels[0].Size[2] - 1);
  }

  [[gnu::always_inline]] Texel run() const {
    const Image &Base = Source.Levels[0];
    if (Fetch.Asked.Kind == Mode::Gather)
      return gather(Base);
    if (Fetch.Asked.Kind == Mode::Indexed)
      return pick(Base,
                  [&](unsigned Axis) { return static_cast<int32_t>(Fetch.Position[Axis][Lane]); });
    if (Fetch.Asked.Kind == Mode::WithGradients && Sampling.maxAnisotropy > 1)
      refuse("anisotropic filtering");
    if (Source.LevelCount == 1)
      return sample(Base);
    const int64_t Level = toFixedPoint(levelOfDetail());
    if (Sampling.mipmapFilterMode == cudaFilterModePoint)
      return sample(Source.Levels[(Level + WholeWeight / 2) >> WeightBits]);
    const Image *Finer = &Source.Levels[Level >> WeightBits];
    const int64_t Weight = Level % WholeWeight;
    return Weight == 0 ? sample(*Finer) : mix(sample(*Finer), Weight, sample(Finer[1]));
  }

private:
  [[noreturn]] static void refuse(const char *What) {
    std::fprintf(stderr, "error: the CPU device does not implement %s\n", What);
    escape(cudaErrorNotSupported);
  }

  double coordinate(unsigned Axis) const { return bit_cast<float>(Fetch.Position[Axis][Lane]); }

  void projectOnCube() {
    if (Sampling.seamlessCubemap && Sampling.filterMode == cudaFilterModeLinear)
      refuse("seamless cubemap filtering");
    const std::array Direction{coordinate(0), coordinate(1), coordinate(2)};
    unsigned Major = 2;
    for (const unsigned Axis : {1, 0})
      if (std::abs(Direction[Axis]) > std::abs(Direction[Major]))
        Major = Axis;
    const auto [X, Y, Z] = Direction;
    const std::array<double, 2> OnFaces[] = {{-Z, -Y}, {Z, -Y}, {X, Z}, {X, -Z}, {X, -Y}, {-X, -Y}};
    const unsigned Face = 2 * Major + (Direction[Major] < 0);
    for (const unsigned Axis : {0, 1})
      Position[Axis] = (OnFaces[Face][Axis] / std::abs(Direction[Major]) + 1) / 2;
    Layer = std::min<int64_t>(Layer, Source.Levels[0].Size[2] / CubeFaces - 1) * CubeFaces + Face;
    Layer = std::max<int64_t>(Layer, 0);
  }

  double levelOfDetail() const {
    double Level = Fetch.Asked.Kind == Mode::AtLevel ? Fetch.Level[Lane] : 0;
    if (Fetch.Asked.Kind == Mode::WithGradients) {
      double Longest = 0;
      for (const auto &Gradient : Fetch.Gradients) {
        double Length = 0;
        for (unsigned Axis = 0; Axis < Dimensions; ++Axis)
          Length = std::hypot(Length, Gradient[Axis][Lane] * scale(Source.Levels[0], Axis));
        Longest = std::max(Longest, Length);
      }
      Level = std::log2(Longest);
    }
    Level = std::fmin(std::fmax(Level + Sampling.mipmapLevelBias, Sampling.minMipmapLevelClamp),
                      Sampling.maxMipmapLevelClamp);
    return std::clamp<double>(Level, 0, Source.LevelCount - 1);
  }

  double scale(const Image &Level, unsigned Axis) const {
    return Sampling.normalizedCoords || Fetch.Asked.IsCube ? Level.Size[Axis] : 1;
  }

  /// In bytes.
  int64_t offsetOf(const Image &Level, unsigned Axis, int64_t Index) const {
    if (static_cast<uint64_t>(Index) >= Level.Size[Axis]) [[unlikely]] {
      if (Sampling.addressMode[Axis] == cudaAddressModeBorder)
        return OnBorder;
      Index = bringInRange(Index, Level.Size[Axis], Sampling.addressMode[Axis]);
    }
    return Index *
           (Axis == 0 ? Source.Format.size() : Level.Pitch * (Axis == 1 ? 1 : Level.Size[1]));
  }

  Texel texel(const Image &Level, int64_t Offset) const {
    return Offset < 0 ? bit_cast<Texel>(Sampling.borderColor)
                      : Source.Read(Level.row(0, Dimensions == 3 ? 0 : Layer) + Offset);
  }

  Texel pick(const Image &Level, auto IndexOn) const {
    int64_t Offset = 0;
    for (unsigned Axis = 0; Axis < Dimensions; ++Axis)
      Offset += offsetOf(Level, Axis, IndexOn(Axis));
    return texel(Level, Offset);
  }

  /// The texels whose centres are either side of the position.
  Pair around(const Image &Level, unsigned Axis) const {
    const int64_t Between = toFixedPoint(Position[Axis] * scale(Level, Axis) - 0.5);
    const int64_t Index = Between >> WeightBits;
    return {offsetOf(Level, Axis, Index), offsetOf(Level, Axis, Index + 1),
            Between & (WholeWeight - 1)};
  }

  /// Interpolates along the first `Axes` axes.
  template <unsigned Axes>
  Texel filter(const Image &Level, const Pair *Pairs, int64_t Offset) const {
    if constexpr (Axes == 0) {
      return texel(Level, Offset);
    } else {
      const Pair &Last = Pairs[Axes - 1];
      return mix(filter<Axes - 1>(Level, Pairs, Offset + Last.First), Last.Weight,
                 filter<Axes - 1>(Level, Pairs, Offset + Last.Second));
    }
  }

  [[gnu::always_inline]] Texel sample(const Image &Level) const {
    if (Sampling.filterMode == cudaFilterModePoint)
      return pick(Level,
                  [&](unsigned Axis) { return floorOf(Position[Axis] * scale(Level, Axis)); });
    std::array<Pair, Dimensions> Pairs;
    for (unsigned Axis = 0; Axis < Dimensions; ++Axis)
      Pairs[Axis] = around(Level, Axis);
    const Texel Filtered = filter<Dimensions>(Level, Pairs.data(), 0);
    // A GPU samples a line as an image of one row, at its upper edge.
    if (Dimensions == 1 && Sampling.addressMode[1] == cudaAddressModeBorder)
      return mix(Filtered, WholeWeight / 2, texel(Level, OnBorder));
    return Filtered;
  }

  Texel gather(const Image &Level) const {
    const Pair X = around(Level, 0);
    const Pair Y = around(Level, 1);
    const auto Take = [&](int64_t Offset) {
      return texel(Level, Offset)[Fetch.Asked.GatheredChannel];
    };
    return Texel{Take(X.First + Y.Second), Take(X.Second + Y.Second), Take(X.Second + Y.First),
                 Take(X.First + Y.First)};
  }

  const TextureFetch &Fetch;
  const int Lane;
  const Texture &Source;
  const cudaTextureDesc &Sampling;
  int64_t Layer;
  std::array<double, 3> Position{};
};

template <unsigned Dimensions> void fetchAll(TextureFetch &Fetch, uint32_t Mask) {
  forEachLane(Mask, [&](int Lane) {
    const Texel Read = Sampler<Dimensions>(Fetch, Lane).run();
    for (size_t Channel = 0; Channel < Fetch.Result.size(); ++Channel)
      Fetch.Result[Channel][Lane] = bit_cast<uint32_t>(float{Read[Channel]});
  });
}

} // namespace

const Texture &textureAt(uint64_t Handle) {
  const auto *Found = reinterpret_cast<const Texture *>(Handle);
  if (Found->Mark != Texture::LiveMark)
    escape(cudaErrorIllegalAddress);
  return *Found;
}

void fetchTexture(TextureFetch &Fetch, uint32_t Mask) {
  static constexpr std::array ByDimensions{fetchAll<1>, fetchAll<2>, fetchAll<3>};
  ByDimensions[Fetch.Asked.Dimensions - 1](Fetch, Mask);
}

} // namespace curepl::cpu
