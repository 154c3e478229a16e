#include "cpu/flow/DynamicStack.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

constexpr int64_t LeastAlignment = 16;

} // namespace

DynamicStack::DynamicStack(Program &Code, uint64_t Size)
    : Code(Code), Size(Size), Bottom(Code.addRegister(64)), Top(Code.addRegister(64)) {}

std::vector<Step> DynamicStack::lower(const Step &Each) {
  IsUsed = true;
  if (!Each.is("alloca"))
    return {Each.is("stacksave") ? save(Each.Results[0]) : restore(Each.Sources[0])};
  const int64_t Alignment =
      std::max(LeastAlignment, Each.Sources.size() > 1 ? Each.Sources[1].Value : 0);
  const unsigned Start = Code.addRegister(64);
  const unsigned Used = Code.addRegister(64);
  return {makeStep("and", ptx::U64, Start, {{Top, Alignment - 1}, {.Value = -Alignment}}),
          makeStep("add", ptx::U64, Top, {{Start}, Each.Sources[0]}),
          makeStep("sub", ptx::U64, Used, {{Top}, {Bottom}}),
          makeStep("extern", ptx::U64, {}, {{Used}, {.Value = static_cast<int64_t>(Size)}},
                   {"checkStack"}),
          makeStep("mov", ptx::U64, Each.Results[0], {{Start}})};
}

void DynamicStack::place(unsigned Frame) {
  if (!IsUsed)
    return;
  std::vector<Step> &Entry = Code.Blocks[0].Steps;
  Entry.push_back(
      makeStep("mov", ptx::U64, Bottom, {{Frame, static_cast<int64_t>(Code.LocalSize)}}));
  Entry.push_back(restore({Bottom}));
  Code.LocalSize += alignTo(Size, Code.LocalAlignment);
}

} // namespace curepl::cpu
