#include "compiler/frontend/Pragmas.h"

#include "compiler/frontend/DiagnosticCollector.h"
#include "support/Environment.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/LiteralSupport.h"

using namespace clang;

namespace curepl {
namespace {

class ClingPragma : public PragmaHandler {
public:
  ClingPragma(StringRef Name, std::vector<Pragma> &Found) : PragmaHandler(Name), Found(Found) {}

  /// Cling takes the arguments with or without parentheses and commas.
  void HandlePragma(Preprocessor &Source, PragmaIntroducer, Token &Next) override {
    for (Source.Lex(Next); Next.isNot(tok::eod); Source.Lex(Next)) {
      if (Next.isOneOf(tok::l_paren, tok::r_paren, tok::comma))
        continue;
      const std::string Argument =
          Next.is(tok::string_literal)
              ? expandVariables(StringLiteralParser(Next, Source).GetString())
              : Source.getSpelling(Next);
      if (getName() == "add_include_path")
        addIncludeFolder(Source, Argument);
      else
        Found.push_back(
            {getName().str(), Argument, placeOf(Source.getSourceManager(), Next.getLocation())});
    }
  }

private:
  std::vector<Pragma> &Found;
};

} // namespace

void addClingPragmas(Preprocessor &Source, std::vector<Pragma> &Found) {
  for (const StringRef Name : {"load", "add_library_path", "add_include_path", "optimize"})
    Source.AddPragmaHandler("cling", new ClingPragma(Name, Found));
}

void addIncludeFolder(Preprocessor &Source, StringRef Folder) {
  if (const auto Entry = Source.getFileManager().getOptionalDirectoryRef(Folder, false))
    Source.getHeaderSearchInfo().AddSearchPath(DirectoryLookup(*Entry, SrcMgr::C_User, false),
                                               /*isAngled=*/true);
}

} // namespace curepl
