// Calls a function whose operands are too many for BlockState::In. They and its results lie in a
// record of the function's own type, which the kernel keeps on its stack.
#pragma once

#include "cpu/emit/StepEmitter.h"

namespace curepl::cpu {

class RecordCall {
public:
  template <class Operands>
  RecordCall(StepEmitter &E, void (*Function)(Operands &, uint32_t Mask))
      : RecordCall(E, reinterpret_cast<uint64_t>(Function)) {
    static_assert(sizeof(Operands) <= Capacity);
  }

  void set(size_t Offset, llvm::Value *Operand);
  /// For a member that the instruction itself decides.
  template <class T> void setConstant(size_t Offset, const T &Member) {
    setBytes(Offset, {reinterpret_cast<const uint8_t *>(&Member), sizeof Member});
  }
  void run() { E.call(Function, Record); }
  /// A result with that type in each lane.
  llvm::Value *get(size_t Offset, llvm::Type *Element);

private:
  static constexpr size_t Capacity = 16 << 10;

  RecordCall(StepEmitter &E, uint64_t Function);
  void setBytes(size_t Offset, llvm::ArrayRef<uint8_t> Bytes);

  StepEmitter &E;
  uint64_t Function;
  llvm::Value *Record;
};

} // namespace curepl::cpu
