#include "executor/cuda/Modules.h"

#include "support/Error.h"
#include "support/SymbolNames.h"

using namespace llvm;

namespace curepl {
namespace {

using Role = DeviceVariable::Role;

// The entry points that nvcc's generated code calls, from crt/host_runtime.h.
using RegisterFatBinary = void **(void *Wrapper);
using RegisterFatBinaryEnd = void(void **Handle);
using RegisterFunction = void(void **Handle, const void *Key, const char *Name, const char *Again,
                              int ThreadLimit, void *, void *, void *, void *, void *);
using RegisterVar = void(void **Handle, const void *Key, const char *Name, const char *Again,
                         int IsExtern, size_t Size, int IsConstant, int IsGlobal);
constexpr int WrapperMagic = 0x466243b1;

} // namespace

cudaError_t DeviceModules::allocate(Storage &Managed, uint64_t Size) {
  const auto Relaxed = outsideCapture(Api);
  GetDevice(&Managed.Device);
  Managed.Filled = false;
  return CUDA_API(Api, cudaMallocManaged)(reinterpret_cast<void **>(&Managed.Managed), Size,
                                          cudaMemAttachGlobal);
}

Error DeviceModules::allocateManaged(unsigned Input, const HostCode &Host, const DeviceCode &Device,
                                     Addresses &Provided) {
  const std::scoped_lock Guard(Lock);
  for (const DeviceVariable &Each : Device.Variables)
    if (Each.Kind == Role::Managed)
      if (Error Failed = Api.check(allocate(Variables[Each.Symbol] = {.Input = Input}, Each.Size)))
        return Failed;
  for (const DeviceHandle &Each : Host.Managed) {
    const auto Found = Variables.find(Each.DeviceSymbol);
    if (Found == Variables.end())
      return failure("the device has no variable '" + sourceName(Each.DeviceSymbol) + "'");
    Provided[Each.HostSymbol] = static_cast<void *>(&Found->second.Managed);
    Handles[Found->second.Managed] = {Input, Found->first()};
  }
  for (const DeviceHandle &Each : Host.ManagedAddresses)
    Provided[Each.HostSymbol] = Variables[Each.DeviceSymbol].Managed;
  return Error::success();
}

void DeviceModules::registerModule(Module &Added, const Addresses &HostAddresses) {
  const auto KeyFor = [&](StringRef Symbol) -> const void * {
    const void *Address = HostAddresses.lookup(Symbol);
    return Address ? Address : &Added.SpareKeys.emplace_back();
  };
  Added.Wrapper = {WrapperMagic, 1, Added.Code.Fatbinary.data(), nullptr};
  void **Handle = Api.get<RegisterFatBinary>("__cudaRegisterFatBinary")(&Added.Wrapper);

  for (const std::string &Name : Added.Code.Kernels) {
    const void *Key = KeyFor(Name);
    Api.get<RegisterFunction>("__cudaRegisterFunction")(
        Handle, Key, Name.c_str(), Name.c_str(), -1, nullptr, nullptr, nullptr, nullptr, nullptr);
    Kernels[Name].push_back({Added.Input, Key, {}});
    ModuleOfKernel[Key] = &Added;
  }
  for (const DeviceVariable &Each : Added.Code.Variables) {
    const void *Key = KeyFor(Each.Kind == Role::ConstantCopy ? "" : Each.Symbol);
    const bool IsConstant = Each.Kind != Role::Global && Each.Kind != Role::Managed;
    Api.get<RegisterVar>("__cudaRegisterVar")(Handle, Key, Each.Symbol.c_str(), Each.Symbol.c_str(),
                                              0, Each.Size, IsConstant, 0);
    const Variable *Registered = &Added.Variables.emplace_back(&Added, &Each, Key);
    if (Each.Kind == Role::ConstantCopy) {
      Variables[Each.Symbol].Copies.push_back(Registered);
    } else if (Each.Kind != Role::AddressTable) {
      Variables[Each.Symbol].First = Registered;
      Variables[Each.Symbol].Input = Added.Input;
    }
    AnyNeedsInitialising |= Each.Kind == Role::ConstantCopy || Each.Kind == Role::Managed;
  }
  AnyNeedsInitialising |= !Added.Code.Fixups.empty();
  Api.get<RegisterFatBinaryEnd>("__cudaRegisterFatBinaryEnd")(Handle);
}

Error DeviceModules::load(unsigned Input, const HostCode &Host, DeviceCode Device,
                          const Addresses &Linked) {
  const std::scoped_lock Guard(Lock);
  Addresses HostAddresses;
  for (const DeviceHandle &Each : Host.Handles) {
    void *Address = Linked.lookup(Each.HostSymbol);
    Handles[Address] = {Input, HandleNames.insert(Each.DeviceSymbol).first->first()};
    HostAddresses[Each.DeviceSymbol] = Address;
  }
  if (Device.Fatbinary.empty() && Device.Waiting.empty())
    return Error::success();

  Module &Added = All.emplace_back(Input, std::move(Device));
  Live.push_back(&Added);
  for (const WaitingKernel &Each : Added.Code.Waiting)
    Kernels[Each.Symbol].push_back({Input, nullptr, Each.Missing});
  if (Added.Code.Fatbinary.empty())
    return Error::success();
  registerModule(Added, HostAddresses);

  // The runtime loads lazily, and would blame a later input for a module that it cannot load.
  const auto Relaxed = outsideCapture(Api);
  cudaFuncAttributes Attributes{};
  if (!Added.Code.Kernels.empty())
    if (Error Failed = Api.check(CUDA_API(Api, cudaFuncGetAttributes)(
            &Attributes, Kernels[Added.Code.Kernels[0]].back().Key)))
      return Failed;
  for (const std::string &Name : Added.Code.Kernels)
    for (const auto &[Attribute, Value] : KernelAttributes.lookup(Name))
      if (Error Failed = Api.check(
              CUDA_API(Api, cudaFuncSetAttribute)(Kernels[Name].back().Key, Attribute, Value)))
        return Failed;
  return Api.check(prepareDevice());
}

void DeviceModules::unload(unsigned First) {
  const std::scoped_lock Guard(Lock);
  for (; !Live.empty() && Live.back()->Input >= First; Live.pop_back()) {
    const Module &Gone = *Live.back();
    for (const std::string &Name : Gone.Code.Kernels) {
      Kernels[Name].pop_back();
      if (Kernels[Name].empty())
        KernelAttributes.erase(Name);
    }
    for (const WaitingKernel &Each : Gone.Code.Waiting)
      Kernels[Each.Symbol].pop_back();
    for (const Variable &Each : Gone.Variables)
      if (Each.Description->Kind == Role::ConstantCopy)
        Variables[Each.Description->Symbol].Copies.pop_back();
  }
  for (auto &Entry : make_early_inc_range(Variables))
    if (Entry.second.Input >= First) {
      Escaped.erase(Entry.first());
      Variables.erase(Entry.first());
    }
  for (const auto &Entry : make_early_inc_range(Handles))
    if (Entry.second.Input >= First)
      Handles.erase(Entry.first);
  for (size_t &Count : make_second_range(Initialised))
    Count = std::min(Count, Live.size());
}

DeviceModules::KernelInfo DeviceModules::findKernel(const void *Stub) {
  const std::scoped_lock Guard(Lock);
  const auto Known = Handles.find(Stub);
  if (Known == Handles.end())
    return {.Key = Stub};
  const StringRef Symbol = Known->second.Symbol;
  const std::vector<KernelVersion> &Versions = Kernels[Symbol];
  if (Versions.empty())
    return {nullptr, Symbol, Symbol};
  return {Versions.back().Key, Symbol, Versions.back().Missing};
}

std::vector<DeviceModules::LiveKernel> DeviceModules::liveKernels() {
  const std::scoped_lock Guard(Lock);
  std::vector<LiveKernel> Found;
  for (const Module *Each : Live) {
    const auto Add = [&](StringRef Symbol) {
      if (const KernelVersion &Newest = Kernels[Symbol].back(); Newest.Input == Each->Input)
        Found.push_back({{Newest.Key, Symbol, Newest.Missing}, Each->Code.AssemblerLog});
    };
    for_each(Each->Code.Kernels, Add);
    for (const WaitingKernel &Waiting : Each->Code.Waiting)
      Add(Waiting.Symbol);
  }
  return Found;
}

void DeviceModules::noteAttribute(StringRef Symbol, cudaFuncAttribute Attribute, int Value) {
  const std::scoped_lock Guard(Lock);
  KernelAttributes[Symbol][Attribute] = Value;
}

DeviceModules::VariableInfo DeviceModules::findVariable(const void *Shadow) {
  const std::scoped_lock Guard(Lock);
  const auto Found = Variables.find(Handles.lookup(Shadow).Symbol);
  if (Found == Variables.end())
    return {.Key = Shadow};
  prepareDevice();
  const Storage &Stored = Found->second;
  VariableInfo Info{Stored.First->Key,
                    {},
                    Stored.First->Description->Kind == Role::Constant,
                    Stored.Managed,
                    Stored.First->Description->Size};
  for (const Variable *Copy : Stored.Copies)
    Info.Copies.push_back(Copy->Key);
  return Info;
}

const char *DeviceModules::shadowHolding(const void *Address) {
  const std::scoped_lock Guard(Lock);
  const void *Nearest = nullptr;
  for (const void *Start : make_first_range(Handles))
    if (Start <= Address && Start > Nearest)
      Nearest = Start;
  return static_cast<const char *>(Nearest);
}

void DeviceModules::noteAddressEscaped(const void *Shadow) {
  const std::scoped_lock Guard(Lock);
  const auto Found = Variables.find(Handles.lookup(Shadow).Symbol);
  if (Found != Variables.end() && Found->second.First->Description->Kind == Role::Constant)
    Escaped.insert(Found->first());
}

cudaError_t DeviceModules::addressOf(StringRef Symbol, char *&Address) {
  const Storage &Stored = Variables[Symbol];
  Address = Stored.Managed;
  if (Address)
    return cudaSuccess;
  return CUDA_API(Api, cudaGetSymbolAddress)(reinterpret_cast<void **>(&Address),
                                             Stored.First->Key);
}

cudaError_t DeviceModules::refresh(const Variable &Copy, cudaStream_t Stream) {
  char *Source = nullptr;
  if (const cudaError_t Status = addressOf(Copy.Description->Symbol, Source))
    return Status;
  return CUDA_API(Api, cudaMemcpyToSymbolAsync)(Copy.Key, Source, Copy.Description->Size, 0,
                                                cudaMemcpyDeviceToDevice, Stream);
}

cudaError_t DeviceModules::initialise(const Module &Loaded, cudaStream_t Stream) {
  for (const AddressFixup &Fixup : Loaded.Code.Fixups) {
    char *Address = nullptr;
    if (const cudaError_t Status = addressOf(Fixup.Target, Address))
      return Status;
    Address += Fixup.Addend;
    const auto Holder = find_if(Loaded.Variables, [&](const Variable &Each) {
      return Each.Description->Symbol == Fixup.Holder;
    });
    // A copy from pageable memory has read its source by the time that it returns.
    if (const cudaError_t Status = CUDA_API(Api, cudaMemcpyToSymbolAsync)(
            Holder->Key, static_cast<void *>(&Address), sizeof Address, Fixup.Offset,
            cudaMemcpyHostToDevice, Stream))
      return Status;
  }
  for (const Variable &Each : Loaded.Variables) {
    cudaError_t Status = cudaSuccess;
    if (Each.Description->Kind == Role::ConstantCopy)
      Status = refresh(Each, Stream);
    else if (Each.Description->Kind == Role::Managed &&
             !std::exchange(Variables[Each.Description->Symbol].Filled, true))
      Status = CUDA_API(Api, cudaMemcpyFromSymbolAsync)(Variables[Each.Description->Symbol].Managed,
                                                        Each.Key, Each.Description->Size, 0,
                                                        cudaMemcpyDeviceToDevice, Stream);
    if (Status)
      return Status;
  }
  return cudaSuccess;
}

cudaError_t DeviceModules::prepareDevice() {
  if (!AnyNeedsInitialising)
    return cudaSuccess;
  int Device = 0;
  if (const cudaError_t Status = GetDevice(&Device))
    return Status;
  size_t &Done = Initialised[Device];
  if (Done == Live.size())
    return cudaSuccess;
  return Api.onOwnStream([&](cudaStream_t Stream) {
    cudaError_t Status = cudaSuccess;
    for (; !Status && Done < Live.size(); ++Done)
      Status = initialise(*Live[Done], Stream);
    return Status;
  });
}

SmallVector<const DeviceModules::Variable *> DeviceModules::staleCopies(const void *Key) {
  SmallVector<const Variable *> Found;
  for (const auto &Name : Escaped)
    for (const Variable *Copy : Variables[Name.first()].Copies)
      if (!Key || ModuleOfKernel.lookup(Key) == Copy->Holder)
        Found.push_back(Copy);
  return Found;
}

cudaError_t DeviceModules::prepareLaunch(const void *Key, cudaStream_t Stream) {
  const std::scoped_lock Guard(Lock);
  if (const cudaError_t Status = prepareDevice())
    return Status;
  for (const Variable *Copy : staleCopies(Key))
    if (const cudaError_t Status = refresh(*Copy, Stream))
      return Status;
  return cudaSuccess;
}

cudaError_t DeviceModules::prepareNode(const void *Key, cudaGraph_t Graph,
                                       ArrayRef<cudaGraphNode_t> After,
                                       SmallVectorImpl<cudaGraphNode_t> &Added) {
  const std::scoped_lock Guard(Lock);
  for (const Variable *Copy : staleCopies(Key)) {
    char *Source = nullptr;
    if (const cudaError_t Status = addressOf(Copy->Description->Symbol, Source))
      return Status;
    if (const cudaError_t Status = CUDA_API(Api, cudaGraphAddMemcpyNodeToSymbol)(
            &Added.emplace_back(), Graph, After.data(), After.size(), Copy->Key, Source,
            Copy->Description->Size, 0, cudaMemcpyDeviceToDevice))
      return Status;
  }
  return cudaSuccess;
}

cudaError_t DeviceModules::noteDeviceReset() {
  const std::scoped_lock Guard(Lock);
  int Device = 0;
  GetDevice(&Device);
  Initialised.erase(Device);
  KernelAttributes.clear();
  SmallVector<StringMapEntry<Storage> *> Freed;
  for (auto &Entry : Variables)
    if (Entry.second.Managed && Entry.second.Device == Device) {
      Handles.erase(Entry.second.Managed);
      Freed.push_back(&Entry);
    }
  for (auto &[Symbol, Stored] : make_pointee_range(Freed)) {
    if (const cudaError_t Status = allocate(Stored, Stored.First->Description->Size))
      return Status;
    Handles[Stored.Managed] = {Stored.Input, Symbol};
  }
  // The host may read them before it makes another call.
  return Freed.empty() ? cudaSuccess : prepareDevice();
}

} // namespace curepl
