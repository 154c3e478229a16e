#include "executor/cuda/Device.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace curepl {
namespace {

/// The stand-ins have the runtime's signatures, with no room for context.
Device *TheDevice = nullptr;

/// A function with the signature of `Function` that hands its arguments to `Policy`, along with the
/// runtime's own function. `Id` tells apart the stand-ins that would otherwise be one, and is
/// negative for code built with a per-thread default stream.
template <class Function, auto Policy, int Id> struct StandIn;
template <class... Arguments, auto Policy, int Id>
struct StandIn<cudaError_t(Arguments...), Policy, Id> {
  static inline cudaError_t (*Real)(Arguments...) = nullptr;

  /// A policy's own calls would take the null stream for the legacy one.
  static cudaStream_t spellOut(cudaStream_t Stream) {
    return Id < 0 && !Stream ? cudaStreamPerThread : Stream;
  }
  static auto spellOut(auto Other) { return Other; }

  static cudaError_t call(Arguments... Values) { return Policy(Real, spellOut(Values)...); }

  static void *wrap(void *Original) {
    Real = reinterpret_cast<decltype(Real)>(Original);
    return reinterpret_cast<void *>(&call);
  }
};

const void *kernelKey(const void *Stub) { return TheDevice->Modules.findKernel(Stub).Key; }

template <class Launch> cudaError_t launch(const void *Stub, cudaStream_t Stream, Launch WithKey) {
  const DeviceModules::KernelInfo Kernel = TheDevice->Modules.findKernel(Stub);
  cudaError_t Status =
      Kernel.Key ? TheDevice->Modules.prepareLaunch(Kernel.Key, Stream) : cudaSuccess;
  if (Status == cudaSuccess)
    Status = WithKey(Kernel.Key);
  TheDevice->Launches.noteLaunch(Kernel, Status);
  return Status;
}

constexpr auto Launches = [](auto Real, const void *Stub, dim3 Grid, dim3 Block, void **Arguments,
                             size_t Shared, cudaStream_t Stream) {
  return launch(Stub, Stream,
                [&](const void *Key) { return Real(Key, Grid, Block, Arguments, Shared, Stream); });
};

constexpr auto LaunchesWithConfig = [](auto Real, const cudaLaunchConfig_t *Config,
                                       const void *Stub, void **Arguments) {
  return launch(Stub, Config ? Config->stream : nullptr,
                [&](const void *Key) { return Real(Config, Key, Arguments); });
};

constexpr auto LaunchesGraph = [](auto Real, cudaGraphExec_t Graph, cudaStream_t Stream) {
  TheDevice->Launches.noteWork();
  const cudaError_t Status = TheDevice->Modules.prepareLaunch(nullptr, Stream);
  return Status ? Status : Real(Graph, Stream);
};

constexpr auto SetsAttribute = [](auto Real, const void *Stub, cudaFuncAttribute Attribute,
                                  int Value) {
  const DeviceModules::KernelInfo Kernel = TheDevice->Modules.findKernel(Stub);
  const cudaError_t Status = Real(Kernel.Key, Attribute, Value);
  if (Status == cudaSuccess)
    TheDevice->Modules.noteAttribute(Kernel.Symbol, Attribute, Value);
  return Status;
};

constexpr auto KernelFirst = [](auto Real, const void *Stub, auto... Rest) {
  return Real(kernelKey(Stub), Rest...);
};

constexpr auto KernelSecond = [](auto Real, auto First, const void *Stub, auto... Rest) {
  return Real(First, kernelKey(Stub), Rest...);
};

/// An argument of a graph call, with the kernel in it translated for the length of the call.
template <class T> struct InNode {
  explicit InNode(T Value) : Value(Value) {}
  T get() { return Value; }
  T Value;
};
template <> struct InNode<const cudaKernelNodeParams *> {
  explicit InNode(const cudaKernelNodeParams *Given) {
    if (Given)
      Copy.emplace(*Given).func = const_cast<void *>(kernelKey(Given->func));
  }
  const cudaKernelNodeParams *get() { return Copy ? &*Copy : nullptr; }
  std::optional<cudaKernelNodeParams> Copy;
};
template <> struct InNode<cudaGraphNodeParams *> {
  // Translated in place, as the call also returns results through it.
  explicit InNode(cudaGraphNodeParams *Given) : Given(Given) {
    if (Given && Given->type == cudaGraphNodeTypeKernel)
      Stub = std::exchange(Given->kernel.func, const_cast<void *>(kernelKey(Given->kernel.func)));
  }
  ~InNode() {
    if (Stub)
      Given->kernel.func = Stub;
  }
  cudaGraphNodeParams *get() { return Given; }
  cudaGraphNodeParams *Given;
  void *Stub = nullptr;
};

constexpr auto KernelInNode = [](auto Real, auto... Values) {
  return Real(InNode<decltype(Values)>(Values).get()...);
};

/// The nodes that the new one follows may write a __constant__ that its kernel has a copy of.
template <class Add>
cudaError_t addNode(const void *Stub, cudaGraph_t Graph, ArrayRef<cudaGraphNode_t> After,
                    Add Following) {
  SmallVector<cudaGraphNode_t> Refreshes;
  if (const void *Key = kernelKey(Stub); Key && !After.empty())
    if (const cudaError_t Status = TheDevice->Modules.prepareNode(Key, Graph, After, Refreshes))
      return Status;
  return Following(Refreshes.empty() ? After : Refreshes);
}

constexpr auto AddsKernelNode = [](auto Real, cudaGraphNode_t *Into, cudaGraph_t Graph,
                                   const cudaGraphNode_t *After, size_t Count,
                                   const cudaKernelNodeParams *Given) {
  return addNode(Given ? Given->func : nullptr, Graph, {After, Count},
                 [&](ArrayRef<cudaGraphNode_t> Nodes) {
                   return KernelInNode(Real, Into, Graph, Nodes.data(), Nodes.size(), Given);
                 });
};

constexpr auto AddsNode = [](auto Real, cudaGraphNode_t *Into, cudaGraph_t Graph,
                             const cudaGraphNode_t *After, const cudaGraphEdgeData *Edges,
                             size_t Count, cudaGraphNodeParams *Given) {
  const bool IsKernel = Given && Given->type == cudaGraphNodeTypeKernel;
  return addNode(IsKernel ? Given->kernel.func : nullptr, Graph, {After, Count},
                 [&](ArrayRef<cudaGraphNode_t> Nodes) {
                   return KernelInNode(Real, Into, Graph, Nodes.data(),
                                       Nodes.data() == After ? Edges : nullptr, Nodes.size(),
                                       Given);
                 });
};

/// A managed variable is plain memory to the runtime. A bad copy still goes to the variable's
/// registration, so that the runtime refuses it and keeps the error.
bool isManagedCopy(const DeviceModules::VariableInfo &Variable, size_t Count, size_t Offset,
                   cudaMemcpyKind Kind, cudaMemcpyKind Way) {
  return Variable.Managed && SaturatingAdd(Offset, Count) <= Variable.Size &&
         is_contained({Way, cudaMemcpyDeviceToDevice, cudaMemcpyDefault}, Kind);
}

template <class... Stream>
cudaError_t copyManaged(void *To, const void *From, size_t Count, Stream... On) {
  if constexpr (sizeof...(On) == 0)
    return CUDA_API(*TheDevice->Api, cudaMemcpy)(To, From, Count, cudaMemcpyDefault);
  else
    return CUDA_API(*TheDevice->Api, cudaMemcpyAsync)(To, From, Count, cudaMemcpyDefault, On...);
}

constexpr auto WritesSymbol = [](auto Real, const void *Shadow, const void *From, size_t Count,
                                 size_t Offset, cudaMemcpyKind Kind, auto... Stream) {
  const DeviceModules::VariableInfo Variable = TheDevice->Modules.findVariable(Shadow);
  // The host may read a managed variable next, and the next input's module may copy from this one
  // on another stream.
  TheDevice->Launches.noteWork();
  if (isManagedCopy(Variable, Count, Offset, Kind, cudaMemcpyHostToDevice))
    return copyManaged(Variable.Managed + Offset, From, Count, Stream...);
  // A graph would write only the copies that there are now.
  if (TheDevice->Launches.isCapturing())
    TheDevice->Modules.noteAddressEscaped(Shadow);
  cudaError_t Status = Real(Variable.Key, From, Count, Offset, Kind, Stream...);
  for (const void *Copy : Variable.Copies)
    Status = Status ? Status : Real(Copy, From, Count, Offset, Kind, Stream...);
  return Status;
};

constexpr auto ReadsSymbol = [](auto Real, void *To, const void *Shadow, size_t Count,
                                size_t Offset, cudaMemcpyKind Kind, auto... Stream) {
  const DeviceModules::VariableInfo Variable = TheDevice->Modules.findVariable(Shadow);
  if (isManagedCopy(Variable, Count, Offset, Kind, cudaMemcpyDeviceToHost))
    return copyManaged(To, Variable.Managed + Offset, Count, Stream...);
  return Real(To, Variable.Key, Count, Offset, Kind, Stream...);
};

constexpr auto TakesAddress = [](auto Real, void **Address, const void *Shadow) {
  const DeviceModules::VariableInfo Variable = TheDevice->Modules.findVariable(Shadow);
  TheDevice->Modules.noteAddressEscaped(Shadow);
  const cudaError_t Status = Real(Address, Variable.Key);
  if (Status == cudaSuccess && Variable.Managed)
    *Address = Variable.Managed;
  return Status;
};

constexpr auto SymbolSecond = [](auto Real, auto First, const void *Shadow) {
  return Real(First, TheDevice->Modules.findVariable(Shadow).Key);
};

/// `OfSymbol` and `OfMemory` are the two forms of a graph call, and lack only the copy's arguments.
cudaError_t copyInNode(auto OfSymbol, auto OfMemory, const void *Shadow, const void *From,
                       size_t Count, size_t Offset, cudaMemcpyKind Kind) {
  TheDevice->Modules.noteAddressEscaped(Shadow);
  const DeviceModules::VariableInfo Variable = TheDevice->Modules.findVariable(Shadow);
  return isManagedCopy(Variable, Count, Offset, Kind, cudaMemcpyHostToDevice)
             ? OfMemory(Variable.Managed + Offset, From, Count, cudaMemcpyDefault)
             : OfSymbol(Variable.Key, From, Count, Offset, Kind);
}

cudaError_t copyInNode(auto OfSymbol, auto OfMemory, void *To, const void *Shadow, size_t Count,
                       size_t Offset, cudaMemcpyKind Kind) {
  const DeviceModules::VariableInfo Variable = TheDevice->Modules.findVariable(Shadow);
  return isManagedCopy(Variable, Count, Offset, Kind, cudaMemcpyDeviceToHost)
             ? OfMemory(To, Variable.Managed + Offset, Count, cudaMemcpyDefault)
             : OfSymbol(To, Variable.Key, Count, Offset, Kind);
}

constexpr auto AddsSymbolCopy = [](auto Real, cudaGraphNode_t *Into, cudaGraph_t Graph,
                                   const cudaGraphNode_t *After, size_t Count, auto... Copy) {
  auto *Plain = CUDA_API(*TheDevice->Api, cudaGraphAddMemcpyNode1D);
  return copyInNode(std::bind_front(Real, Into, Graph, After, Count),
                    std::bind_front(Plain, Into, Graph, After, Count), Copy...);
};

constexpr auto SetsSymbolCopy = [](auto Real, cudaGraphNode_t Node, auto... Copy) {
  auto *Plain = CUDA_API(*TheDevice->Api, cudaGraphMemcpyNodeSetParams1D);
  return copyInNode(std::bind_front(Real, Node), std::bind_front(Plain, Node), Copy...);
};

constexpr auto UpdatesSymbolCopy = [](auto Real, cudaGraphExec_t Graph, cudaGraphNode_t Node,
                                      auto... Copy) {
  auto *Plain = CUDA_API(*TheDevice->Api, cudaGraphExecMemcpyNodeSetParams1D);
  return copyInNode(std::bind_front(Real, Graph, Node), std::bind_front(Plain, Graph, Node),
                    Copy...);
};

constexpr auto ReadsError = [](auto Real) {
  TheDevice->Launches.noteErrorRead();
  return Real();
};

constexpr auto BeginsCapture = [](auto Real, cudaStream_t Stream, auto... Rest) {
  const cudaError_t Status = Real(Stream, Rest...);
  if (Status == cudaSuccess)
    TheDevice->Launches.noteCaptureBegun(Stream);
  return Status;
};

constexpr auto EndsCapture = [](auto Real, cudaStream_t Stream, auto... Rest) {
  const cudaError_t Status = Real(Stream, Rest...);
  // Most errors end the capture too.
  if (Status != cudaErrorIllegalState)
    TheDevice->Launches.noteCaptureEnded(Stream);
  return Status;
};

constexpr auto Resets = [](auto Real) {
  TheDevice->Api->finishStarting();
  const cudaError_t Status = Real();
  if (Status != cudaSuccess)
    return Status;
  TheDevice->Launches.noteDeviceReset();
  if (TheDevice->Modules.noteDeviceReset() != cudaSuccess)
    TheDevice->Launches.noteManagedVariablesLost();
  return Status;
};

struct Interposed {
  StringLiteral Name;
  void *(*Wrap)(void *Original);
  /// For the variant that code built with a per-thread default stream calls.
  void *(*WrapPerThread)(void *Original);
};

#define INTERPOSE(Function, Policy)                                                                \
  Interposed {                                                                                     \
    #Function, StandIn<decltype(Function), Policy, __LINE__>::wrap,                                \
        StandIn<decltype(Function), Policy, -__LINE__>::wrap                                       \
  }

constexpr Interposed StandIns[] = {
    INTERPOSE(cudaLaunchKernel, Launches),
    INTERPOSE(cudaLaunchCooperativeKernel, Launches),
    INTERPOSE(cudaLaunchKernelExC, LaunchesWithConfig),
    INTERPOSE(cudaGraphLaunch, LaunchesGraph),
    INTERPOSE(cudaFuncSetAttribute, SetsAttribute),
    INTERPOSE(cudaFuncSetCacheConfig, KernelFirst),
    INTERPOSE(cudaFuncGetParamInfo, KernelFirst),
    INTERPOSE(cudaFuncGetAttributes, KernelSecond),
    INTERPOSE(cudaFuncGetName, KernelSecond),
    INTERPOSE(cudaGetFuncBySymbol, KernelSecond),
    INTERPOSE(cudaGetKernel, KernelSecond),
    INTERPOSE(cudaOccupancyAvailableDynamicSMemPerBlock, KernelSecond),
    INTERPOSE(cudaOccupancyMaxActiveBlocksPerMultiprocessor, KernelSecond),
    INTERPOSE(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, KernelSecond),
    INTERPOSE(cudaOccupancyMaxActiveClusters, KernelSecond),
    INTERPOSE(cudaOccupancyMaxPotentialClusterSize, KernelSecond),
    INTERPOSE(cudaGraphAddKernelNode, AddsKernelNode),
    INTERPOSE(cudaGraphKernelNodeSetParams, KernelInNode),
    INTERPOSE(cudaGraphExecKernelNodeSetParams, KernelInNode),
    INTERPOSE(cudaGraphAddNode, AddsNode),
    INTERPOSE(cudaGraphNodeSetParams, KernelInNode),
    INTERPOSE(cudaGraphExecNodeSetParams, KernelInNode),
    INTERPOSE(cudaMemcpyToSymbol, WritesSymbol),
    INTERPOSE(cudaMemcpyToSymbolAsync, WritesSymbol),
    INTERPOSE(cudaMemcpyFromSymbol, ReadsSymbol),
    INTERPOSE(cudaMemcpyFromSymbolAsync, ReadsSymbol),
    INTERPOSE(cudaGetSymbolAddress, TakesAddress),
    INTERPOSE(cudaGetSymbolSize, SymbolSecond),
    INTERPOSE(cudaGraphAddMemcpyNodeToSymbol, AddsSymbolCopy),
    INTERPOSE(cudaGraphAddMemcpyNodeFromSymbol, AddsSymbolCopy),
    INTERPOSE(cudaGraphMemcpyNodeSetParamsToSymbol, SetsSymbolCopy),
    INTERPOSE(cudaGraphMemcpyNodeSetParamsFromSymbol, SetsSymbolCopy),
    INTERPOSE(cudaGraphExecMemcpyNodeSetParamsToSymbol, UpdatesSymbolCopy),
    INTERPOSE(cudaGraphExecMemcpyNodeSetParamsFromSymbol, UpdatesSymbolCopy),
    INTERPOSE(cudaGetLastError, ReadsError),
    INTERPOSE(cudaPeekAtLastError, ReadsError),
    INTERPOSE(cudaStreamBeginCapture, BeginsCapture),
    INTERPOSE(cudaStreamBeginCaptureToGraph, BeginsCapture),
    INTERPOSE(cudaStreamEndCapture, EndsCapture),
    INTERPOSE(cudaStreamDestroy, EndsCapture),
    INTERPOSE(cudaDeviceReset, Resets),
};

} // namespace

Device::Device(std::unique_ptr<CudaRuntime> Opened)
    : Api(std::move(Opened)), Modules(*Api), Launches(*Api) {
  TheDevice = this;
}

void *Device::resolve(StringRef Name) const {
  const bool IsOwn = Name.ltrim('_').starts_with("cuda") || Name.starts_with("curand");
  void *Original = IsOwn ? Api->find(Name) : nullptr;
  if (!Original)
    return nullptr;
  const bool PerThread = Name.consume_back("_ptsz") || Name.consume_back("_ptds");
  const auto *Found = find_if(StandIns, [&](const Interposed &Each) { return Each.Name == Name; });
  if (Found == std::end(StandIns))
    return Original;
  return (PerThread ? Found->WrapPerThread : Found->Wrap)(Original);
}

} // namespace curepl
