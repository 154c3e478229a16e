// Pools, and allocating and freeing in a stream's order.
#include "cpu/api/Pool.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

constexpr cudaMemPoolProps OnDevice{
    cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice, 0}};

struct Gauge {
  void add(uint64_t Bytes) { Highest = std::max(Highest, Current += Bytes); }
  /// Zero is the only value that it takes.
  cudaError_t setHighest(const void *Value) {
    return *static_cast<const uint64_t *>(Value) == 0 ? give(&Highest, Current)
                                                      : cudaErrorInvalidValue;
  }

  uint64_t Current = 0;
  uint64_t Highest = 0;
};

} // namespace

struct Pool {
  cudaMemPoolProps Kind = OnDevice;
  Gauge Used;
  Gauge Reserved;
  /// Hints, which are only given back.
  uint64_t ReleaseThreshold = 0;
  std::array<int, 3> ReusePolicies{1, 1, 1};
};

namespace {

struct Pools {
  Pools() { All.add(Default); }

  /// Guards the accounts too. An allocation may be destroyed while it is held.
  std::recursive_mutex Lock;
  Handles<cudaMemPool_t, Pool> All;
  const std::shared_ptr<Pool> Default = std::make_shared<Pool>();
  const std::shared_ptr<Pool> ForGraphs = std::make_shared<Pool>();
  std::atomic<Pool *> Current = Default.get();
  std::map<const void *, OrderedAllocation *> Allocations;
};

Pools &pools() {
  static auto *All = new Pools;
  return *All;
}

cudaMemPool_t handleOf(Pool *Own) { return reinterpret_cast<cudaMemPool_t>(Own); }

std::optional<Arena::Use> useOf(const cudaMemPoolProps &Kind) {
  const bool IsOnDevice = Kind.location.type == cudaMemLocationTypeDevice;
  if (IsOnDevice && Kind.location.id != 0)
    return std::nullopt;
  if (Kind.allocType == cudaMemAllocationTypeManaged)
    return Arena::Use::Managed;
  if (Kind.allocType != cudaMemAllocationTypePinned ||
      Kind.location.type == cudaMemLocationTypeInvalid)
    return std::nullopt;
  return IsOnDevice ? Arena::Use::Device : Arena::Use::Pinned;
}

/// Null if there is not enough memory.
std::shared_ptr<OrderedAllocation> reserve(size_t Size, Arena::Use Kind,
                                           const std::shared_ptr<Pool> &From) {
  const std::scoped_lock Guard(pools().Lock);
  const size_t Limit = From->Kind.maxSize;
  void *Start = Limit == 0 || Size <= Limit - From->Used.Current
                    ? device().Memory->allocate(Size, Kind)
                    : nullptr;
  return Start ? std::make_shared<OrderedAllocation>(Start, Size, From) : nullptr;
}

Task keeping(cudaGraphNodeType Type, const std::shared_ptr<OrderedAllocation> &Memory) {
  return {Type, [Memory] { return cudaSuccess; }, Memory};
}

cudaError_t allocateFrom(void **Into, size_t Size, cudaMemPool_t Handle, cudaStream_t On) {
  const std::shared_ptr<Pool> From = pools().All.find(Handle);
  if (!device().stream(On))
    return BadHandle;
  if (!From || !Into || Size == 0)
    return From ? give(Into, nullptr) : cudaErrorInvalidValue;
  if (device().isCapturing(On)) {
    Task Planned;
    const cudaError_t Status = planAllocation(From->Kind, Size, *Into, Planned);
    return Status ? Status : device().submit(On, std::move(Planned));
  }
  const std::shared_ptr<OrderedAllocation> Made = reserve(Size, *useOf(From->Kind), From);
  if (!Made)
    return cudaErrorMemoryAllocation;
  Made->setInUse(true);
  return give(Into, Made->describe().dptr);
}

cudaError_t allocate(void **Into, size_t Size, cudaStream_t On) {
  return allocateFrom(Into, Size, handleOf(pools().Current), On);
}

cudaError_t release(void *Start, cudaStream_t On) {
  if (!Start)
    return cudaSuccess;
  if (!device().stream(On))
    return BadHandle;
  if (device().isCapturing(On)) {
    Task Planned;
    const cudaError_t Status = planRelease(Start, Planned);
    return Status ? Status : device().submit(On, std::move(Planned));
  }
  if (const std::shared_ptr<OrderedAllocation> Found = OrderedAllocation::find(Start))
    return Found->setInUse(false) ? device().submit(On, keeping(cudaGraphNodeTypeMemFree, Found))
                                  : cudaErrorInvalidValue;
  if (!startsAllocation(Start, {Arena::Use::Device}))
    return cudaErrorInvalidValue;
  return device().submit(On, {cudaGraphNodeTypeMemFree,
                              [Start] { return device().Memory->release(Start), cudaSuccess; }});
}

cudaError_t create(cudaMemPool_t *Into, const cudaMemPoolProps *Kind) {
  if (!Into || !Kind || !useOf(*Kind))
    return cudaErrorInvalidValue;
  if (Kind->handleTypes != cudaMemHandleTypeNone)
    return refuse("memory pools that are shared between processes");
  return give(Into, pools().All.add(std::make_shared<Pool>(*Kind)));
}

cudaError_t destroy(cudaMemPool_t Handle) {
  Pools &Own = pools();
  if (Handle == handleOf(Own.Default.get()) || !Own.All.remove(Handle))
    return cudaErrorInvalidValue;
  if (Handle == handleOf(Own.Current))
    Own.Current = Own.Default.get();
  return cudaSuccess;
}

cudaError_t getDefault(cudaMemPool_t *Into, int Number) {
  return Number == 0 ? give(Into, handleOf(pools().Default.get())) : cudaErrorInvalidDevice;
}
cudaError_t getCurrent(cudaMemPool_t *Into, int Number) {
  return Number == 0 ? give(Into, handleOf(pools().Current)) : cudaErrorInvalidDevice;
}

cudaError_t setCurrent(int Number, cudaMemPool_t Handle) {
  const std::shared_ptr<Pool> Found = pools().All.find(Handle);
  if (Number != 0 || !Found)
    return Number != 0 ? cudaErrorInvalidDevice : cudaErrorInvalidValue;
  pools().Current = Found.get();
  return cudaSuccess;
}

cudaError_t readAttribute(const Pool &Of, cudaMemPoolAttr Attribute, void *Into) {
  const std::scoped_lock Guard(pools().Lock);
  if (const unsigned Policy = Attribute - cudaMemPoolReuseFollowEventDependencies;
      Policy < Of.ReusePolicies.size())
    return give(static_cast<int *>(Into), Of.ReusePolicies[Policy]);
  const std::map<cudaMemPoolAttr, uint64_t> Amounts{
      {cudaMemPoolAttrReleaseThreshold, Of.ReleaseThreshold},
      {cudaMemPoolAttrReservedMemCurrent, Of.Reserved.Current},
      {cudaMemPoolAttrReservedMemHigh, Of.Reserved.Highest},
      {cudaMemPoolAttrUsedMemCurrent, Of.Used.Current},
      {cudaMemPoolAttrUsedMemHigh, Of.Used.Highest}};
  return Amounts.contains(Attribute) ? give(static_cast<uint64_t *>(Into), Amounts.at(Attribute))
                                     : cudaErrorInvalidValue;
}

cudaError_t writeAttribute(Pool &Of, cudaMemPoolAttr Attribute, void *Value) {
  const std::scoped_lock Guard(pools().Lock);
  if (const unsigned Policy = Attribute - cudaMemPoolReuseFollowEventDependencies;
      Policy < Of.ReusePolicies.size())
    return give(&Of.ReusePolicies[Policy], *static_cast<int *>(Value));
  if (Attribute == cudaMemPoolAttrReleaseThreshold)
    return give(&Of.ReleaseThreshold, *static_cast<uint64_t *>(Value));
  if (Attribute == cudaMemPoolAttrReservedMemHigh)
    return Of.Reserved.setHighest(Value);
  return Attribute == cudaMemPoolAttrUsedMemHigh ? Of.Used.setHighest(Value)
                                                 : cudaErrorInvalidValue;
}

template <auto Access>
cudaError_t onPool(cudaMemPool_t Handle, cudaMemPoolAttr Attribute, void *Value) {
  const std::shared_ptr<Pool> Found = pools().All.find(Handle);
  return Found && Value ? Access(*Found, Attribute, Value) : cudaErrorInvalidValue;
}

template <auto Access>
cudaError_t onGraphMemory(int Number, cudaGraphMemAttributeType Attribute, void *Value) {
  static constexpr std::array AsOfPool{cudaMemPoolAttrUsedMemCurrent, cudaMemPoolAttrUsedMemHigh,
                                       cudaMemPoolAttrReservedMemCurrent,
                                       cudaMemPoolAttrReservedMemHigh};
  if (Number != 0)
    return cudaErrorInvalidDevice;
  return Value && Attribute < AsOfPool.size()
             ? Access(*pools().ForGraphs, AsOfPool[Attribute], Value)
             : cudaErrorInvalidValue;
}

/// Who can reach a pool's memory follows from its kind, and cannot be changed.
cudaError_t getAccess(cudaMemAccessFlags *Into, cudaMemPool_t Handle, cudaMemLocation *From) {
  const std::shared_ptr<Pool> Found = pools().All.find(Handle);
  if (!Found || !From)
    return cudaErrorInvalidValue;
  const bool IsClosed =
      From->type != cudaMemLocationTypeDevice && useOf(Found->Kind) == Arena::Use::Device;
  return give(Into, IsClosed ? cudaMemAccessFlagsProtNone : cudaMemAccessFlagsProtReadWrite);
}

cudaError_t setAccess(cudaMemPool_t Handle, const cudaMemAccessDesc *Wanted, size_t Count) {
  if (!Wanted && Count != 0)
    return cudaErrorInvalidValue;
  for (cudaMemAccessDesc Each : ArrayRef(Wanted, Count)) {
    cudaMemAccessFlags Present{};
    if (const cudaError_t Status = getAccess(&Present, Handle, &Each.location))
      return Status;
    if (Present != Each.flags)
      return refuse("changing who can reach a memory pool");
  }
  return cudaSuccess;
}

} // namespace

