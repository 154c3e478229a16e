#include "cpu/flow/Program.h"

using namespace llvm;

namespace curepl::cpu {

Step makeStep(StringRef Opcode, ptx::Type Type, ArrayRef<unsigned> Results,
              ArrayRef<Source> Sources, ArrayRef<StringRef> Modifiers) {
  Step Made;
  Made.Text = Made.Opcode = Opcode;
  Made.Types = {Type};
  Made.Modifiers.assign(Modifiers);
  Made.Results.assign(Results);
  Made.Sources.assign(Sources);
  return Made;
}

void forEachUse(const Step &Each, function_ref<void(unsigned)> Visit) {
  for (const Source &Used : Each.Sources)
    if (!Used.isConstant())
      Visit(Used.Register);
  if (!Each.Guard)
    return;
  Visit(Each.Guard->Register);
  for (const unsigned Kept : Each.Results)
    Visit(Kept);
}

void forEachStep(const Program &Code, function_ref<void(const Step &)> Visit) {
  for (const Block &Each : Code.Blocks) {
    for_each(Each.Steps, Visit);
    Visit(Each.Last);
  }
}

} // namespace curepl::cpu
