#include "cpu/api/Copy.h"

#include "cpu/Introspection.h"
#include "cpu/api/Array.h"
#include "llvm/Support/MathExtras.h"
#include <cstring>

using namespace llvm;

namespace curepl::cpu {
namespace {

/// One side of a copy.
struct Region {
  Region(const cudaPitchedPtr &Given, cudaPos At, cudaExtent Size)
      : Pitch(Given.pitch), SlicePitch(Given.pitch * Given.ysize),
        Start(static_cast<char *>(Given.ptr) + At.x + At.y * Pitch + At.z * SlicePitch),
        Span((Size.depth - 1) * SlicePitch + (Size.height - 1) * Pitch + Size.width),
        IsOwned(device().owns(Start, Span)) {}

  bool isValid(bool MustBeOnDevice) const {
    return Start && (IsOwned || (!MustBeOnDevice && !device().Memory->Window.holds(Start)));
  }
  char *row(size_t Y, size_t Z) const {
    return device().Memory->Window.forHost(Start) + Y * Pitch + Z * SlicePitch;
  }

  size_t Pitch;
  size_t SlicePitch;
  char *Start;
  size_t Span;
  bool IsOwned;
};

bool isEmpty(cudaExtent Size) { return Size.width == 0 || Size.height == 0 || Size.depth == 0; }

} // namespace

cudaMemcpy3DParms linearCopy(void *To, const void *From, size_t Count, cudaMemcpyKind Kind) {
  return {.srcPtr = {const_cast<void *>(From), Count},
          .dstPtr = {To, Count},
          .extent = {Count, 1, 1},
          .kind = Kind};
}

cudaError_t startCopy(cudaMemcpy3DParms Given) {
  Task Planned;
  cudaError_t Status = planCopy(Given, Planned);
  Status = Status ? Status : device().finishStream(nullptr);
  return Status ? Status : Planned.Action();
}

cudaError_t startCopy(cudaMemcpy3DParms Given, cudaStream_t Handle) {
  Task Planned;
  if (const cudaError_t Status = planCopy(Given, Planned))
    return Status;
  resolveArrays(Given);
  const std::shared_ptr<Stream> Queue = device().stream(Handle);
  const Region From(Given.srcPtr, Given.srcPos, Given.extent);
  const Region To(Given.dstPtr, Given.dstPos, Given.extent);
  if (!Queue || Queue->Capturing.isActive() || isEmpty(Given.extent) ||
      (From.IsOwned && To.IsOwned))
    return device().submit(Handle, std::move(Planned));

  // The caller may reuse pageable memory at once, so it is read or written before this returns.
  std::vector<Ticket> Pending;
  if (const cudaError_t Status = device().findPending(Handle, Pending))
    return Status;
  if (Pending.empty() || !To.IsOwned) {
    const cudaError_t Status = device().finish(Pending);
    return Status ? Status : Planned.Action();
  }
  const auto Staged = std::make_shared<std::vector<char>>(From.Start, From.Start + From.Span);
  Given.srcPtr.ptr = Staged->data();
  Given.srcPos = {};
  planCopy(Given, Planned);
  return device().submit(Handle,
                         {Planned.Type, [Staged, Copy = Planned.Action] { return Copy(); }});
}

cudaError_t planCopy(const cudaMemcpy3DParms &Given, Task &Planned) {
  cudaMemcpy3DParms Plain = Given;
  if (const cudaError_t Status = resolveArrays(Plain))
    return Status;
  const cudaExtent Size = Plain.extent;
  const Region From(Plain.srcPtr, Plain.srcPos, Size);
  const Region To(Plain.dstPtr, Plain.dstPos, Size);
  if (Given.kind > cudaMemcpyDefault)
    return cudaErrorInvalidMemcpyDirection;
  if (Size.width > From.Pitch || Size.width > To.Pitch)
    return cudaErrorInvalidPitchValue;
  const bool Both = Given.kind == cudaMemcpyDeviceToDevice;
  if (!isEmpty(Size) && !(From.isValid(Both || Given.kind == cudaMemcpyDeviceToHost) &&
                          To.isValid(Both || Given.kind == cudaMemcpyHostToDevice)))
    return cudaErrorInvalidValue;

  Planned.Type = cudaGraphNodeTypeMemcpy;
  Planned.Details = Given;
  Planned.Action = [=] {
    const Recorded Work([&] {
      const auto OnDevice = [](const void *Address) {
        const std::optional<Arena::Allocation> Found = device().Memory->find(Address);
        return Found && Found->Kind != Arena::Use::Pinned;
      };
      return Activity{nameOfCopy(OnDevice(Plain.srcPtr.ptr), OnDevice(Plain.dstPtr.ptr)), 0,
                      Size.width * Size.height * Size.depth};
    });
    for (size_t Z = 0; Z < Size.depth; ++Z)
      for (size_t Y = 0; Y < Size.height; ++Y)
        std::memmove(To.row(Y, Z), From.row(Y, Z), Size.width);
    return cudaSuccess;
  };
  return cudaSuccess;
}

cudaError_t planFill(const cudaMemsetParams &Given, Task &Planned) {
  const cudaExtent Size{Given.width * Given.elementSize, Given.height, 1};
  const Region To({Given.dst, Given.pitch}, {}, Size);
  if (!isEmpty(Size) && (!To.isValid(true) || Given.elementSize > sizeof Given.value ||
                         (Size.height > 1 && Size.width > To.Pitch)))
    return cudaErrorInvalidValue;
  Planned.Type = cudaGraphNodeTypeMemset;
  Planned.Details = Given;
  Planned.Action = [=] {
    const Recorded Work([&] { return Activity{NameOfFill, 0, Size.width * Size.height}; });
    for (size_t Y = 0; Y < Size.height; ++Y) {
      char *Row = To.row(Y, 0);
      if (Given.elementSize == 1)
        std::memset(Row, static_cast<int>(Given.value), Size.width);
      else
        for (size_t X = 0; X < Size.width; X += Given.elementSize)
          std::memcpy(Row + X, &Given.value, Given.elementSize);
    }
    return cudaSuccess;
  };
  return cudaSuccess;
}

} // namespace curepl::cpu
