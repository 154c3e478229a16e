#include "compiler/frontend/InputParser.h"

#include "compiler/frontend/LambdaCaptures.h"
#include "compiler/frontend/UserDeclarations.h"
#include "compiler/frontend/ValueCapture.h"
#include "compiler/frontend/VersionTags.h"
#include "support/SymbolNames.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Parse/RAIIObjectsForParser.h"
#include "clang/Sema/Sema.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace curepl {
namespace {

// Parser keeps these two steps private, and its own way to top-level statements crashes the mangler
// and rejects launches. An explicit instantiation may name private members.
bool startsDeclaration(Parser &Source);
StmtResult parseOneStatement(Parser &Source);
template <auto IsDeclaration, auto ParseStatement, auto InBlock> struct ParserAccess {
  friend bool startsDeclaration(Parser &Source) {
    return (Source.*IsDeclaration)(/*DisambiguatingWithExpression=*/true);
  }
  friend StmtResult parseOneStatement(Parser &Source) {
    return (Source.*ParseStatement)(nullptr, InBlock, nullptr);
  }
};
template struct ParserAccess<&Parser::isDeclarationStatement, &Parser::ParseStatement,
                             Parser::ParsedStmtContext::SubStmt>;

/// `static int Name = (Function(), 0);`, which runs a statement in its turn among initialisers.
VarDecl *createRunner(ASTContext &AST, FunctionDecl *Function) {
  const SourceLocation Start = Function->getLocation();
  auto *Callee = ImplicitCastExpr::Create(
      AST, AST.getPointerType(Function->getType()), CK_FunctionToPointerDecay,
      new (AST) DeclRefExpr(AST, Function, false, Function->getType(), VK_LValue, Start), nullptr,
      VK_PRValue, {});
  auto *Call = CallExpr::Create(AST, Callee, {}, AST.VoidTy, VK_PRValue, Start, {});
  auto *Zero = IntegerLiteral::Create(AST, llvm::APInt(32, 0), AST.IntTy, Start);
  auto *Runner = VarDecl::Create(
      AST, AST.getTranslationUnitDecl(), Start, Start,
      &AST.Idents.get((Function->getAttr<AsmLabelAttr>()->getLabel() + "_ran").str()), AST.IntTy,
      nullptr, SC_Static);
  Runner->setInit(BinaryOperator::Create(AST, Call, Zero, BO_Comma, AST.IntTy, VK_PRValue,
                                         OK_Ordinary, Start, {}));
  Runner->addAttr(NoDebugAttr::CreateImplicit(AST));
  return Runner;
}

/// Whether the statement is a loop or an `if` whose body is the `;` that we put at `End`.
bool lacksBody(const Stmt *Statement, SourceLocation End) {
  const Stmt *Last = Statement;
  while (isa<ForStmt, CXXForRangeStmt, WhileStmt, IfStmt>(Last))
    Last =
        *std::next(Last->child_begin(), std::distance(Last->child_begin(), Last->child_end()) - 1);
  return Last != Statement && isa<NullStmt>(Last) && Last->getBeginLoc() == End;
}

/// Whether a macro has written the end of a function's or a class's head.
bool isHiddenHead(const Decl *Declaration) {
  const FunctionDecl *Function = Declaration->getAsFunction();
  const auto *Tag = dyn_cast<TagDecl>(Declaration);
  return Declaration->getEndLoc().isMacroID() &&
         (Function ? !Function->isThisDeclarationADefinition()
                   : Tag && !Tag->isThisDeclarationADefinition());
}

/// Looks into `extern "C" int x`.
Decl *withoutLinkage(Decl *Declaration) {
  auto *Linkage = dyn_cast<LinkageSpecDecl>(Declaration);
  return Linkage && !Linkage->hasBraces() && !Linkage->decls_empty()
             ? llvm::to_vector(Linkage->decls()).back()
             : Declaration;
}

Token makeToken(tok::TokenKind Kind, SourceLocation Location) {
  Token Result;
  Result.startToken();
  Result.setKind(Kind);
  Result.setLocation(Location);
  return Result;
}

} // namespace

