// Things that nvcc accepts and Sema refuses with no way to recover. The linker sends Clang's
// calls of these checks here (see lib/CMakeLists.txt).
#include "compiler/frontend/CudaSymbols.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaCUDA.h"

using namespace clang;

namespace curepl {

void clangCheckInitialiser(SemaCUDA &Cuda, VarDecl *Variable) asm("__real_" CHECK_INITIALISER);
void checkInitialiser(SemaCUDA &Cuda, VarDecl *Variable) asm("__wrap_" CHECK_INITIALISER);

ExprResult clangConfigureLaunch(SemaCUDA &Cuda, Scope *Within, SourceLocation Open,
                                MultiExprArg Arguments,
                                SourceLocation Close) asm("__real_" CONFIGURE_LAUNCH);
ExprResult configureLaunch(SemaCUDA &Cuda, Scope *Within, SourceLocation Open,
                           MultiExprArg Arguments,
                           SourceLocation Close) asm("__wrap_" CONFIGURE_LAUNCH);

StmtResult clangBuildAssembly(Sema &Analysis, SourceLocation Start, bool IsSimple, bool IsVolatile,
                              unsigned Outputs, unsigned Inputs, IdentifierInfo **Names,
                              MultiExprArg Constraints, MultiExprArg Operands, Expr *Text,
                              MultiExprArg Clobbers, unsigned Labels,
                              SourceLocation End) asm("__real_" BUILD_ASSEMBLY);
StmtResult buildAssembly(Sema &Analysis, SourceLocation Start, bool IsSimple, bool IsVolatile,
                         unsigned Outputs, unsigned Inputs, IdentifierInfo **Names,
                         MultiExprArg Constraints, MultiExprArg Operands, Expr *Text,
                         MultiExprArg Clobbers, unsigned Labels,
                         SourceLocation End) asm("__wrap_" BUILD_ASSEMBLY);

/// `asm("mov.u32 %0, %laneid;" : "=r"(x))` gives "invalid % escape". No operand starts with two
/// letters.
StmtResult buildAssembly(Sema &Analysis, SourceLocation Start, bool IsSimple, bool IsVolatile,
                         unsigned Outputs, unsigned Inputs, IdentifierInfo **Names,
                         MultiExprArg Constraints, MultiExprArg Operands, Expr *Text,
                         MultiExprArg Clobbers, unsigned Labels, SourceLocation End) {
  if (const auto *Literal = dyn_cast<StringLiteral>(Text);
      Literal && !IsSimple && Analysis.getLangOpts().CUDA) {
    std::string Escaped = Literal->getString().str();
    for (size_t At = Escaped.find('%'); At < Escaped.size(); At = Escaped.find('%', At + 2))
      if (llvm::isAlpha(Escaped[At + 1]) && llvm::isAlpha(Escaped[At + 2]))
        Escaped.insert(At, "%");
    ASTContext &AST = Analysis.getASTContext();
    if (Escaped.size() != Literal->getLength())
      Text = StringLiteral::Create(AST, Escaped, StringLiteralKind::Ordinary, false,
                                   AST.getStringLiteralArrayType(AST.CharTy, Escaped.size()),
                                   {Literal->getBeginLoc()});
  }
  return clangBuildAssembly(Analysis, Start, IsSimple, IsVolatile, Outputs, Inputs, Names,
                            Constraints, Operands, Text, Clobbers, Labels, End);
}

/// `__shared__ cuda::barrier<...> b;` gives "initialization is not supported for __shared__
/// variables". nvcc leaves the constructor out, and so does Clang's code generator.
void checkInitialiser(SemaCUDA &Cuda, VarDecl *Variable) {
  const auto *Construction = dyn_cast_or_null<CXXConstructExpr>(Variable->getInit());
  if (!Construction || !Variable->isStaticLocal() || !Variable->hasAttr<CUDASharedAttr>() ||
      Construction->getParenOrBraceRange().isValid())
    return clangCheckInitialiser(Cuda, Variable);

  CXXConstructorDecl *Constructor = Construction->getConstructor();
  if (Variable->getDeclContext()->isDependentContext() ||
      Cuda.SemaRef.getSourceManager().isInSystemHeader(Constructor->getLocation()) ||
      Cuda.isEmptyConstructor(Variable->getLocation(), Constructor))
    return;
  Cuda.Diag(Variable->getLocation(),
            Cuda.getDiagnostics().getCustomDiagID(
                DiagnosticsEngine::Warning, "the constructor of a __shared__ variable is not run"));
}

/// A launch from a kernel gives "requires relocatable device code". That mode would change macros
/// and symbols everywhere, and the back end links what such a launch needs without it.
ExprResult configureLaunch(SemaCUDA &Cuda, Scope *Within, SourceLocation Open,
                           MultiExprArg Arguments, SourceLocation Close) {
  const FunctionDecl *Caller = Cuda.SemaRef.getCurFunctionDecl(/*AllowLambda=*/true);
  auto &Language = const_cast<LangOptions &>(Cuda.getLangOpts());
  const bool WasRelocatable = Language.GPURelocatableDeviceCode;
  // Lambdas and top-level statements are implicitly for both sides, and launch from the host.
  if (Caller && (isWritten<CUDADeviceAttr>(Caller) || Caller->hasAttr<CUDAGlobalAttr>()))
    Language.GPURelocatableDeviceCode = true;
  const ExprResult Configuration = clangConfigureLaunch(Cuda, Within, Open, Arguments, Close);
  Language.GPURelocatableDeviceCode = WasRelocatable;
  return Configuration;
}

} // namespace curepl
