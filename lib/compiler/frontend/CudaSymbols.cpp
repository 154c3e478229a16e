#include "compiler/frontend/CudaSymbols.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclContextInternals.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace curepl {
namespace {

class SharedNameReleaser : public DynamicRecursiveASTVisitor {
public:
  bool VisitVarDecl(VarDecl *Variable) override {
    if (!Variable->getFirstDecl()->isLocalExternDecl() || !Variable->hasAttr<CUDASharedAttr>())
      return true;
    ASTContext &AST = Variable->getASTContext();
    Variable->addAttr(
        AsmLabelAttr::CreateImplicit(AST, ("__dynamic_" + Variable->getName()).str()));
    DeclContext *const Tables[] = {
        Variable->getDeclContext()->getRedeclContext()->getPrimaryContext(),
        AST.getExternCContextDecl()};
    for (DeclContext *Table : Tables)
      if (llvm::is_contained(Table->lookup(Variable->getDeclName()), Variable))
        (*Table->getLookupPtr())[Variable->getDeclName()].remove(Variable);
    return true;
  }
};

bool hasReturn(const Stmt *Body) {
  return Body && !isa<Expr>(Body) &&
         (isa<ReturnStmt>(Body) || llvm::any_of(Body->children(), hasReturn));
}

} // namespace

void releaseSharedNames(ArrayRef<NamedDecl *> Declarations) {
  for (NamedDecl *Each : Declarations)
    if (isa<FunctionDecl>(Each) && !Each->isTemplated())
      SharedNameReleaser().TraverseDecl(Each);
}

bool isDeviceVariable(const VarDecl *Variable) {
  return (isWritten<CUDADeviceAttr>(Variable) || isWritten<CUDAConstantAttr>(Variable)) &&
         !Variable->hasAttr<CUDASharedAttr>();
}

bool isManaged(const VarDecl *Variable) {
  return llvm::any_of(Variable->specific_attrs<AnnotateAttr>(), [](const AnnotateAttr *Note) {
    return Note->getAnnotation() == "curepl.managed";
  });
}

std::string mangle(MangleContext &Mangler, GlobalDecl Symbol) {
  const auto *Named = cast<NamedDecl>(Symbol.getDecl());
  if (!Mangler.shouldMangleDeclName(Named))
    return Named->getNameAsString();
  std::string Name;
  llvm::raw_string_ostream Out(Name);
  Mangler.mangleName(Symbol, Out);
  return Name;
}

void findDeviceHandles(const Emitter &Declarations, MangleContext &DeviceMangler,
                       ParsedInput &Input) {
  for (const llvm::GlobalObject &Symbol : Input.Module->global_objects()) {
    const Decl *Source =
        Symbol.isDeclaration() ? nullptr : Declarations.declarationOf(Symbol.getName());
    if (!Source)
      continue;
    if (Source->hasAttr<CUDAGlobalAttr>()) {
      const GlobalDecl Kernel(cast<FunctionDecl>(Source), KernelReferenceKind::Kernel);
      Input.Handles.push_back({Symbol.getName().str(), mangle(DeviceMangler, Kernel)});
    } else if (const auto *Variable = dyn_cast<VarDecl>(Source);
               Variable && isDeviceVariable(Variable)) {
      Input.Handles.push_back({Symbol.getName().str(), mangle(DeviceMangler, Variable)});
      if (isManaged(Variable))
        Input.Managed.insert(Symbol.getName());
    }
  }
}

void classifyDeviceVariables(const Emitter &Declarations, ParsedInput &Input) {
  for (llvm::GlobalVariable &Symbol : Input.Module->globals()) {
    const auto *Variable = dyn_cast_or_null<VarDecl>(Declarations.declarationOf(Symbol.getName()));
    if (!Variable || Symbol.isDeclaration() || Variable->hasAttr<CUDASharedAttr>())
      continue;
    const ASTContext &AST = Variable->getASTContext();
    // The host may write even a const __constant__.
    const bool CanChange = !Variable->getType().isConstantStorage(AST, true, true) ||
                           (isWritten<CUDAConstantAttr>(Variable) && !Variable->isConstexpr());
    Symbol.setConstant(!CanChange);
    Symbol.setExternallyInitialized(CanChange);
    if (isDeviceVariable(Variable) &&
        (CanChange || !AST.getSourceManager().isInSystemHeader(Variable->getLocation())))
      Input.Exported.push_back(Symbol.getName().str());
    if (isManaged(Variable))
      Input.Managed.insert(Symbol.getName());
  }
}

void describeKernels(const Emitter &Declarations, llvm::Module &Input) {
  for (llvm::Function &Kernel : Input) {
    const Decl *Source = Declarations.declarationOf(Kernel.getName());
    if (!Source || !Source->hasAttr<CUDAGlobalAttr>())
      continue;
    Kernel.setCallingConv(llvm::CallingConv::PTX_Kernel);
    if (!Kernel.isDeclaration() && !hasReturn(Source->getBody()))
      Kernel.addFnAttr(HasNoReturnStatement);
    const auto *Cluster = Source->getAttr<CUDAClusterDimsAttr>();
    if (!Cluster)
      continue;
    std::vector<std::string> Sizes;
    for (const Expr *Size : {Cluster->getX(), Cluster->getY(), Cluster->getZ()})
      Sizes.push_back(Size ? toString(Size->EvaluateKnownConstInt(Source->getASTContext()), 10)
                           : "1");
    Kernel.addFnAttr("nvvm.cluster_dim", llvm::join(Sizes, ","));
  }
}

} // namespace curepl
