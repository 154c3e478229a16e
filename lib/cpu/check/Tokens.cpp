#include "cpu/check/Tokens.h"

#include "cpu/flow/Liveness.h"

using namespace llvm;

namespace curepl::cpu {

Tokens::Tokens(Program &Code, std::vector<Step> &Out, function_ref<bool(const Step &)> Reads)
    : Code(Code), Out(Out), Holders(Code.RegisterBits.size(), NoRegister) {
  const auto HasToken = [this](const Source &Value) { return !of(Value).isConstant(); };
  for (bool Changed = true; std::exchange(Changed, false);)
    forEachStep(Code, [&](const Step &Each) {
      const bool PassesOn = isPure(Each) || Each.is("sync", "shfl");
      if (!Reads(Each) && !(PassesOn && any_of(Each.Sources, HasToken)))
        return;
      for (const unsigned Register : drop_begin(Each.Results, Each.is("sync")))
        if (Holders[Register] == NoRegister) {
          Holders[Register] = Code.addRegister(32);
          Changed = true;
        }
    });
}

Source Tokens::of(const Source &Value) const {
  return {Value.Register < Holders.size() ? Holders[Value.Register] : NoRegister};
}

Source Tokens::compute(StringRef Opcode, ArrayRef<Source> Sources) {
  const unsigned Result = Code.addRegister(32);
  Out.push_back(makeStep(Opcode, ptx::U32, Result, Sources));
  return {Result};
}

Source Tokens::either(const Source &First, const Source &Second) {
  if (First.isConstant() || Second.isConstant())
    return First.isConstant() ? Second : First;
  return compute("max", {First, Second});
}

Source Tokens::both(const Source &First, const Source &Second) {
  return First.isConstant() || Second.isConstant() ? Source() : compute("min", {First, Second});
}

Source Tokens::choose(const Source &IfTrue, const Source &IfFalse, const Source &Condition) {
  return IfTrue.isConstant() && IfFalse.isConstant()
             ? Source()
             : compute("selp", {IfTrue, IfFalse, Condition});
}

Source Tokens::ofAny(ArrayRef<Source> Values) {
  Source Token;
  for (const Source &Each : Values)
    Token = either(Token, of(Each));
  return Token;
}

Source Tokens::ofAll(ArrayRef<Source> Values) {
  Source Token = of(Values[0]);
  for (const Source &Each : Values.drop_front())
    Token = both(Token, of(Each));
  return Token;
}

void Tokens::set(unsigned Register, const Source &Token, const std::optional<Source> &Guard) {
  if (const Source Holder = of({Register}); !Holder.isConstant())
    Out.emplace_back(makeStep("mov", ptx::U32, Holder.Register, Token)).Guard = Guard;
}

/// The optimiser turns `?:`, `&&` and `||` into steps that read an operand which does not count.
Source Tokens::ofResult(const Step &Each) {
  const ArrayRef<Source> From = Each.Sources;
  if (Each.is("selp"))
    return either(choose(of(From[0]), of(From[1]), From[2]), of(From[2]));
  if (!Each.is("and", "or") || Each.Types[0] != ptx::Pred)
    return ofAny(From);
  Source Token = ofAll(From);
  for (const size_t Index : {0, 1}) {
    const Source Own = of(From[Index]);
    const Source &Other = From[1 - Index];
    Token = either(Token, Each.is("and") ? choose(Own, {}, Other) : choose({}, Own, Other));
  }
  return Token;
}

void Tokens::propagate(const Step &Each) {
  const Source Token = ofResult(Each);
  for (const unsigned Register : Each.Results)
    set(Register, Token, Each.Guard);
}

void Tokens::initialise() {
  const RegisterSet Unwritten = findLiveIn(Code)[0];
  std::vector<Step> &Entry = Code.Blocks[0].Steps;
  for (const unsigned Holder : Holders)
    if (Holder != NoRegister && Unwritten.test(Holder))
      Entry.insert(Entry.begin(), makeStep("mov", ptx::U32, Holder, Source()));
}

} // namespace curepl::cpu
