#include "cpu/flow/Order.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

using Blocks = std::vector<unsigned>;

/// So that a lane with nothing left to do exits, and no other waits for it.
void skipEmptyBlocks(Program &Code) {
  for (Block &Each : Code.Blocks) {
    if (Each.mayPark())
      continue;
    for (unsigned &Next : Each.Successors)
      // The limit is for an endless loop of empty blocks.
      for (int Hops = 0; Hops < 16 && Next != ExitBlock && Code.Blocks[Next].Steps.empty() &&
                         Code.Blocks[Next].End == Block::Ending::Jump;
           ++Hops)
        Next = Code.Blocks[Next].Successors[0];
  }
}

class Orderer {
public:
  explicit Orderer(Program &Code) : Code(Code), IsRead(Code.RegisterBits.size()) {
    const auto Mark = [this](const Step &Each) {
      forEachUse(Each, [this](unsigned Register) { IsRead.set(Register); });
    };
    for (const Block &Each : Code.Blocks) {
      for_each(Each.Steps, Mark);
      Mark(Each.Last);
    }
  }

  Blocks run() {
    DenseSet<unsigned> All;
    for (unsigned Index = 0; Index < Code.Blocks.size(); ++Index)
      All.insert(Index);
    place(0, All);
    return std::move(Placed);
  }

private:
  /// The strongly connected parts of the region, last first. The block by which a part was
  /// entered is its last. This is Tarjan's algorithm without recursion.
  std::vector<Blocks> findComponents(unsigned Entry, DenseSet<unsigned> Region) {
    struct Visit {
      unsigned Index;
      unsigned Lowest;
      size_t NextEdge = 0;
    };
    std::vector<Blocks> Components;
    Blocks Open{Entry};
    DenseMap<unsigned, unsigned> Position{{Entry, 0}};
    for (std::vector<Visit> Path{{Entry, 0}}; !Path.empty();) {
      Visit &Top = Path.back();
      const auto &Successors = Code.Blocks[Top.Index].Successors;
      if (Top.NextEdge < Successors.size()) {
        const unsigned Next = Successors[Top.NextEdge++];
        if (Next == ExitBlock || !Region.contains(Next))
          continue;
        const auto [Known, IsNew] = Position.try_emplace(Next, Open.size());
        Top.Lowest = std::min(Top.Lowest, Known->second);
        if (IsNew) {
          Open.push_back(Next);
          Path.push_back({Next, Known->second});
        }
        continue;
      }
      const Visit Done = Top;
      Path.pop_back();
      if (Done.Lowest < Position[Done.Index]) {
        Path.back().Lowest = std::min(Path.back().Lowest, Done.Lowest);
        continue;
      }
      Blocks &Component = Components.emplace_back();
      for (; Open.size() > Done.Lowest; Open.pop_back()) {
        Component.push_back(Open.back());
        Region.erase(Open.back());
      }
    }
    return Components;
  }

  void place(unsigned Entry, DenseSet<unsigned> Region) {
    const std::vector<Blocks> Components = findComponents(Entry, std::move(Region));
    for (const Blocks &Component : reverse(Components)) {
      const unsigned First = Component.back();
      if (Component.size() > 1 || is_contained(Code.Blocks[First].Successors, First))
        placeLoop(First, Component);
      else
        Placed.push_back(First);
    }
  }

  /// Whether another thread's progress can change what the step reads.
  bool polls(const Step &Each) const {
    if (Each.is("atom"))
      return IsRead.test(Each.Results[0]);
    return Each.is("nanosleep", "mbarrier", "membar", "fence") ||
           (Each.is("ld") && (Each.has("volatile") || Each.has("acquire") || Each.has("relaxed") ||
                              Each.has("cv") || Each.has("cg")));
  }

  unsigned addBlock(Block Added) {
    Code.Blocks.push_back(std::move(Added));
    return Code.Blocks.size() - 1;
  }

  void placeLoop(unsigned Header, const Blocks &Body) {
    const unsigned Latch = addBlock({.Successors = {Header}});
    bool Polls = false;
    for (const unsigned Index : Body) {
      llvm::replace(Code.Blocks[Index].Successors, Header, Latch);
      Polls |= any_of(Code.Blocks[Index].Steps, [this](const Step &Each) { return polls(Each); });
    }
    place(Header, {Body.begin(), Body.end()});
    Placed.push_back(Latch);
    if (!Polls)
      return;
    // Lanes resume at a block of their own, so that the header needs no other way in.
    const unsigned Resume = addBlock({.Successors = {Header}});
    Code.Blocks[Latch] = {.End = Block::Ending::Poll, .Successors = {Resume}};
    Placed.push_back(Resume);
  }

  Program &Code;
  BitVector IsRead;
  Blocks Placed;
};

} // namespace

void orderBlocks(Program &Code) {
  skipEmptyBlocks(Code);
  const Blocks Order = Orderer(Code).run();
  Blocks NewIndex(Code.Blocks.size());
  for (const auto &[Position, Index] : enumerate(Order))
    NewIndex[Index] = Position;

  std::vector<Block> Ordered;
  for (const unsigned Index : Order)
    for (unsigned &Next : Ordered.emplace_back(std::move(Code.Blocks[Index])).Successors)
      Next = Next == ExitBlock ? Next : NewIndex[Next];
  Code.Blocks = std::move(Ordered);
}

} // namespace curepl::cpu
