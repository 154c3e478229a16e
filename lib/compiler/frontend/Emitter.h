// Stands between Sema and Clang's code generator, and makes one IR module for each input.
//
// Code generation waits until the whole input is parsed, because names may still change (see
// Redefinitions.h). Clang's incremental mode is off: it would define static variables again in each
// module that uses them. Here a definition is emitted once, and DefinitionStore remembers it.
#pragma once

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/GlobalDecl.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "llvm/ADT/SetVector.h"
#include <functional>

namespace curepl {

/// One for each symbol that the function has on this side: a constructor has two.
llvm::SmallVector<clang::GlobalDecl, 3> symbolsOf(const clang::FunctionDecl *Function);

class Emitter : public clang::ASTConsumer {
public:
  Emitter(clang::CompilerInstance &Compiler, llvm::LLVMContext &Context);

  /// Emits an inline or static function now, although this input does not use it.
  void require(const clang::FunctionDecl *Function) { Required.push_back(Function); }

  /// The instances of one of the user's templated functions that have been given a body.
  llvm::SmallVector<clang::FunctionDecl *> instancesOf(const clang::FunctionDecl *Pattern) const {
    return llvm::to_vector(Instances.lookup(Pattern->getCanonicalDecl()));
  }
  void await(clang::FunctionDecl *Function) { Awaited.insert(Function); }

  /// Instantiates the templates that earlier code used before they had a body.
  void instantiateAwaited(clang::Sema &Analysis);

  /// Generates code for all that Sema has handed over since the last call; null after an error.
  std::unique_ptr<llvm::Module> emit();

  /// Null for a symbol that the compiler made up.
  const clang::Decl *declarationOf(llvm::StringRef Symbol) const {
    return Generator->GetDeclForMangledName(Symbol);
  }

  void Initialize(clang::ASTContext &Tree) override {
    AST = &Tree;
    Generator->Initialize(Tree);
  }
  bool HandleTopLevelDecl(clang::DeclGroupRef Group) override;
  void HandleInlineFunctionDefinition(clang::FunctionDecl *Function) override;
  void HandleTagDeclDefinition(clang::TagDecl *Tag) override;
  void HandleCXXStaticMemberVarInstantiation(clang::VarDecl *Variable) override;
  void HandleVTable(clang::CXXRecordDecl *Class) override;

private:
  void forward(std::function<void()> Call);
  void emitRequired();
  void noteAwaited(const llvm::Module &Module);

  llvm::LLVMContext &Context;
  clang::ASTContext *AST = nullptr;
  std::unique_ptr<clang::CodeGenerator> Generator;
  bool Emitting = false;
  std::vector<std::function<void()>> Held;
  std::vector<const clang::FunctionDecl *> Required;
  /// The user's functions that emitted code calls and that have no body yet.
  llvm::SetVector<clang::FunctionDecl *> Awaited;
  llvm::DenseMap<const clang::Decl *, llvm::SetVector<clang::FunctionDecl *>> Instances;
};

} // namespace curepl
