#include "cpu/check/BlockChecker.h"

#include "cpu/run/LaneFunctions.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/MathExtras.h"
#include <cstring>

using namespace llvm;

namespace curepl::cpu {

using Action = Site::Action;
using Target = Bounds::Target;

BlockChecker::BlockChecker(BlockState &State, unsigned Threads)
    : State(State), Launch(*State.Checked), Code(Launch.Code), Order(Threads),
      History(Code, Limits, Order, Report, Threads), Met(Code, Order, Report, Threads),
      OfferedTokens(Threads) {}

BlockChecker::~BlockChecker() {
  const std::scoped_lock Guard(Launch.Lock);
  Launch.Found.merge(Report.Found);
}

void BlockChecker::startBlock(uint64_t Number) {
  Report.BlockNumber = Number;
  Order.startBlock();
  History.startBlock();
  Met.startBlock();
}

/// A bad access goes to scratch memory instead, where a read or an update finds zeros.
uint64_t BlockChecker::addressFor(const Site &At, Target Found, uint64_t Given) {
  if (Found.Kind == Target::Global)
    return Given;
  if (Found.Kind == Target::Bad) {
    Found.Offset = At.Does == Action::Read ? ScratchOffset : ScratchOffset + ScratchSize / 2;
    if (At.Does == Action::Update)
      std::memset(State.Shared + Found.Offset, 0, At.Size);
  }
  return At.Space == ptx::Space::Shared ? Found.Offset
                                        : reinterpret_cast<uint64_t>(State.Shared + Found.Offset);
}

/// Does the store early, so that the next lane can compare its own. Returns whether nothing
/// changed.
bool BlockChecker::storeValues(const Site &At, uint32_t Offset, int Lane) {
  const size_t Size = At.Size / At.Elements;
  bool IsSame = true;
  for (size_t Index = 0; Index < At.Elements; ++Index) {
    char *Place = State.Shared + Offset + Index * Size;
    const uint64_t &Value = State.In[3 + Index][Lane];
    IsSame &= std::memcmp(Place, &Value, Size) == 0;
    std::memcpy(Place, &Value, Size);
  }
  return IsSame;
}

void BlockChecker::giveTokens(const Site &At, SharedHistory::Access Made, int Lane) {
  Made.Size /= At.Elements;
  for (unsigned Index = 0; Index < std::min(At.Elements, CheckedElements); ++Index) {
    State.In[1 + Index][Lane] = History.tokenFor(Made);
    Made.Offset += Made.Size;
  }
}

inline void BlockChecker::accessShared(const Site &At, const SharedHistory::Access &Made,
                                       int Lane) {
  if (At.Does == Action::Read) {
    if (!History.read(Made) && At.NeedsValue)
      giveTokens(At, Made, Lane);
  } else if (At.Does == Action::Write) {
    History.write(Made, State.In[2][Lane], At.HasValues && storeValues(At, Made.Offset, Lane));
  } else if (At.Does == Action::Update) {
    if (At.NeedsValue)
      History.use(History.tokenFor(Made), At);
    History.write(Made, 0, false);
  }
}

void BlockChecker::joinIfCollective(uint32_t Mask) {
  if (site().IsCollective)
    Order.joinLanes(firstThread(), Mask);
}

/// The usual case, in which one look at the bounds serves for all lanes.
bool BlockChecker::accessTogether(const Lanes &Addresses, uint32_t Mask) {
  const unsigned Index = siteIndex();
  const Site &At = site();
  if (At.Size == 0 || At.Acquires || At.Releases)
    return false;
  uint64_t Lowest = UINT64_MAX, Highest = 0, AnyBits = 0;
  forEachLane(Mask, [&](int Lane) {
    Lowest = std::min(Lowest, Addresses[Lane]);
    Highest = std::max(Highest, Addresses[Lane]);
    AnyBits |= Addresses[Lane];
  });
  const Target Found =
      Limits.locate(Index, Lowest, SaturatingAdd<uint64_t>(Highest - Lowest, At.Size));
  if (Found.Kind == Target::Bad || (AnyBits & (At.Alignment - 1)) != 0)
    return false;

  const uint64_t Shift = addressFor(At, Found, Lowest) - Lowest;
  std::ranges::transform(Addresses, State.Out.begin(),
                         [Shift](uint64_t Each) { return Each + Shift; });
  const unsigned First = firstThread();
  if (Found.Kind == Target::Shared)
    forEachLane(Mask, [&](int Lane) {
      const uint32_t Offset = Found.Offset + (Addresses[Lane] - Lowest);
      accessShared(At, {Index, First + Lane, Offset, At.Size}, Lane);
    });
  else if (At.Does == Action::Write)
    useTokens(State.In[2], Mask);
  return true;
}

void BlockChecker::accessAlone(uint64_t Address, int Lane) {
  const Site &At = site();
  const unsigned Thread = firstThread() + Lane;
  const auto Size = static_cast<uint32_t>(At.Size != 0 ? At.Size : State.In[3][Lane]);
  const Target Found = Size == 0 ? Target() : Limits.check(siteIndex(), Thread, Address, Size);
  State.Out[Lane] = addressFor(At, Found, Address);
  const uint64_t Object = Found.Kind == Target::Global ? Address : Found.Offset;
  if (At.Acquires)
    Order.acquire(Thread, Object);
  if (Found.Kind == Target::Shared)
    accessShared(At, {siteIndex(), Thread, Found.Offset, Size}, Lane);
  else if (At.Does == Action::Write)
    useTokens(State.In[2], 1U << Lane);
  if (At.Releases && (!At.NeedsFence || Order.hasFencedSinceBarrier(Thread)))
    Order.release(Thread, Object);
}

void BlockChecker::access(uint32_t Mask) {
  const Site &At = site();
  const Lanes Addresses = State.In[1];
  if (At.Does == Action::Read && At.NeedsValue)
    std::fill_n(&State.In[1], std::min(At.Elements, CheckedElements), Lanes{});
  if (!accessTogether(Addresses, Mask & At.Lanes))
    forEachLane(Mask & At.Lanes, [&](int Lane) { accessAlone(Addresses[Lane], Lane); });
  joinIfCollective(Mask);
}

/// The layout of a fragment is not specified, so the warp's first lane stands for all of it.
void BlockChecker::matrix(uint32_t Mask) {
  const Site &At = site();
  const int Lane = std::countr_zero(Mask);
  const unsigned Thread = firstThread() + Lane;
  const uint64_t Start = State.In[1][Lane];
  const uint64_t Stride = static_cast<uint32_t>(State.In[2][Lane]);
  State.In[2][Lane] = 0;
  joinIfCollective(Mask);
  // The last row comes first, so that the first row's target is the one that is left.
  Target Found;
  for (unsigned Row = At.Rows; Row-- > 0;) {
    Found = Limits.check(siteIndex(), Thread, Start + Row * Stride * At.StrideBits / 8, At.Size);
    if (Found.Kind == Target::Bad)
      break;
    if (Found.Kind == Target::Shared)
      accessShared(At, {siteIndex(), Thread, Found.Offset, At.Size}, Lane);
  }
  joinIfCollective(Mask);
  State.Out.fill(addressFor(At, Found, Start));
  State.In[1].fill(Found.Kind == Target::Bad ? 0 : Stride);
}

void BlockChecker::useTokens(const Lanes &Given, uint32_t Mask) {
  forEachLane(Mask, [&](int Lane) {
    if (const uint32_t Token = Given[Lane])
      History.use(Token, site());
  });
}

void BlockChecker::fence(uint32_t Mask) {
  forEachLane(Mask, [&](int Lane) { Order.fence(firstThread() + Lane); });
}

void BlockChecker::commitCopies(uint32_t Mask) {
  forEachLane(Mask, [&](int Lane) { History.commitCopies(firstThread() + Lane); });
}

void BlockChecker::awaitCopies(uint32_t Mask) {
  forEachLane(Mask,
              [&](int Lane) { History.awaitCopies(firstThread() + Lane, State.In[1][Lane]); });
}

void BlockChecker::enterWarp(uint32_t Mask) {
  Met.enterWarp(siteIndex(), firstThread(), Mask, State.In[1]);
  forEachLane(Mask, [&](int Lane) { OfferedTokens[firstThread() + Lane] = State.In[2][Lane]; });
}

void BlockChecker::leaveWarp(uint32_t Mask) {
  const uint32_t Present = State.In[2][std::countr_zero(Mask)];
  Met.leaveWarp(firstThread(), Mask, State.In[1], Present);
  State.Out = {};
  forEachLane(Present, [&](int Lane) { State.Out[Lane] = OfferedTokens[firstThread() + Lane]; });
}

LaneFunction BlockChecker::findFunction(StringRef Name) {
  return StringSwitch<LaneFunction>(Name)
      .Case("access", call<&BlockChecker::access>)
      .Case("matrix", call<&BlockChecker::matrix>)
      .Case("use", call<&BlockChecker::use>)
      .Case("fence", call<&BlockChecker::fence>)
      .Case("commitCopies", call<&BlockChecker::commitCopies>)
      .Case("awaitCopies", call<&BlockChecker::awaitCopies>)
      .Case("enterBarrier", call<&BlockChecker::enterBarrier>)
      .Case("rejoin", call<&BlockChecker::rejoin>)
      .Case("enterWarp", call<&BlockChecker::enterWarp>)
      .Case("leaveWarp", call<&BlockChecker::leaveWarp>)
      .Default(nullptr);
}

} // namespace curepl::cpu
