// What the checks find: one report for each faulty place in a launch.
#pragma once

#include "cpu/check/Plan.h"
#include "cpu/run/Abi.h"
#include <map>
#include <mutex>

namespace curepl::cpu {

class Findings {
public:
  enum class Kind : uint8_t { BadRead, BadWrite, Misaligned, Barrier, WarpMask, Race, UnsetRead };

  /// What makes two faults the same. The places are indices into Plan::Places.
  struct Fault {
    Kind What;
    unsigned Place;
    unsigned OtherPlace = 0;

    auto operator<=>(const Fault &) const = default;
  };
  struct Text {
    std::string Title;
    std::vector<std::string> Details;
  };
  /// A block's number, and a thread's in that block.
  using Culprit = std::pair<uint64_t, unsigned>;

  /// The lowest culprit is the one that is described, so the order of blocks does not matter.
  void add(const Fault &Found, Culprit By, llvm::function_ref<Text()> Describe, uint64_t Count = 1);
  void merge(const Findings &Other);
  std::vector<std::string> reports(llvm::StringRef KernelName) const;

private:
  struct Entry {
    Culprit By;
    Text Described;
    uint64_t Count = 0;
  };
  std::map<Fault, Entry> Entries;
};

/// Holds the reports of finished launches until they are shown, up to a limit.
class Reports {
public:
  void add(std::vector<std::string> Added);
  std::vector<std::string> take();

private:
  std::mutex Lock;
  /// With how many launches gave each.
  std::vector<std::pair<std::string, uint64_t>> Kept;
  uint64_t Dropped = 0;
};

/// Adds findings on behalf of the block that is running.
class Reporter {
public:
  Reporter(const Plan &Code, const BlockState &State) : Code(Code), State(State) {}

  void add(Findings::Kind What, const Site &At, unsigned Thread,
           llvm::function_ref<Findings::Text()> Describe) {
    Found.add({What, At.Place}, {BlockNumber, Thread}, Describe);
  }
  const std::string &place(const Site &At) const { return Code.Places[At.Place]; }
  /// "at input_line_3:7 by thread (1,0,0) of block (2,0,0)"
  std::string placeAndThread(const Site &At, unsigned Thread) const;

  Findings Found;
  uint64_t BlockNumber = 0;

private:
  const Plan &Code;
  const BlockState &State;
};

} // namespace curepl::cpu