InputParser::InputParser(Sema &Analysis, DiagnosticCollector &Diagnostics)
    : Analysis(Analysis), Diagnostics(Diagnostics),
      Parser(Analysis.getPreprocessor(), Analysis, /*SkipFunctionBodies=*/false) {
  Analysis.getPreprocessor().EnterMainSourceFile();
  if (ExternalASTSource *Pch = Analysis.getASTContext().getExternalSource())
    Pch->StartTranslationUnit(&Analysis.getASTConsumer());
  Parser.Initialize();
  // Without a PCH, the prelude comes first.
  while (Parser.getCurToken().isNot(tok::eof))
    parseDeclaration();
}

/// The text is followed by a `;` and an end mark of our own, so the main file never ends.
void InputParser::enter(const CompileInput &Input) {
  Preprocessor &Source = Analysis.getPreprocessor();
  SourceManager &Sources = Source.getSourceManager();
  // Clang can only order locations in files that share an includer.
  const SourceLocation Includer = Sources.getLocForStartOfFile(Sources.getMainFileID());
  // With a plain buffer, Sema takes a clash at the same offset of two inputs for a header that was
  // included twice, and does not point at the earlier definition.
  const FileEntryRef File = Source.getFileManager().getVirtualFileRef(
      inputName(Input.Number), static_cast<off_t>(Input.Text.size() + 1), 0);
  Sources.overrideFileContents(
      File, llvm::MemoryBuffer::getMemBufferCopy(Input.Text + "\n", File.getName()));
  // Header search takes for granted that it has a record of every includer.
  Source.getHeaderSearchInfo().getFileInfo(File);
  Result.File = Sources.createFileID(File, Includer, SrcMgr::C_User);

  // As if the first line were a #line, which gives the number of the line after it.
  if (!Input.Origin.File.empty())
    Sources.AddLineNote(Sources.getLocForStartOfFile(Result.File), Input.Origin.Line + 1,
                        static_cast<int>(Sources.getLineTableFilenameID(Input.Origin.File)), false,
                        false, SrcMgr::C_User);
  const SourceLocation End = Sources.getComposedLoc(Result.File, Input.Text.size());
  auto Ending = std::make_unique<Token[]>(2);
  Ending[0] = makeToken(tok::semi, End);
  Ending[1] = makeToken(tok::eof, End);
  Source.EnterTokenStream(std::move(Ending), 2, true, false);
  Source.EnterSourceFile(Result.File, nullptr, Includer);
  insertCaptures(Source, Result.File, Input.Amendments);
  Parser.ConsumeToken();
}

/// True right after a construct that ended with the `;` that the user left out.
bool InputParser::valueIsWanted() const {
  return Current && Current->PrintValue && Parser.getCurToken().is(tok::eof) &&
         !Analysis.getDiagnostics().hasErrorOccurred();
}

/// To C++, `int(d);` declares `d`, which would here displace the variable that was to be converted.
/// So do `int(f())`, `int(d[0])` and `int(*d)`.
bool InputParser::atCastOfVariable() {
  // Passes over one type name, with its scopes and template arguments.
  unsigned Ahead = 0;
  int Angles = 0;
  for (bool NameSeen = false; Angles > 0 || Parser.GetLookAheadToken(Ahead).isNot(tok::l_paren);
       ++Ahead) {
    const Token Next = Parser.GetLookAheadToken(Ahead);
    if (Next.isOneOf(tok::semi, tok::eof, tok::l_brace))
      return false;
    if (Angles > 0 || Next.is(tok::less))
      Angles += Next.is(tok::less) - Next.is(tok::greater) - 2 * Next.is(tok::greatergreater);
    else if (Next.isOneOf(tok::coloncolon, tok::annot_cxxscope))
      NameSeen = false;
    else if (std::exchange(NameSeen, true) ||
             !(Next.isOneOf(tok::identifier, tok::annot_template_id) ||
               Next.isSimpleTypeSpecifier(Parser.getLangOpts())))
      return false;
  }
  const Token Name =
      Parser.GetLookAheadToken(Ahead + 1 + Parser.GetLookAheadToken(Ahead + 1).is(tok::star));
  for (int Depth = 0; Depth += Parser.GetLookAheadToken(Ahead).is(tok::l_paren) -
                               Parser.GetLookAheadToken(Ahead).is(tok::r_paren),
           Depth > 0;
       ++Ahead)
    if (Parser.GetLookAheadToken(Ahead).isOneOf(tok::semi, tok::eof))
      return false;
  if (Name.isNot(tok::identifier) || Parser.GetLookAheadToken(Ahead + 1).isNot(tok::semi))
    return false;
  return isa_and_nonnull<ValueDecl>(
      Analysis.LookupSingleName(Parser.getCurScope(), Name.getIdentifierInfo(), Name.getLocation(),
                                Sema::LookupOrdinaryName));
}

