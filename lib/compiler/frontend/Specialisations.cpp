#include "compiler/frontend/Specialisations.h"

#include "compiler/frontend/CudaSymbols.h"
#include "support/SymbolNames.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace curepl {
namespace {

// A template offers no way to drop a specialisation. An explicit instantiation may name private
// members.
void drop(ClassTemplateSpecializationDecl *Old);
void drop(ClassTemplatePartialSpecializationDecl *Old);
void drop(VarTemplateSpecializationDecl *Old);
template <class Entry, auto TableOf, auto Set, auto Vector> struct TableAccess {
  friend void drop(Entry *Old) {
    auto &Table = (Old->getSpecializedTemplate()->*TableOf)();
    auto *First = cast<Entry>(Old->getCanonicalDecl());
    (Table.*Set).RemoveNode(First);
    llvm::erase(Table.*Vector, First);
  }
};
using Class = ClassTemplateSpecializationDecl;
using Partial = ClassTemplatePartialSpecializationDecl;
using Variable = VarTemplateSpecializationDecl;
template <class Entry> using Table = llvm::FoldingSetVector<Entry>;
template struct TableAccess<Class, &ClassTemplateDecl::getSpecializations, &Table<Class>::Set,
                            &Table<Class>::Vector>;
template struct TableAccess<Partial,
                            static_cast<Table<Partial> &(ClassTemplateDecl::*)() const>(
                                &ClassTemplateDecl::getPartialSpecializations),
                            &Table<Partial>::Set, &Table<Partial>::Vector>;
template struct TableAccess<Variable, &VarTemplateDecl::getSpecializations, &Table<Variable>::Set,
                            &Table<Variable>::Vector>;

ClassTemplateDecl *createTaggedCopy(ClassTemplateDecl *Template, unsigned Input) {
  ASTContext &AST = Template->getASTContext();
  const SourceLocation Location = Template->getLocation();
  auto *Pattern = CXXRecordDecl::Create(AST, TagTypeKind::Struct, Template->getDeclContext(),
                                        Location, Location, Template->getIdentifier());
  const std::string Version = (VersionTagPrefix + Twine(Input)).str();
  StringRef Tags[] = {Version};
  Pattern->addAttr(AbiTagAttr::CreateImplicit(AST, Tags, 1));
  auto *Copy =
      ClassTemplateDecl::Create(AST, Template->getDeclContext(), Location, Template->getDeclName(),
                                Template->getTemplateParameters(), Pattern);
  Pattern->setDescribedClassTemplate(Copy);
  // Creating the copy has claimed the parameters.
  for (NamedDecl *Parameter : *Template->getTemplateParameters())
    Parameter->setDeclContext(Template->getTemplatedDecl());
  return Copy;
}

} // namespace

bool Specialisations::canWithdraw(const NamedDecl *Declaration) {
  return isa<Class, Variable>(Declaration) &&
         !isa<VarTemplatePartialSpecializationDecl>(Declaration);
}

void Specialisations::withdraw(NamedDecl *Old) {
  if (auto *Value = dyn_cast<Variable>(Old)) {
    AffectedTemplates.insert(Value->getSpecializedTemplate()->getCanonicalDecl());
    return drop(Value);
  }
  ClassTemplateDecl *Template = cast<Class>(Old)->getSpecializedTemplate();
  AffectedTemplates.insert(Template->getCanonicalDecl());
  auto *Pattern = dyn_cast<Partial>(Old);
  if (!Pattern)
    return drop(cast<Class>(Old));
  for (Class *Instance : llvm::to_vector(Template->specializations()))
    if (declaresSameEntity(dyn_cast<Partial *>(Instance->getSpecializedTemplateOrPartial()),
                           Pattern))
      drop(Instance);
  drop(Pattern);
}

void Specialisations::add(ArrayRef<NamedDecl *> Declarations, unsigned Input) {
  const auto IsAffected = [this](const auto *Each) {
    return Each && Each->isExplicitSpecialization() &&
           AffectedTemplates.contains(Each->getSpecializedTemplate()->getCanonicalDecl());
  };
  for (NamedDecl *New : Declarations) {
    if (auto *Type = dyn_cast<Class>(New); IsAffected(Type)) {
      ClassTemplateDecl *Template = Type->getSpecializedTemplate();
      ClassTemplateDecl *Copy = createTaggedCopy(Template, Input);
      for (TagDecl *Each : Type->redecls())
        Replacements.push_back({cast<Class>(Each), Template, Copy});
    } else if (auto *Value = dyn_cast<Variable>(New); IsAffected(Value) && !Value->isTemplated()) {
      ASTContext &AST = Value->getASTContext();
      const std::unique_ptr<MangleContext> Mangler(AST.createMangleContext());
      const std::string Label = (mangle(*Mangler, Value) + VersionSuffix + Twine(Input)).str();
      for (VarDecl *Each : Value->redecls())
        Each->addAttr(AsmLabelAttr::CreateImplicit(AST, Label));
    }
  }
}

void Specialisations::setTagged(bool Tagged) {
  for (const Replacement &Each : Replacements)
    Each.Class->setInstantiationOf(Tagged ? Each.TaggedCopy : Each.Template);
}

} // namespace curepl
