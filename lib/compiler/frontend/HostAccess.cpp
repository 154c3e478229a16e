#include "compiler/frontend/HostAccess.h"

#include "compiler/frontend/CudaSymbols.h"
#include "clang/AST/Attr.h"
#include "clang/AST/EvaluatedExprVisitor.h"

using namespace clang;

namespace curepl {
namespace {

class AccessFinder : public ConstEvaluatedExprVisitor<AccessFinder> {
public:
  AccessFinder(const ASTContext &AST, DiagnosticsEngine::Level Level)
      : ConstEvaluatedExprVisitor(AST), Level(Level) {}

  void VisitImplicitCastExpr(const ImplicitCastExpr *Cast) {
    check(Cast, Cast->getCastKind() == CK_LValueToRValue, Cast->getSubExpr());
  }
  void VisitBinaryOperator(const BinaryOperator *Operator) {
    check(Operator, Operator->isAssignmentOp(), Operator->getLHS());
  }
  void VisitUnaryOperator(const UnaryOperator *Operator) {
    check(Operator, Operator->isIncrementDecrementOp(), Operator->getSubExpr());
  }

private:
  void check(const Expr *Whole, bool Accesses, const Expr *Operand) {
    const VarDecl *Variable = Accesses ? deviceVariableOf(Operand) : nullptr;
    if (!Variable || Variable->isUsableInConstantExpressions(Context))
      return VisitStmt(Whole);
    DiagnosticsEngine &Diagnostics = Context.getDiagnostics();
    Diagnostics.Report(Operand->getExprLoc(),
                       Diagnostics.getCustomDiagID(
                           Level,
                           "host code cannot read or write %0, which is on the device; use "
                           "cudaMemcpyFromSymbol or cudaMemcpyToSymbol, or make it __managed__"))
        << Variable;
  }

  DiagnosticsEngine::Level Level;
};

} // namespace

const VarDecl *deviceVariableOf(const Expr *Value) {
  Value = Value->IgnoreParenImpCasts();
  if (const auto *Member = dyn_cast<MemberExpr>(Value))
    return Member->isArrow() ? nullptr : deviceVariableOf(Member->getBase());
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Value))
    return Element->getBase()->IgnoreParenImpCasts()->getType()->isArrayType()
               ? deviceVariableOf(Element->getBase())
               : nullptr;
  const auto *Use = dyn_cast<DeclRefExpr>(Value);
  const auto *Variable = Use ? dyn_cast<VarDecl>(Use->getDecl()) : nullptr;
  return Variable && isDeviceVariable(Variable) && !isManaged(Variable) ? Variable : nullptr;
}

void diagnoseHostAccess(Decl *Root, DiagnosticsEngine::Level Level) {
  if (Root->isTemplated() || Root->hasAttr<CUDADeviceAttr>() || Root->hasAttr<CUDAGlobalAttr>() ||
      Root->hasAttr<CUDAConstantAttr>())
    return;
  const auto *Variable = dyn_cast<VarDecl>(Root);
  const auto *Function = dyn_cast<FunctionDecl>(Root);
  if (Variable && Variable->hasInit())
    AccessFinder(Root->getASTContext(), Level).Visit(Variable->getInit());
  else if (Function && Function->doesThisDeclarationHaveABody())
    AccessFinder(Root->getASTContext(), Level).Visit(Function->getBody());
}

} // namespace curepl
