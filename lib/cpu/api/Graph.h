// A piece of work, which a stream runs or a graph keeps.
#pragma once

#include <driver_types.h>
#include <functional>
#include <list>
#include <memory>
#include <variant>
#include <vector>

namespace curepl::cpu {

using Work = std::function<cudaError_t()>;

struct Graph;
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
};

struct GraphNode {
  Task Does;
  Graph *Owner;
  std::vector<GraphNode *> Dependencies;
  /// The node that this is a copy of, which may be gone.
  const GraphNode *Original = nullptr;
  bool IsEnabled = true;
};

struct Graph {
  GraphNode *add(Task Does, std::vector<GraphNode *> Dependencies) {
    return &Nodes.emplace_back(std::move(Does), this, std::move(Dependencies));
  }
  std::shared_ptr<Graph> clone() const;
  /// Puts the nodes, and those of its children, in an order that respects the edges. False if there
  /// is a cycle.
  bool sort();
  /// Null if there is none.
  GraphNode *copyOf(const GraphNode *Original);
  /// Such a graph cannot be copied or lose parts.
  bool managesMemory() const;

  std::list<GraphNode> Nodes;
};

inline GraphNode *nodeOf(cudaGraphNode_t Handle) { return reinterpret_cast<GraphNode *>(Handle); }
inline cudaGraphNode_t handleOf(GraphNode *Node) { return reinterpret_cast<cudaGraphNode_t>(Node); }

/// False unless they are different nodes of the graph.
bool readNodes(const Graph &Owner, const cudaGraphNode_t *Handles, size_t Count,
               std::vector<GraphNode *> &Into);

/// A sorted copy of a graph. It runs its nodes one after another, each on all cores.
struct Executable {
  std::shared_ptr<Graph> Sorted;
  unsigned long long Flags;
};

} // namespace curepl::cpu
