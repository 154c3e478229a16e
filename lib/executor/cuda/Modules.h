// Registers each input's fatbinary with the CUDA runtime, and knows which registration a kernel's
// stub or a variable's shadow stands for now.
//
// The runtime knows a kernel or variable by a key, which is the host's address of it when possible.
// A kernel that is built again needs another key, so user code's calls are translated (Device.h).
#pragma once

#include "executor/cuda/Runtime.h"
#include "executor/jit/Jit.h"
#include "llvm/ADT/StringSet.h"
#include <deque>
#include <map>
#include <mutex>

namespace curepl {

class DeviceModules {
public:
  explicit DeviceModules(const CudaRuntime &Api)
      : Api(Api), GetDevice(CUDA_API(Api, cudaGetDevice)) {}

  /// The first half of loading an input: the host's code is linked against these addresses.
  llvm::Error allocateManaged(unsigned Input, const HostCode &Host, const DeviceCode &Device,
                              Addresses &Provided);
  /// After a failure, unload the input.
  llvm::Error load(unsigned Input, const HostCode &Host, DeviceCode Device,
                   const Addresses &Linked);
  void unload(unsigned First);

  struct KernelInfo {
    /// Null if the kernel cannot run.
    const void *Key = nullptr;
    /// Empty if the address is not one of the session's stubs.
    llvm::StringRef Symbol;
    /// What it needs that has no definition.
    llvm::StringRef Missing;
  };
  KernelInfo findKernel(const void *Stub);

  struct LiveKernel {
    KernelInfo Info;
    llvm::StringRef AssemblerLog;
  };
  /// In the order that they were last built.
  std::vector<LiveKernel> liveKernels();
  /// A kernel keeps its attributes when it is built again.
  void noteAttribute(llvm::StringRef Symbol, cudaFuncAttribute Attribute, int Value);

  struct VariableInfo {
    const void *Key = nullptr;
    /// The keys of the other modules' copies of a __constant__.
    llvm::SmallVector<const void *> Copies;
    bool IsConstant = false;
    /// Set for a __managed__ variable, which the runtime does not know as a symbol.
    char *Managed = nullptr;
    uint64_t Size = 0;
  };
  VariableInfo findVariable(const void *Shadow);

  /// The shadow that starts at or last before the address.
  const char *shadowHolding(const void *Address);

  /// From now on the variable may be written without our knowing.
  void noteAddressEscaped(const void *Shadow);

  /// Readies the current device for a launch of the kernel, or of any kernel if the key is null.
  cudaError_t prepareLaunch(const void *Key, cudaStream_t Stream);
  /// The same inside a graph: it adds the nodes, if any, that the kernel's node must follow.
  cudaError_t prepareNode(const void *Key, cudaGraph_t Graph, llvm::ArrayRef<cudaGraphNode_t> After,
                          llvm::SmallVectorImpl<cudaGraphNode_t> &Added);

  /// Forgets what was written to the current device or set for kernels, and makes its managed
  /// variables anew.
  cudaError_t noteDeviceReset();

private:
  struct Module;
  struct Variable {
    Module *Holder;
    const DeviceVariable *Description;
    const void *Key;
  };
  struct Module {
    unsigned Input = 0;
    DeviceCode Code;
    /// What the runtime is given, and goes on reading.
    struct {
      int Magic;
      int Version;
      const void *Image;
      const void *Unused;
    } Wrapper{};
    std::deque<char> SpareKeys;
    std::deque<Variable> Variables;
  };
  struct KernelVersion {
    unsigned Input;
    const void *Key;
    llvm::StringRef Missing;
  };
  struct Storage {
    const Variable *First = nullptr;
    std::vector<const Variable *> Copies;
    char *Managed = nullptr;
    /// Managed memory is filled once, not once for each device.
    bool Filled = false;
    /// Resetting this one frees the managed memory.
    int Device = 0;
    unsigned Input = 0;
  };
  struct Handle {
    unsigned Input;
    llvm::StringRef Symbol;
  };

  void registerModule(Module &Added, const Addresses &HostAddresses);
  cudaError_t allocate(Storage &Managed, uint64_t Size);
  cudaError_t prepareDevice();
  cudaError_t initialise(const Module &Loaded, cudaStream_t Stream);
  cudaError_t addressOf(llvm::StringRef Symbol, char *&Address);
  /// The copies of a __constant__ that the kernel reads, or any if it is null, and that may be old.
  llvm::SmallVector<const Variable *> staleCopies(const void *Key);
  cudaError_t refresh(const Variable &Copy, cudaStream_t Stream);

  const CudaRuntime &Api;
  /// Kept, as it is on the path of every launch.
  decltype(cudaGetDevice) *GetDevice;
  /// User code launches from any thread.
  std::mutex Lock;
  /// The runtime keeps pointers into a module, so an unloaded one stays here.
  std::deque<Module> All;
  std::vector<Module *> Live;
  llvm::StringMap<std::vector<KernelVersion>> Kernels;
  llvm::StringMap<std::map<cudaFuncAttribute, int>> KernelAttributes;
  llvm::StringMap<Storage> Variables;
  llvm::StringSet<> HandleNames;
  llvm::DenseMap<const void *, Handle> Handles;
  llvm::DenseMap<const void *, const Module *> ModuleOfKernel;
  llvm::StringSet<> Escaped;
  /// For each device, how many of the live modules have been initialised on it.
  llvm::DenseMap<int, size_t> Initialised;
  bool AnyNeedsInitialising = false;
};

} // namespace curepl
