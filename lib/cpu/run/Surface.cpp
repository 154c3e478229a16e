// Unformatted reads and writes of a CUDA array.
#include "cpu/run/Escape.h"
#include "cpu/run/LaneFunctions.h"
#include "cpu/run/Texture.h"
#include <cstring>

namespace curepl::cpu {
namespace {

using Boundary = SurfaceAccess::Boundary;

/// Null where the access is to be dropped.
char *placeOf(const SurfaceAccess &Access, int Lane) {
  const Texture &Surface = textureAt(Access.Handle[Lane]);
  const Image &Texels = Surface.Levels[0];
  const int64_t Size = Access.Asked.Count * Access.Asked.ElementSize;
  if (Access.Position[0][Lane] % Size != 0)
    escape(cudaErrorMisalignedAddress);

  const std::array<int64_t, 3> Last{(int64_t{Texels.Size[0]} * Surface.Format.size() / Size - 1) *
                                        Size,
                                    Texels.Size[1] - 1, Texels.Size[2] - 1};
  std::array<int64_t, 3> At{};
  bool IsOutside = false;
  for (size_t Axis = 0; Axis < At.size(); ++Axis) {
    At[Axis] = std::max<int64_t>(0, std::min<int64_t>(Access.Position[Axis][Lane], Last[Axis]));
    IsOutside |= At[Axis] != Access.Position[Axis][Lane] || Last[Axis] < 0;
  }
  if (IsOutside && Access.Asked.Outside == Boundary::Trap)
    escape(cudaErrorIllegalAddress);
  if (IsOutside && (Access.Asked.Outside == Boundary::Zero || Last[0] < 0))
    return nullptr;
  return Texels.row(At[1], At[2]) + At[0];
}

} // namespace

void accessSurface(SurfaceAccess &Access, uint32_t Mask) {
  const size_t Size = Access.Asked.ElementSize;
  forEachLane(Mask, [&](int Lane) {
    char *Place = placeOf(Access, Lane);
    for (size_t Index = 0; Index < Access.Asked.Count; ++Index) {
      uint64_t &Element = Access.Elements[Index][Lane];
      if (!Access.Asked.Stores)
        Element = 0;
      if (Place && Access.Asked.Stores)
        std::memcpy(Place + Index * Size, &Element, Size);
      else if (Place)
        std::memcpy(&Element, Place + Index * Size, Size);
    }
  });
}

} // namespace curepl::cpu
