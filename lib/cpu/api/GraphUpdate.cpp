// Updates an executable graph from another graph of the same shape. Nodes are paired as the runtime
// documents: first those that nothing follows, then each pair's dependencies in their order.
#include "cpu/api/Graph.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

using Result = cudaGraphExecUpdateResultInfo;

/// Each node of the new graph, with its partner in the old one.
using Pairs = MapVector<const GraphNode *, GraphNode *>;

Result mismatch(cudaGraphExecUpdateResult Why, const GraphNode *At,
                const GraphNode *From = nullptr) {
  return {Why, handleOf(At ? At->Original : nullptr), handleOf(From ? From->Original : nullptr)};
}

template <class Owner> auto exitsOf(Owner &Whole) {
  DenseSet<const GraphNode *> Followed;
  for (const GraphNode &Each : Whole.Nodes)
    for (const Edge &Earlier : Each.Dependencies)
      Followed.insert(Earlier.Node);
  return to_vector(make_pointer_range(make_filter_range(
      Whole.Nodes, [&](const GraphNode &Each) { return !Followed.contains(&Each); })));
}

Result pairNodes(Graph &Old, const Graph &New, Pairs &Into) {
  constexpr cudaGraphExecUpdateResult Reshaped = cudaGraphExecUpdateErrorTopologyChanged;
  if (Old.Nodes.size() != New.Nodes.size())
    return {Reshaped};
  const auto OldExits = exitsOf(Old);
  const auto NewExits = exitsOf(New);
  if (OldExits.size() != NewExits.size())
    return mismatch(Reshaped, NewExits.back());
  DenseSet<const GraphNode *> Taken;
  const auto Pair = [&](const GraphNode *After, GraphNode *Before) {
    const auto [Found, IsNew] = Into.try_emplace(After, Before);
    return IsNew ? Taken.insert(Before).second : Found->second == Before;
  };
  for (const auto [After, Before] : zip(NewExits, OldExits))
    Pair(After, Before);
  for (size_t Index = 0; Index < Into.size(); ++Index) {
    const auto [After, Before] = Into.begin()[Index];
    if (After->Dependencies.size() != Before->Dependencies.size())
      return mismatch(Reshaped, After);
    for (const auto [Earlier, Partner] : zip(After->Dependencies, Before->Dependencies))
      if (!Pair(Earlier.Node, Partner.Node))
        return mismatch(Reshaped, After, Earlier.Node);
  }
  return {};
}

Result compare(Graph &Old, const Graph &New, Pairs &Into);

cudaGraphExecUpdateResult compare(const Task &Old, const Task &New) {
  if (Old.Type != New.Type)
    return cudaGraphExecUpdateErrorNodeTypeChanged;
  if (const auto *Call = std::get_if<KernelCall>(&Old.Details);
      Call && Call->IsCooperative != std::get<KernelCall>(New.Details).IsCooperative)
    return cudaGraphExecUpdateErrorAttributesChanged;
  if (const auto *Fill = std::get_if<cudaMemsetParams>(&Old.Details)) {
    const auto &Next = std::get<cudaMemsetParams>(New.Details);
    const auto Shape = [](const cudaMemsetParams &Of) {
      return std::tie(Of.width, Of.pitch, Of.elementSize);
    };
    if (Fill->height != Next.height || (Fill->height > 1 && Shape(*Fill) != Shape(Next)))
      return cudaGraphExecUpdateErrorParametersChanged;
  }
  Pairs Unused;
  return Old.child() ? compare(*Old.child(), *New.child(), Unused).result
                     : cudaGraphExecUpdateSuccess;
}

Result compare(Graph &Old, const Graph &New, Pairs &Into) {
  if (const Result Paired = pairNodes(Old, New, Into); Paired.result)
    return Paired;
  for (const auto &[After, Before] : Into)
    if (const cudaGraphExecUpdateResult Why = compare(Before->Does, After->Does))
      return mismatch(Why, After);
  return {};
}

/// Only an update of the whole graph may change a copy that is not one line.
bool isChangeableAlone(const Task &Does) {
  const auto *Copy = std::get_if<cudaMemcpy3DParms>(&Does.Details);
  return !Copy || (Copy->extent.width != 0 && Copy->extent.height == 1 && Copy->extent.depth == 1);
}

} // namespace

bool canUpdate(const Task &Old, const Task &New) {
  return isChangeableAlone(Old) && isChangeableAlone(New) &&
         compare(Old, New) == cudaGraphExecUpdateSuccess;
}

Result update(Graph &Old, const Graph &New) {
  Pairs All;
  const Result Compared = compare(Old, New, All);
  if (Compared.result == cudaGraphExecUpdateSuccess)
    for (const auto &[After, Before] : All)
      Before->Does = After->Does;
  return Compared;
}

} // namespace curepl::cpu
