#include "session/Backtrace.h"

#include "support/LibraryHeaders.h"
#include "support/SymbolNames.h"
#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Object/ELFObjectFile.h"

using namespace llvm;

namespace curepl {
namespace {

/// Line tables name only the functions that take part in inlining.
std::string functionAt(const object::ObjectFile &Object, const object::SectionRef &Section,
                       uint64_t Offset) {
  for (const object::ELFSymbolRef Symbol : cast<object::ELFObjectFileBase>(Object).symbols())
    if (Section.containsSymbol(Symbol) && Offset - cantFail(Symbol.getValue()) < Symbol.getSize())
      return sourceName(cantFail(Symbol.getName()));
  return {};
}

void describeFrame(const CodeAddress &Frame, StringRef Bytes, std::vector<std::string> &Lines) {
  const auto Object = expectedToOptional(object::ObjectFile::createObjectFile({Bytes, "input"}));
  if (!Object)
    return;
  const auto Section = find_if((*Object)->sections(), [&](const object::SectionRef &Each) {
    return expectedToOptional(Each.getName()) == StringRef(Frame.Section);
  });
  if (Section == (*Object)->section_end())
    return;

  const DILineInfoSpecifier Wanted(DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath,
                                   DINameKind::ShortName);
  const DIInliningInfo Inlined = DWARFContext::create(**Object)->getInliningInfoForAddress(
      {Frame.Offset, Section->getIndex()}, Wanted);
  for (unsigned Index = 0; Index < Inlined.getNumberOfFrames(); ++Index) {
    const DILineInfo &Place = Inlined.getFrame(Index);
    // The frames of library templates between the user's own are rarely of interest.
    if (Place.FileName == DILineInfo::BadString || isLibraryHeader(Place.FileName))
      continue;
    std::string Line = "  at " + Place.FileName;
    if (Place.Line != 0)
      Line += ":" + std::to_string(Place.Line) + ":" + std::to_string(Place.Column);
    const bool IsOutermost = Index + 1 == Inlined.getNumberOfFrames();
    const std::string Name =
        IsOutermost ? functionAt(**Object, *Section, Frame.Offset) : Place.FunctionName;
    if (!Name.empty() && !StringRef(Name).starts_with("__"))
      Line += " in " + Name;
    Lines.push_back(Line);
  }
}

} // namespace

std::string describeBacktrace(const std::vector<CodeAddress> &Frames,
                              function_ref<StringRef(unsigned Input)> ObjectOf) {
  std::vector<std::string> Lines;
  for (const CodeAddress &Frame : Frames)
    describeFrame(Frame, ObjectOf(Frame.Input), Lines);

  std::string Text;
  for (auto Line = Lines.begin(); Line != Lines.end();) {
    const auto Next =
        std::find_if(Line, Lines.end(), [&](const auto &Other) { return Other != *Line; });
    Text += "\n" + *Line + (Next - Line > 1 ? " (repeated)" : "");
    Line = Next;
  }
  return Text;
}

} // namespace curepl
