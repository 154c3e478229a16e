#include "compiler/frontend/Redefinitions.h"

#include "compiler/frontend/Clashes.h"
#include "compiler/frontend/CudaSymbols.h"
#include "compiler/frontend/VersionTags.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclContextInternals.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace curepl {
namespace {

constexpr size_t MaxUsersNamed = 5;

/// `struct Outer::Inner {...}` needs a declaration in Outer.
CXXRecordDecl *declareAfresh(CXXRecordDecl *Old) {
  auto *New = CXXRecordDecl::Create(Old->getASTContext(), Old->getTagKind(), Old->getDeclContext(),
                                    Old->getBeginLoc(), Old->getFirstDecl()->getLocation(),
                                    Old->getIdentifier());
  New->setAccess(Old->getAccess());
  Old->getDeclContext()->addDecl(New);
  return New;
}

/// The new function that takes over the old one's callers, if there is one.
const FunctionDecl *findSuccessor(const NamedDecl *Hidden, ArrayRef<NamedDecl *> Declarations) {
  const auto *Old = dyn_cast<FunctionDecl>(Hidden);
  if (!Old || !bindsLate(Old))
    return nullptr;
  for (const NamedDecl *Candidate : Declarations) {
    const auto *New = dyn_cast<FunctionDecl>(Candidate);
    if (New && New->getDeclName() == Old->getDeclName() && bindsLate(New) &&
        New->doesThisDeclarationHaveABody() &&
        New->getDeclContext()->getRedeclContext()->Equals(
            Old->getDeclContext()->getRedeclContext()) &&
        ASTContext::hasSameType(New->getType(), Old->getType()) &&
        New->hasAttr<CUDAGlobalAttr>() == Old->hasAttr<CUDAGlobalAttr>())
      return New;
  }
  return nullptr;
}

} // namespace

std::optional<Amendment> Redefinitions::mend(const Diagnostic &Note, unsigned ErrorID) const {
  return Allowed ? mendClash(Note, ErrorID, Earlier, AST) : std::nullopt;
}

void Redefinitions::hide(NamedDecl *Declaration) {
  if (!Superseded.insert(Declaration->getCanonicalDecl()).second)
    return;
  Hidden.push_back(Declaration);
  if (Specialisations::canWithdraw(Declaration))
    return Specialised.withdraw(Declaration);
  for (UsingShadowDecl *Alias : Aliases)
    if (declaresSameEntity(Alias->getTargetDecl(), Declaration))
      Alias->clearIdentifierNamespace();
  ReusedNames.insert(Declaration->getDeclName());
  // No lookup finds a declaration that is in no identifier namespace; see isHidden.
  for (Decl *Each : Declaration->redecls())
    Each->clearIdentifierNamespace();
  // Except the search for extern "C" clashes, which has a table of its own.
  ExternCContextDecl *ExternC = AST.getExternCContextDecl();
  if (hasCLinkage(Declaration))
    for (NamedDecl *Entry : llvm::to_vector(ExternC->lookup(Declaration->getDeclName())))
      (*ExternC->getLookupPtr())[Declaration->getDeclName()].remove(Entry);

  if (auto *Enum = dyn_cast<EnumDecl>(Declaration); Enum && !Enum->isScoped())
    for (EnumConstantDecl *Enumerator : Enum->enumerators())
      hide(Enumerator);
}

void Redefinitions::reopen(DeclaratorDecl *Definition) {
  if (auto *Variable = dyn_cast<VarDecl>(Definition)) {
    ReopenedDefinitions.push_back({Variable, Variable->getInit()});
    Variable->setInit(nullptr);
    Variable->demoteThisDefinitionToDeclaration();
    return;
  }
  auto *Function = cast<FunctionDecl>(Definition);
  ReopenedDefinitions.push_back({Function, Function->getBody(), Function->isDefaulted()});
  Function->setBody(nullptr);
  if (Function->isDefaulted()) {
    Function->setDefaulted(false);
    Function->setExplicitlyDefaulted(false);
  }
  for (FunctionDecl *Instance : Code.instancesOf(Function)) {
    reopen(Instance);
    Code.await(Instance);
  }
  // The new definition would inherit these, although they describe the old body.
  if (Function->isFirstDecl())
    Function->dropAttrs<CUDALaunchBoundsAttr, CUDAClusterDimsAttr, NoInlineAttr, AlwaysInlineAttr,
                        OptimizeNoneAttr, CXX11NoReturnAttr, PureAttr, ConstAttr, DeprecatedAttr,
                        WarnUnusedResultAttr, TargetAttr>();
}

