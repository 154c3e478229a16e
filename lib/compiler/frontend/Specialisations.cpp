#include "compiler/frontend/Specialisations.h"

#include "compiler/frontend/VersionTags.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace curepl {
namespace {

// A template offers no way to drop a specialisation. An explicit instantiation may name private
// members.
void drop(ClassTemplateSpecializationDecl *Old);
void drop(ClassTemplatePartialSpecializationDecl *Old);
void drop(VarTemplateSpecializationDecl *Old);
void drop(VarTemplatePartialSpecializationDecl *Old);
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
using PartialVariable = VarTemplatePartialSpecializationDecl;
template <class Entry> using Table = llvm::FoldingSetVector<Entry>;
template struct TableAccess<Class, &ClassTemplateDecl::getSpecializations, &Table<Class>::Set,
                            &Table<Class>::Vector>;
template struct TableAccess<Partial,
                            static_cast<Table<Partial> &(ClassTemplateDecl::*)() const>(
                                &ClassTemplateDecl::getPartialSpecializations),
                            &Table<Partial>::Set, &Table<Partial>::Vector>;
template struct TableAccess<Variable, &VarTemplateDecl::getSpecializations, &Table<Variable>::Set,
                            &Table<Variable>::Vector>;
template struct TableAccess<PartialVariable,
                            static_cast<Table<PartialVariable> &(VarTemplateDecl::*)() const>(
                                &VarTemplateDecl::getPartialSpecializations),
                            &Table<PartialVariable>::Set, &Table<PartialVariable>::Vector>;

template <class Pattern, class Specialisation> void dropWithInstances(Specialisation *Old) {
  auto *Own = dyn_cast<Pattern>(Old);
  if (!Own)
    return drop(Old);
  for (auto *Instance : llvm::to_vector(Old->getSpecializedTemplate()->specializations()))
    if (declaresSameEntity(dyn_cast<Pattern *>(Instance->getSpecializedTemplateOrPartial()), Own))
      drop(Instance);
  drop(Own);
}

/// A template with the name and parameters of `Original`, and a tag. It declares a blank `Pattern`.
template <class Template, class Entity>
Template *createTaggedCopy(Template *Original, Entity *Pattern, unsigned Input) {
  ASTContext &AST = Original->getASTContext();
  addVersionTag(Pattern, Twine(Input));
  TemplateParameterList *Parameters = Original->getTemplateParameters();
  DeclContext *Owner = Parameters->getParam(0)->getDeclContext();
  auto *Copy = Template::Create(AST, Original->getDeclContext(), Original->getLocation(),
                                Original->getDeclName(), Parameters, Pattern);
  // Creating the copy has claimed the parameters.
  for (NamedDecl *Parameter : *Parameters)
    Parameter->setDeclContext(Owner);
  return Copy;
}

ClassTemplateDecl *createTaggedCopy(ClassTemplateDecl *Template, unsigned Input) {
  auto *Pattern =
      CXXRecordDecl::Create(Template->getASTContext(), TagTypeKind::Struct,
                            Template->getDeclContext(), {}, {}, Template->getIdentifier());
  Pattern->setDescribedClassTemplate(createTaggedCopy(Template, Pattern, Input));
  return Pattern->getDescribedClassTemplate();
}

VarTemplateDecl *createTaggedCopy(VarTemplateDecl *Template, unsigned Input) {
  ASTContext &AST = Template->getASTContext();
  auto *Pattern = VarDecl::Create(AST, Template->getDeclContext(), {}, {},
                                  Template->getIdentifier(), AST.IntTy, nullptr, SC_None);
  Pattern->setDescribedVarTemplate(createTaggedCopy(Template, Pattern, Input));
  return Pattern->getDescribedVarTemplate();
}

} // namespace

bool Specialisations::canWithdraw(const NamedDecl *Declaration) {
  return isa<Class, Variable>(Declaration);
}

void Specialisations::withdraw(NamedDecl *Old) {
  if (auto *Value = dyn_cast<Variable>(Old)) {
    AffectedTemplates.insert(Value->getSpecializedTemplate()->getCanonicalDecl());
    return dropWithInstances<PartialVariable>(Value);
  }
  AffectedTemplates.insert(cast<Class>(Old)->getSpecializedTemplate()->getCanonicalDecl());
  dropWithInstances<Partial>(cast<Class>(Old));
}

void Specialisations::add(ArrayRef<NamedDecl *> Declarations, unsigned Input) {
  const auto Replace = [&](auto *New) {
    using Specialisation = std::remove_pointer_t<decltype(New)>;
    if (!New || !New->isExplicitSpecialization() ||
        !AffectedTemplates.contains(New->getSpecializedTemplate()->getCanonicalDecl()))
      return;
    auto *Template = New->getSpecializedTemplate();
    auto *Copy = createTaggedCopy(Template, Input);
    for (Decl *Each : New->redecls())
      Switches.push_back([=](bool Tagged) {
        cast<Specialisation>(Each)->setInstantiationOf(Tagged ? Copy : Template);
      });
  };
  for (NamedDecl *New : Declarations) {
    Replace(dyn_cast<Class>(New));
    Replace(dyn_cast<Variable>(New));
  }
}

void Specialisations::setTagged(bool Tagged) {
  for (const auto &Switch : Switches)
    Switch(Tagged);
}

} // namespace curepl
