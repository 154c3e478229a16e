// Lets a class or variable template be specialised again for the same arguments. A specialisation
// has no name to hide and takes no ABI tag, so Redefinitions' usual means do not work on it.
#pragma once

#include "clang/AST/DeclTemplate.h"

namespace curepl {

class Specialisations {
public:
  static bool canWithdraw(const clang::NamedDecl *Declaration);

  /// Before parsing: takes it, and its instances, out of its template's tables.
  void withdraw(clang::NamedDecl *Old);

  /// After parsing: gives what may replace a withdrawn one symbols of its own.
  void add(llvm::ArrayRef<clang::NamedDecl *> Declarations, unsigned Input);

  /// The mangler reads the tags of a specialisation's template, so while code is generated a tagged
  /// copy of the template stands in.
  void setTagged(bool Tagged);

private:
  llvm::DenseSet<const clang::Decl *> AffectedTemplates;
  /// Each gives one specialisation its tagged or its real template.
  std::vector<std::function<void(bool Tagged)>> Switches;
};

} // namespace curepl