/// At a prompt, `int max = 3;` is as natural as in a function, whatever the headers have declared.
void Redefinitions::hideGlobalName(StringRef Name) {
  for (NamedDecl *Old :
       llvm::to_vector(AST.getTranslationUnitDecl()->lookup(&AST.Idents.get(Name))))
    if (Old->getUnderlyingDecl()->getAsFunction() ||
        (isa<NamespaceDecl>(Old) && !Old->getCanonicalDecl()->isFromASTFile()))
      hide(Old);
}

void Redefinitions::displace(ArrayRef<Amendment> Amendments, unsigned Input) {
  for (const Amendment &Each : Amendments) {
    if (Each.Kind == Amendment::Action::HideGlobalName)
      hideGlobalName(Each.Subject);
    NamedDecl *Old = Earlier.find(Each.Subject);
    if (!Old || Each.Kind != Amendment::Action::Hide)
      continue;
    hide(Old);
    if (isNestedClassOutOfLine(Old))
      addVersionTag(declareAfresh(cast<CXXRecordDecl>(Old)), Twine(Input));
  }
  for (const Amendment &Each : Amendments)
    if (NamedDecl *Old = Earlier.find(Each.Subject);
        Old && Each.Kind == Amendment::Action::Reopen && !llvm::is_contained(Hidden, Old))
      reopen(Old->getAsFunction() ? Old->getAsFunction() : cast<DeclaratorDecl>(Old));
}

std::vector<std::string> Redefinitions::symbolNames(const FunctionDecl *Function) {
  std::vector<std::string> Names;
  for (const GlobalDecl Symbol : symbolsOf(Function))
    Names.push_back(mangle(*Mangler, Symbol));
  // A kernel has a second name on the host, and the mangler leaves a C kernel's stub to its caller.
  if (Function->hasAttr<CUDAGlobalAttr>() && !AST.getLangOpts().CUDAIsDevice) {
    if (!Mangler->shouldMangleDeclName(Function))
      Names[0].insert(0, "__device_stub__");
    Names.push_back(mangle(*Mangler, {Function, KernelReferenceKind::Kernel}));
  }
  return Names;
}

void Redefinitions::rebind(ArrayRef<std::string> OldSymbols, const FunctionDecl *New,
                           std::vector<Rebinding> &Rebindings) {
  for (const auto &[OldSymbol, NewSymbol] : llvm::zip(OldSymbols, symbolNames(New)))
    Rebindings.push_back({OldSymbol, NewSymbol});
  Code.require(New);
}

void Redefinitions::settleReopened(const Reopened &Old, unsigned Input,
                                   std::vector<Rebinding> &Rebindings) {
  if (auto *Variable = dyn_cast<VarDecl>(Old.Definition)) {
    if (Variable->getDefinition())
      addVersionTag(Variable, Twine(Input));
    return;
  }
  auto *Function = cast<FunctionDecl>(Old.Definition);
  const FunctionDecl *New = Function->getDefinition();
  // The clash was with a member of a class that the input has defined again as a whole.
  if (!New) {
    Function->setBody(Old.Contents);
    if (Old.WasDefaulted) {
      Function->setDefaulted();
      Function->setExplicitlyDefaulted();
    }
    return;
  }
  // Its instances were reopened too.
  if (Function->isTemplated())
    return;
  const std::vector<std::string> OldSymbols = symbolNames(Function);
  addVersionTag(Function, Twine(Input));
  rebind(OldSymbols, New, Rebindings);
}

