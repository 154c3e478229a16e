#include "executor/jit/JitMemory.h"

#include "support/Descriptor.h"
#include "support/Error.h"
#include "llvm/ExecutionEngine/JITLink/JITLink.h"
#include <atomic>
#include <sys/mman.h>

using namespace llvm;

// libgcc's name.
extern "C" void registerFrames(const void *Section) asm("__register_frame");

namespace curepl {
namespace {

// Together within the 2 GiB that x86-64 code can address directly.
constexpr size_t CodeSize = size_t{512} << 20;
constexpr size_t DataSize = size_t{1024} << 20;
constexpr size_t TrapSize = 16;

} // namespace

class JitMemory::Allocation final : public InFlightAlloc {
public:
  Allocation(JitMemory &Owner, jitlink::LinkGraph &Graph) : Owner(Owner), Graph(Graph) {}

  void abandon(OnAbandonedFunction OnAbandoned) override { OnAbandoned(Error::success()); }

  void finalize(OnFinalizedFunction OnFinalized) override {
    if (const jitlink::Section *Frames = Graph.findSectionByName(".eh_frame"))
      if (const jitlink::SectionRange Range(*Frames); !Range.empty())
        registerFrames(Range.getStart().toPtr<const void *>());
    for (const jitlink::Section &Each : Graph.sections())
      if (const jitlink::SectionRange Range(Each); Each.getName().starts_with(ConstructorSection))
        Owner.Constructors.insert(Owner.Constructors.end(), Range.getStart().toPtr<void (**)()>(),
                                  Range.getEnd().toPtr<void (**)()>());
    OnFinalized(FinalizedAlloc(orc::ExecutorAddr()));
  }

private:
  JitMemory &Owner;
  jitlink::LinkGraph &Graph;
};

Expected<std::unique_ptr<JitMemory>> JitMemory::create() {
  const Descriptor File(memfd_create("curepl-code", MFD_CLOEXEC));
  if (!File || ftruncate(File.get(), CodeSize) != 0)
    return systemFailure("cannot create memory for code");
  void *Whole = mmap(nullptr, CodeSize + DataSize, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  void *Alias = mmap(nullptr, CodeSize, PROT_READ | PROT_WRITE, MAP_SHARED, File.get(), 0);
  if (Whole == MAP_FAILED || Alias == MAP_FAILED ||
      mmap(Whole, CodeSize, PROT_READ | PROT_EXEC, MAP_SHARED | MAP_FIXED, File.get(), 0) != Whole)
    return systemFailure("cannot map memory for code");

  std::unique_ptr<JitMemory> Memory(new JitMemory);
  Memory->Code = {static_cast<char *>(Whole), CodeSize};
  Memory->Data = {static_cast<char *>(Whole) + CodeSize, DataSize};
  Memory->CodeAlias = static_cast<char *>(Alias);
  return Memory;
}

Expected<char *> JitMemory::Region::take(size_t Bytes, Align Alignment) {
  const size_t Offset = Used + offsetToAlignedAddr(Start + Used, Alignment);
  if (Offset > Size || Bytes > Size - Offset)
    return failure("the session has used its " + Twine(Size >> 20) + " MiB for code or variables");
  Used = Offset + Bytes;
  return Start + Offset;
}

void JitMemory::allocate(const jitlink::JITLinkDylib *, jitlink::LinkGraph &Graph,
                         OnAllocatedFunction OnAllocated) {
  jitlink::BasicLayout Layout(Graph);
  std::unique_lock Lock(SpansLock);
  for (auto &[Group, Segment] : Layout.segments()) {
    const bool IsData = (Group.getMemProt() & orc::MemProt::Write) != orc::MemProt::None;
    const size_t Size = Segment.ContentSize + Segment.ZeroFillSize;
    Expected<char *> Start = (IsData ? Data : Code).take(Size, Segment.Alignment);
    if (!Start)
      return OnAllocated(Start.takeError());
    Segment.Addr = orc::ExecutorAddr::fromPtr(*Start);
    Segment.WorkingMem = IsData ? *Start : writable(*Start);
    if (IsData)
      DataSpans.push_back({Segment.Addr.getValue(), Segment.Addr.getValue() + Size, CurrentInput});
  }
  if (Error Failed = Layout.apply())
    return OnAllocated(std::move(Failed));

  for (const jitlink::Section &Section : Graph.sections())
    if (const jitlink::SectionRange Range(Section);
        !Range.empty() && Section.getName().starts_with(".text"))
      CodeSpans.push_back({Range.getStart().getValue(), Range.getEnd().getValue(), CurrentInput,
                           Section.getName().str()});
  if (Sections.empty())
    for (const jitlink::Section &Section : Graph.sections())
      Sections[Section.getName()] = jitlink::SectionRange(Section).getStart().getValue();
  Lock.unlock();
  OnAllocated(std::make_unique<Allocation>(*this, Graph));
}

void JitMemory::deallocate(std::vector<FinalizedAlloc> Allocations, OnDeallocatedFunction OnDone) {
  for (FinalizedAlloc &Each : Allocations)
    Each.release();
  OnDone(Error::success());
}

Expected<char *> JitMemory::allocateTrap() {
  Expected<char *> Trap = Code.take(TrapSize, Align(TrapSize));
  if (Trap)
    std::memcpy(writable(*Trap), "\x0f\x0b", 2); // ud2
  return Trap;
}

uint64_t JitMemory::writeJump(char *Entry, const void *Target) {
  uint64_t Old = 0;
  std::memcpy(&Old, Entry, sizeof Old);
  char Jump[TrapSize];
  std::memcpy(Jump, &Old, sizeof Old);
  if (holdsCode(reinterpret_cast<uintptr_t>(Target))) {
    Jump[0] = '\xe9'; // jmp rel32
    const auto Distance = static_cast<int32_t>(static_cast<const char *>(Target) - (Entry + 5));
    std::memcpy(Jump + 1, &Distance, sizeof Distance);
  } else {
    // Only a trap is sent to a library, and it has room for the address.
    std::memcpy(writable(Entry) + 8, static_cast<const void *>(&Target), sizeof Target);
    std::memcpy(Jump, "\xff\x25\x02\0\0", 6); // jmp *2(%rip)
  }
  uint64_t New = 0;
  std::memcpy(&New, Jump, sizeof New);
  restore(Entry, New);
  return Old;
}

void JitMemory::restore(char *Entry, uint64_t Bytes) {
  // One store, as another thread may be calling the function.
  std::atomic_ref(*reinterpret_cast<uint64_t *>(writable(Entry))).store(Bytes);
}

void JitMemory::allowBreakpoints() const {
  mprotect(Code.Start, Code.Size, PROT_READ | PROT_WRITE | PROT_EXEC);
}

bool JitMemory::holdsCode(uintptr_t Address) const {
  return Address - reinterpret_cast<uintptr_t>(Code.Start) < Code.Size;
}

const JitMemory::Span *JitMemory::find(const std::deque<Span> &Spans, uintptr_t Address) const {
  const std::scoped_lock Lock(SpansLock);
  // Newest first: that is where a new destructor's object is.
  for (const Span &Each : reverse(Spans))
    if (Address >= Each.Start && Address < Each.End)
      return &Each;
  return nullptr;
}

std::optional<CodeAddress> JitMemory::locate(uintptr_t Address) const {
  if (const Span *Found = find(CodeSpans, Address))
    return CodeAddress{Found->Input, Found->Section, Address - Found->Start};
  return std::nullopt;
}

std::optional<unsigned> JitMemory::ownerOfData(const void *Address) const {
  if (const Span *Found = find(DataSpans, reinterpret_cast<uintptr_t>(Address)))
    return Found->Input;
  return std::nullopt;
}

} // namespace curepl
