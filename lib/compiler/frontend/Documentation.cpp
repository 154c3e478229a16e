#include "compiler/frontend/Documentation.h"

#include "compiler/frontend/CudaSymbols.h"
#include "compiler/frontend/TypeNames.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/CommentParser.h"
#include "clang/AST/RawCommentList.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include <regex>

using namespace clang;

namespace curepl {
namespace {

/// Writes a Doxygen comment as plain text.
class CommentWriter {
public:
  CommentWriter(const RawComment &Raw, const ASTContext &AST)
      : AST(AST), Commands(AST.getCommentCommandTraits()), Start(Raw.getBeginLoc()) {
    // Takes out the toolkit's own commands, whose text it does not ship, and the targets of links.
    const std::regex Unwanted(
        R"re(\\(?:note_\w+|notefnerr|hl|cuda_math_formula)\b ?|)re"
        R"re( ?\\end_cuda_math_formula|\\ref [^"\n]*"([^"\n]*)"|([^\w>])::)re");
    Source = std::regex_replace(Raw.getRawText(AST.getSourceManager()).str(), Unwanted, "$1$2");
  }

  std::string write() {
    llvm::BumpPtrAllocator Nodes;
    const SourceManager &Sources = AST.getSourceManager();
    DiagnosticsEngine &Diagnostics = AST.getDiagnostics();
    comments::Lexer Tokens(Nodes, Diagnostics, Commands, Start, Source.data(),
                           Source.data() + Source.size());
    comments::Sema Actions(Nodes, Sources, Diagnostics, Commands, nullptr);
    comments::Parser Reader(Tokens, Actions, Nodes, Sources, Diagnostics, Commands);
    for (const comments::Comment *Block : Reader.parseFullComment()->getBlocks())
      if (const auto *Command = dyn_cast<comments::BlockCommandComment>(Block))
        addCommand(*Command);
      else
        addSection("", textOf(*Block));
    return StringRef(Text).trim('\n').str();
  }

private:
  static std::string headingFor(StringRef Command) {
    return llvm::StringSwitch<std::string>(Command)
        .Cases({"brief", "short", "details", "par", "li"}, "")
        .Case("param", "Parameters")
        .Case("tparam", "Template parameters")
        .Cases({"return", "result", "retval"}, "Returns")
        .Cases({"sa", "see"}, "See also")
        .Default(Command.take_front().upper() + Command.drop_front().str());
  }

  static std::string argumentsOf(const auto &Command) {
    return llvm::join(llvm::map_range(llvm::seq(Command.getNumArgs()),
                                      [&](unsigned Index) { return Command.getArgText(Index); }),
                      " ");
  }

  StringRef sourceFrom(SourceLocation Place) const {
    return StringRef(Source).substr(Place.getRawEncoding() - Start.getRawEncoding());
  }

  std::string textOf(const comments::InlineCommandComment &Command) const {
    // As written, since it may be no command at all, as in a mail address.
    if (const StringRef Rest = sourceFrom(Command.getBeginLoc()); Command.getNumArgs() == 0)
      return Rest.front() + Rest.drop_front().take_while(llvm::isAlnum).str();
    // Clang forgets a line break that follows an argument.
    const StringRef Word = Command.getArgText(0);
    const bool EndsLine =
        sourceFrom(Command.getArgRange(0).getBegin()).substr(Word.size()).starts_with("\n");
    return argumentsOf(Command) + (EndsLine && !Command.hasTrailingNewline() ? "\n" : "");
  }

  /// Of a paragraph, with its lines as they were broken.
  std::string textOf(const comments::Comment &Paragraph) const {
    std::string Lines;
    for (const auto *Each : llvm::make_range(Paragraph.child_begin(), Paragraph.child_end())) {
      if (const auto *Words = dyn_cast<comments::TextComment>(Each))
        Lines += Words->getText();
      else if (const auto *Command = dyn_cast<comments::InlineCommandComment>(Each))
        Lines += textOf(*Command);
      if (cast<comments::InlineContentComment>(Each)->hasTrailingNewline())
        Lines += '\n';
    }
    return StringRef(Lines).trim().str();
  }

  void addCommand(const comments::BlockCommandComment &Command) {
    const StringRef Name = Command.getCommandName(Commands);
    if (const auto *Code = dyn_cast<comments::VerbatimBlockComment>(&Command)) {
      if (Name == "internal" || Name.ends_with("only"))
        return;
      Text += '\n';
      Heading.clear();
      for (const unsigned Line : llvm::seq(Code->getNumLines()))
        addLine("  ", Code->getText(Line));
    } else if (const comments::Comment *Body = Command.getParagraph()) {
      addSection(headingFor(Name), argumentsOf(Command) + " " + textOf(*Body));
    }
  }

  /// Neighbours share their heading.
  void addSection(const std::string &Title, StringRef Body) {
    if (Body.trim().empty())
      return;
    if (std::exchange(Heading, Title) != Title || Title.empty())
      Text += Title.empty() ? "\n" : "\n" + Title + ":\n";
    for (const StringRef Line : llvm::split(Body.trim(), '\n'))
      addLine(Title.empty() ? "" : "  ", Line);
  }

  void addLine(StringRef Indent, StringRef Line) {
    Line.consume_front(" ");
    Text += (Indent + Line.rtrim() + "\n").str();
  }

  const ASTContext &AST;
  comments::CommandTraits &Commands;
  SourceLocation Start;
  std::string Source;
  std::string Heading;
  std::string Text;
};

