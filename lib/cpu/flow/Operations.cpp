#include "cpu/flow/Operations.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace curepl::cpu {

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

bool isTextureOperation(const ptx::Operation &Each) {
  return Each.is("tex", "tld4", "suld", "sust");
}

bool isSeenByOthers(const ptx::Operation &Each) {
  return any_of(Each.Modifiers, [](StringRef Word) {
    return is_contained({"volatile", "relaxed", "acquire", "release", "cv", "cg"}, Word);
  });
}

ptx::Space spaceNamed(StringRef Modifier) {
  using enum ptx::Space;
  return StringSwitch<ptx::Space>(Modifier.split("::").first)
      .Case("global", Global)
      .Case("const", Constant)
      .Case("shared", Shared)
      .Case("local", Local)
      .Case("param", Parameter)
      .Default(Generic);
}

ptx::Space spaceOf(const ptx::Operation &Each, unsigned Address) {
  for (const ptx::Space Named : map_range(Each.Modifiers, spaceNamed))
    if (Named != ptx::Space::Generic && Address-- == 0)
      return Named;
  return ptx::Space::Generic;
}

unsigned countAfter(char Letter, const ptx::Operation &Each) {
  for (const StringRef Word : Each.Modifiers)
    if (Word.size() == 2 && Word[0] == Letter && Word[1] >= '1' && Word[1] <= '8')
      return Word[1] - '0';
  return 1;
}

MatrixShape shapeOf(const ptx::Operation &Each) {
  for (StringRef Rest : Each.Modifiers) {
    MatrixShape Read{Rest};
    const auto Reads = [&](StringRef Letter, unsigned &Into) {
      return Rest.consume_front(Letter) && !Rest.consumeInteger(10, Into);
    };
    if (Reads("m", Read.M) && Reads("n", Read.N) && Reads("k", Read.K))
      return Read;
  }
  return {};
}

} // namespace curepl::cpu
