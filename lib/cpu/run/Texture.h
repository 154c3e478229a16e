// Textures and surfaces as kernels see them. An object's handle is the address of its Texture.
#pragma once

#include "cpu/run/Abi.h"
#include "cpu/run/Texel.h"
#include <texture_types.h>

namespace curepl::cpu {

inline constexpr unsigned CubeFaces = 6;
inline constexpr size_t MaxLinearTextureWidth = 1 << 28;

/// Rows of texels, in slices or layers. No size is zero.
struct Image {
  char *Start = nullptr;
  std::array<uint32_t, 3> Size{};
  size_t Pitch = 0;

  char *row(size_t Y, size_t Z) const { return Start + (Z * Size[1] + Y) * Pitch; }
};

struct Texture {
  /// Tells an object from whatever else a wrong handle points at.
  static constexpr uint64_t LiveMark = 0x6572'7574'7865'5421;
  static constexpr unsigned MaxLevels = 16;

  uint64_t Mark = LiveMark;
  TexelFormat Format;
  TexelReader Read = nullptr;
  /// With the modes that apply, where those differ from the ones that were asked for.
  cudaTextureDesc Sampling{};
  unsigned LevelCount = 0;
  std::array<Image, MaxLevels> Levels;
};

/// Ends the kernel if there is no such object.
const Texture &textureAt(uint64_t Handle);

/// For tex and tld4.
struct TextureFetch {
  enum class Mode : uint8_t { Indexed, Plain, AtLevel, WithGradients, Gather };
  struct Form {
    Mode Kind;
    uint8_t Dimensions;
    bool IsCube;
    uint8_t GatheredChannel;
  };

  Lanes Handle;
  PerLane<uint32_t> Layer;
  /// Floats, or integers for an indexed fetch.
  std::array<PerLane<uint32_t>, 3> Position;
  PerLane<float> Level;
  std::array<std::array<PerLane<float>, 3>, 2> Gradients;
  std::array<PerLane<uint32_t>, 4> Result;
  Form Asked;
};
void fetchTexture(TextureFetch &Fetch, uint32_t Mask);

/// For suld and sust.
struct SurfaceAccess {
  enum class Boundary : uint8_t { Trap, Clamp, Zero };
  struct Form {
    bool Stores;
    Boundary Outside;
    uint8_t Count;
    uint8_t ElementSize;
  };

  Lanes Handle;
  /// A byte in a row, the row, and the slice or layer.
  std::array<PerLane<int32_t>, 3> Position;
  std::array<Lanes, 4> Elements;
  Form Asked;
};
void accessSurface(SurfaceAccess &Access, uint32_t Mask);

} // namespace curepl::cpu
