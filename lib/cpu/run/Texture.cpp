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
/// Floats, or the bits of integers, which are never filtered.
using Texel = std::array<float, 4>;
using Indices = std::array<int64_t, 3>;

/// A filter's weights have eight fractional bits.
constexpr int WeightBits = 8;
constexpr int64_t WholeWeight = 1 << WeightBits;
constexpr int64_t OnBorder = -1;

float fromHalf(uint32_t Bits) {
  const uint32_t Magnitude = (Bits & 0x7fff) << 13;
  const float Number = (Bits & 0x7c00) == 0x7c00 ? bit_cast<float>(Magnitude | 0x7f800000)
                                                 : bit_cast<float>(Magnitude) * 0x1p112F;
  return Bits & 0x8000 ? -Number : Number;
}

float fromSrgb(float Encoded) {
  return Encoded <= 0.04045F ? Encoded / 12.92F : std::pow((Encoded + 0.055F) / 1.055F, 2.4F);
}

float readChannel(const TexelFormat &Format, const char *Place) {
  if (Format.ChannelSize == sizeof(float))
    return *reinterpret_cast<const float *>(Place);
  const unsigned Width = 8 * Format.ChannelSize;
  const uint32_t Bits = Width == 8 ? *reinterpret_cast<const uint8_t *>(Place)
                                   : *reinterpret_cast<const uint16_t *>(Place);
  if (Format.Kind == TexelFormat::Float)
    return fromHalf(Bits);
  const bool IsSigned = Format.Kind == TexelFormat::Signed;
  const int32_t Number = IsSigned ? SignExtend32(Bits, Width) : static_cast<int32_t>(Bits);
  if (!Format.IsNormalised)
    return bit_cast<float>(Number);
  return std::max(-1.0F,
                  static_cast<float>(Number) / static_cast<float>(maxUIntN(Width - IsSigned)));
}

/// NaN counts as zero, and what is too far out to tell texels apart is drawn in.
int64_t floorOf(double Number) {
  const double Bounded = std::isnan(Number) ? 0 : std::clamp(Number, -0x1p60, 0x1p60);
  const auto Whole = static_cast<int64_t>(Bounded);
  return Whole - (static_cast<double>(Whole) > Bounded);
}

int64_t toFixedPoint(double Number) { return floorOf(Number * WholeWeight + 0.5); }

int64_t bringInRange(int64_t Index, int64_t Size, cudaTextureAddressMode Addressing) {
  if (Index >= 0 && Index < Size)
    return Index;
  if (Addressing == cudaAddressModeBorder)
    return OnBorder;
  if (Addressing == cudaAddressModeClamp)
    return Index < 0 ? 0 : Size - 1;
  if (Addressing == cudaAddressModeWrap)
    return mod(Index, Size);
  const int64_t Folded = mod(Index, 2 * Size);
  return Folded < Size ? Folded : 2 * Size - 1 - Folded;
}

/// A texel with no weight does not count, even if it is not finite.
Texel mix(const Texel &First, int64_t Weight, auto Second) {
  if (Weight == 0)
    return First;
  const float Share = static_cast<float>(Weight) / WholeWeight;
  Texel Mixed = Second();
  for (size_t Channel = 0; Channel < Mixed.size(); ++Channel)
    Mixed[Channel] = (1 - Share) * First[Channel] + Share * Mixed[Channel];
  return Mixed;
}

