#include "compiler/frontend/Emitter.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Sema/Sema.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace curepl {

llvm::SmallVector<GlobalDecl, 3> symbolsOf(const FunctionDecl *Function) {
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
    return {{Constructor, Ctor_Complete}, {Constructor, Ctor_Base}};
  const auto *Destructor = dyn_cast<CXXDestructorDecl>(Function);
  if (!Destructor)
    return {GlobalDecl(Function)};
  llvm::SmallVector<GlobalDecl, 3> Symbols{{Destructor, Dtor_Complete}, {Destructor, Dtor_Base}};
  if (Destructor->isVirtual())
    Symbols.emplace_back(Destructor, Dtor_Deleting);
  return Symbols;
}

Emitter::Emitter(CompilerInstance &Compiler, llvm::LLVMContext &Context)
    : Context(Context), Generator(CreateLLVMCodeGen(Compiler, "input", Context)) {}

void Emitter::forward(std::function<void()> Call) {
  // Generating code reads more declarations from the PCH, and those cannot wait.
  if (Emitting)
    Call();
  else
    Held.push_back(std::move(Call));
}

bool Emitter::HandleTopLevelDecl(DeclGroupRef Group) {
  auto *Function =
      Group.isSingleDecl() ? dyn_cast_or_null<FunctionDecl>(Group.getSingleDecl()) : nullptr;
  if (const FunctionDecl *Pattern =
          Function ? Function->getTemplateInstantiationPattern() : nullptr;
      Pattern && !Pattern->isFromASTFile())
    Instances[Pattern->getCanonicalDecl()].insert(Function);
  forward([this, Group] { Generator->HandleTopLevelDecl(Group); });
  return true;
}

void Emitter::HandleInlineFunctionDefinition(FunctionDecl *Function) {
  forward([this, Function] { Generator->HandleInlineFunctionDefinition(Function); });
}

void Emitter::HandleTagDeclDefinition(TagDecl *Tag) {
  forward([this, Tag] { Generator->HandleTagDeclDefinition(Tag); });
}

void Emitter::HandleCXXStaticMemberVarInstantiation(VarDecl *Variable) {
  forward([this, Variable] { Generator->HandleCXXStaticMemberVarInstantiation(Variable); });
}

void Emitter::HandleVTable(CXXRecordDecl *Class) {
  forward([this, Class] { Generator->HandleVTable(Class); });
}

void Emitter::instantiateAwaited(Sema &Analysis) {
  for (FunctionDecl *Function : Awaited) {
    const FunctionDecl *Pattern = Function->getTemplateInstantiationPattern();
    if (Pattern && Pattern->isDefined() && !Function->isDefined())
      Analysis.InstantiateFunctionDefinition(Function->getPointOfInstantiation(), Function, true);
  }
}

void Emitter::emitRequired() {
  Awaited.remove_if([this](const FunctionDecl *Function) {
    const FunctionDecl *Definition = Function->getDefinition();
    if (Definition)
      require(Definition);
    return Definition != nullptr;
  });
  for (const FunctionDecl *Function : std::exchange(Required, {}))
    for (const GlobalDecl Symbol : symbolsOf(Function))
      Generator->GetAddrOfGlobal(Symbol, /*isForDefinition=*/false);
}

void Emitter::noteAwaited(const llvm::Module &Module) {
  for (const llvm::Function &Callee : Module) {
    if (!Callee.isDeclaration())
      continue;
    const auto *Function = dyn_cast_or_null<FunctionDecl>(declarationOf(Callee.getName()));
    if (Function && !Function->isDefined() &&
        !Function->getASTContext().getSourceManager().isInSystemHeader(Function->getLocation()))
      Awaited.insert(const_cast<FunctionDecl *>(Function));
  }
}

std::unique_ptr<llvm::Module> Emitter::emit() {
  const llvm::SaveAndRestore Forwarding(Emitting, true);
  for (const std::function<void()> &Call : std::exchange(Held, {}))
    Call();
  emitRequired();
  Generator->HandleTranslationUnit(*AST);
  // Clang would define these again in every later module.
  AST->CUDADeviceVarODRUsedByHost.clear();

  std::unique_ptr<llvm::Module> Module = Generator->ReleaseModule();
  if (!Module)
    return nullptr;
  Generator->StartModule("input", Context);
  noteAwaited(*Module);
  return Module;
}

} // namespace curepl
