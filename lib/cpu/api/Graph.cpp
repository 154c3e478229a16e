#include "cpu/api/Graph.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace curepl::cpu {

std::shared_ptr<Graph> Task::child() const {
  const auto *Found = std::get_if<std::shared_ptr<Graph>>(&Details);
  return Found ? *Found : nullptr;
}

std::shared_ptr<OrderedAllocation> Task::memory() const {
  const auto *Found = std::get_if<std::shared_ptr<OrderedAllocation>>(&Details);
  return Found ? *Found : nullptr;
}

bool Edge::canLeadTo(const Task &Later) const {
  if (bits() == 0)
    return true;
  if (Node->Does.Type != cudaGraphNodeTypeKernel || Data.to_port != 0 ||
      any_of(Data.reserved, std::identity()))
    return false;
  const bool IsAtLaunch = Data.from_port == cudaGraphKernelNodePortLaunchCompletion;
  if (Data.type == cudaGraphDependencyTypeDefault)
    return IsAtLaunch;
  return Data.type == cudaGraphDependencyTypeProgrammatic &&
         Later.Type == cudaGraphNodeTypeKernel &&
         (IsAtLaunch || Data.from_port == cudaGraphKernelNodePortProgrammatic);
}

const Edge *findEdge(const Edges &All, const GraphNode *Node) {
  const auto Found = std::ranges::find(All, Node, &Edge::Node);
  return Found == All.end() ? nullptr : &*Found;
}

std::shared_ptr<Graph> Graph::clone() const {
  auto Copy = std::make_shared<Graph>();
  DenseMap<const GraphNode *, GraphNode *> Twins;
  for (const GraphNode &Each : Nodes) {
    GraphNode *Twin = Twins[&Each] = Copy->add(Each.Does, Each.Dependencies);
    Twin->Original = &Each;
    Twin->IsEnabled = Each.IsEnabled;
    if (const std::shared_ptr<Graph> Child = Each.Does.child())
      Twin->Does = Child->asChild();
  }
  for (GraphNode &Each : Copy->Nodes)
    for (Edge &Earlier : Each.Dependencies)
      Earlier.Node = Twins[Earlier.Node];
  return Copy;
}

Task Graph::asChild() const {
  const std::shared_ptr<Graph> Copy = clone();
  Copy->IsChild = true;
  return {.Type = cudaGraphNodeTypeGraph, .Details = Copy};
}

const GraphNode *Graph::sort() {
  SetVector<const GraphNode *, std::vector<const GraphNode *>> Placed;
  const auto IsPlaced = [&](const Edge &Earlier) { return Placed.contains(Earlier.Node); };
  for (size_t Before = ~size_t{0}; std::exchange(Before, Placed.size()) != Placed.size();)
    for (const GraphNode &Each : Nodes)
      if (all_of(Each.Dependencies, IsPlaced))
        Placed.insert(&Each);
  for (const GraphNode &Each : Nodes)
    if (!Placed.contains(&Each) || (Each.Does.child() && Each.Does.child()->sort()))
      return &Each;
  Order = Placed.takeVector();
  return nullptr;
}

GraphNode *Graph::copyOf(const GraphNode *Original) {
  const auto Found =
      find_if(Nodes, [&](const GraphNode &Each) { return Each.Original == Original; });
  return Original && Found != Nodes.end() ? &*Found : nullptr;
}

bool Graph::managesMemory() const {
  return any_of(Nodes, [](const GraphNode &Each) { return Each.Does.memory() != nullptr; });
}

bool Graph::canHold(const Task &Does, const Edges &After) const {
  const auto IsSame = [&](const GraphNode &Each) {
    return Each.Does.Type == Does.Type && Each.Does.memory() == Does.memory();
  };
  return all_of(After, [&](const Edge &Each) { return Each.canLeadTo(Does); }) &&
         (!Does.memory() || (!IsChild && none_of(Nodes, IsSame)));
}

bool readEdges(const Graph &Owner, const cudaGraphNode_t *Handles, const cudaGraphEdgeData *Data,
               size_t Count, Edges &Into) {
  for (size_t Index = 0; Index < Count; ++Index) {
    GraphNode *Node = Handles ? nodeOf(Handles[Index]) : nullptr;
    if (!Node || Node->Owner != &Owner || findEdge(Into, Node))
      return false;
    Into.push_back({Node, Data ? Data[Index] : cudaGraphEdgeData{}});
  }
  return true;
}

} // namespace curepl::cpu
