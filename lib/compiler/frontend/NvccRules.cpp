// Two things that nvcc accepts and Sema refuses with no way to recover. The linker sends Clang's
// calls of the two checks here (see lib/CMakeLists.txt).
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
  const auto *OnDevice = Caller ? Caller->getAttr<CUDADeviceAttr>() : nullptr;
  auto &Language = const_cast<LangOptions &>(Cuda.getLangOpts());
  const bool WasRelocatable = Language.GPURelocatableDeviceCode;
  // Lambdas and top-level statements are implicitly for both sides, and launch from the host.
  if ((OnDevice && !OnDevice->isImplicit()) || (Caller && Caller->hasAttr<CUDAGlobalAttr>()))
    Language.GPURelocatableDeviceCode = true;
  const ExprResult Configuration = clangConfigureLaunch(Cuda, Within, Open, Arguments, Close);
  Language.GPURelocatableDeviceCode = WasRelocatable;
  return Configuration;
}

} // namespace curepl
