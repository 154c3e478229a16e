// Comparisons and selections.
#include "cpu/emit/FloatFormats.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

struct Relation {
  StringLiteral Name;
  CmpInst::Predicate ForFloats;
  CmpInst::Predicate ForUnsigned = CmpInst::BAD_ICMP_PREDICATE;
};

constexpr Relation Relations[] = {{"eq", CmpInst::FCMP_OEQ, CmpInst::ICMP_EQ},
                                  {"ne", CmpInst::FCMP_ONE, CmpInst::ICMP_NE},
                                  {"lt", CmpInst::FCMP_OLT, CmpInst::ICMP_ULT},
                                  {"le", CmpInst::FCMP_OLE, CmpInst::ICMP_ULE},
                                  {"gt", CmpInst::FCMP_OGT, CmpInst::ICMP_UGT},
                                  {"ge", CmpInst::FCMP_OGE, CmpInst::ICMP_UGE},
                                  {"lo", CmpInst::FCMP_OLT, CmpInst::ICMP_ULT},
                                  {"ls", CmpInst::FCMP_OLE, CmpInst::ICMP_ULE},
                                  {"hi", CmpInst::FCMP_OGT, CmpInst::ICMP_UGT},
                                  {"hs", CmpInst::FCMP_OGE, CmpInst::ICMP_UGE},
                                  {"equ", CmpInst::FCMP_UEQ},
                                  {"neu", CmpInst::FCMP_UNE},
                                  {"ltu", CmpInst::FCMP_ULT},
                                  {"leu", CmpInst::FCMP_ULE},
                                  {"gtu", CmpInst::FCMP_UGT},
                                  {"geu", CmpInst::FCMP_UGE},
                                  {"num", CmpInst::FCMP_ORD},
                                  {"nan", CmpInst::FCMP_UNO}};

const Relation &takeRelation(StepEmitter &E) {
  for (const Relation &Each : Relations)
    if (E.take(Each.Name))
      return Each;
  E.refuse();
  return Relations[0];
}

/// Two predicates: one for each packed element, or else the result and its complement.
SmallVector<Value *, 2> compare(StepEmitter &E) {
  IRBuilder<> &B = E.B;
  const ptx::Type Type = E.Current.Types.back();
  const bool Flushes = E.take("ftz");
  const CmpInst::Predicate Wanted =
      Type.isFloat() ? takeRelation(E).ForFloats : takeIntegerRelation(E, Type.isSigned());

  SmallVector<Value *, 2> Results;
  for (unsigned Element = 0; Element < Type.Count; ++Element)
    Results.push_back(Type.isFloat() ? B.CreateFCmp(Wanted, readFloat(E, 0, Type, Element, Flushes),
                                                    readFloat(E, 1, Type, Element, Flushes))
                                     : B.CreateICmp(Wanted, E.read(0, Type), E.read(1, Type)));
  if (Results.size() < E.Current.Results.size())
    Results.push_back(B.CreateNot(Results[0]));

  if (const StringRef Logic = E.takeOneOf({"and", "or", "xor"}); !Logic.empty())
    for (Value *&Each : Results)
      Each = B.CreateBinOp(logicNamed(Logic), Each, E.read(2, ptx::Pred));
  return Results;
}

/// One for a floating-point result, and all ones for an integer.
Value *truthValue(StepEmitter &E) {
  const ptx::Type Type = E.type();
  SmallVector<Value *, 2> Results = compare(E);
  const int64_t True = Type.Kind == ptx::Type::BrainFloat ? 0x3f80
                       : !Type.isFloat()                  ? -1
                       : Type.Bits == 16                  ? 0x3c00
                                                          : 0x3f800000;
  for (Value *&Each : Results)
    Each =
        E.B.CreateAnd(E.B.CreateSExt(Each, E.integers(Type.totalBits() / Results.size())),
                      ConstantInt::getSigned(E.integers(Type.totalBits() / Results.size()), True));
  return Results.size() == 1 ? Results[0] : packHalves(E, Results[0], Results[1]);
}

Value *classify(StepEmitter &E) {
  static constexpr std::pair<StringLiteral, FPClassTest> Classes[] = {
      {"finite", fcFinite},
      {"infinite", fcInf},
      {"notanumber", fcNan},
      {"subnormal", fcSubnormal},
      {"number", static_cast<FPClassTest>(unsigned{fcFinite} | unsigned{fcInf})},
      {"normal", static_cast<FPClassTest>(unsigned{fcNormal} | unsigned{fcZero})}};
  FPClassTest Wanted = fcNone;
  for (const auto &[Name, Class] : Classes)
    Wanted = E.take(Name) ? Class : Wanted;
  return E.B.createIsFPClass(E.read(0), Wanted);
}

Value *isNotNegative(StepEmitter &E) {
  if (!E.type(1).isFloat())
    return E.B.CreateIsNotNeg(E.read(2, E.type(1)));
  Value *Sign = readFloat(E, 2, E.type(1), 0, E.take("ftz"));
  return E.B.CreateFCmpOGE(Sign, floatLike(Sign, 0));
}

} // namespace

CmpInst::Predicate takeIntegerRelation(StepEmitter &E, bool IsSigned) {
  const CmpInst::Predicate ForUnsigned = takeRelation(E).ForUnsigned;
  return IsSigned ? ICmpInst::getSignedPredicate(ForUnsigned) : ForUnsigned;
}

bool emitComparison(StepEmitter &E) {
  const Step &Each = E.Current;
  if (Each.is("setp")) {
    const SmallVector<Value *, 2> Results = compare(E);
    for (size_t Index = 0; Index < Each.Results.size(); ++Index)
      E.write(Index, Results[Index]);
  } else if (Each.is("set", "testp")) {
    E.write(0, Each.is("set") ? truthValue(E) : classify(E));
  } else if (Each.is("selp", "slct")) {
    Value *Condition = Each.is("selp") ? E.read(2, ptx::Pred) : isNotNegative(E);
    E.write(0, E.B.CreateSelect(Condition, E.read(0), E.read(1)));
  } else {
    return false;
  }
  return true;
}

} // namespace curepl::cpu