OrderedAllocation::OrderedAllocation(void *Start, size_t Size, std::shared_ptr<Pool> From)
    : Start(Start), Size(Size), From(std::move(From)) {
  const std::scoped_lock Guard(pools().Lock);
  pools().Allocations[Start] = this;
  this->From->Reserved.add(Size);
}

OrderedAllocation::~OrderedAllocation() {
  const std::scoped_lock Guard(pools().Lock);
  From->Reserved.Current -= Size;
  pools().Allocations.erase(Start);
  device().Memory->release(Start);
}

std::shared_ptr<OrderedAllocation> OrderedAllocation::find(const void *Start) {
  const std::scoped_lock Guard(pools().Lock);
  const auto Found = pools().Allocations.find(Start);
  return Found == pools().Allocations.end() ? nullptr : Found->second->weak_from_this().lock();
}

bool OrderedAllocation::isInUse() const {
  const std::scoped_lock Guard(pools().Lock);
  return Self != nullptr;
}

bool OrderedAllocation::setInUse(bool IsInUse) {
  const std::scoped_lock Guard(pools().Lock);
  const std::shared_ptr<OrderedAllocation> Before =
      std::exchange(Self, IsInUse ? shared_from_this() : nullptr);
  if (Before == Self)
    return false;
  From->Used.add(IsInUse ? Size : -Size);
  return true;
}

