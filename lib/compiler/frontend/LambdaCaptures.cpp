#include "compiler/frontend/LambdaCaptures.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/DiagnosticSema.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace clang;

namespace curepl {
namespace {

bool isTyped(const SourceManager &Sources, SourceLocation Location) {
  const OptionalFileEntryRef File =
      Sources.getFileEntryRefForID(Sources.getFileID(Sources.getExpansionLoc(Location)));
  return File && Sources.isFileOverridden(*File);
}

/// Whether the variable would be a local if the session were the body of a function.
bool standsForLocal(const VarDecl *Variable) {
  const ASTContext &AST = Variable->getASTContext();
  return Variable->getDeclContext()->isTranslationUnit() && !Variable->isInitCapture() &&
         Variable->getStorageClass() == SC_None && !Variable->getTLSKind() &&
         isTyped(AST.getSourceManager(), Variable->getLocation()) &&
         !Variable->isUsableInConstantExpressions(AST) && !Variable->hasAttr<CUDADeviceAttr>() &&
         !Variable->hasAttr<CUDAConstantAttr>() && !Variable->hasAttr<CUDASharedAttr>();
}

/// What is between the brackets, without spaces.
std::string introducerOf(const LambdaExpr *Lambda) {
  const ASTContext &AST = Lambda->getLambdaClass()->getASTContext();
  std::string Text =
      Lexer::getSourceText(CharSourceRange::getCharRange(Lambda->getIntroducerRange()),
                           AST.getSourceManager(), AST.getLangOpts())
          .str();
  llvm::erase_if(Text, llvm::isSpace);
  return Text;
}

class CopyFinder : public DynamicRecursiveASTVisitor {
public:
  CopyFinder(Decl *Root, FileID Input, std::vector<Amendment> &Found)
      : Root(Root), Input(Input), Found(Found) {}

  bool TraverseLambdaExpr(LambdaExpr *Lambda) override {
    const auto [File, Offset] =
        Root->getASTContext().getSourceManager().getDecomposedLoc(Lambda->getCaptureDefaultLoc());
    if (Lambda->getCaptureDefault() != LCD_ByCopy || File != Input)
      return DynamicRecursiveASTVisitor::TraverseLambdaExpr(Lambda);
    OpenDefaults.emplace_back(Lambda, Offset);
    TraverseStmt(Lambda->getBody());
    OpenDefaults.pop_back();
    return true;
  }

  bool VisitDeclRefExpr(DeclRefExpr *Use) override {
    const auto *Binding = dyn_cast<BindingDecl>(Use->getDecl());
    const auto *Variable =
        dyn_cast_or_null<VarDecl>(Binding ? Binding->getDecomposedDecl() : Use->getDecl());
    if (!Variable || Variable == Root || Use->hasQualifier() ||
        Use->isNonOdrUse() == NOUR_Unevaluated || !standsForLocal(Variable))
      return true;
    const std::string Name = Use->getDecl()->getNameAsString();
    const std::string Copy =
        Use->getType()->isArrayType() ? "__curepl_copy ( " + Name + " )" : Name;
    for (const auto &[Lambda, Offset] : OpenDefaults) {
      // `[=, &n]` is mended by its own error.
      if (const std::string List = introducerOf(Lambda);
          llvm::is_contained(llvm::split(List, ','), "&" + Name))
        continue;
      const Amendment Capture{Amendment::Action::Capture, (", " + Twine(Name) + " = " + Copy).str(),
                              Offset};
      if (!llvm::is_contained(Found, Capture))
        Found.push_back(Capture);
    }
    return true;
  }

private:
  Decl *Root;
  FileID Input;
  std::vector<Amendment> &Found;
  /// The lambdas being visited, and where the `=` of each is.
  std::vector<std::pair<const LambdaExpr *, unsigned>> OpenDefaults;
};

Token makeToken(Preprocessor &Source, StringRef Word, SourceLocation Location) {
  Token Result;
  Result.startToken();
  Result.setKind(llvm::StringSwitch<tok::TokenKind>(Word)
                     .Case(",", tok::comma)
                     .Case("=", tok::equal)
                     .Case("(", tok::l_paren)
                     .Case(")", tok::r_paren)
                     .Default(tok::identifier));
  if (Result.is(tok::identifier))
    Result.setIdentifierInfo(Source.getIdentifierInfo(Word));
  Result.setLocation(Location);
  Result.setLength(1);
  return Result;
}

} // namespace

void findMissingCopies(Decl *Root, FileID Input, std::vector<Amendment> &Found) {
  const auto *Variable = dyn_cast<VarDecl>(Root);
  CopyFinder(Root, Input, Found)
      .TraverseStmt(Variable ? const_cast<Expr *>(Variable->getInit()) : Root->getBody());
}

std::optional<Amendment> mendExplicitCapture(const Diagnostic &Info) {
  if (Info.getID() != diag::err_capture_non_automatic_variable || !Info.getLocation().isFileID() ||
      !isTyped(Info.getSourceManager(), Info.getLocation()))
    return std::nullopt;
  return Amendment{Amendment::Action::Capture, ("= " + Info.getArgIdentifier(0)->getName()).str(),
                   Info.getSourceManager().getFileOffset(Info.getLocation())};
}

void insertCaptures(Preprocessor &Source, FileID Input, ArrayRef<Amendment> Amendments) {
  llvm::DenseMap<SourceLocation, std::vector<Token>> Insertions;
  for (const Amendment &Capture : Amendments) {
    if (Capture.Kind != Amendment::Action::Capture)
      continue;
    const SourceLocation After = Source.getSourceManager().getComposedLoc(Input, Capture.Offset);
    for (const StringRef Word : llvm::split(Capture.Subject, ' '))
      Insertions[After].push_back(makeToken(Source, Word, After));
  }
  if (Insertions.empty())
    return;
  Source.setTokenWatcher([&Source, Insertions = std::move(Insertions)](const Token &Read) {
    const auto Insertion = Insertions.find(Read.getLocation());
    // Marked as read before, so that they do not come through here themselves.
    if (Insertion != Insertions.end())
      Source.EnterTokenStream(Insertion->second, true, /*IsReinject=*/true);
  });
}

} // namespace curepl
