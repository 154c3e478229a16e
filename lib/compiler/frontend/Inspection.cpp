#include "compiler/frontend/Inspection.h"

#include "compiler/frontend/Documentation.h"
#include "compiler/frontend/UserDeclarations.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/RecordLayout.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace clang;

namespace curepl {
namespace {

using Lines = std::vector<std::string>;

/// Calls `Visit` for each declaration in a namespace or class that lookup can still find.
void forEachVisible(const DeclContext *Scope, bool WithSystem,
                    llvm::function_ref<void(const NamedDecl *)> Visit) {
  const SourceManager &Sources = Scope->getParentASTContext().getSourceManager();
  for (const Decl *Each : Scope->decls()) {
    if (Each->isImplicit() || (!WithSystem && Sources.isInSystemHeader(Each->getLocation())))
      continue;
    const auto *Named = dyn_cast<NamedDecl>(Each);
    if (Named && isHidden(Named))
      continue;
    if (Named)
      Visit(Named);
    if (isa<NamespaceDecl, LinkageSpecDecl, CXXRecordDecl>(Each))
      forEachVisible(cast<DeclContext>(Each), WithSystem, Visit);
  }
}

PresumedLoc placeOf(const Decl *Declaration) {
  return Declaration->getASTContext().getSourceManager().getPresumedLoc(Declaration->getLocation());
}

std::string placeColumns(const Decl *Declaration) {
  const PresumedLoc Place = placeOf(Declaration);
  return llvm::formatv("{0,-15}{1,4}", llvm::sys::path::filename(Place.getFilename()),
                       Place.getLine());
}

void describeMembers(const CXXRecordDecl *Class, Lines &Result) {
  const ASTContext &AST = Class->getASTContext();
  const ASTRecordLayout &Layout = AST.getASTRecordLayout(Class);
  const PresumedLoc Place = placeOf(Class);
  Result.push_back(llvm::formatv("SIZE: {0} FILE: {1} LINE: {2}", Layout.getSize().getQuantity(),
                                 Place.getFilename(), Place.getLine()));
  Result.emplace_back("List of member variables:");
  for (const FieldDecl *Field : Class->fields())
    Result.push_back(llvm::formatv("{0} {1,-10:x} {2}: {3}", placeColumns(Field),
                                   Layout.getFieldOffset(Field->getFieldIndex()) / 8,
                                   getAccessSpelling(Field->getAccess()), declarationText(Field)));
  Result.emplace_back("List of member functions:");
  for (const CXXMethodDecl *Method : Class->methods())
    if (!Method->isImplicit())
      Result.push_back(llvm::formatv("{0} {1}: {2}", placeColumns(Method),
                                     getAccessSpelling(Method->getAccess()),
                                     declarationText(Method)));
}

void describeClass(const CXXRecordDecl *Class, bool WithMembers, Lines &Result) {
  std::string Line = llvm::formatv("{0}     {1,-7} {2}", placeColumns(Class), Class->getKindName(),
                                   Class->getQualifiedNameAsString());
  for (const CXXBaseSpecifier &Base : Class->bases())
    Line += llvm::formatv("{0} {1} {2}", &Base == Class->bases_begin() ? " :" : ",",
                          getAccessSpelling(Base.getAccessSpecifier()),
                          Base.getType().getAsString(Class->getASTContext().getPrintingPolicy()));
  Result.push_back(Line);
  if (WithMembers && !Class->isDependentType())
    describeMembers(Class, Result);
}

void describe(const NamedDecl *Declaration, StringRef Command, Lines &Result) {
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Declaration)) {
    if (Command.equals_insensitive("class") && Class->isThisDeclarationADefinition())
      describeClass(Class, Command == "Class", Result);
  } else if (isa<VarDecl>(Declaration) && Command == "g") {
    Result.push_back(placeColumns(Declaration) + " (address: NA) " + declarationText(Declaration));
  } else if (isa<TypedefNameDecl>(Declaration) && Command == "typedef") {
    Result.push_back(placeColumns(Declaration) + " " + declarationText(Declaration));
  }
}

Lines listFiles(const SourceManager &Sources, bool WithTotals) {
  std::set<std::string> Paths;
  uint64_t Bytes = 0;
  for (const auto &Entry : llvm::make_range(Sources.fileinfo_begin(), Sources.fileinfo_end()))
    if (Paths.insert("  " + Entry.first.getName().str()).second)
      Bytes += Entry.first.getSize();
  Lines Result{"Parsed:"};
  if (WithTotals)
    Result.insert(Result.begin(), llvm::formatv("{0} files, {1} bytes", Paths.size(), Bytes));
  llvm::append_range(Result, Paths);
  return Result;
}

Lines listNamespaces(const ASTContext &AST) {
  Lines Result{"List of namespaces"};
  forEachVisible(AST.getTranslationUnitDecl(), true, [&](const NamedDecl *Each) {
    const std::string Name = Each->getQualifiedNameAsString();
    if (isa<NamespaceDecl>(Each) && !StringRef(Name).contains("__") &&
        !llvm::is_contained(Result, Name))
      Result.push_back(Name);
  });
  return Result;
}

} // namespace

Lines inspect(ASTContext &AST, StringRef Command, StringRef Name) {
  if (Command.starts_with("file"))
    return listFiles(AST.getSourceManager(), Command == "fileEx");
  if (Command == "namespace")
    return listNamespaces(AST);

  Lines Result;
  forEachVisible(AST.getTranslationUnitDecl(), !Name.empty(), [&](const NamedDecl *Each) {
    if (Name.empty() || (Each->getIdentifier() && Name.ends_with(Each->getName()) &&
                         Each->getQualifiedNameAsString() == Name))
      describe(Each, Command, Result);
  });
  if (!Result.empty() || Name.empty())
    return Result;
  if (Command == "typedef")
    return {"Type " + Name.str() + " is not defined"};
  return {(Command == "g" ? "Variable " : "Class ") + Name.str() + " not found"};
}

} // namespace curepl