/// After `using n::v;`, a new `n::v` is also the new `v`.
void Redefinitions::redirectAliases(const NamedDecl *Old, ArrayRef<NamedDecl *> Declarations) {
  const auto *New = llvm::find_if(Declarations, [Old](const NamedDecl *Each) {
    return Each->getDeclName() == Old->getDeclName() &&
           Each->getDeclContext()->getRedeclContext()->Equals(
               Old->getDeclContext()->getRedeclContext());
  });
  for (UsingShadowDecl *Alias : Aliases)
    if (New != Declarations.end() && declaresSameEntity(Alias->getTargetDecl(), Old))
      Alias->setTargetDecl(*New);
}

void Redefinitions::noteRemainingUsers(const NamedDecl *Shadowed) {
  std::vector<std::string> Names;
  for (const NamedDecl *User : Earlier.usersOf(Shadowed)) {
    const auto *Function = dyn_cast<FunctionDecl>(User);
    const auto *Owner = dyn_cast<TagDecl>(User->getDeclContext());
    if (Superseded.contains(User->getCanonicalDecl()) ||
        (Owner && Superseded.contains(Owner->getCanonicalDecl())) ||
        (Function && !Function->doesThisDeclarationHaveABody()))
      continue;
    if (Names.size() == MaxUsersNamed) {
      Names.emplace_back("others");
      break;
    }
    Names.push_back("'" + User->getQualifiedNameAsString() + "'");
  }
  if (!Names.empty())
    Notes.push_back("the earlier '" + Shadowed->getQualifiedNameAsString() + "' is still used by " +
                    llvm::join(Names, ", ") + "; enter " + (Names.size() == 1 ? "it" : "them") +
                    " again to use the new one");
}

/// C++ lets a variable or function hide a class of its name, so Sema reports no clash.
void Redefinitions::hideNamesakes(const TagDecl *Tag) {
  const DeclContext *Home = Tag->getDeclContext()->getRedeclContext();
  if (!Home->isFileContext() || !Tag->getIdentifier() || !Tag->isThisDeclarationADefinition())
    return;
  for (NamedDecl *Old : llvm::to_vector(Home->lookup(Tag->getDeclName())))
    if (isa<VarDecl, FunctionDecl>(Old) && Earlier.at(Old->getLocation()) == Old &&
        !hasCLinkage(Old))
      hide(Old);
}

std::vector<Rebinding> Redefinitions::settle(ArrayRef<NamedDecl *> Declarations, unsigned Input) {
  for (NamedDecl *New : Declarations) {
    const auto *Decomposition = dyn_cast<DecompositionDecl>(New);
    const auto IsReused = [this](const NamedDecl *Named) {
      return ReusedNames.contains(Named->getDeclName());
    };
    if (New->isCanonicalDecl() && canHide(New) &&
        (Decomposition ? llvm::any_of(Decomposition->bindings(), IsReused) : IsReused(New)))
      giveOwnSymbols(New, Input);
    if (const auto *Tag = dyn_cast<TagDecl>(New); Tag && Allowed)
      hideNamesakes(Tag);
    if (const auto *Using = dyn_cast<UsingDecl>(New); Using && canHide(Using))
      llvm::append_range(Aliases, Using->shadows());
  }
  Specialised.add(Declarations, Input);

  std::vector<Rebinding> Rebindings;
  for (const Reopened &Old : std::exchange(ReopenedDefinitions, {}))
    settleReopened(Old, Input, Rebindings);
  for (const NamedDecl *Old : std::exchange(Hidden, {})) {
    redirectAliases(Old, Declarations);
    if (const FunctionDecl *New = findSuccessor(Old, Declarations))
      rebind(symbolNames(cast<FunctionDecl>(Old)), New, Rebindings);
    else
      noteRemainingUsers(Old);
  }
  Earlier.add(Declarations);
  return Rebindings;
}

} // namespace curepl
