#include "compiler/frontend/StableNames.h"

#include "compiler/frontend/CudaSymbols.h"
#include "support/SymbolNames.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace curepl {

void UnnamedTypes::add(ArrayRef<NamedDecl *> Declarations, unsigned Input) {
  // One use of a macro may declare several, and so may one offset in two headers.
  llvm::SmallDenseMap<unsigned, unsigned> CountAt;
  for (NamedDecl *Declaration : Declarations) {
    auto *Tag = dyn_cast<TagDecl>(Declaration);
    const auto *Class = dyn_cast<CXXRecordDecl>(Declaration);
    if (!Tag || Tag->hasNameForLinkage() || !Tag->getDeclContext()->isFileContext() ||
        (Class && (Class->isLambda() || Class->isAnonymousStructOrUnion())))
      continue;
    ASTContext &AST = Tag->getASTContext();
    const SourceLocation Location = AST.getSourceManager().getExpansionLoc(Tag->getLocation());
    const unsigned Offset = AST.getSourceManager().getFileOffset(Location);
    const std::string Name =
        ("unnamed_" + Twine(Input) + "_" + Twine(Offset) + "_" + Twine(CountAt[Offset]++)).str();
    Names.emplace_back(
        Tag,
        TypedefDecl::Create(AST, Tag->getDeclContext(), Location, Location, &AST.Idents.get(Name),
                            AST.getTrivialTypeSourceInfo(AST.getCanonicalTagType(Tag))));
  }
}

void UnnamedTypes::setNamed(bool Named) {
  for (const auto &[Tag, Name] : Names)
    Tag->setTypedefNameForAnonDecl(Named ? Name : nullptr);
}

void numberLambdasInNamespaces(ArrayRef<Decl *> Roots, unsigned &Count) {
  for (Decl *Each : Roots) {
    if (Each->getASTContext().getSourceManager().isInSystemHeader(Each->getLocation()))
      continue;
    if (isa<NamespaceDecl, LinkageSpecDecl>(Each))
      numberLambdasInNamespaces(llvm::to_vector(cast<DeclContext>(Each)->decls()), Count);
    auto *Closure = dyn_cast<CXXRecordDecl>(Each);
    if (!Closure || !Closure->isLambda() || Closure->getLambdaManglingNumber() == 0 ||
        Closure->getLambdaContextDecl())
      continue;
    CXXRecordDecl::LambdaNumbering Numbering = Closure->getLambdaNumbering();
    Numbering.ManglingNumber = ++Count;
    Closure->setLambdaNumbering(Numbering);
  }
}

void emitVariablesAtOnce(ArrayRef<NamedDecl *> Declarations) {
  for (NamedDecl *Declaration : Declarations) {
    auto *Variable = dyn_cast<VarDecl>(Declaration);
    if (Variable && !Variable->isTemplated() && Variable->isThisDeclarationADefinition() &&
        (!Variable->isConstexpr() || isDeviceVariable(Variable)))
      Variable->addAttr(UsedAttr::CreateImplicit(Variable->getASTContext()));
  }
}

void numberMadeUpSymbols(llvm::Module &Module, const Emitter &Declarations, unsigned Input) {
  for (llvm::GlobalValue &Symbol : Module.global_values()) {
    const StringRef Name = Symbol.getName();
    if (!Symbol.hasLocalLinkage() || Name.starts_with("_Z") || Declarations.declarationOf(Name))
      continue;
    // PTX allows no dot in a name.
    std::string Numbered = ("_" + Name + VersionSuffix + Twine(Input)).str();
    std::ranges::replace_if(
        Numbered, [](char Letter) { return !isAsciiIdentifierContinue(Letter, true); }, '_');
    Symbol.setName(Numbered);
    while (Symbol.getName() != Numbered)
      Symbol.setName(Numbered += '_');
  }
}

void prepareForLinking(ParsedInput &Unit, const Emitter &Declarations, StringRef Suffix) {
  llvm::StringSet<> Private;
  for (llvm::GlobalObject &Symbol : Unit.Module->global_objects()) {
    const auto *Source = dyn_cast_or_null<NamedDecl>(Declarations.declarationOf(Symbol.getName()));
    const auto *Function = dyn_cast_or_null<FunctionDecl>(Source);
    const auto *Variable = dyn_cast_or_null<VarDecl>(Source);
    const bool IsOnDevice = Variable ? Variable->isFileVarDecl() && isDeviceVariable(Variable)
                                     : Function && (Function->hasAttr<CUDAGlobalAttr>() ||
                                                    Function->hasAttr<CUDADeviceAttr>());
    if (Symbol.isDeclarationForLinker() || (!IsOnDevice && !Symbol.hasLocalLinkage()))
      continue;
    if (IsOnDevice && Source->isExternallyVisible()) {
      const ASTContext &AST = Source->getASTContext();
      const GVALinkage Declared = Function ? AST.GetGVALinkageForFunction(Function)
                                           : AST.GetGVALinkageForVariable(Variable);
      if (!Symbol.hasLinkOnceLinkage())
        Symbol.setLinkage(Declared == GVA_StrongExternal ? llvm::GlobalValue::ExternalLinkage
                                                         : llvm::GlobalValue::WeakODRLinkage);
      continue;
    }
    Private.insert(Symbol.getName());
    Symbol.setName(Symbol.getName() + Suffix);
    Symbol.setComdat(nullptr);
  }

  for (DeviceHandle &Each : Unit.Handles)
    if (Private.contains(Each.HostSymbol))
      Each = {Each.HostSymbol + Suffix.str(), Each.DeviceSymbol + Suffix.str()};
  for (std::string &Name : Unit.Exported)
    Name += Private.contains(Name) ? Suffix : "";
  for (const StringRef Name : Private.keys())
    if (Unit.Managed.erase(Name))
      Unit.Managed.insert((Name + Suffix).str());
}

} // namespace curepl
