#include "cpu/api/Fatbinary.h"

#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace llvm::support::endian;

namespace curepl::cpu {
namespace {

constexpr uint16_t PtxEntry = 1;
constexpr uint16_t CubinEntry = 2;

/// `.nv.info` is a list of attributes: a format, a kind, and two bytes that hold a value or a size.
void readRegisterCounts(StringRef Cubin, StringMap<int> &Counts) {
  constexpr char SizedFormat = 4;
  constexpr char RegisterCount = 0x2f;
  const auto File = expectedToOptional(object::ELF64LEObjectFile::create({Cubin, "cubin"}));
  if (!File)
    return;
  for (const object::SectionRef &Section : File->sections()) {
    if (expectedToOptional(Section.getName()) != StringRef(".nv.info"))
      continue;
    for (StringRef Rest = expectedToOptional(Section.getContents()).value_or(""); Rest.size() >= 12;
         Rest = Rest.substr(4 + (Rest[0] == SizedFormat ? read16le(Rest.data() + 2) : 0))) {
      if (Rest[0] != SizedFormat || Rest[1] != RegisterCount)
        continue;
      object::DataRefImpl Symbol = File->symbol_begin()->getRawDataRefImpl();
      Symbol.d.b = read32le(Rest.data() + 4);
      if (const auto Name = expectedToOptional(object::SymbolRef(Symbol, &*File).getName()))
        Counts[*Name] = static_cast<int>(read32le(Rest.data() + 8));
    }
  }
}

} // namespace

FatbinaryContents readFatbinary(const char *Image) {
  FatbinaryContents Contents;
  // The file and each entry start with a header that gives its own size and that of what follows.
  const char *Entry = Image + read16le(Image + 6);
  for (const char *End = Entry + read64le(Image + 8); Entry < End;) {
    const StringRef Payload(Entry + read32le(Entry + 4), read64le(Entry + 8));
    if (read16le(Entry) == PtxEntry)
      Contents.Ptx = Payload.split('\0').first;
    else if (read16le(Entry) == CubinEntry)
      readRegisterCounts(Payload, Contents.RegisterCounts);
    Entry = Payload.end();
  }
  return Contents;
}

} // namespace curepl::cpu
