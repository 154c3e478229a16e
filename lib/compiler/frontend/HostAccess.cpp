#include "compiler/frontend/HostAccess.h"

#include "compiler/frontend/CudaSymbols.h"
#include "clang/AST/Attr.h"
#include "clang/AST/EvaluatedExprVisitor.h"

using namespace clang;

namespace curepl {
namespace {

/// For a constructor or an operator. An empty class has nothing to get wrong.
bool copiesBytes(const CXXMethodDecl *Method) {
  return Method && Method->isTrivial() && !Method->getParent()->isEmpty();
}

/// Only an array is known to point into itself.
const VarDecl *deviceArrayOf(const Expr *Pointer) {
  return Pointer->IgnoreParenImpCasts()->getType()->isArrayType() ? deviceVariableOf(Pointer)
                                                                  : nullptr;
}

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
  void VisitCXXConstructExpr(const CXXConstructExpr *Construction) {
    const bool Copies =
        Construction->getNumArgs() == 1 && copiesBytes(Construction->getConstructor());
    check(Construction, Copies, Copies ? Construction->getArg(0) : nullptr);
  }
  void VisitCXXOperatorCallExpr(const CXXOperatorCallExpr *Call) {
    if (!copiesBytes(dyn_cast_or_null<CXXMethodDecl>(Call->getDirectCallee())))
      return VisitCallExpr(Call);
    for (const Expr *Side : Call->arguments())
      if (!report(Side))
        Visit(Side);
  }
  void VisitCXXForRangeStmt(const CXXForRangeStmt *Loop) {
    check(Loop, true, Loop->getRangeInit());
  }

private:
  void check(const Stmt *Whole, bool Accesses, const Expr *Operand) {
    if (!Accesses || !report(Operand))
      VisitStmt(Whole);
  }

  /// False if there is nothing wrong with accessing it.
  bool report(const Expr *Operand) {
    const VarDecl *Variable = deviceVariableOf(Operand);
    if (!Variable || Variable->isUsableInConstantExpressions(Context))
      return false;
    DiagnosticsEngine &Diagnostics = Context.getDiagnostics();
    Diagnostics.Report(Operand->getExprLoc(),
                       Diagnostics.getCustomDiagID(
                           Level,
                           "host code cannot read or write %0, which is on the device; use "
                           "cudaMemcpyFromSymbol or cudaMemcpyToSymbol, or make it __managed__"))
        << Variable;
    return true;
  }

  DiagnosticsEngine::Level Level;
};

} // namespace

const VarDecl *deviceVariableOf(const Expr *Value) {
  Value = Value->IgnoreParenImpCasts();
  if (const auto *Member = dyn_cast<MemberExpr>(Value))
    return (Member->isArrow() ? deviceArrayOf : deviceVariableOf)(Member->getBase());
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Value))
    return deviceArrayOf(Element->getBase());
  if (const auto *Operator = dyn_cast<UnaryOperator>(Value))
    return Operator->getOpcode() == UO_Deref ? deviceArrayOf(Operator->getSubExpr()) : nullptr;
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