bool OrderedAllocation::belongsToGraph() const { return From == pools().ForGraphs; }

cudaMemAllocNodeParams OrderedAllocation::describe() const {
  return {.poolProps = From->Kind, .bytesize = Size, .dptr = Start};
}

cudaError_t planAllocation(const cudaMemPoolProps &Kind, size_t Size, void *&Start, Task &Planned) {
  const std::optional<Arena::Use> Use = useOf(Kind);
  if (!Use)
    return cudaErrorInvalidValue;
  const std::shared_ptr<OrderedAllocation> Made = reserve(Size, *Use, pools().ForGraphs);
  if (!Made)
    return cudaErrorMemoryAllocation;
  Start = Made->describe().dptr;
  return give(&Planned, keeping(cudaGraphNodeTypeMemAlloc, Made));
}

cudaError_t planRelease(const void *Start, Task &Planned) {
  const std::shared_ptr<OrderedAllocation> Found = OrderedAllocation::find(Start);
  return Found && Found->belongsToGraph() ? give(&Planned, keeping(cudaGraphNodeTypeMemFree, Found))
                                          : cudaErrorInvalidValue;
}

EntryPoints poolEntryPoints() {
  return {ENTRY_POINT(cudaMallocAsync, allocate),
          ENTRY_POINT(cudaMallocFromPoolAsync, allocateFrom),
          ENTRY_POINT(cudaFreeAsync, release),
          ENTRY_POINT(cudaMemPoolCreate, create),
          ENTRY_POINT(cudaMemPoolDestroy, destroy),
          ENTRY_POINT(cudaDeviceGetDefaultMemPool, getDefault),
          ENTRY_POINT(cudaDeviceGetMemPool, getCurrent),
          ENTRY_POINT(cudaDeviceSetMemPool, setCurrent),
          ENTRY_POINT(cudaMemPoolGetAttribute, onPool<readAttribute>),
          ENTRY_POINT(cudaMemPoolSetAttribute, onPool<writeAttribute>),
          ENTRY_POINT(cudaMemPoolGetAccess, getAccess),
          ENTRY_POINT(cudaMemPoolSetAccess, setAccess),
          ENTRY_POINT(cudaMemPoolTrimTo, acceptHint),
          ENTRY_POINT(cudaDeviceGetGraphMemAttribute, onGraphMemory<readAttribute>),
          ENTRY_POINT(cudaDeviceSetGraphMemAttribute, onGraphMemory<writeAttribute>),
          ENTRY_POINT(cudaDeviceGraphMemTrim, acceptHint)};
}

} // namespace curepl::cpu
