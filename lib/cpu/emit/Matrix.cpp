// wmma, mma, ldmatrix, stmatrix and movmatrix. The code here only unpacks and packs registers; see
// run/Matrix.h for the rest.
#include "cpu/run/Matrix.h"
#include "cpu/emit/FloatFormats.h"
#include "cpu/emit/RecordCall.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

MatrixShape takeShape(StepEmitter &E) {
  const MatrixShape Size = shapeOf(E.Current);
  E.take(Size.Modifier);
  return Size;
}

/// How one matrix lies in registers.
struct Layout {
  static Layout ofFactor(ptx::Type Element, unsigned Rows, unsigned Depth) {
    return {Element, Rows, Depth, std::max(32 / Element.Bits, 1U)};
  }
  static Layout ofSums(ptx::Type Element, MatrixShape Size) { return {Element, Size.M, Size.N, 2}; }

  unsigned down() const { return Rows / TileRows; }
  unsigned across() const { return Columns / LanesPerRow / Run; }
  ptx::Type registerType() const { return {ptx::Type::Untyped, std::max(Element.Bits, 32U)}; }
  unsigned perRegister() const { return registerType().Bits / Element.Bits; }
  unsigned registers() const { return down() * across() * Run / perRegister(); }

  /// The same bits, as whole registers. Only for rows that lie in memory as they do here.
  Layout inWords() const {
    return {registerType(), Rows, Columns / perRegister(), Run / perRegister()};
  }

  ptx::Type Element;
  unsigned Rows;
  unsigned Columns;
  unsigned Run;
};

/// One of a lane's elements as an f32, an f64 or an i32.
Value *readElement(StepEmitter &E, const Layout &From, size_t FirstSource, unsigned Index) {
  IRBuilder<> &B = E.B;
  const ptx::Type Type = From.Element;
  const size_t Register = FirstSource + Index / From.perRegister();
  const unsigned Part = Index % From.perRegister();
  if (Type.isFloat())
    return readFloat(E, Register, {Type.Kind, Type.Bits, From.perRegister()}, Part, false);
  Value *Word = E.read(Register, ptx::U32);
  if (Type.Kind == ptx::Type::TensorFloat)
    return B.CreateAnd(Word, TensorFloatMask);
  if (Type.isEightBitFloat())
    return widenEightBits(E, B.CreateLShr(Word, 8 * Part), Type);
  return extractBits(E, Word, Part * Type.Bits, Type.Bits, Type.isSigned());
}

template <class Number>
void emitProduct(StepEmitter &E, void (*Multiply)(MatrixProduct<Number> &, uint32_t),
                 MatrixShape Size, ArrayRef<ptx::Type> Types) {
  using Product = MatrixProduct<Number>;
  const auto Factor = [&](ptx::Type Element, unsigned Rows) {
    const Layout Held = Layout::ofFactor(Element, Rows, Size.K);
    return Element.Bits == 1 ? Held.inWords() : Held;
  };
  const Layout A = Factor(Types[1], Size.M);
  const Layout B = Factor(Types[2], Size.N);
  const Layout C = Layout::ofSums(Types[3], Size);
  const Layout D = Layout::ofSums(Types[0], Size);
  // A wmma fragment of halves repeats itself to fill eight registers.
  const bool Repeats = E.Current.is("wmma") && Types[1] == ptx::F16;
  const size_t StartOfB = Repeats ? MatrixTransfer::MaxRegisters : A.registers();
  const size_t StartOfC = StartOfB + (Repeats ? MatrixTransfer::MaxRegisters : B.registers());
  const unsigned Depth = A.across() * A.Run;
  if (Depth == 0 || E.Current.Sources.size() != StartOfC + C.registers() ||
      E.Current.Results.size() != D.registers())
    return E.refuse();

  RecordCall Call(E, Multiply);
  Call.setConstant(offsetof(Product, Size), typename Product::Shape{static_cast<uint8_t>(A.down()),
                                                                    static_cast<uint8_t>(B.down()),
                                                                    static_cast<uint8_t>(Depth)});
  constexpr size_t Each = sizeof(PerLane<Number>);
  for (unsigned Index = 0; Index < A.down() * Depth; ++Index) {
    const unsigned Tile = Index % Depth / A.Run * A.down() + Index / Depth;
    Call.set(offsetof(Product, A) + Index * Each,
             readElement(E, A, 0, Tile * A.Run + Index % A.Run));
  }
  for (unsigned Index = 0; Index < B.down() * Depth; ++Index)
    Call.set(offsetof(Product, B) + Index * Each, readElement(E, B, StartOfB, Index));

  // To saturate, C is added afterwards; the products alone cannot overflow.
  const bool Saturates = Types[0].isSigned() && E.take("satfinite");
  Type *Held = std::is_same_v<Number, float> ? E.B.getFloatTy() : E.B.getIntNTy(8 * sizeof(Number));
  const auto Sum = [](size_t Index) { return offsetof(Product, Sums) + Index * Each; };
  for (unsigned Index = 0; Index < C.registers() * C.perRegister(); ++Index)
    Call.set(Sum(Index), Saturates ? Constant::getNullValue(E.lanesOf(Held))
                                   : readElement(E, C, StartOfC, Index));
  Call.run();
  const auto Half = [&](size_t Index) {
    return narrow(E, Call.get(Sum(Index), Held), ptx::F16, Rounding::Nearest, false);
  };
  for (unsigned Index = 0; Index < D.registers(); ++Index) {
    Value *Result = Types[0] == ptx::F16 ? packHalves(E, Half(2 * Index), Half(2 * Index + 1))
                                         : Call.get(Sum(Index), Held);
    if (Saturates)
      Result = E.B.CreateBinaryIntrinsic(Intrinsic::sadd_sat, Result,
                                         readElement(E, C, StartOfC, Index));
    E.write(Index, Result);
  }
}

