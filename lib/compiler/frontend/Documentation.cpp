#include "compiler/frontend/Documentation.h"

#include "compiler/frontend/CudaSymbols.h"
#include "compiler/frontend/TypeNames.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/RawCommentList.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace curepl {
namespace {

/// Clang keeps no comments of system headers, and keeping them would slow every session down.
std::string commentAbove(SourceLocation Location, const ASTContext &AST) {
  const SourceManager &Sources = AST.getSourceManager();
  const auto [File, Offset] = Sources.getDecomposedExpansionLoc(Location);
  const StringRef Whole = Sources.getBufferData(File);
  const auto LinesBefore = [&](size_t At) {
    const size_t Break = Whole.rfind('\n', At);
    return Whole.take_front(Break == StringRef::npos ? 0 : Break);
  };
  const StringRef Above = LinesBefore(Offset).rtrim(" \t\r");
  size_t Start = Above.size();
  if (Above.ends_with("*/")) {
    Start = Above.rfind("/*");
  } else {
    for (StringRef Rest = Above; !Rest.empty();) {
      const size_t LineStart = Rest.rfind('\n') + 1;
      if (!Rest.substr(LineStart).ltrim().starts_with("//"))
        break;
      Start = Whole.find("//", LineStart);
      Rest = LinesBefore(Start);
    }
  }
  if (Start >= Above.size())
    return {};
  CommentOptions Any;
  Any.ParseAllComments = true;
  const SourceRange Range(Sources.getComposedLoc(File, Start),
                          Sources.getComposedLoc(File, Above.size()));
  return StringRef(
             RawComment(Sources, Range, Any, false).getFormattedText(Sources, AST.getDiagnostics()))
      .trim()
      .str();
}

std::string paragraph(const Twine &Text, SourceLocation Location, StringRef Comment,
                      const ASTContext &AST) {
  const PresumedLoc Place = AST.getSourceManager().getPresumedLoc(Location);
  const std::string Where =
      Place.isValid() && Place.getFilename() != CompletionFile
          ? ("\n  at " + Twine(Place.getFilename()) + ":" + Twine(Place.getLine())).str()
          : "";
  return (Text + Where + (Comment.empty() ? "" : "\n\n") + Comment).str();
}

template <class Attribute> StringRef ifWritten(const Decl *Declaration, StringRef Spelling) {
  const auto *Found = Declaration->getAttr<Attribute>();
  return Found && !Found->isImplicit() ? Spelling : "";
}

} // namespace

std::string declarationText(const Decl *Declaration) {
  PrintingPolicy Policy = Declaration->getASTContext().getPrintingPolicy();
  Policy.TerseOutput = Policy.PolishForDeclaration = true;
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  Declaration->print(Out, Policy);
  return Text;
}

std::string documentationOf(const NamedDecl *Declaration) {
  const ASTContext &AST = Declaration->getASTContext();
  std::string Comment;
  for (const Decl *Each : Declaration->getMostRecentDecl()->redecls())
    if (Comment.empty() && Each->getBeginLoc().isValid())
      Comment = commentAbove(Each->getBeginLoc(), AST);

  const Decl *Marked = Declaration->getAsFunction() ? Declaration->getAsFunction() : Declaration;
  std::string Text = (ifWritten<CUDAGlobalAttr>(Marked, "__global__ ") +
                      ifWritten<CUDAHostAttr>(Marked, "__host__ ") +
                      ifWritten<CUDADeviceAttr>(Marked, "__device__ ") +
                      ifWritten<CUDAConstantAttr>(Marked, "__constant__ "))
                         .str();
  const auto *Variable = dyn_cast<VarDecl>(Declaration);
  if (Variable && isManaged(Variable))
    Text = "__managed__ ";
  // Its initial value says little of a variable, and `auto` nothing.
  if (Variable && !Variable->isConstexpr()) {
    llvm::raw_string_ostream Out(Text);
    displayedType(AST, Variable->getType())
        .print(Out, AST.getPrintingPolicy(), Variable->getName());
  } else {
    Text += declarationText(Declaration);
  }
  return paragraph(Text, Declaration->getLocation(), Comment, AST);
}

std::string documentationOf(const MacroInfo &Macro, const ASTContext &AST) {
  const SourceLocation Start = Macro.getDefinitionLoc();
  if (Start.isInvalid())
    return "a macro of the compiler's";
  const StringRef Text =
      Lexer::getSourceText(CharSourceRange::getTokenRange(Start, Macro.getDefinitionEndLoc()),
                           AST.getSourceManager(), AST.getLangOpts());
  return paragraph("#define " + Text, Start, commentAbove(Start, AST), AST);
}

} // namespace curepl