/// The `///<` or `/**<` comment on the line of `Offset`, or else the comment above that line.
StringRef findComment(StringRef File, size_t Offset) {
  const StringRef Line = File.substr(Offset).split('\n').first;
  if (const size_t At = Line.find("///<"); At != StringRef::npos)
    return Line.substr(At);
  if (const size_t At = Line.find("/**<"); At != StringRef::npos)
    return File.slice(Offset + At, File.find("*/", Offset + At) + 2);

  const auto LinesBefore = [&](size_t At) {
    const size_t Break = File.rfind('\n', At);
    return File.take_front(Break == StringRef::npos ? 0 : Break);
  };
  const StringRef Above = LinesBefore(Offset).rtrim(" \t\r");
  if (Above.ends_with("*/"))
    return Above.substr(Above.rfind("/*"));
  size_t Start = Above.size();
  for (StringRef Rest = Above; !Rest.empty(); Rest = LinesBefore(Start)) {
    const size_t LineStart = Rest.rfind('\n') + 1;
    if (!Rest.substr(LineStart).ltrim().starts_with("//"))
      break;
    Start = File.find("//", LineStart);
  }
  return Above.substr(Start);
}

/// Clang keeps no comments of system headers, and keeping them would slow every session down.
std::string commentFor(SourceLocation Location, const ASTContext &AST) {
  const SourceManager &Sources = AST.getSourceManager();
  const auto [File, Offset] = Sources.getDecomposedExpansionLoc(Location);
  const StringRef Whole = Sources.getBufferData(File);
  const StringRef Found = findComment(Whole, Offset);
  const size_t Start = Found.begin() - Whole.begin();
  // One that trails an earlier line is about that line.
  if (Found.empty() || (Start < Offset && Found.substr(3).starts_with("<")))
    return {};
  CommentOptions Any;
  Any.ParseAllComments = true;
  const SourceRange Range(Sources.getComposedLoc(File, Start),
                          Sources.getComposedLoc(File, Start + Found.size()));
  const RawComment Raw(Sources, Range, Any, false);
  if (Raw.isDocumentation())
    return CommentWriter(Raw, AST).write();
  return StringRef(Raw.getFormattedText(Sources, AST.getDiagnostics())).trim().str();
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
  return isWritten<Attribute>(Declaration) ? Spelling : "";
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
      Comment = commentFor(Each->getBeginLoc(), AST);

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
  return paragraph("#define " + Text, Start, commentFor(Start, AST), AST);
}

} // namespace curepl
