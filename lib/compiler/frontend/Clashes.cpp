#include "compiler/frontend/Clashes.h"

#include "compiler/frontend/Specialisations.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace curepl {
namespace {

bool pointsAtClash(unsigned NoteID) {
  return llvm::is_contained<unsigned>(
      {diag::note_previous_definition, diag::note_previous_declaration, diag::note_previous_use,
       diag::note_template_prev_declaration, diag::note_template_param_prev_default_arg,
       diag::note_template_nontype_parm_prev_declaration, diag::note_using_decl_conflict,
       diag::note_using_decl, diag::note_extern_c_global_conflict,
       diag::note_previous_namespace_alias},
      NoteID);
}

bool canReopen(const NamedDecl *Declaration) {
  if (const auto *Variable = dyn_cast<VarDecl>(Declaration))
    return Variable->isStaticDataMember() && Variable->isOutOfLine() && !Variable->isTemplated();
  const FunctionDecl *Function = Declaration->getAsFunction();
  if (!Function || !(Function->doesThisDeclarationHaveABody() ||
                     (Function->isDefaulted() && Function->isOutOfLine())))
    return false;
  // What cannot be hidden has no other way.
  return !canHide(Declaration) ||
         (bindsLate(Function) && !Function->getDeclaredReturnType()->getContainedDeducedType());
}

} // namespace

bool canHide(const NamedDecl *Declaration) {
  const auto *Function = dyn_cast<FunctionDecl>(Declaration);
  return Declaration->getDeclContext()->getRedeclContext()->isFileContext() &&
         !isa<ClassTemplateSpecializationDecl, VarTemplateSpecializationDecl>(Declaration) &&
         !(Function && Function->isFunctionTemplateSpecialization());
}

bool isNestedClassOutOfLine(const NamedDecl *Declaration) {
  return Declaration->getKind() == Decl::CXXRecord && Declaration->isCXXClassMember() &&
         Declaration->isOutOfLine() && !Declaration->isTemplated();
}

bool bindsLate(const FunctionDecl *Function) {
  return !Function->isConstexpr() && !Function->isTemplated();
}

std::optional<Amendment> mendClash(const Diagnostic &Note, unsigned ErrorID,
                                   const UserDeclarations &Earlier, const ASTContext &AST) {
  if (!pointsAtClash(Note.getID()) ||
      !Note.getDiags()->getDiagnosticIDs()->isDefaultMappingAsError(ErrorID))
    return std::nullopt;
  const NamedDecl *Old = Earlier.at(Note.getLocation());
  if (!Old) {
    if (ErrorID != diag::err_redefinition_different_kind || Note.getLocation().isInvalid())
      return std::nullopt;
    const SourceManager &Sources = AST.getSourceManager();
    SmallString<32> Buffer;
    return Amendment{Amendment::Action::HideGlobalName,
                     Lexer::getSpelling(Sources.getSpellingLoc(Note.getLocation()), Buffer, Sources,
                                        AST.getLangOpts())
                         .str()};
  }
  if (ErrorID == diag::err_redefinition && canReopen(Old))
    return Amendment{Amendment::Action::Reopen, Earlier.keyOf(Old)};
  if (canHide(Old) || Specialisations::canWithdraw(Old) || isNestedClassOutOfLine(Old))
    return Amendment{Amendment::Action::Hide, Earlier.keyOf(Old)};
  return std::nullopt;
}

} // namespace curepl
