#include "cpu/run/Texel.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace curepl::cpu {
namespace {

template <class Stored> float asInteger(Stored Number, unsigned) {
  return std::bit_cast<float>(int32_t{Number});
}

template <class Stored> float asFraction(Stored Number, unsigned) {
  return std::max(-1.0F, static_cast<float>(Number) / std::numeric_limits<Stored>::max());
}

float asHalf(uint16_t Bits, unsigned) {
  const uint32_t Magnitude = (Bits & 0x7fff) << 13;
  const float Number = (Bits & 0x7c00) == 0x7c00 ? std::bit_cast<float>(Magnitude | 0x7f800000)
                                                 : std::bit_cast<float>(Magnitude) * 0x1p112F;
  return Bits & 0x8000 ? -Number : Number;
}

float asSrgb(uint8_t Number, unsigned Channel) {
  constexpr unsigned Alpha = 3;
  const float Encoded = asFraction(Number, Channel);
  if (Channel == Alpha)
    return Encoded;
  return Encoded <= 0.04045F ? Encoded / 12.92F : std::pow((Encoded + 0.055F) / 1.055F, 2.4F);
}

template <class Stored, auto Convert, unsigned Channels> Texel read(const char *Place) {
  Texel Read{};
  for (unsigned Channel = 0; Channel < Channels; ++Channel)
    Read[Channel] = Convert(reinterpret_cast<const Stored *>(Place)[Channel], Channel);
  return Read;
}

template <class Stored, auto Convert> TexelReader readerOf(const TexelFormat &Format) {
  return Format.Channels == 1   ? read<Stored, Convert, 1>
         : Format.Channels == 2 ? read<Stored, Convert, 2>
                                : read<Stored, Convert, 4>;
}

template <class Stored> TexelReader integerReader(const TexelFormat &Format) {
  return Format.IsNormalised ? readerOf<Stored, asFraction<Stored>>(Format)
                             : readerOf<Stored, asInteger<Stored>>(Format);
}

} // namespace

TexelReader TexelFormat::reader(bool IsSrgb) const {
  if (ChannelSize == 4)
    return readerOf<int32_t, asInteger<int32_t>>(*this);
  if (Kind == Float)
    return readerOf<uint16_t, asHalf>(*this);
  if (ChannelSize == 2)
    return Kind == Signed ? integerReader<int16_t>(*this) : integerReader<uint16_t>(*this);
  if (Kind == Signed)
    return integerReader<int8_t>(*this);
  return IsSrgb && IsNormalised ? readerOf<uint8_t, asSrgb>(*this) : integerReader<uint8_t>(*this);
}

} // namespace curepl::cpu
