// Keeps a program's registers as LLVM values: a scalar base, a vector, or both. All are integers.
#pragma once

#include "cpu/flow/Analysis.h"
#include "cpu/run/Abi.h"
#include "llvm/IR/IRBuilder.h"

namespace curepl::cpu {

class Registers {
public:
  /// Slots go at the start of the builder's function.
  Registers(const Analysis &Facts, llvm::IRBuilder<> &Builder);

  llvm::Value *base(unsigned Register);
  llvm::Value *vector(unsigned Register);
  void setBase(unsigned Register, llvm::Value *Value) { set(Bases[Register], Value); }
  void setVector(unsigned Register, llvm::Value *Value) { set(Vectors[Register], Value); }

  /// `Base + Stride * lane`.
  llvm::Value *spread(llvm::Value *Base, int64_t Stride);

  /// Values are held in hand within a block; this puts those that others read in their slots.
  void leaveBlock();

  /// Where the registers go after a Fragment and the first `Reserved` bytes. Returns the total
  /// size.
  uint32_t layOut(const RegisterSet &Live, uint32_t Reserved, SavedLayout &Layout);
  void save(const RegisterSet &Live, const SavedLayout &Layout, llvm::Value *Record);
  void restore(const RegisterSet &Live, const SavedLayout &Layout, llvm::Value *Record);

  llvm::AllocaInst *addSlot(llvm::Type *Type);

private:
  struct Holder {
    llvm::Type *Type = nullptr;
    llvm::Value *InHand = nullptr;
    llvm::AllocaInst *Slot = nullptr;
    bool CrossesBlocks = false;
    bool Changed = false;
  };

  llvm::Value *get(Holder &From);
  void set(Holder &Into, llvm::Value *Value);
  llvm::Type *storedType(const Holder &Held) const;
  llvm::Value *slotOf(Holder &Held);
  void forEachSaved(const RegisterSet &Live, const SavedLayout &Layout,
                    llvm::function_ref<void(Holder &, uint32_t Offset)> Visit);

  const Analysis &Facts;
  llvm::IRBuilder<> &Builder;
  llvm::BasicBlock &Entry;
  std::vector<Holder> Bases;
  std::vector<Holder> Vectors;
  std::vector<Holder *> Touched;
};

} // namespace curepl::cpu
