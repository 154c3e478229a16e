// The formats of texels, and how a fetch reads them.
#pragma once

#include <cstdint>

namespace curepl::cpu {

/// Floats, or the bits of integers, which are never filtered.
using Texel [[gnu::vector_size(16)]] = float;
using TexelReader = Texel (*)(const char *Place);

struct TexelFormat {
  enum Class : uint8_t { Unsigned, Signed, Float };
  Class Kind = Unsigned;
  unsigned Channels = 0;
  unsigned ChannelSize = 0;
  /// Integers are read as fractions of their range.
  bool IsNormalised = false;

  unsigned size() const { return Channels * ChannelSize; }
  bool givesFloats() const { return Kind == Float || IsNormalised; }
  /// Only fractions in unsigned bytes can be sRGB.
  TexelReader reader(bool IsSrgb) const;
};

} // namespace curepl::cpu