bool InputParser::atStatement() {
  const Token &First = Parser.getCurToken();
  if (First.is(tok::annot_pragma_loop_hint)) {
    if (Parser.NextToken().is(tok::semi))
      Result.Lacks = Sequel::Statement;
    return true;
  }
  if (First.isOneOf(tok::semi, tok::r_brace, tok::kw_template, tok::kw_extern, tok::kw_inline,
                    tok::kw_static, tok::kw_export, tok::kw_operator, tok::kw___attribute,
                    tok::kw___noinline__, tok::kw___extension__, tok::kw_alignas) ||
      tok::isPragmaAnnotation(First.getKind()))
    return false;
  if (First.is(tok::l_square))
    return Parser.NextToken().isNot(tok::l_square);
  // At file scope, asm("nop") would never run.
  if (First.is(tok::kw_asm) || !startsDeclaration(Parser))
    return true;
  AtCast = atCastOfVariable();
  return AtCast;
}

void InputParser::addStatement(SourceLocation Start, llvm::function_ref<StmtResult()> MakeBody) {
  ASTContext &AST = Analysis.getASTContext();
  const std::string Id = (Twine(Current->Number) + "_" + Twine(Result.Statements.size())).str();
  const QualType Type = AST.getFunctionType(AST.VoidTy, {}, {});
  auto *Function = FunctionDecl::Create(AST, AST.getTranslationUnitDecl(), Start, Start,
                                        &AST.Idents.get("top_level"), Type,
                                        AST.getTrivialTypeSourceInfo(Type, Start), SC_Static);
  Function->setImplicit();
  Function->setIsUsed();
  // The label is its symbol, and the tag sets apart the names of what is declared in it.
  Function->addAttr(AsmLabelAttr::CreateImplicit(AST, (StatementPrefix + Id).str()));
  addVersionTag(Function, Id);
  Result.Statements.push_back(Function);

  const llvm::SaveAndRestore InStatement(Diagnostics.InStatement, true);
  Parser::ParseScope Body(&Parser, Scope::FnScope | Scope::DeclScope | Scope::CompoundStmtScope);
  Analysis.ActOnStartOfFunctionDef(Parser.getCurScope(), Function);
  Analysis.ActOnStartOfCompoundStmt(false);
  const StmtResult Made = MakeBody();
  Stmt *Statement = Made.isUsable() ? Made.get() : new (AST) NullStmt(Start);
  Stmt *Block = CompoundStmt::Create(AST, {Statement}, {}, Start, Statement->getEndLoc());
  Analysis.ActOnFinishOfCompoundStmt();
  Body.Exit();
  Analysis.ActOnFinishFunctionBody(Function, Block);

  if (AST.getLangOpts().CUDAIsDevice)
    return;
  Analysis.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(Function));
  Result.LastStatements.push_back(Function);
}

void InputParser::runAmongInitialisers() {
  for (FunctionDecl *Function : std::exchange(Result.LastStatements, {}))
    Analysis.getASTConsumer().HandleTopLevelDecl(
        DeclGroupRef(createRunner(Analysis.getASTContext(), Function)));
}

void InputParser::parseStatement() {
  addStatement(Parser.getCurToken().getLocation(), [this]() -> StmtResult {
    // As in Cling, `return 4;` works out its operand and prints nothing.
    const bool Returns = Parser.TryConsumeToken(tok::kw_return);
    StmtResult Parsed;
    if (std::exchange(AtCast, false)) {
      Parsed = Analysis.ActOnExprStmt(Parser.ParseExpression());
      Parser.TryConsumeToken(tok::semi);
    } else {
      Parsed = parseOneStatement(Parser);
    }
    const SourceLocation End =
        Analysis.getSourceManager().getComposedLoc(Result.File, Current->Text.size());
    if (Parsed.isUsable() && lacksBody(Parsed.get(), End)) {
      Result.Lacks = Sequel::Statement;
      Analysis.Diag(Parsed.get()->getBeginLoc(),
                    Analysis.getDiagnostics().getCustomDiagID(DiagnosticsEngine::Error,
                                                              "this statement has no body"));
    }
    auto *Value = Parsed.isUsable() ? dyn_cast<Expr>(Parsed.get()) : nullptr;
    if (!Value || Value->getType()->isVoidType())
      return Parsed;

    Result.EndsWithValue = !Returns && valueIsWanted();
    return Result.EndsWithValue ? printExpression(Analysis, Value) : Parsed;
  });
}

