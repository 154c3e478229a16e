#include "compiler/frontend/EarlierTypes.h"

#include "compiler/frontend/UserDeclarations.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace curepl {
namespace {

class EarlierTypeFinder : public DynamicRecursiveASTVisitor {
public:
  bool VisitTagType(TagType *Use) override { return visit(Use->getDecl()); }

  bool visit(const TagDecl *Tag) {
    const NamedDecl *Named = Tag;
    if (const auto *Instance = dyn_cast<ClassTemplateSpecializationDecl>(Tag)) {
      Named = Instance->getSpecializedTemplate();
      TraverseTemplateArguments(Instance->getTemplateArgs().asArray());
    } else if (const TypedefNameDecl *Typedef = Tag->getTypedefNameForAnonDecl()) {
      Named = Typedef;
    }
    if (isHidden(Named))
      Found.push_back(Named);
    return true;
  }

  std::vector<const NamedDecl *> Found;
};

} // namespace

std::vector<std::string> explainEarlierTypes(const Diagnostic &Info) {
  EarlierTypeFinder Finder;
  for (const unsigned Index : llvm::seq(Info.getNumArgs())) {
    if (Info.getArgKind(Index) == DiagnosticsEngine::ak_qualtype) {
      const auto Type = QualType::getFromOpaquePtr(reinterpret_cast<void *>(Info.getRawArg(Index)));
      if (!Type.isNull())
        Finder.TraverseType(Type.getCanonicalType());
    } else if (Info.getArgKind(Index) == DiagnosticsEngine::ak_declcontext) {
      if (const auto *Tag =
              dyn_cast<TagDecl>(reinterpret_cast<DeclContext *>(Info.getRawArg(Index))))
        Finder.visit(Tag);
    }
  }
  std::vector<std::string> Sentences;
  for (const NamedDecl *Type : Finder.Found) {
    const PresumedLoc Place = Info.getSourceManager().getPresumedLoc(Type->getLocation());
    Sentences.push_back(
        ("the earlier '" + Type->getQualifiedNameAsString() + "', from " + Place.getFilename() +
         ":" + Twine(Place.getLine()) +
         ", is not the same type as the new one; enter again what was declared with it")
            .str());
  }
  return Sentences;
}

} // namespace curepl
