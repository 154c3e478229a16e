#include "cpu/flow/Order.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace {

/// A block, with only the edges that stay in a region.
struct Node {
  unsigned Index = 0;
  SmallVector<const Node *, 2> Successors;
};

} // namespace

template <> struct llvm::GraphTraits<const Node *> {
  using NodeRef = const Node *;
  using ChildIteratorType = const NodeRef *;
  static NodeRef getEntryNode(NodeRef Entry) { return Entry; }
  // NOLINTBEGIN(readability-identifier-naming)
  static ChildIteratorType child_begin(NodeRef From) { return From->Successors.begin(); }
  static ChildIteratorType child_end(NodeRef From) { return From->Successors.end(); }
  // NOLINTEND(readability-identifier-naming)
};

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
    forEachStep(Code, [this](const Step &Each) {
      forEachUse(Each, [this](unsigned Register) { IsRead.set(Register); });
    });
  }

  Blocks run() {
    place(0, to_vector(seq<unsigned>(Code.Blocks.size())));
    return std::move(Placed);
  }

private:
  /// The strongly connected parts of the region, last first. The block by which a part was
  /// entered is its last.
  std::vector<Blocks> findComponents(unsigned Entry, ArrayRef<unsigned> Region) const {
    DenseMap<unsigned, Node> Nodes;
    for (const unsigned Index : Region)
      Nodes[Index].Index = Index;
    for (Node &Each : make_second_range(Nodes))
      for (const unsigned Next : Code.Blocks[Each.Index].Successors)
        if (Next != ExitBlock && Nodes.contains(Next))
          Each.Successors.push_back(&Nodes.at(Next));

    std::vector<Blocks> Components;
    const Node *Start = &Nodes.at(Entry);
    for (const auto &Found : make_range(scc_begin(Start), scc_end(Start)))
      append_range(Components.emplace_back(),
                   map_range(Found, [](const Node *Each) { return Each->Index; }));
    return Components;
  }

  void place(unsigned Entry, ArrayRef<unsigned> Region) {
    const std::vector<Blocks> Components = findComponents(Entry, Region);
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
           (Each.is("ld") && isSeenByOthers(Each));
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
    place(Header, Body);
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
