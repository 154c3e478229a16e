// A piece of work, which a stream runs, and the graphs that keep such pieces.
#pragma once

#include <bit>
#include <driver_types.h>
#include <functional>
#include <list>
#include <memory>
#include <variant>
#include <vector>

namespace curepl::cpu {

using Work = std::function<cudaError_t()>;

struct Executable;
struct Graph;
struct GraphNode;
class OrderedAllocation;

struct KernelCall {
  cudaKernelNodeParams Given;
  bool IsCooperative;
  /// What Given.kernelParams points at.
  std::shared_ptr<void *[]> Arguments;
};

struct Task {
  cudaGraphNodeType Type = cudaGraphNodeTypeEmpty;
  Work Action = [] { return cudaSuccess; };
  std::variant<std::monostate, KernelCall, cudaMemcpy3DParms, cudaMemsetParams, cudaHostNodeParams,
               cudaEvent_t, std::shared_ptr<Graph>, std::shared_ptr<OrderedAllocation>>
      Details;
  bool RunsAfterFault = false;

  /// Null unless it runs another graph.
  std::shared_ptr<Graph> child() const;
  /// Null unless it allocates or frees.
  std::shared_ptr<OrderedAllocation> memory() const;
};

/// An edge as one of its ends holds it. Its data is only given back: waiting for all of the earlier
/// node satisfies whatever that asks for.
struct Edge {
  /// Zero for an ordinary edge.
  uint64_t bits() const { return std::bit_cast<uint64_t>(Data); }
  /// Whether the data suits an edge from `Node` to such work.
  bool canLeadTo(const Task &Later) const;

  GraphNode *Node;
  cudaGraphEdgeData Data{};
};
using Edges = std::vector<Edge>;

/// Null if none of them ends there.
const Edge *findEdge(const Edges &All, const GraphNode *Node);

struct GraphNode {
  Task Does;
  Graph *Owner;
  Edges Dependencies;
  /// The node that this is a copy of, which may be gone.
  const GraphNode *Original = nullptr;
  bool IsEnabled = true;
};

struct Graph {
  GraphNode *add(Task Does, Edges Dependencies) {
    return &Nodes.emplace_back(std::move(Does), this, std::move(Dependencies));
  }
  std::shared_ptr<Graph> clone() const;
  /// What a node does that runs a copy of it.
  Task asChild() const;
  /// Sets `Order`, in its children too. If there is a cycle, it gives a node that cannot be placed.
  const GraphNode *sort();
  /// Null if there is none.
  GraphNode *copyOf(const GraphNode *Original);
  /// Such a graph cannot be copied or lose parts.
  bool managesMemory() const;
  /// False for memory in a child, for freeing an allocation twice, and for edges that do not suit.
  bool canHold(const Task &Does, const Edges &After) const;

  /// In the order that they were added.
  std::list<GraphNode> Nodes;
  /// An order that respects the edges as they were at the last `sort`.
  std::vector<const GraphNode *> Order;
  bool IsChild = false;
  /// The latest one that was made of it.
  std::weak_ptr<Executable> Instance;
};

inline GraphNode *nodeOf(cudaGraphNode_t Handle) { return reinterpret_cast<GraphNode *>(Handle); }
inline cudaGraphNode_t handleOf(const GraphNode *Node) {
  return reinterpret_cast<cudaGraphNode_t>(const_cast<GraphNode *>(Node));
}

/// False unless they are different nodes of the graph. The data may be null.
bool readEdges(const Graph &Owner, const cudaGraphNode_t *Handles, const cudaGraphEdgeData *Data,
               size_t Count, Edges &Into);

/// Whether a node of an executable graph may change so.
bool canUpdate(const Task &Old, const Task &New);
/// Gives `Old` the work of `New`, or changes nothing. `New` must be a sorted copy, and the result
/// names the originals of its nodes.
cudaGraphExecUpdateResultInfo update(Graph &Old, const Graph &New);

} // namespace curepl::cpu
