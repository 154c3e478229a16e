#include "compiler/frontend/CudaSymbols.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace curepl {
namespace {

/// Clang adds __constant__ to every constexpr variable by itself.
template <class Attribute> bool isWritten(const VarDecl *Variable) {
  const auto *Found = Variable->getAttr<Attribute>();
  return Found && !Found->isImplicit();
}

} // namespace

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

} // namespace curepl