void emitMultiplication(StepEmitter &E) {
  // A wmma fragment is the same whichever way its matrix lay in memory.
  if (E.Current.is("wmma"))
    E.takeAll([](StringRef Word) { return Word == "row" || Word == "col"; });
  else if (!E.take("row") || !E.take("col"))
    return E.refuse();
  const MatrixShape Size = takeShape(E);
  auto Types = to_vector<4>(E.Current.Types);
  if (Types.size() == 2)
    Types.insert(Types.begin() + 1, 2, ptx::F16);
  if (Types.size() != 4)
    return E.refuse();

  if (Types[0] == ptx::F64) {
    E.take("rn");
    return emitProduct(E, multiplyDoubles, Size, Types);
  }
  if (Types[0].isFloat())
    return emitProduct(E, multiplySingles, Size, Types);
  if (!E.take("popc"))
    return emitProduct(E, multiplyIntegers, Size, Types);
  emitProduct(E, E.takeOneOf({"and", "xor"}) == "and" ? countCommonBits : countDifferentBits, Size,
              Types);
}

void emitTransfer(StepEmitter &E, bool Stores) {
  IRBuilder<> &B = E.B;
  const Step &Each = E.Current;
  const StringRef Matrix = E.takeOneOf({"a", "b", "c", "d"});
  const bool IsTransposed = (E.takeOneOf({"row", "col"}) == "col") != (Matrix == "b");
  const MatrixShape Size = takeShape(E);
  const Layout Given = Matrix == "a"   ? Layout::ofFactor(E.type(), Size.M, Size.K)
                       : Matrix == "b" ? Layout::ofFactor(E.type(), Size.N, Size.K)
                                       : Layout::ofSums(E.type(), Size);
  const Layout Held = IsTransposed ? Given : Given.inWords();
  const unsigned ElementSize = Held.Element.Bits / 8;
  if (Held.registers() == 0 || ElementSize == 0)
    return E.refuse();

  RecordCall Call(E, Stores ? storeMatrix : loadMatrix);
  const auto Byte = [](unsigned Number) { return static_cast<uint8_t>(Number); };
  Call.setConstant(offsetof(MatrixTransfer, Asked),
                   MatrixTransfer::Form{Byte(ElementSize), Byte(Held.Run), Byte(Held.down()),
                                        Byte(Held.across()), Matrix == "b", IsTransposed});
  // All lanes have the same address and stride.
  Call.set(offsetof(MatrixTransfer, Start),
           E.Kernel.ofFirstLane(lanePointers(E, 0, spaceOf(Each), ElementSize)));
  const size_t StrideSource = 1 + (Stores ? Held.registers() : 0);
  Value *Stride = StrideSource < Each.Sources.size()
                      ? E.Kernel.ofFirstLane(E.read(StrideSource, ptx::U32))
                      : B.getInt32(IsTransposed ? Given.Rows : Given.Columns);
  Call.set(offsetof(MatrixTransfer, Stride),
           B.CreateLShr(
               B.CreateMul(B.CreateZExt(Stride, B.getInt64Ty()), B.getInt64(E.type().Bits)), 3));

  const ptx::Type Word = Held.registerType();
  const auto Register = [&](size_t Index) {
    return offsetof(MatrixTransfer, Registers) +
           Index % Held.registers() * WarpSize * Word.Bits / 8;
  };
  for (size_t Index = 1; Index < StrideSource; ++Index)
    Call.set(Register(Index - 1), E.read(Index, Word));
  Call.run();
  for (size_t Index = 0; Index < Each.Results.size(); ++Index)
    E.write(Index, Call.get(Register(Index), B.getIntNTy(Word.Bits)));
}

void emitTileTransfer(StepEmitter &E) {
  const Step &Each = E.Current;
  if (!E.take("m8n8"))
    return E.refuse();
  const bool HasAddress = !Each.is("movmatrix");
  E.takeOneOf({"x1", "x2", "x4"});
  RecordCall Call(E, Each.is("ldmatrix")   ? loadTiles
                     : Each.is("stmatrix") ? storeTiles
                                           : moveTiles);
  Call.setConstant(
      offsetof(TileTransfer, Asked),
      TileTransfer::Form{static_cast<uint8_t>(countAfter('x', Each)), E.take("trans")});
  if (HasAddress)
    Call.set(offsetof(TileTransfer, Rows),
             lanePointers(E, 0, spaceOf(Each), TileRows * sizeof(uint16_t)));
  const auto Tile = [](size_t Index) {
    return offsetof(TileTransfer, Tiles) + Index * sizeof(PerLane<uint32_t>);
  };
  for (size_t Index = HasAddress; Index < Each.Sources.size(); ++Index)
    Call.set(Tile(Index - HasAddress), E.read(Index, ptx::U32));
  Call.run();
  for (size_t Index = 0; Index < Each.Results.size(); ++Index)
    E.write(Index, Call.get(Tile(Index), E.B.getInt32Ty()));
}

} // namespace

bool emitMatrix(StepEmitter &E) {
  if (!isMatrixOperation(E.Current))
    return false;
  E.take("sync");
  E.take("aligned");
  takeMemoryHints(E);
  if (E.Current.is("mma") || E.take("mma"))
    emitMultiplication(E);
  else if (E.Current.is("wmma"))
    emitTransfer(E, E.takeOneOf({"load", "store"}) == "store");
  else
    emitTileTransfer(E);
  return true;
}

} // namespace curepl::cpu
