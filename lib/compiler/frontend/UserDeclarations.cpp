#include "compiler/frontend/UserDeclarations.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace curepl {
namespace {

void collect(Decl *Declaration, std::vector<NamedDecl *> &Found) {
  if (Declaration->getASTContext().getSourceManager().isInSystemHeader(Declaration->getLocation()))
    return;
  if (const auto *Friend = dyn_cast<FriendDecl>(Declaration))
    if (auto *Function = dyn_cast_or_null<FunctionDecl>(Friend->getFriendDecl());
        Function && Function->doesThisDeclarationHaveABody())
      Found.push_back(Function);
  auto *Named = dyn_cast<NamedDecl>(Declaration);
  if (Named && !isa<NamespaceDecl, FieldDecl>(Named) &&
      (!Named->isImplicit() || isa<UsingShadowDecl>(Named)))
    Found.push_back(Named);
  if (auto *Decomposition = dyn_cast<DecompositionDecl>(Declaration))
    llvm::append_range(Found, Decomposition->bindings());
  if (auto *Template = dyn_cast<ClassTemplateDecl>(Declaration))
    for (Decl *Member : Template->getTemplatedDecl()->decls())
      if (Member->getAsFunction())
        collect(Member, Found);
  if (isa<NamespaceDecl, LinkageSpecDecl, TagDecl>(Declaration))
    for (Decl *Member : cast<DeclContext>(Declaration)->decls())
      collect(Member, Found);
}

/// The declaration that a redefinition would displace: for an instance, its template.
const Decl *entityOf(const Decl *Declaration) {
  if (const auto *Function = dyn_cast<FunctionDecl>(Declaration);
      Function && Function->getPrimaryTemplate())
    Declaration = Function->getPrimaryTemplate();
  else if (const auto *Variable = dyn_cast<VarTemplateSpecializationDecl>(Declaration))
    Declaration = Variable->getSpecializedTemplate();
  return Declaration->getCanonicalDecl();
}

class UseFinder : public DynamicRecursiveASTVisitor {
public:
  explicit UseFinder(llvm::function_ref<void(const Decl *)> OnUse) : OnUse(OnUse) {}

  bool VisitDeclRefExpr(DeclRefExpr *Use) override { return report(Use->getDecl()); }
  bool VisitTagType(TagType *Use) override { return report(Use->getDecl()); }
  bool VisitTypedefType(TypedefType *Use) override { return report(Use->getDecl()); }
  bool VisitTemplateSpecializationType(TemplateSpecializationType *Use) override {
    return report(Use->getTemplateName().getAsTemplateDecl());
  }
  bool VisitOverloadExpr(OverloadExpr *Use) override {
    return llvm::all_of(Use->decls(), [this](const Decl *Candidate) { return report(Candidate); });
  }

private:
  bool report(const Decl *Used) {
    if (Used)
      OnUse(entityOf(Used));
    return true;
  }

  llvm::function_ref<void(const Decl *)> OnUse;
};

/// A plain variable is done with whatever its initialiser named; a lambda or an object is not.
bool holdsOnToWhatItNames(const NamedDecl *Declaration) {
  if (const auto *Variable = dyn_cast<VarDecl>(Declaration))
    return Variable->getType()->isRecordType();
  return Declaration->getLexicalDeclContext()->getRedeclContext()->isFileContext() &&
         isa<FunctionDecl, TagDecl, TemplateDecl>(Declaration);
}

} // namespace

std::vector<NamedDecl *> userDeclarationsIn(ArrayRef<Decl *> Roots) {
  std::vector<NamedDecl *> Found;
  for (Decl *Root : Roots)
    collect(Root, Found);
  return Found;
}

void UserDeclarations::addKey(NamedDecl *Declaration) {
  const SourceManager &Sources = Declaration->getASTContext().getSourceManager();
  const SourceLocation Location = Sources.getExpansionLoc(Declaration->getLocation());
  std::string Key = (Sources.getBufferName(Location) + ":" +
                     Twine(Sources.getFileOffset(Location)) + ":" + Declaration->getNameAsString())
                        .str();
  // Overloads share a place if one macro declares them, or if their file was read again.
  while (ByKey.contains(Key))
    Key += '+';
  Keys[Declaration] = ByKey.try_emplace(Key, Declaration).first->first();
}

void UserDeclarations::add(ArrayRef<NamedDecl *> Declarations) {
  for (NamedDecl *Declaration : Declarations) {
    ByLocation[Declaration->getLocation()] = Declaration;
    addKey(Declaration);
    // Some clashes point at a parameter, or at the head of a template.
    if (const FunctionDecl *Function = Declaration->getAsFunction())
      for (const ParmVarDecl *Parameter : Function->parameters())
        ByLocation.try_emplace(Parameter->getLocation(), Declaration);
    if (const auto *Template = dyn_cast<TemplateDecl>(Declaration)) {
      ByLocation.try_emplace(Template->getTemplateParameters()->getTemplateLoc(), Declaration);
      for (const NamedDecl *Parameter : *Template->getTemplateParameters())
        ByLocation.try_emplace(Parameter->getLocation(), Declaration);
    }

    if (!holdsOnToWhatItNames(Declaration))
      continue;
    const auto OnUse = [&](const Decl *Used) {
      if (at(Used->getLocation()) == nullptr || Used == entityOf(Declaration))
        return;
      auto &Known = Users[Used];
      if (Known.empty() || Known.back() != Declaration)
        Known.push_back(Declaration);
    };
    UseFinder(OnUse).TraverseDecl(Declaration);
  }
}

ArrayRef<const NamedDecl *> UserDeclarations::usersOf(const NamedDecl *Declaration) const {
  const auto Found = Users.find(entityOf(Declaration));
  if (Found == Users.end())
    return {};
  return Found->second;
}

} // namespace curepl
