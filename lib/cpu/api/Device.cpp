#include "cpu/api/Device.h"

namespace curepl::cpu {

Device::Device(std::unique_ptr<Arena> Created)
    : Memory(std::move(Created)),
      DefaultStream(std::make_shared<Stream>(Fault, cudaStreamDefault)) {}

std::shared_ptr<Stream> Device::stream(cudaStream_t Handle) {
  if (!Handle || Handle == cudaStreamLegacy)
    return DefaultStream;
  if (Handle != cudaStreamPerThread)
    return Streams.find(Handle);
  thread_local cudaStream_t Own = nullptr;
  if (!Streams.find(Own))
    Own = Streams.add(std::make_shared<Stream>(Fault, cudaStreamDefault));
  return Streams.find(Own);
}

/// The default stream and the blocking streams wait for each other.
std::vector<Ticket> Device::pendingBefore(Stream &Queue) {
  std::vector<Ticket> Points{Queue.end()};
  if (&Queue == DefaultStream.get()) {
    for (const std::shared_ptr<Stream> &Each : Streams.all())
      if (Each->Flags != cudaStreamNonBlocking)
        Points.push_back(Each->end());
  } else if (Queue.Flags != cudaStreamNonBlocking) {
    Points.push_back(DefaultStream->end());
  }
  std::erase_if(Points, [](const Ticket &Each) { return Each.isReached(); });
  return Points;
}

bool Device::isCapturing(cudaStream_t Handle) {
  const std::shared_ptr<Stream> Queue = stream(Handle);
  return Queue && Queue->Capturing.isActive();
}

cudaError_t Device::submit(cudaStream_t Handle, Task Planned, std::vector<Ticket> After) {
  const std::shared_ptr<Stream> Queue = stream(Handle);
  if (!Queue)
    return BadHandle;
  if (CapturePoint &Point = Queue->Capturing; Point.isActive()) {
    if (Point.Of->Invalidated)
      return cudaErrorStreamCaptureInvalidated;
    Point.Tail = {Point.Of->Recorded->add(std::move(Planned), Point.Tail)};
    return cudaSuccess;
  }
  if (Queue == DefaultStream)
    for (const std::shared_ptr<Stream> &Each : Streams.all())
      if (Each->Flags != cudaStreamNonBlocking && Each->Capturing.isActive()) {
        Each->Capturing.Of->Invalidated = true;
        return cudaErrorStreamCaptureImplicit;
      }
  llvm::append_range(After, pendingBefore(*Queue));
  Queue->enqueue(std::move(Planned.Action), std::move(After));
  return cudaSuccess;
}

cudaError_t Device::finish(const std::vector<Ticket> &Points) {
  for (const Ticket &Each : Points)
    Each.wait();
  Host.flushOutput();
  return Fault;
}

cudaError_t Device::finishStream(cudaStream_t Handle) {
  const std::shared_ptr<Stream> Queue = stream(Handle);
  if (!Queue)
    return BadHandle;
  if (!Queue->Capturing.isActive())
    return finish(pendingBefore(*Queue));
  Queue->Capturing.Of->Invalidated = true;
  return cudaErrorStreamCaptureUnsupported;
}

cudaError_t Device::finishAll() {
  std::vector<Ticket> Points{DefaultStream->end()};
  for (const std::shared_ptr<Stream> &Each : Streams.all())
    Points.push_back(Each->end());
  return finish(Points);
}

bool Device::owns(const void *Start, size_t Size) {
  const char *Begin = static_cast<const char *>(Start);
  if (const std::optional<Arena::Allocation> Found = Memory->find(Start))
    return Size <=
           Found->Size - (Memory->Window.forHost(Begin) - Memory->Window.forHost(Found->Start));
  const std::scoped_lock Guard(Lock);
  auto Range = Registered.upper_bound(Begin);
  if (Range == Registered.begin())
    return false;
  --Range;
  return Begin + Size <= Range->first + Range->second;
}

cudaError_t refuse(const llvm::Twine &What) {
  std::fprintf(stderr, "error: the CPU device does not implement %s\n", What.str().c_str());
  return cudaErrorNotSupported;
}

cudaError_t &lastError() {
  thread_local cudaError_t Last = cudaSuccess;
  return Last;
}

} // namespace curepl::cpu
