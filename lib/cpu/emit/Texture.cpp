// Texture fetches, and surface loads and stores.
#include "cpu/run/Texture.h"
#include "cpu/emit/RecordCall.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

constexpr size_t WordsSize = sizeof(PerLane<uint32_t>);

/// How the coordinates follow the handle among a step's sources.
struct Geometry {
  explicit Geometry(StepEmitter &E)
      : Name(E.takeOneOf({"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"})),
        IsLayered(Name.consume_front("a")), IsCube(Name == "cube"),
        Coordinates(IsCube || Name.empty() ? 3 : Name[0] - '0'), First(1 + IsLayered) {}

  /// It is unsigned, and must not pass for a negative coordinate.
  Value *layer(StepEmitter &E) const {
    if (!IsLayered)
      return zero(E);
    Value *Given = E.read(1, ptx::U32);
    return E.B.CreateBinaryIntrinsic(Intrinsic::umin, Given, integerLike(Given, INT32_MAX));
  }
  static Value *zero(StepEmitter &E) { return Constant::getNullValue(E.integers(32)); }

  StringRef Name;
  bool IsLayered;
  bool IsCube;
  unsigned Coordinates;
  size_t First;
};

/// A handle is an address, and is checked as one.
Value *handles(StepEmitter &E) { return lanePointers(E, 0, ptx::Space::Global, alignof(Texture)); }

void emitFetch(StepEmitter &E) {
  using Mode = TextureFetch::Mode;
  const Step &Each = E.Current;
  const Geometry Shape(E);
  E.take("base");
  const StringRef Channel = E.takeOneOf({"r", "g", "b", "a"});
  const Mode Kind = Each.is("tld4")               ? Mode::Gather
                    : E.take("level")             ? Mode::AtLevel
                    : E.take("grad")              ? Mode::WithGradients
                    : Each.Types.back().isFloat() ? Mode::Plain
                                                  : Mode::Indexed;
  const size_t GradientSize = std::bit_ceil(Shape.Coordinates);
  const size_t Extra = Kind == Mode::WithGradients ? 2 * GradientSize : Kind == Mode::AtLevel;
  // Any further sources are texel offsets or a depth to compare with.
  if (!E.take("v4") || E.type().Bits != 32 || Each.Sources.size() != TextureAddressSize + Extra ||
      (Extra != 0 && !Each.Types.back().isFloat()) || (Shape.IsCube && Kind == Mode::WithGradients))
    return E.refuse();

  RecordCall Call(E, fetchTexture);
  Call.setConstant(offsetof(TextureFetch, Asked),
                   TextureFetch::Form{Kind, static_cast<uint8_t>(Shape.Coordinates - Shape.IsCube),
                                      Shape.IsCube,
                                      static_cast<uint8_t>(StringRef("rgba").find(Channel))});
  Call.set(offsetof(TextureFetch, Handle), handles(E));
  Call.set(offsetof(TextureFetch, Layer), Shape.layer(E));
  if (Kind == Mode::AtLevel)
    Call.set(offsetof(TextureFetch, Level), E.read(TextureAddressSize, ptx::F32));
  for (size_t Axis = 0; Axis < Shape.Coordinates; ++Axis) {
    Call.set(offsetof(TextureFetch, Position) + Axis * WordsSize,
             E.read(Shape.First + Axis, Each.Types.back()));
    for (size_t Which = 0; Which < 2 && Kind == Mode::WithGradients; ++Which)
      Call.set(offsetof(TextureFetch, Gradients) + (3 * Which + Axis) * WordsSize,
               E.read(TextureAddressSize + Which * GradientSize + Axis, ptx::F32));
  }
  Call.run();
  for (size_t Index = 0; Index < 4; ++Index)
    E.write(Index, Call.get(offsetof(TextureFetch, Result) + Index * WordsSize, E.B.getInt32Ty()));
  // No texture is sparse, so every texel is resident.
  if (Each.Results.size() > 4)
    E.write(4, Constant::getAllOnesValue(E.integers(1)));
}

void emitSurfaceAccess(StepEmitter &E) {
  using Boundary = SurfaceAccess::Boundary;
  if (!E.take("b"))
    return E.refuse();
  takeMemoryHints(E);
  const Geometry Shape(E);
  const StringRef Outside = E.takeOneOf({"trap", "clamp", "zero"});
  const SurfaceAccess::Form Asked{E.Current.is("sust"),
                                  Outside == "clamp"  ? Boundary::Clamp
                                  : Outside == "zero" ? Boundary::Zero
                                                      : Boundary::Trap,
                                  static_cast<uint8_t>(takeVectorLength(E)),
                                  static_cast<uint8_t>(E.type().Bits / 8)};
  RecordCall Call(E, accessSurface);
  Call.setConstant(offsetof(SurfaceAccess, Asked), Asked);
  Call.set(offsetof(SurfaceAccess, Handle), handles(E));
  for (size_t Axis = 0; Axis < 3; ++Axis)
    Call.set(offsetof(SurfaceAccess, Position) + Axis * WordsSize,
             Axis < Shape.Coordinates ? E.read(Shape.First + Axis, ptx::U32)
             : Axis == 2              ? Shape.layer(E)
                                      : Geometry::zero(E));
  const auto Element = [](size_t Index) {
    return offsetof(SurfaceAccess, Elements) + Index * sizeof(Lanes);
  };
  for (size_t Index = 0; Index < Asked.Count && Asked.Stores; ++Index)
    Call.set(Element(Index), E.read(TextureAddressSize + Index, ptx::U64));
  Call.run();
  for (size_t Index = 0; Index < Asked.Count && !Asked.Stores; ++Index)
    E.write(Index, Call.get(Element(Index), E.B.getInt64Ty()));
}

} // namespace

bool emitTexture(StepEmitter &E) {
  if (!isTextureOperation(E.Current))
    return false;
  (E.Current.is("tex", "tld4") ? emitFetch : emitSurfaceAccess)(E);
  return true;
}

} // namespace curepl::cpu
