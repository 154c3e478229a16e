// Checks the blocks that one BlockRunner runs for a launch. The kernel's `check` steps call it.
#pragma once

#include "cpu/check/Meetings.h"
#include "cpu/check/SharedHistory.h"

namespace curepl::cpu {

/// What the blocks of a checked launch share.
struct CheckedLaunch {
  const Plan &Code;
  RegisteredMemory Registered;
  std::mutex Lock;
  Findings Found;
};

class BlockChecker {
public:
  BlockChecker(BlockState &State, unsigned Threads);
  /// Hands what it found to the launch.
  ~BlockChecker();

  void startBlock(uint64_t Number);
  Meetings &meetings() { return Met; }

  /// The first operand is a site's index, and the first result goes to BlockState::Out. Further
  /// results go to BlockState::In, from its second place.
  static LaneFunction findFunction(llvm::StringRef Name);

private:
  template <void (BlockChecker::*Method)(uint32_t)>
  static void call(BlockState &State, uint32_t Mask) {
    (State.Checker->*Method)(Mask);
  }
  unsigned siteIndex() const { return State.In[0][0]; }
  const Site &site() const { return Code.Sites[siteIndex()]; }
  unsigned firstThread() const { return State.Running->Thread[3]; }

  /// Takes an address, then for a write a token, then the values or the size. Gives the address to
  /// use, then for a read a token for each element.
  void access(uint32_t Mask);
  /// Takes and gives an address and a stride.
  void matrix(uint32_t Mask);
  void use(uint32_t Mask) { useTokens(State.In[1], Mask); }
  void fence(uint32_t Mask);
  void commitCopies(uint32_t Mask);
  void awaitCopies(uint32_t Mask);
  void enterBarrier(uint32_t Mask) { Met.enter(siteIndex(), firstThread(), Mask); }
  void rejoin(uint32_t Mask) { Met.rejoin(siteIndex(), firstThread(), Mask); }
  /// Takes a member mask and the token of what the lane offers.
  void enterWarp(uint32_t Mask);
  /// Takes a member mask and the lanes that are present. Gives the tokens that those offered.
  void leaveWarp(uint32_t Mask);

  bool accessTogether(const Lanes &Addresses, uint32_t Mask);
  void accessAlone(uint64_t Address, int Lane);
  void giveTokens(const Site &At, SharedHistory::Access Made, int Lane);
  void useTokens(const Lanes &Given, uint32_t Mask);
  void accessShared(const Site &At, const SharedHistory::Access &Made, int Lane);
  bool storeValues(const Site &At, uint32_t Offset, int Lane);
  uint64_t addressFor(const Site &At, Bounds::Target Found, uint64_t Given);
  void joinIfCollective(uint32_t Mask);

  BlockState &State;
  CheckedLaunch &Launch;
  const Plan &Code;
  Reporter Report{Code, State};
  Bounds Limits{Code, State, Launch.Registered, Report};
  Clocks Order;
  SharedHistory History;
  Meetings Met;
  /// By thread.
  std::vector<uint32_t> OfferedTokens;
};

} // namespace curepl::cpu
