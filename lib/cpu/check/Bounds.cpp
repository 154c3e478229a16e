#include "cpu/check/Bounds.h"

#include "cpu/run/Services.h"
#include "support/SymbolNames.h"
#include "support/Tables.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

using Use = Arena::Use;

/// A static variable's name has its function's in front.
std::string variableName(StringRef Symbol) {
  const std::string Name = sourceName(Symbol);
  const size_t Scope = Name.rfind("::");
  return "'" + (Scope == std::string::npos ? Name : Name.substr(Scope + 2)) + "'";
}

std::string nameOf(const SharedVariable &Variable) {
  return Variable.Name.empty() ? "dynamic shared memory"
                               : "shared variable " + variableName(Variable.Name);
}

std::string nameOf(const Arena::Allocation &Memory) {
  if (Memory.Kind == Use::Symbol)
    return "variable " + variableName(Memory.Name);
  return Memory.Kind == Use::Managed  ? "a managed allocation"
         : Memory.Kind == Use::Pinned ? "a pinned allocation"
         : Memory.Kind == Use::Heap   ? "an allocation from the device heap"
                                      : "a device allocation";
}

std::string describeOffset(int64_t Offset, StringRef Name, uint64_t Size) {
  return formatv("byte {0} of {1} ({2})", Offset, Name, counted(Size, "byte"));
}

} // namespace

StringRef nameOfAccess(const Site &At) {
  if (At.IsAsynchronous)
    return "asynchronous write";
  return At.Does == Site::Action::Read     ? "read"
         : At.Does == Site::Action::Update ? "atomic update"
                                           : "write";
}

Bounds::Bounds(const Plan &Code, const BlockState &State, const RegisteredMemory &Registered,
               Reporter &Report)
    : Code(Code), State(State), Memory(State.Host->Memory), Registered(Registered), Report(Report),
      Variables(Code.Shared), BySite(Code.Sites.size()) {
  Variables.back().Size = State.DynamicSharedSize;
}

unsigned Bounds::nearestVariable(int64_t Address) const {
  const auto Distance = [Address](const SharedVariable &Each) {
    const int64_t Offset = Address - static_cast<int64_t>(Each.Address);
    return std::max(-Offset, Offset - static_cast<int64_t>(Each.Size));
  };
  return std::ranges::min_element(Variables, {}, Distance) - Variables.begin();
}

Bounds::Target Bounds::findShared(Recent &Last, int64_t Address, uint64_t Size) const {
  const auto Holds = [&] {
    return Range{Variables[Last.Variable].Address, Variables[Last.Variable].Size}.holds(Address,
                                                                                        Size);
  };
  if (!Holds()) {
    if (Range{ReservedSharedOffset, ReservedSharedSize}.holds(Address, Size))
      return {Target::Reserved, static_cast<uint32_t>(Address)};
    Last.Variable = nearestVariable(Address);
    if (!Holds())
      return {};
  }
  const SharedVariable &Within = Variables[Last.Variable];
  return {Target::Shared, static_cast<uint32_t>(Address - Within.Address + Within.Offset)};
}

Bounds::Range Bounds::rangeAround(uint64_t Address) const {
  const auto *Pointer = reinterpret_cast<const char *>(Address);
  if (const std::optional<Arena::Allocation> Found = Memory.find(Pointer)) {
    const auto Start = reinterpret_cast<uint64_t>(Found->Start);
    const bool IsOpen = Found->Kind != Use::Internal || Found->Start == State.Parameters ||
                        Found->Start == State.Local || Start == State.Workspace;
    return {Start, IsOpen ? Found->Size : 0};
  }
  auto After = Registered.upper_bound(Pointer);
  if (After == Registered.begin())
    return {};
  --After;
  return {reinterpret_cast<uint64_t>(After->first), After->second};
}

bool Bounds::isGlobal(Recent &Last, uint64_t Address, uint64_t Size) const {
  const uint64_t Releases = Memory.releaseCount();
  if (Last.Releases == Releases && Last.Global.holds(Address, Size))
    return true;
  Last.Releases = Releases;
  Last.Global = rangeAround(Address);
  return Last.Global.holds(Address, Size);
}

std::optional<int64_t> Bounds::sharedAddress(const Site &At, uint64_t Address) const {
  if (At.Space == ptx::Space::Shared)
    return static_cast<int32_t>(Address);
  if (At.Space == ptx::Space::Generic && State.isShared(Address))
    return Address - reinterpret_cast<uint64_t>(State.Shared);
  return std::nullopt;
}

Bounds::Target Bounds::locate(unsigned SiteIndex, uint64_t Address, uint64_t Size) {
  if (const std::optional<int64_t> Shared = sharedAddress(Code.Sites[SiteIndex], Address))
    return findShared(BySite[SiteIndex], *Shared, Size);
  return {isGlobal(BySite[SiteIndex], Address, Size) ? Target::Global : Target::Bad};
}

Bounds::Target Bounds::check(unsigned SiteIndex, unsigned Thread, uint64_t Address, uint64_t Size) {
  const Site &At = Code.Sites[SiteIndex];
  const Target Found = locate(SiteIndex, Address, Size);
  if (Found.Kind != Target::Bad && (Address & (At.Alignment - 1)) == 0)
    return Found;
  report(At, Thread, Address, Size, Found.Kind != Target::Bad);
  return {};
}

void Bounds::report(const Site &At, unsigned Thread, uint64_t Address, uint64_t Size,
                    bool IsWithin) {
  const Findings::Kind What = IsWithin                        ? Findings::Kind::Misaligned
                              : At.Does == Site::Action::Read ? Findings::Kind::BadRead
                                                              : Findings::Kind::BadWrite;
  Report.add(What, At, Thread, [&]() -> Findings::Text {
    StringRef Fault = IsWithin ? "misaligned" : "out-of-bounds";
    std::string Where = formatv("address {0:x}, which is in no allocation", Address);
    const auto *Pointer = reinterpret_cast<const char *>(Address);
    const std::optional<int64_t> Shared = sharedAddress(At, Address);
    if (Shared) {
      const SharedVariable &Near = Variables[nearestVariable(*Shared)];
      Where = describeOffset(*Shared - static_cast<int64_t>(Near.Address), nameOf(Near), Near.Size);
    } else if (const std::optional<Arena::Allocation> Near = Memory.findNearest(Pointer)) {
      Where = describeOffset(Memory.Window.forHost(Pointer) - Memory.Window.forHost(Near->Start),
                             nameOf(*Near), Near->Size);
      if (Near->IsFreed) {
        Fault = "use-after-free";
        Where += " that was freed";
      }
    }
    return {formatv("{0} {1} of {2} memory", Fault, nameOfAccess(At), Shared ? "shared" : "global"),
            {formatv("{0} of {1} {2}", nameOfAccess(At), counted(Size, "byte"),
                     Report.placeAndThread(At, Thread)),
             "at " + Where}};
  });
}

std::string Bounds::describeShared(uint32_t Offset) const {
  const SharedVariable &Within = *find_if(
      Variables, [&](const SharedVariable &Each) { return Offset - Each.Offset < Each.Size; });
  return describeOffset(static_cast<int64_t>(Offset - Within.Offset), nameOf(Within), Within.Size);
}

} // namespace curepl::cpu