/// One lane's fetch.
template <unsigned Dimensions> class Sampler {
public:
  Sampler(const TextureFetch &Fetch, int Lane)
      : Fetch(Fetch), Lane(Lane), Source(textureAt(Fetch.Handle[Lane])), Sampling(Source.Sampling),
        Layer(Fetch.Layer[Lane]) {
    for (unsigned Axis = 0; Axis < Dimensions; ++Axis)
      Position[Axis] = coordinate(Axis);
    if (Fetch.Asked.IsCube)
      projectOnCube();
    Layer = std::min<int64_t>(Layer, Source.Levels[0].Size[2] - 1);
  }

  Texel run() const {
    const Image &Base = Source.Levels[0];
    if (Fetch.Asked.Kind == Mode::Gather)
      return gather(Base);
    if (Fetch.Asked.Kind == Mode::Indexed)
      return texel(Base, locate([&](unsigned Axis) {
                     return static_cast<int32_t>(Fetch.Position[Axis][Lane]);
                   }));
    if (Fetch.Asked.Kind == Mode::WithGradients && Sampling.maxAnisotropy > 1)
      refuse("anisotropic filtering");
    if (Source.LevelCount == 1)
      return sample(Base);
    const int64_t Level = toFixedPoint(levelOfDetail());
    if (Sampling.mipmapFilterMode == cudaFilterModePoint)
      return sample(Source.Levels[(Level + WholeWeight / 2) >> WeightBits]);
    const Image *Finer = &Source.Levels[Level >> WeightBits];
    return mix(sample(Finer[0]), Level % WholeWeight, [&] { return sample(Finer[1]); });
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

  Indices locate(auto OnAxis) const {
    Indices At{0, 0, Layer};
    for (unsigned Axis = 0; Axis < Dimensions; ++Axis)
      At[Axis] = OnAxis(Axis);
    return At;
  }

  Texel texel(const Image &Level, Indices At) const {
    Texel Read{};
    for (unsigned Axis = 0; Axis < Dimensions; ++Axis) {
      At[Axis] = bringInRange(At[Axis], Level.Size[Axis], Sampling.addressMode[Axis]);
      if (At[Axis] == OnBorder)
        return bit_cast<Texel>(Sampling.borderColor);
    }
    const TexelFormat &Format = Source.Format;
    const char *Place = Level.row(At[1], At[2]) + At[0] * Format.size();
    for (unsigned Channel = 0; Channel < Format.Channels; ++Channel) {
      Read[Channel] = readChannel(Format, Place + Channel * Format.ChannelSize);
      if (Sampling.sRGB && Channel < 3)
        Read[Channel] = fromSrgb(Read[Channel]);
    }
    return Read;
  }

  /// The position among the centres of the texels, in fixed point.
  Indices betweenCentres(const Image &Level) const {
    return locate(
        [&](unsigned Axis) { return toFixedPoint(Position[Axis] * scale(Level, Axis) - 0.5); });
  }
  Indices cornerOf(const Indices &Between) const {
    return locate([&](unsigned Axis) { return Between[Axis] >> WeightBits; });
  }

  /// Interpolates along the first `Axes` axes.
  template <unsigned Axes>
  Texel filter(const Image &Level, Indices Corner, const Indices &Between) const {
    if constexpr (Axes == 0) {
      return texel(Level, Corner);
    } else {
      const Texel First = filter<Axes - 1>(Level, Corner, Between);
      ++Corner[Axes - 1];
      return mix(First, Between[Axes - 1] & (WholeWeight - 1),
                 [&] { return filter<Axes - 1>(Level, Corner, Between); });
    }
  }

  Texel sample(const Image &Level) const {
    if (Sampling.filterMode == cudaFilterModePoint)
      return texel(Level, locate([&](unsigned Axis) {
                     return floorOf(Position[Axis] * scale(Level, Axis));
                   }));
    const Indices Between = betweenCentres(Level);
    return filter<Dimensions>(Level, cornerOf(Between), Between);
  }

  Texel gather(const Image &Level) const {
    const Indices Corner = cornerOf(betweenCentres(Level));
    const auto Take = [&](int X, int Y) {
      return texel(Level, {Corner[0] + X, Corner[1] + Y, Layer})[Fetch.Asked.GatheredChannel];
    };
    return {Take(0, 1), Take(1, 1), Take(1, 0), Take(0, 0)};
  }

  const TextureFetch &Fetch;
  const int Lane;
  const Texture &Source;
  const cudaTextureDesc &Sampling;
  int64_t Layer;
  std::array<double, 3> Position{};
};

template <unsigned Dimensions> [[gnu::flatten]] void fetchAll(TextureFetch &Fetch, uint32_t Mask) {
  forEachLane(Mask, [&](int Lane) {
    const Texel Read = Sampler<Dimensions>(Fetch, Lane).run();
    for (size_t Channel = 0; Channel < Read.size(); ++Channel)
      Fetch.Result[Channel][Lane] = bit_cast<uint32_t>(Read[Channel]);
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
