#include "cpu/emit/RecordCall.h"

using namespace llvm;

namespace curepl::cpu {

RecordCall::RecordCall(StepEmitter &E, uint64_t Function) : E(E), Function(Function) {
  if (!E.Kernel.CallRecord) {
    E.Kernel.CallRecord = E.Kernel.Values.addSlot(ArrayType::get(E.B.getInt8Ty(), Capacity));
    E.Kernel.CallRecord->setAlignment(Align(64));
  }
  Record = E.Kernel.CallRecord;
}

void RecordCall::set(size_t Offset, Value *Operand) {
  E.B.CreateAlignedStore(Operand, E.Kernel.field(Record, Offset), Align(1));
}

void RecordCall::setBytes(size_t Offset, ArrayRef<uint8_t> Bytes) {
  set(Offset, ConstantDataVector::get(E.B.getContext(), Bytes));
}

Value *RecordCall::get(size_t Offset, Type *Element) {
  return E.B.CreateAlignedLoad(E.lanesOf(Element), E.Kernel.field(Record, Offset), Align(1));
}

} // namespace curepl::cpu
