#include "cpu/flow/Program.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"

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

bool isPure(const ptx::Operation &Each) {
  static const StringSet<> Opcodes{
      "abs",   "add",      "addc",  "and",   "bfe",  "bfi", "bfind", "bmsk",  "brev", "clz",
      "cnot",  "copysign", "cos",   "cvt",   "cvta", "div", "dp2a",  "dp4a",  "ex2",  "fma",
      "lg2",   "lop3",     "mad",   "mad24", "madc", "max", "min",   "mov",   "mul",  "mul24",
      "neg",   "not",      "or",    "popc",  "prmt", "rcp", "rem",   "rsqrt", "sad",  "selp",
      "set",   "setp",     "shf",   "shl",   "shr",  "sin", "slct",  "sqrt",  "sub",  "subc",
      "szext", "tanh",     "testp", "xor",   "fns"};
  return Opcodes.contains(Each.Opcode) || isVideoOperation(Each);
}

bool isVideoOperation(const ptx::Operation &Each) {
  return (Each.Opcode.ends_with("2") || Each.Opcode.ends_with("4")) &&
         is_contained({"vadd", "vsub", "vavrg", "vabsdiff", "vmin", "vmax", "vset"},
                      Each.Opcode.drop_back());
}

bool isMatrixOperation(const ptx::Operation &Each) {
  return Each.is("wmma", "mma", "ldmatrix", "stmatrix", "movmatrix");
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

ptx::Space spaceOf(const ptx::Operation &Each) {
  using enum ptx::Space;
  for (const StringRef Modifier : Each.Modifiers) {
    const ptx::Space Named = StringSwitch<ptx::Space>(Modifier.split("::").first)
                                 .Case("global", Global)
                                 .Case("const", Constant)
                                 .Case("shared", Shared)
                                 .Case("local", Local)
                                 .Case("param", Parameter)
                                 .Default(Generic);
    if (Named != Generic)
      return Named;
  }
  return Generic;
}

} // namespace curepl::cpu
