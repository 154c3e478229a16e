#include "compiler/frontend/ValueCapture.h"

#include "compiler/frontend/HostAccess.h"
#include "compiler/frontend/Shapes.h"
#include "compiler/frontend/TypeNames.h"
#include "protocol/Codec.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace curepl {
namespace {

/// Where a named function is defined, and its text.
std::string describeFunction(const ASTContext &AST, const Expr *Value) {
  const auto *Use = dyn_cast<DeclRefExpr>(Value->IgnoreParens());
  const auto *Function = Use ? dyn_cast<FunctionDecl>(Use->getDecl()) : nullptr;
  if (!Function)
    return {};
  if (const FunctionDecl *Definition = Function->getDefinition())
    Function = Definition;
  const SourceManager &Sources = AST.getSourceManager();
  const CharSourceRange Text = Sources.getExpansionRange(Function->getSourceRange());
  const PresumedLoc Place = Sources.getPresumedLoc(Text.getBegin());
  if (Place.isInvalid())
    return {};
  return ("\n  at " + Twine(Place.getFilename()) + ":" + Twine(Place.getLine()) + ":\n" +
          Lexer::getSourceText(Text, Sources, AST.getLangOpts()) + "\n")
      .str();
}

/// An address that stays valid until the end of the full expression.
ExprResult addressOf(Sema &Analysis, Expr *Value, bool InPlace) {
  // Scalars are copied: a bit-field has no address, and a constant may have no definition.
  if (!InPlace) {
    const ExprResult Copy = Analysis.DefaultFunctionArrayLvalueConversion(Value);
    if (Copy.isInvalid())
      return Copy;
    Value = Copy.get();
  }
  if (Value->isPRValue())
    Value = Analysis.CreateMaterializeTemporaryExpr(Value->getType(), Value, true);
  ASTContext &AST = Analysis.getASTContext();
  return UnaryOperator::Create(AST, Value, UO_AddrOf, AST.getPointerType(Value->getType()),
                               VK_PRValue, OK_Ordinary, Value->getBeginLoc(), false, {});
}

Expr *bytesLiteral(ASTContext &AST, StringRef Bytes, SourceLocation Location) {
  return StringLiteral::Create(AST, Bytes, StringLiteralKind::Ordinary, false,
                               AST.getStringLiteralArrayType(AST.CharTy, Bytes.size()), {Location});
}

StmtResult callPrinter(Sema &Analysis, Expr *Value, bool WithType = true) {
  ASTContext &AST = Analysis.getASTContext();
  const SourceLocation Location = Value->getBeginLoc();
  const QualType Type =
      Value->getType()->isFunctionType() ? AST.getPointerType(Value->getType()) : Value->getType();
  const bool IsClass = Type->isRecordType();

  Description Described = describe(Analysis, Type, Location);
  const bool IsReference = IsClass && Value->isLValue();
  if (WithType)
    Described.Value.TypeName =
        typeName(AST, Type, IsClass && !IsReference) + (IsReference ? " &" : "");
  Described.Value.OnDevice = deviceVariableOf(Value) != nullptr;
  Described.Value.Epilogue = describeFunction(AST, Value);
  const std::string Bytes = encode(Described.Value);

  const ExprResult Address =
      addressOf(Analysis, Value, IsClass || Type->isArrayType() || Described.Value.OnDevice);
  if (Address.isInvalid())
    return StmtError();
  SmallVector<Expr *> Arguments{
      bytesLiteral(AST, Bytes, Location),
      IntegerLiteral::Create(AST, llvm::APInt(64, Bytes.size()), AST.getSizeType(), Location),
      Address.get()};
  for (FunctionDecl *Function : Described.Functions)
    Arguments.push_back(
        Analysis.BuildDeclRefExpr(Function, Function->getType(), VK_LValue, Location));
  return Analysis.ActOnExprStmt(
      callByName(Analysis, "__curepl", "__curepl_show", Arguments, Location));
}

Expr *valueOf(Sema &Analysis, Expr *Statement) {
  // Temporaries must now live until the value is printed.
  if (auto *Full = dyn_cast<ExprWithCleanups>(Statement)) {
    Analysis.Cleanup.setExprNeedsCleanups(Full->cleanupsHaveSideEffects());
    Statement = Full->getSubExpr();
  }
  // Discarding a volatile reads it, which loses the qualifier.
  auto *Read = dyn_cast<ImplicitCastExpr>(Statement);
  return Read && Read->getCastKind() == CK_LValueToRValue ? Read->getSubExpr() : Statement;
}

} // namespace

Expr *referTo(Sema &Analysis, VarDecl *Variable) {
  return Analysis.BuildDeclRefExpr(Variable, Variable->getType().getNonReferenceType(), VK_LValue,
                                   Variable->getLocation());
}

StmtResult printVariable(Sema &Analysis, VarDecl *Variable) {
  return callPrinter(Analysis, referTo(Analysis, Variable));
}

StmtResult printExpression(Sema &Analysis, Expr *Statement) {
  return Statement->containsErrors() ? Statement
                                     : callPrinter(Analysis, valueOf(Analysis, Statement));
}

StmtResult keepExpression(Sema &Analysis, Expr *Statement) {
  if (Statement->containsErrors())
    return Statement;
  Expr *Value = valueOf(Analysis, Statement);
  Expr *Address = addressOf(Analysis, Value, Value->getType()->isRecordType()).get();
  return Address ? Analysis.ActOnExprStmt(
                       callByName(Analysis, "__curepl", "keep", Address, Value->getBeginLoc()))
                 : StmtError();
}

bool defineDescribers(Sema &Analysis) {
  ASTContext &AST = Analysis.getASTContext();
  const auto *Prelude =
      AST.getTranslationUnitDecl()->lookup(&AST.Idents.get("__curepl")).find_first<NamespaceDecl>();
  auto *Template = Prelude->lookup(&AST.Idents.get("describe")).find_first<FunctionTemplateDecl>();
  const auto Instances = Template->specializations();
  const auto Found = llvm::find_if(
      Instances, [](const FunctionDecl *Each) { return Each->isUsed() && !Each->hasBody(); });
  if (Found == Instances.end())
    return false;

  FunctionDecl *Instance = *Found;
  const Sema::SynthesizedFunctionScope Defining(Analysis, Instance);
  const SourceLocation Location = Instance->getLocation();
  const StmtResult Call =
      callPrinter(Analysis, referTo(Analysis, Instance->getParamDecl(0)), /*WithType=*/false);
  Stmt *Body = Call.isUsable() ? Call.get() : new (AST) NullStmt(Location);
  Instance->setBody(CompoundStmt::Create(AST, {Body}, {}, Location, Location));
  Analysis.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(Instance));
  return true;
}

} // namespace curepl
