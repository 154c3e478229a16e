#include "cpu/api/Device.h"

namespace curepl::cpu {

Device::Device(std::unique_ptr<Arena> Created)
    : Memory(std::move(Created)),
      DefaultStream(std::make_shared<Stream>(Fault, cudaStreamDefault)) {
  resetLimits();
}

std::shared_ptr<Stream> Device::stream(cudaStream_t Handle) {
  if (!Handle)
    Handle = caller().NullStream;
  if (Handle == cudaStreamLegacy)
    return DefaultStream;
  if (Handle != cudaStreamPerThread) {
    const std::shared_ptr<Stream> Found = Streams.find(Handle);
    return Found && !Found->IsDestroyed ? Found : nullptr;
  }
  const auto Own = reinterpret_cast<cudaStream_t>(&caller());
  if (!Streams.find(Own))
    Streams.add(Own, std::make_shared<Stream>(Fault, cudaStreamDefault));
  return Streams.find(Own);
}

cudaError_t Device::destroyStream(cudaStream_t Handle) {
  const std::shared_ptr<Stream> Queue = Streams.find(Handle);
  if (!Queue || Queue->IsDestroyed.exchange(true))
    return BadHandle;
  Captures.endFrom(*Queue);
  const auto Forget = [this, Handle] { return Streams.remove(Handle), cudaSuccess; };
  if (Queue->end().isReached())
    Forget();
  else
    Queue->enqueue({.Action = Forget, .RunsAfterFault = true});
  Queue->close();
  return cudaSuccess;
}

cudaError_t Device::submit(cudaStream_t Handle, Task Planned, std::vector<Ticket> After) {
  const std::shared_ptr<Stream> Queue = stream(Handle);
  if (!Queue)
    return BadHandle;
  if (const std::scoped_lock Guard(Captures.Lock); Queue->Capturing.isActive())
    return Queue->Capturing.record(std::move(Planned));
  if (const cudaError_t Status = findPending(Handle, After))
    return Status;
  Queue->enqueue(std::move(Planned), std::move(After));
  return cudaSuccess;
}

bool Device::isCapturing(cudaStream_t Handle) {
  const std::shared_ptr<Stream> Queue = stream(Handle);
  const std::scoped_lock Guard(Captures.Lock);
  return Queue && Queue->Capturing.isActive();
}

cudaError_t Device::checkUnsafeCall() { return Captures.checkUnsafeCall(caller().CaptureMode); }

cudaError_t Device::findPending(cudaStream_t Handle, std::vector<Ticket> &Into) {
  const std::shared_ptr<Stream> Queue = stream(Handle);
  if (!Queue)
    return BadHandle;
  if (const std::scoped_lock Guard(Captures.Lock); Queue->Capturing.isActive())
    return Queue->Capturing.Of->invalidate(cudaErrorStreamCaptureUnsupported);
  Into.push_back(Queue->end());
  // The default stream and the blocking streams wait for each other.
  if (Queue == DefaultStream) {
    if (const cudaError_t Status = Captures.checkLegacyUse())
      return Status;
    for (const std::shared_ptr<Stream> &Each : Streams.all())
      if (Each->isBlocking())
        Into.push_back(Each->end());
  } else if (Queue->isBlocking()) {
    Into.push_back(DefaultStream->end());
  }
  std::erase_if(Into, std::mem_fn(&Ticket::isReached));
  return cudaSuccess;
}

cudaError_t Device::finish(const std::vector<Ticket> &Points) {
  // It might wait for itself.
  if (caller().ServesStream)
    return cudaErrorNotPermitted;
  for (const Ticket &Each : Points)
    Each.wait();
  Host.flushOutput();
  return Fault;
}

cudaError_t Device::finishStream(cudaStream_t Handle) {
  std::vector<Ticket> Pending;
  const cudaError_t Status = findPending(Handle, Pending);
  return Status ? Status : finish(Pending);
}

cudaError_t Device::finishAll() {
  std::vector<Ticket> Points{DefaultStream->end()};
  for (const std::shared_ptr<Stream> &Each : Streams.all())
    Points.push_back(Each->end());
  return finish(Points);
}

void Device::resetLimits() {
  HasPrinted = HasUsedHeap = false;
  setLimit(cudaLimitStackSize, 1024);
  setLimit(cudaLimitPrintfFifoSize, 8 << 20);
  setLimit(cudaLimitMallocHeapSize, 8 << 20);
  // These are only given back.
  setLimit(cudaLimitDevRuntimePendingLaunchCount, 2048);
  setLimit(cudaLimitMaxL2FetchGranularity, 64);
  setLimit(cudaLimitPersistingL2CacheSize, 0);
}

void Device::setLimit(cudaLimit Limit, size_t Value) {
  Limits[Limit] = Value;
  if (Limit == cudaLimitMallocHeapSize)
    Host.HeapLimit = Value;
  if (Limit == cudaLimitPrintfFifoSize)
    Host.OutputLimit = Value;
}

uint64_t Device::stackSize() const {
  // A frame here keeps every register that lives across a call in a slot of its own.
  constexpr uint64_t Factor = 16;
  return Limits.at(cudaLimitStackSize) * Factor;
}

Device::Remainder Device::memoryAt(const void *Address) {
  const char *Begin = static_cast<const char *>(Address);
  if (const std::optional<Arena::Allocation> Found = Memory->find(Address))
    return {Found->Kind == Arena::Use::Pinned    ? cudaMemoryTypeHost
            : Found->Kind == Arena::Use::Managed ? cudaMemoryTypeManaged
                                                 : cudaMemoryTypeDevice,
            Found->Size - (Memory->Window.forHost(Begin) - Memory->Window.forHost(Found->Start))};
  const std::scoped_lock Guard(Lock);
  const auto Next = Registered.upper_bound(Begin);
  if (Next == Registered.begin())
    return {};
  const auto [Start, Size] = *std::prev(Next);
  const size_t Offset = Begin - Start;
  return Offset < Size ? Remainder{cudaMemoryTypeHost, Size - Offset} : Remainder();
}

Device::Symbol Device::symbol(const void *Key) {
  const std::scoped_lock Guard(Lock);
  return Symbols.lookup(Key);
}

cudaError_t refuse(const llvm::Twine &What) {
  std::fprintf(stderr, "error: the CPU device does not implement %s\n", What.str().c_str());
  return cudaErrorNotSupported;
}

Caller &caller() {
  thread_local Caller Own;
  return Own;
}

} // namespace curepl::cpu
