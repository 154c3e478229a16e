// An index of what earlier inputs declared, outside system headers and function bodies.
#pragma once

#include "clang/AST/Decl.h"
#include "llvm/ADT/StringMap.h"

namespace curepl {

/// The named declarations in and under the given ones, in order, down to class members.
std::vector<clang::NamedDecl *> userDeclarationsIn(llvm::ArrayRef<clang::Decl *> Roots);

/// Whether no lookup finds it, as after a later input has taken its name.
inline bool isHidden(const clang::NamedDecl *Declaration) {
  return Declaration->getIdentifierNamespace() == 0;
}

class UserDeclarations {
public:
  void add(llvm::ArrayRef<clang::NamedDecl *> Declarations);

  /// Null if nothing is declared there. A parameter stands for its function.
  clang::NamedDecl *at(clang::SourceLocation Location) const { return ByLocation.lookup(Location); }

  /// A key means the same declaration to both compilers, and after a replay.
  std::string keyOf(const clang::NamedDecl *Added) const { return Keys.lookup(Added).str(); }
  clang::NamedDecl *find(llvm::StringRef Key) const { return ByKey.lookup(Key); }

  /// The functions, classes, templates and variables whose text names the declaration.
  llvm::ArrayRef<const clang::NamedDecl *> usersOf(const clang::NamedDecl *Declaration) const;

private:
  void addKey(clang::NamedDecl *Declaration);

  llvm::DenseMap<clang::SourceLocation, clang::NamedDecl *> ByLocation;
  llvm::StringMap<clang::NamedDecl *> ByKey;
  llvm::DenseMap<const clang::NamedDecl *, llvm::StringRef> Keys;
  llvm::DenseMap<const clang::Decl *, llvm::SmallVector<const clang::NamedDecl *, 1>> Users;
};

} // namespace curepl
