// Lets an input define again what an earlier one defined.
//
// Sema reports a clash while it parses, too late to mend. So a first attempt collects the earlier
// declarations that the errors point at, and a second attempt moves them out of the way first.
// Whatever takes an earlier name gets an ABI tag, and with it symbols of its own.
#pragma once

#include "compiler/frontend/Emitter.h"
#include "compiler/frontend/Specialisations.h"
#include "compiler/frontend/UserDeclarations.h"
#include "compiler/ir/ParsedInput.h"
#include "protocol/CompilerMessages.h"
#include "clang/AST/Mangle.h"
#include "llvm/ADT/DenseSet.h"

namespace curepl {

class Redefinitions {
public:
  Redefinitions(clang::ASTContext &AST, Emitter &Code, bool Allowed)
      : AST(AST), Code(Code), Allowed(Allowed), Mangler(AST.createMangleContext()) {}

  /// See mendClash.
  std::optional<Amendment> mend(const clang::Diagnostic &Note, unsigned ErrorID) const;

  const UserDeclarations &earlier() const { return Earlier; }

  /// Before parsing.
  void displace(llvm::ArrayRef<Amendment> Amendments, unsigned Input);

  /// After parsing without error: names the new declarations and pairs functions with new bodies.
  std::vector<Rebinding> settle(llvm::ArrayRef<clang::NamedDecl *> Declarations, unsigned Input);

  /// After settling: one sentence for each shadowed declaration that earlier code still uses.
  std::vector<std::string> takeShadowingNotes() { return std::exchange(Notes, {}); }

  /// Set while code is generated.
  void setTagged(bool Tagged) { Specialised.setTagged(Tagged); }

private:
  /// A function's body or a static member's initialiser, taken away.
  struct Reopened {
    clang::DeclaratorDecl *Definition;
    clang::Stmt *Contents;
    bool WasDefaulted = false;
  };

  void hide(clang::NamedDecl *Declaration);
  void hideGlobalName(llvm::StringRef Name);
  void hideNamesakes(const clang::TagDecl *Tag);
  void reopen(clang::DeclaratorDecl *Definition);
  void settleReopened(const Reopened &Old, unsigned Input, std::vector<Rebinding> &Rebindings);
  void redirectAliases(const clang::NamedDecl *Old,
                       llvm::ArrayRef<clang::NamedDecl *> Declarations);
  void noteRemainingUsers(const clang::NamedDecl *Shadowed);
  std::vector<std::string> symbolNames(const clang::FunctionDecl *Function);
  void rebind(llvm::ArrayRef<std::string> OldSymbols, const clang::FunctionDecl *New,
              std::vector<Rebinding> &Rebindings);

  clang::ASTContext &AST;
  Emitter &Code;
  bool Allowed;
  std::unique_ptr<clang::MangleContext> Mangler;
  UserDeclarations Earlier;
  Specialisations Specialised;
  /// The names that `using` declarations have brought into namespaces.
  std::vector<clang::UsingShadowDecl *> Aliases;
  /// Every name that was ever hidden; anything declared with one needs a tag.
  llvm::DenseSet<clang::DeclarationName> ReusedNames;
  llvm::DenseSet<const clang::Decl *> Superseded;
  /// Of the current input.
  std::vector<clang::NamedDecl *> Hidden;
  std::vector<Reopened> ReopenedDefinitions;
  std::vector<std::string> Notes;
};

} // namespace curepl
