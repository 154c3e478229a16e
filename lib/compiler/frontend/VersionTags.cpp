#include "compiler/frontend/VersionTags.h"

#include "support/SymbolNames.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace curepl {

void addVersionTag(NamedDecl *Declaration, const Twine &Version) {
  if (auto *Template = dyn_cast<TemplateDecl>(Declaration))
    Declaration = Template->getTemplatedDecl();
  else if (auto *Typedef = dyn_cast<TypedefNameDecl>(Declaration))
    Declaration = Typedef->getAnonDeclWithTypedefName();
  if (!isa_and_nonnull<FunctionDecl, VarDecl, TagDecl>(Declaration))
    return;

  // The mangler reads the tags of the first declaration only.
  Decl *First = Declaration->getCanonicalDecl();
  const std::string Own = (VersionTagPrefix + Version).str();
  SmallVector<StringRef> Tags{Own};
  if (const auto *Existing = First->getAttr<AbiTagAttr>())
    llvm::copy_if(Existing->tags(), std::back_inserter(Tags),
                  [](StringRef Tag) { return !Tag.starts_with(VersionTagPrefix); });
  First->dropAttr<AbiTagAttr>();
  First->addAttr(AbiTagAttr::CreateImplicit(First->getASTContext(), Tags.data(), Tags.size()));
}

void giveOwnSymbols(NamedDecl *Declaration, unsigned Input) {
  addVersionTag(Declaration, Twine(Input));
  const auto TagInstances = [Input](auto *Template) {
    if (Template)
      for (NamedDecl *Instance : Template->specializations())
        addVersionTag(Instance, Twine(Input));
  };
  TagInstances(dyn_cast<FunctionTemplateDecl>(Declaration));
  TagInstances(dyn_cast<ClassTemplateDecl>(Declaration));
  TagInstances(dyn_cast<VarTemplateDecl>(Declaration));
  if (!hasCLinkage(Declaration))
    return;
  const std::string Label = (Declaration->getName() + VersionSuffix + Twine(Input)).str();
  for (Decl *Each : Declaration->redecls())
    Each->addAttr(AsmLabelAttr::CreateImplicit(Each->getASTContext(), Label));
}

bool hasCLinkage(const NamedDecl *Declaration) {
  if (const auto *Function = dyn_cast<FunctionDecl>(Declaration))
    return Function->isExternC() || Function->isMain();
  const auto *Variable = dyn_cast<VarDecl>(Declaration);
  return Variable && Variable->isExternC();
}

} // namespace curepl
