// Parses an input as more of the one translation unit. Declarations are parsed as in any file; each
// statement is parsed as the body of a function of its own, so that everything Clang does for
// launches, lambdas and local names in functions holds at the prompt too.
#pragma once

#include "compiler/frontend/DiagnosticCollector.h"
#include "clang/Parse/Parser.h"

namespace curepl {

struct ParsedText {
  clang::FileID File;
  std::vector<clang::Decl *> Declarations;
  std::vector<clang::FunctionDecl *> Statements;
  /// Those that no declaration follows, which need not be run by an initialiser of their own.
  std::vector<clang::FunctionDecl *> LastStatements;
  bool StartsAsStatement = false;
  bool EndsWithValue = false;
  Sequel Lacks = Sequel::None;
};

class InputParser {
public:
  InputParser(clang::Sema &Analysis, DiagnosticCollector &Diagnostics);

  /// Everything parsed also goes to Sema's consumer.
  ParsedText parse(const CompileInput &Input);

private:
  void enter(const CompileInput &Input);
  bool atCastOfVariable();
  bool atStatement();
  void parseDeclaration();
  void parseStatement();
  void parseTimedStatements();
  void addStatement(clang::SourceLocation Start, llvm::function_ref<clang::StmtResult()> MakeBody);
  void runAmongInitialisers();
  bool valueIsWanted() const;

  clang::Sema &Analysis;
  DiagnosticCollector &Diagnostics;
  clang::Parser Parser;
  const CompileInput *Current = nullptr;
  ParsedText Result;
  /// The statement that comes next would be parsed as a declaration.
  bool AtCast = false;
};

} // namespace curepl
