#include "compiler/device/Listing.h"

#include "support/Descriptor.h"
#include "support/Error.h"
#include "support/SymbolNames.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/AssemblyAnnotationWriter.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FormattedStream.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"
#include <csignal>
#include <map>
#include <sys/mman.h>

using namespace llvm;

namespace curepl {
namespace {

std::string withoutSpaces(StringRef Text) {
  std::string Compact = Text.str();
  std::erase(Compact, ' ');
  return Compact;
}

/// Writes a source line as a comment when the code comes to it.
class Commenter {
public:
  Commenter(const SourceLines &Lines, StringRef Mark) : Lines(Lines), Mark(Mark) {}

  std::string at(const Twine &Place) {
    const auto Found = Lines.find(Place.str());
    if (Found == Lines.end() || std::exchange(Last, &*Found) == &*Found)
      return {};
    return (Mark + " " + Found->first() + ": " + Found->second + "\n").str();
  }

private:
  const SourceLines &Lines;
  StringRef Mark;
  const void *Last = nullptr;
};

std::string placeOf(const DILocation *Location) {
  return Location ? (Location->getFilename() + ":" + Twine(Location->getLine())).str() : "";
}

struct IrComments : AssemblyAnnotationWriter {
  void emitInstructionAnnot(const Instruction *Each, formatted_raw_ostream &Out) override {
    Out << Above.lookup(Each);
  }

  DenseMap<const Instruction *, std::string> Above;
};

} // namespace

SymbolSet findFunctions(DefinitionStore &Store, StringRef Name) {
  Name.consume_front("::");
  const std::string Wanted = withoutSpaces(Name);
  const StringRef Bare = Name.take_front(Name.find_first_of("<(")).trim();
  const Regex Named("^([^(<]*[ *&:])?" + Regex::escape(Bare) + "($|[(<])");
  // A shadowed function has the name of the one that took its place, which comes later.
  std::map<std::string, Symbol *> BySignature;
  for (Symbol *Each : Store.definedFunctions()) {
    const std::string Full = sourceName(Each->Name);
    if (Named.match(Full) && withoutSpaces(Full).find(Wanted) != std::string::npos)
      BySignature[Full] = Each;
  }
  return {from_range, make_second_range(BySignature)};
}

std::string annotateIr(Module &Unit, const SourceLines &Lines) {
  Commenter Comments(Lines, "  ;");
  IrComments Writer;
  for (const Function &Body : Unit)
    for (const Instruction &Each : instructions(Body))
      Writer.Above[&Each] = Comments.at(placeOf(Each.getDebugLoc()));
  StripDebugInfo(Unit);
  std::string Text;
  raw_string_ostream Out(Text);
  for (const GlobalVariable &Variable : Unit.globals())
    Out << Variable << '\n';
  for (const Function &Body : Unit)
    if (!Body.isDeclaration())
      Body.print(Out, &Writer);
  return Text;
}

std::string annotatePtx(StringRef Ptx, const SourceLines &Lines) {
  const Regex File("^\t\\.file\t([0-9]+) \"(\\./)?(.*)\"");
  const Regex Place("^\t\\.loc\t([0-9]+) ([0-9]+)");
  const Regex Noise("^(//|[ \t]*(//.*|\\.section.*)?$|\\$L__(tmp|func_))");
  SmallVector<StringRef> Match;
  StringMap<StringRef> Files;
  for (const StringRef Line : split(Ptx, '\n'))
    if (File.match(Line, &Match))
      Files[Match[1]] = Match[3];

  Commenter Comments(Lines, "\t//");
  std::string Text;
  for (const StringRef Line : split(Ptx.split("\t.file\t").first, '\n'))
    if (Place.match(Line, &Match))
      Text += Comments.at(Files[Match[1]] + ":" + Match[2]);
    else if (!Noise.match(Line))
      Text += (Line + "\n").str();
  return Text;
}

Expected<std::string> disassemble(StringRef Cubin, const std::string &Disassembler,
                                  const SourceLines &Lines) {
  if (Disassembler.empty())
    return failure("showing machine code needs nvdisasm, which is not in the CUDA toolkit's bin");
  const Descriptor Input(memfd_create("cubin", 0));
  const Descriptor Output(memfd_create("listing", 0));
  const auto PathOf = [](const Descriptor &File) {
    return "/proc/self/fd/" + std::to_string(File.get());
  };
  raw_fd_ostream(Input.get(), /*shouldClose=*/false) << Cubin;
  // A compiler that has forked ignores its children, and could not wait for this one.
  std::signal(SIGCHLD, SIG_DFL);
  const int Status = sys::ExecuteAndWait(
      Disassembler, {Disassembler, "--print-code", "--print-line-info", PathOf(Input)},
      std::nullopt, {std::nullopt, PathOf(Output), std::nullopt});
  const auto Listing = MemoryBuffer::getFile(PathOf(Output));
  if (Status != 0 || !Listing)
    return failure(Disassembler + " failed");

  const Regex Place("//## File \"(\\./)?([^\"]*)\", line ([0-9]+)");
  const Regex Code("^ +/\\*[0-9a-f]+\\*/|^\\.L_[^ ]*:$");
  Commenter Comments(Lines, "        //");
  std::string Text;
  for (StringRef Line : split((*Listing)->getBuffer(), '\n')) {
    if (SmallVector<StringRef> Match; Place.match(Line, &Match))
      Text += Comments.at(Match[2] + ":" + Match[3]);
    else if (Line.consume_front(".text."))
      Text += sourceName(Line.rtrim(':')) + ":\n";
    else if (Code.match(Line) && !Line.ends_with("NOP;"))
      Text += (Line + "\n").str();
  }
  return Text;
}

} // namespace curepl
