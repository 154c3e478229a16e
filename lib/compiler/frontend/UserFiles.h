// The user's own headers change while a session runs. An input sees them as they are now, and its
// replay sees them as they were then.
#pragma once

#include "compiler/ir/SourceLines.h"
#include "protocol/CompilerMessages.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace curepl {

class UserFiles : public llvm::vfs::ProxyFileSystem {
public:
  UserFiles() : ProxyFileSystem(llvm::vfs::getRealFileSystem()) {}

  /// Makes Clang forget the headers that have changed, guards and all.
  void beginInput(clang::Preprocessor &Source, const CompileInput &Input);

  /// The user's headers that the input read.
  std::vector<FileSnapshot> endInput(const clang::SourceManager &Sources);

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &Path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine &Path) override;

private:
  bool hasChanged(llvm::StringRef Path, llvm::StringRef Contents, const CompileInput &Input);

  struct Header {
    clang::FileEntryRef Entry;
    llvm::StringRef Contents;
  };
  llvm::StringMap<Header> Known;
  /// During a replay.
  std::unique_ptr<llvm::vfs::InMemoryFileSystem> Snapshots;
  std::vector<std::unique_ptr<llvm::vfs::InMemoryFileSystem>> Retired;
  unsigned FirstSourceEntry = 0;
};

SourceLines userLinesIn(const clang::SourceManager &Sources);

} // namespace curepl