/// One function for all, as what is run many times can only declare locals.
void InputParser::parseTimedStatements() {
  const SourceLocation Start = Parser.getCurToken().getLocation();
  addStatement(Start, [&]() -> StmtResult {
    SmallVector<Stmt *> All;
    while (Parser.getCurToken().isNot(tok::eof) && !Analysis.getDiagnostics().hasErrorOccurred()) {
      StmtResult Next = parseOneStatement(Parser);
      if (auto *Value = dyn_cast_or_null<Expr>(Next.get());
          Value && !Value->getType()->isVoidType())
        Next = keepExpression(Analysis, Value);
      if (Next.isUsable())
        All.push_back(Next.get());
    }
    Parser.SkipUntil(tok::eof);
    return CompoundStmt::Create(Analysis.getASTContext(), All, {}, Start, Start);
  });
}

void InputParser::parseDeclaration() {
  runAmongInitialisers();
  Parser::DeclGroupPtrTy Group;
  auto Imports = Sema::ModuleImportState::NotACXX20Module;
  const bool StartsWithName =
      Parser.getCurToken().isOneOf(tok::identifier, tok::coloncolon, tok::annot_cxxscope,
                                   tok::annot_typename, tok::annot_template_id);
  Parser.ParseTopLevelDecl(Group, Imports);
  const bool IsUnterminated = Current && Parser.getCurToken().is(tok::eof);
  if (!Group || Group.get().isNull()) {
    if (IsUnterminated && StartsWithName && !Analysis.getDiagnostics().hasErrorOccurred())
      Result.Lacks = Sequel::Declarator;
    return;
  }
  Analysis.getASTConsumer().HandleTopLevelDecl(Group.get());
  llvm::append_range(Result.Declarations, Group.get());

  // Only the module that defines a thread_local can make the accessor that initialises it, and
  // Clang makes it only if it is used there.
  for (NamedDecl *Each : userDeclarationsIn(llvm::to_vector(Group.get())))
    if (auto *PerThread = dyn_cast<VarDecl>(Each);
        PerThread && PerThread->getTLSKind() == VarDecl::TLS_Dynamic && Current &&
        !PerThread->isTemplated() && PerThread->isThisDeclarationADefinition())
      addStatement(PerThread->getLocation(), [&] { return referTo(Analysis, PerThread); });

  Decl *Last = withoutLinkage(Result.Declarations.back());
  if (IsUnterminated && isHiddenHead(Last))
    Result.Lacks = Sequel::Body;
  auto *Variable = dyn_cast<VarDecl>(Last);
  Result.EndsWithValue = Variable && !Variable->isTemplated() &&
                         Variable->isThisDeclarationADefinition() && valueIsWanted();
  if (Result.EndsWithValue)
    addStatement(Variable->getLocation(), [&] { return printVariable(Analysis, Variable); });
}

ParsedText InputParser::parse(const CompileInput &Input) {
  const llvm::SaveAndRestore<const CompileInput *> Parsing(Current, &Input);
  Result = {};
  enter(Input);
  if (Input.IsTimed)
    parseTimedStatements();
  const SourceManager &Sources = Analysis.getSourceManager();
  for (bool First = true; Parser.getCurToken().isNot(tok::eof); First = false) {
    const SourceLocation Start = Parser.getCurToken().getLocation();
    const bool IsStatement = !Sources.isInSystemHeader(Start) && atStatement();
    if (IsStatement)
      parseStatement();
    else if (!Parser.TryConsumeToken(tok::semi))
      parseDeclaration();
    if (First)
      Result.StartsAsStatement =
          IsStatement || (!Result.Declarations.empty() && isa<VarDecl>(Result.Declarations.back()));
    // After an error, the parser may leave a token that can start nothing.
    if (Parser.getCurToken().getLocation() == Start && Parser.getCurToken().isNot(tok::eof) &&
        Analysis.getDiagnostics().hasErrorOccurred())
      Parser.ConsumeAnyToken();
  }
  // A file may be linked with others, and then only its initialisers are looked for.
  if (Input.IsGenerated)
    runAmongInitialisers();
  Analysis.getPreprocessor().setTokenWatcher(nullptr);
  return std::move(Result);
}

} // namespace curepl
