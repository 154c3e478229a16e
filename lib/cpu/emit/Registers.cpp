#include "cpu/emit/Registers.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

uint32_t scalarSize(unsigned Bits) { return std::max(8U, Bits / 8); }

} // namespace

Registers::Registers(const Analysis &Facts, IRBuilder<> &Builder)
    : Facts(Facts), Builder(Builder), Entry(*Builder.GetInsertBlock()) {
  RegisterSet Crossing;
  for (const RegisterSet &Live : Facts.LiveIn)
    Crossing |= Live;
  for (const auto &[Register, Bits] : enumerate(Facts.Code.RegisterBits)) {
    Type *Scalar = Builder.getIntNTy(Bits);
    const bool Crosses = Crossing.test(Register);
    Bases.push_back({.Type = Scalar, .CrossesBlocks = Crosses});
    Vectors.push_back(
        {.Type = FixedVectorType::get(Scalar, Facts.Launch.Width), .CrossesBlocks = Crosses});
  }
}

AllocaInst *Registers::addSlot(Type *Type) {
  return IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(Type);
}

/// Between blocks a vector of predicates is a mask, which any processor holds in one register.
Type *Registers::storedType(const Holder &Held) const {
  return Held.Type->isVectorTy() && Held.Type->getScalarSizeInBits() == 1
             ? Builder.getIntNTy(Facts.Launch.Width)
             : Held.Type;
}

Value *Registers::slotOf(Holder &Held) {
  return Held.Slot ? Held.Slot : Held.Slot = addSlot(storedType(Held));
}

Value *Registers::get(Holder &From) {
  if (!From.InHand) {
    From.InHand =
        Builder.CreateBitCast(Builder.CreateLoad(storedType(From), slotOf(From)), From.Type);
    Touched.push_back(&From);
  }
  return From.InHand;
}

void Registers::set(Holder &Into, Value *Value) {
  Into.InHand = Value;
  Into.Changed = true;
  Touched.push_back(&Into);
}

Value *Registers::base(unsigned Register) { return get(Bases[Register]); }

Value *Registers::vector(unsigned Register) {
  return Facts.hasVector(Register) ? get(Vectors[Register])
                                   : spread(base(Register), Facts.Registers[Register].Stride);
}

Value *Registers::spread(Value *Base, int64_t Stride) {
  Value *Same = Builder.CreateVectorSplat(Facts.Launch.Width, Base);
  if (Stride == 0)
    return Same;
  SmallVector<Constant *> Offsets;
  for (uint64_t Lane = 0; Lane < Facts.Launch.Width; ++Lane)
    Offsets.push_back(
        ConstantInt::get(Base->getType(), Lane * Stride, false, /*ImplicitTrunc=*/true));
  return Builder.CreateAdd(Same, ConstantVector::get(Offsets));
}

void Registers::leaveBlock() {
  for (Holder *Held : Touched) {
    if (std::exchange(Held->Changed, false) && Held->CrossesBlocks)
      Builder.CreateStore(Builder.CreateBitCast(Held->InHand, storedType(*Held)), slotOf(*Held));
    Held->InHand = nullptr;
  }
  Touched.clear();
}

uint32_t Registers::layOut(const RegisterSet &Live, uint32_t Reserved, SavedLayout &Layout) {
  Layout.ScalarsEnd = Layout.ScalarsBegin = sizeof(Fragment) + Reserved;
  for (const unsigned Register : Live)
    if (Facts.hasBase(Register))
      Layout.ScalarsEnd += scalarSize(Facts.Code.RegisterBits[Register]);

  uint32_t Size = Layout.ScalarsEnd;
  for (const unsigned Register : Live) {
    if (!Facts.hasVector(Register))
      continue;
    const uint32_t LaneSize = Facts.Code.RegisterBits[Register] / 8;
    const uint32_t Bytes = std::max<uint32_t>(sizeof(uint32_t), LaneSize * Facts.Launch.Width);
    Layout.Vectors.push_back(
        {static_cast<uint32_t>(alignTo(Size, std::min(Bytes, 64U))), LaneSize});
    Size = Layout.Vectors.back().Offset + Bytes;
  }
  return alignTo(Size, alignof(Fragment));
}

void Registers::forEachSaved(const RegisterSet &Live, const SavedLayout &Layout,
                             function_ref<void(Holder &, uint32_t)> Visit) {
  uint32_t Offset = Layout.ScalarsBegin;
  auto Vector = Layout.Vectors.begin();
  for (const unsigned Register : Live) {
    if (Facts.hasBase(Register)) {
      Visit(Bases[Register], Offset);
      Offset += scalarSize(Facts.Code.RegisterBits[Register]);
    }
    if (Facts.hasVector(Register))
      Visit(Vectors[Register], Vector++->Offset);
  }
}

void Registers::save(const RegisterSet &Live, const SavedLayout &Layout, Value *Record) {
  forEachSaved(Live, Layout, [&](Holder &Held, uint32_t Offset) {
    Value *Saved = Builder.CreateLoad(storedType(Held), slotOf(Held));
    // Every byte of a scalar's place is set, so that fragments can be compared.
    if (!Held.Type->isVectorTy())
      Saved = Builder.CreateZExt(
          Saved, Builder.getIntNTy(8 * scalarSize(Held.Type->getIntegerBitWidth())));
    Builder.CreateAlignedStore(Saved, Builder.CreatePtrAdd(Record, Builder.getInt64(Offset)),
                               Align(4));
  });
}

void Registers::restore(const RegisterSet &Live, const SavedLayout &Layout, Value *Record) {
  forEachSaved(Live, Layout, [&](Holder &Held, uint32_t Offset) {
    Value *Place = Builder.CreatePtrAdd(Record, Builder.getInt64(Offset));
    Builder.CreateStore(Builder.CreateAlignedLoad(storedType(Held), Place, Align(4)), slotOf(Held));
  });
}

} // namespace curepl::cpu
