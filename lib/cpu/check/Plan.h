// What the checks of a running kernel know about its code.
//
// A checked kernel calls the checker through `check` steps, whose first source is a site's index.
// It sees its shared variables far apart, so that an overrun of one cannot land in the next, and
// each check turns such an address into the real one.
#pragma once

#include "cpu/flow/Program.h"
#include <string>

namespace curepl::cpu {

inline constexpr unsigned NoSite = ~0U;
/// How many elements of a vector access a check takes values for, or gives tokens for.
inline constexpr unsigned CheckedElements = 4;

/// An instruction that is checked.
struct Site {
  enum class Action : uint8_t {
    Read,
    Write,
    /// Reads and writes atomically.
    Update,
    /// Only the address matters, as for an mbarrier.
    Touch,
    Barrier,
    WarpOperation,
    Other,
  };

  Action Does = Action::Other;
  /// An index into Plan::Places.
  unsigned Place = 0;

  ptx::Space Space = ptx::Space::Generic;
  /// Zero if the check is given the size.
  unsigned Size = 0;
  unsigned Alignment = 1;
  unsigned Elements = 1;
  /// The lanes whose addresses count.
  uint32_t Lanes = UINT32_MAX;
  /// For wmma: how many rows of that size there are, and the bits in each unit of their stride.
  unsigned Rows = 0;
  unsigned StrideBits = 0;
  bool IsAtomic = false;
  bool IsCompareAndSwap = false;
  bool Acquires = false;
  bool Releases = false;
  /// It releases only in a thread that has passed a fence.
  bool NeedsFence = false;
  /// The check is given what is stored.
  bool HasValues = false;
  /// A write that is not done until its thread waits for it.
  bool IsAsynchronous = false;
  /// The whole warp does it together.
  bool IsCollective = false;
  /// What it reads must have been set.
  bool NeedsValue = false;

  /// A barrier that all threads must reach at this very place.
  bool IsAligned = false;
  /// The site at which threads that went round this one meet those that did not.
  unsigned Rejoin = NoSite;
};

struct Plan {
  std::vector<Site> Sites;
  /// Such as "input_line_3:7".
  std::vector<std::string> Places;
  /// In the order of their addresses. Dynamic shared memory is the last.
  std::vector<SharedVariable> Shared;
  bool UsesShared = false;
  /// No access to shared memory is smaller than two to this power.
  unsigned CellShift = 2;
};

} // namespace curepl::cpu
