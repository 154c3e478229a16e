#include "compiler/frontend/StaleOverloads.h"

#include "compiler/frontend/Documentation.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace curepl {
namespace {

bool isStale(const NamedDecl *Old, const NamedDecl *New) {
  const FunctionDecl *Before = Old->getAsFunction();
  const FunctionDecl *Now = New->getAsFunction();
  if (Old->getKind() != New->getKind() || Before->isVariadic() != Now->isVariadic() ||
      ASTContext::hasSameType(Before->getType(), Now->getType()))
    return false;
  // Templates may differ in their heads alone.
  if (isa<FunctionTemplateDecl>(New))
    return declarationText(Old) == declarationText(New);
  return std::ranges::equal(Before->parameters(), Now->parameters(),
                            [](const ParmVarDecl *One, const ParmVarDecl *Other) {
                              return One->getOriginalType().getAsString() ==
                                     Other->getOriginalType().getAsString();
                            });
}

} // namespace

void findStaleOverloads(ArrayRef<NamedDecl *> Declarations, const UserDeclarations &Earlier,
                        CompileReply &Reply) {
  for (const NamedDecl *New : Declarations) {
    const DeclContext *Home = New->getDeclContext()->getRedeclContext();
    if (!New->getAsFunction() || !Home->isFileContext() || New->isInvalidDecl())
      continue;
    for (const NamedDecl *Old : Home->lookup(New->getDeclName())) {
      if (Earlier.at(Old->getLocation()) != Old || isHidden(Old) || !Old->getAsFunction() ||
          declaresSameEntity(Old, New))
        continue;
      if (isStale(Old, New))
        Reply.Amendments.push_back({Amendment::Action::Hide, Earlier.keyOf(Old)});
      else if (Old->getAsFunction()->hasAttr<CUDAGlobalAttr>() &&
               !New->getAsFunction()->isFunctionTemplateSpecialization())
        Reply.Notes.push_back(
            "the earlier kernel '" + declarationText(Old) +
            "' is still there as an overload, and launches that fit it better run it");
    }
  }
}

} // namespace curepl
