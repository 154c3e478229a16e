// Remembers who last used each part of a block's shared memory, to find races and unset reads.
#pragma once

#include "cpu/check/Bounds.h"
#include "cpu/check/Clocks.h"
#include <span>

namespace curepl::cpu {

class SharedHistory {
public:
  SharedHistory(const Plan &Code, const Bounds &Limits, const Clocks &Order, Reporter &Report,
                unsigned Threads);
  void startBlock();

  struct Access {
    unsigned SiteIndex;
    unsigned Thread;
    uint32_t Offset;
    uint32_t Size;
  };
  /// Returns whether all the bytes hold values.
  bool read(const Access &Made) {
    bool HasRaced = false;
    bool IsSet = true;
    for (Cell &Each : cellsOf(Made)) {
      HasRaced = HasRaced || findRace(Each.Writes, Made, Each);
      IsSet &= Each.holdsValue();
      record(Each.Reads, Made, Order.now());
    }
    return IsSet;
  }
  /// `KeepsValue` if it stores the bytes that are there.
  void write(const Access &Made, uint32_t Token, bool KeepsValue);
  /// Zero if any of the bytes holds a value; see Tokens.
  uint32_t tokenFor(const Access &Made);
  /// Reports the read behind a token.
  void use(uint32_t Token, const Site &At);

  void commitCopies(unsigned Thread);
  /// Ends the thread's asynchronous writes, but for that many of the latest groups.
  void awaitCopies(unsigned Thread, uint64_t GroupsLeft);

private:
  /// Aligned so that it is written and copied as one word.
  struct alignas(8) Stamp {
    uint32_t Time;
    uint32_t Thread : 10;
    uint32_t SiteIndex : 22;
  };
  /// The latest, one by another lane, and one by another warp. Whichever of a block's and a warp's
  /// barriers is missing, one of these shows it.
  using Stamps = std::array<Stamp, 3>;
  struct Cell {
    Stamps Writes;
    Stamps Reads;
    /// Atomic writes would push it out of the others before one of them raced with it.
    Stamp PlainWrite;
    uint32_t Token;

    bool holdsValue() const { return Writes[0].Time != 0 && Token == 0; }
  };
  struct UnsetRead {
    Access Made;
    bool IsReported = false;
  };
  struct Copies {
    /// With the number of the group that each is in.
    std::vector<std::pair<Access, uint64_t>> Unfinished;
    uint64_t Group = 0;
  };

  std::span<Cell> cellsOf(const Access &Made) {
    return {&Cells[Made.Offset >> Code.CellShift], ((Made.Size - 1) >> Code.CellShift) + 1};
  }
  static void record(Stamps &Into, const Access &Made, uint32_t Time) {
    if (const unsigned Latest = Into[0].Thread; Latest != Made.Thread)
      Into[Latest / WarpSize == Made.Thread / WarpSize ? 1 : 2] = Into[0];
    Into[0] = {Time, Made.Thread, Made.SiteIndex};
  }
  bool findRace(const Stamps &Earlier, const Access &Made, const Cell &In) {
    return !Order.isBeforeAll(Earlier[0].Time) && findRecentRace(Earlier, Made, In);
  }
  bool findRecentRace(const Stamps &Earlier, const Access &Made, const Cell &In);
  void reportRace(const Stamp &Earlier, const Access &Made, const Cell &In);

  const Plan &Code;
  const Bounds &Limits;
  const Clocks &Order;
  Reporter &Report;
  std::vector<Cell> Cells;
  /// A token is the complement of an index, so that the greater of two is the earlier read.
  std::vector<UnsetRead> UnsetReads;
  std::vector<Copies> CopiesByThread;
};

} // namespace curepl::cpu
