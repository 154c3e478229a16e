#include "compiler/frontend/UserFiles.h"

#include "support/Limits.h"
#include "clang/Basic/FileManager.h"
#include "clang/Lex/HeaderSearch.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace curepl {
namespace {

// FileManager remembers a file for good, so an edited header would be read stale, and it offers no
// way to drop one. An explicit instantiation may name private members.
void dropFromCache(FileManager &Files, FileEntryRef File);
template <auto ByName, auto ByIdentity> struct CacheAccess {
  friend void dropFromCache(FileManager &Files, FileEntryRef File) {
    (Files.*ByIdentity).erase(File.getUniqueID());
    // The entries live in an arena, so earlier source locations keep theirs.
    for (auto &Entry : llvm::make_early_inc_range(Files.*ByName))
      if (Entry.second && &FileEntryRef(Entry).getFileEntry() == &File.getFileEntry())
        (Files.*ByName).remove(&Entry);
  }
};
template struct CacheAccess<&FileManager::SeenFileEntries, &FileManager::UniqueRealFiles>;

void forget(Preprocessor &Source, FileEntryRef File) {
  const IdentifierInfo *Guard =
      Source.getHeaderSearchInfo().getFileInfo(File).getControllingMacro(nullptr);
  if (Guard && Guard->hasMacroDefinition())
    Source.appendMacroDirective(const_cast<IdentifierInfo *>(Guard),
                                new (Source.getPreprocessorAllocator()) UndefMacroDirective(
                                    Source.getMacroInfo(Guard)->getDefinitionEndLoc()));
  dropFromCache(Source.getFileManager(), File);
}

} // namespace

bool UserFiles::hasChanged(StringRef Path, StringRef Contents, const CompileInput &Input) {
  if (Input.Replay && !Snapshots->exists(Path))
    return false;
  const auto Now = getBufferForFile(Path);
  return !Now || (*Now)->getBuffer() != Contents || Path == Input.Reload;
}

void UserFiles::beginInput(Preprocessor &Source, const CompileInput &Input) {
  FirstSourceEntry = Source.getSourceManager().local_sloc_entry_size();
  if (!StringRef(Input.Text).contains("include"))
    return;
  Snapshots = std::make_unique<llvm::vfs::InMemoryFileSystem>();
  if (const llvm::ErrorOr<std::string> Folder = getCurrentWorkingDirectory())
    std::ignore = Snapshots->setCurrentWorkingDirectory(*Folder);
  for (const FileSnapshot &File : Input.Files)
    Snapshots->addFile(File.Path, 0,
                       llvm::MemoryBuffer::getMemBufferCopy(File.Contents, File.Path));

  for (auto &Entry : llvm::make_early_inc_range(Known))
    if (hasChanged(Entry.first(), Entry.second.Contents, Input)) {
      forget(Source, Entry.second.Entry);
      Known.erase(Entry.first());
    }
}

std::vector<FileSnapshot> UserFiles::endInput(const SourceManager &Sources) {
  std::vector<FileSnapshot> Read;
  for (unsigned Index = FirstSourceEntry; Index < Sources.local_sloc_entry_size(); ++Index) {
    const SrcMgr::SLocEntry &Entry = Sources.getLocalSLocEntry(Index);
    if (!Entry.isFile() || Entry.getFile().getFileCharacteristic() != SrcMgr::C_User)
      continue;
    const SrcMgr::ContentCache &Cache = Entry.getFile().getContentCache();
    const std::optional<StringRef> Contents = Cache.getBufferDataIfLoaded();
    if (Cache.OrigEntry && !Cache.BufferOverridden && Contents &&
        Known.try_emplace(Cache.OrigEntry->getName(), Header{*Cache.OrigEntry, *Contents}).second)
      Read.push_back({Cache.OrigEntry->getName().str(), Contents->str()});
  }
  // Clang keeps pointers into the snapshots that it has read.
  if (Snapshots && !Read.empty())
    Retired.push_back(std::move(Snapshots));
  Snapshots.reset();
  return Read;
}

llvm::ErrorOr<llvm::vfs::Status> UserFiles::status(const Twine &Path) {
  if (Snapshots)
    if (auto Snapshot = Snapshots->status(Path))
      return Snapshot;
  return ProxyFileSystem::status(Path);
}

llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> UserFiles::openFileForRead(const Twine &Path) {
  if (Snapshots)
    if (auto Snapshot = Snapshots->openFileForRead(Path))
      return Snapshot;
  auto File = ProxyFileSystem::openFileForRead(Path);
  // Clang reads a file to its end before it looks at it, and /dev/zero has none.
  if (const auto Kind = File ? (*File)->status() : File.getError();
      Kind && !Kind->getName().ends_with(".pch") && Kind->getName() != "/dev/null" &&
      (Kind->getSize() > MaxSourceFileSize ||
       Kind->getType() == llvm::sys::fs::file_type::character_file))
    return std::make_error_code(std::errc::file_too_large);
  return File;
}

SourceLines userLinesIn(const SourceManager &Sources) {
  SourceLines Lines;
  for (unsigned Index = 1; Index < Sources.local_sloc_entry_size(); ++Index) {
    const SrcMgr::SLocEntry &Entry = Sources.getLocalSLocEntry(Index);
    if (!Entry.isFile() || Entry.getFile().getFileCharacteristic() != SrcMgr::C_User)
      continue;
    const StringRef Text = Entry.getFile().getContentCache().getBufferDataIfLoaded().value_or("");
    for (const StringRef Line : llvm::split(Text, '\n')) {
      const PresumedLoc Place = Sources.getPresumedLoc(
          SourceLocation::getFromRawEncoding(Entry.getOffset() + (Line.data() - Text.data())));
      // The last line of an input is ours, and the next one may have its number.
      if (Place.isValid() && !Line.trim().empty())
        Lines[(Place.getFilename() + (":" + Twine(Place.getLine()))).str()] = Line.trim();
    }
  }
  return Lines;
}

} // namespace curepl
