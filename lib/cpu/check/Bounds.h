// Decides whether an access lies within one allocation or shared variable, and reports it if not.
#pragma once

#include "cpu/check/Findings.h"
#include "cpu/run/Arena.h"

namespace curepl::cpu {

/// The size of each range that cudaHostRegister has opened, by its start.
using RegisteredMemory = std::map<const char *, size_t>;

class Bounds {
public:
  Bounds(const Plan &Code, const BlockState &State, const RegisteredMemory &Registered,
         Reporter &Report);

  struct Target {
    enum Form : uint8_t { Bad, Global, Shared, Reserved };
    Form Kind = Bad;
    /// For the last two, the real offset.
    uint32_t Offset = 0;
  };
  /// Does not look at alignment, and reports nothing.
  Target locate(unsigned SiteIndex, uint64_t Address, uint64_t Size);
  Target check(unsigned SiteIndex, unsigned Thread, uint64_t Address, uint64_t Size);

  /// "byte 8 of shared variable 'tile' (64 bytes)", for a real offset.
  std::string describeShared(uint32_t Offset) const;
  /// The end of the shared memory that the launch has.
  uint64_t sharedEnd() const { return Variables.back().Offset + Variables.back().Size; }

private:
  struct Range {
    uint64_t Start = 0;
    uint64_t Size = 0;

    bool holds(uint64_t Address, uint64_t Bytes) const {
      return Address - Start < Size && Bytes <= Size - (Address - Start);
    }
  };
  /// What a site used last.
  struct Recent {
    Range Global;
    uint64_t Releases = 0;
    unsigned Variable = 0;
  };

  /// Nothing for an address in global memory.
  std::optional<int64_t> sharedAddress(const Site &At, uint64_t Address) const;
  Target findShared(Recent &Last, int64_t Address, uint64_t Size) const;
  unsigned nearestVariable(int64_t Address) const;
  bool isGlobal(Recent &Last, uint64_t Address, uint64_t Size) const;
  Range rangeAround(uint64_t Address) const;
  void report(const Site &At, unsigned Thread, uint64_t Address, uint64_t Size, bool IsWithin);

  const Plan &Code;
  const BlockState &State;
  const Arena &Memory;
  const RegisteredMemory &Registered;
  Reporter &Report;
  /// The plan's, with the launch's dynamic size.
  std::vector<SharedVariable> Variables;
  std::vector<Recent> BySite;
};

/// "read", "write" and so on.
llvm::StringRef nameOfAccess(const Site &At);

} // namespace curepl::cpu
