#include "cpu/api/Copy.h"

#include "cpu/api/Array.h"
#include "cpu/api/Introspection.h"
#include "llvm/Support/MathExtras.h"
#include <cstring>

using namespace llvm;

namespace curepl::cpu {
namespace {

bool isEmpty(cudaExtent Size) { return Size.width == 0 || Size.height == 0 || Size.depth == 0; }

/// One side of a copy, or what a fill writes.
struct Region {
  Region() = default;
  Region(const cudaPitchedPtr &Given, cudaPos At, cudaExtent Size)
      : Pitch(Given.pitch), SlicePitch(SaturatingMultiply(Given.pitch, Given.ysize)),
        Start(static_cast<char *>(Given.ptr) + offsetOf(At)),
        Span(offsetOf({Size.width, Size.height - 1, Size.depth - 1})) {
    const bool HasRows = At.y != 0 || Size.height > 1;
    const bool HasSlices = At.z != 0 || Size.depth > 1;
    IsSound = Given.ptr && SaturatingAdd(offsetOf(At), Span) <= PTRDIFF_MAX &&
              (!HasRows || SaturatingAdd(At.x, Size.width) <= Pitch) &&
              (!HasSlices || SaturatingAdd(At.y, Size.height) <= Given.ysize);
    if (const Device::Remainder Known = device().memoryAt(Start); Span <= Known.Size)
      Type = Known.Type;
  }

  size_t offsetOf(cudaPos At) const {
    return SaturatingMultiplyAdd(At.z, SlicePitch, SaturatingMultiplyAdd(At.y, Pitch, At.x));
  }
  char *row(size_t Y, size_t Z) const {
    return device().Memory->Window.forHost(Start) + Y * Pitch + Z * SlicePitch;
  }
  bool isPageable() const { return Type == cudaMemoryTypeUnregistered; }
  bool isOnHost() const { return isPageable() || Type == cudaMemoryTypeHost; }
  bool isValid(bool MustBeOnDevice) const {
    return IsSound && (!isPageable() || (!MustBeOnDevice && !device().Memory->Window.holds(Start)));
  }

  size_t Pitch = 0;
  size_t SlicePitch = 0;
  char *Start = nullptr;
  size_t Span = 0;
  /// Whether it stays inside its rows and slices.
  bool IsSound = false;
  cudaMemoryType Type = cudaMemoryTypeUnregistered;
};

/// A copy between addresses, with its sizes in bytes.
struct Transfer {
  cudaError_t operator()() const {
    const Recorded Work([&] {
      return Activity{nameOfCopy(!From.isOnHost(), !To.isOnHost()), 0,
                      Size.width * Size.height * Size.depth};
    });
    for (size_t Z = 0; Z < Size.depth && !isEmpty(Size); ++Z)
      for (size_t Y = 0; Y < Size.height; ++Y)
        std::memmove(To.row(Y, Z), From.row(Y, Z), Size.width);
    return cudaSuccess;
  }

  /// Reads the source now.
  void stage() {
    Staged = std::make_shared<std::vector<char>>(From.Start, From.Start + From.Span);
    From.Start = Staged->data();
  }

  Region From;
  Region To;
  cudaExtent Size{};
  std::shared_ptr<std::vector<char>> Staged;
};

cudaError_t resolve(cudaMemcpy3DParms Given, Transfer &Into) {
  if (const cudaError_t Status = resolveArrays(Given))
    return Status;
  if (Given.kind > cudaMemcpyDefault)
    return cudaErrorInvalidMemcpyDirection;
  const cudaExtent Size = Given.extent;
  if (Size.width > std::min(Given.srcPtr.pitch, Given.dstPtr.pitch))
    return cudaErrorInvalidPitchValue;
  Into = {{Given.srcPtr, Given.srcPos, Size}, {Given.dstPtr, Given.dstPos, Size}, Size};
  const bool Both = Given.kind == cudaMemcpyDeviceToDevice;
  return isEmpty(Size) || (Into.From.isValid(Both || Given.kind == cudaMemcpyDeviceToHost) &&
                           Into.To.isValid(Both || Given.kind == cudaMemcpyHostToDevice))
             ? cudaSuccess
             : cudaErrorInvalidValue;
}

} // namespace

cudaError_t findInSymbol(const void *Key, size_t Offset, size_t Count, cudaMemcpyKind Kind,
                         cudaMemcpyKind Way, void *&Start) {
  const Device::Symbol Found = device().symbol(Key);
  if (!Found.Address)
    return cudaErrorInvalidSymbol;
  if (SaturatingAdd(Count, Offset) > Found.Size)
    return cudaErrorInvalidValue;
  return is_contained({Way, cudaMemcpyDeviceToDevice, cudaMemcpyDefault}, Kind)
             ? give(&Start, Found.Address + Offset)
             : cudaErrorInvalidMemcpyDirection;
}

cudaMemcpy3DParms linearCopy(void *To, const void *From, size_t Count, cudaMemcpyKind Kind) {
  return {.srcPtr = {const_cast<void *>(From), Count},
          .dstPtr = {To, Count},
          .extent = {Count, 1, 1},
          .kind = Kind};
}

cudaError_t startCopy(const cudaMemcpy3DParms &Given) {
  Transfer Copy;
  if (const cudaError_t Status = resolve(Given, Copy))
    return Status;
  // The host does not wait for what it cannot see.
  if (Copy.From.Type == cudaMemoryTypeDevice && Copy.To.Type == cudaMemoryTypeDevice)
    return device().submit(nullptr, {.Action = Copy});
  const cudaError_t Status = device().finishStream(nullptr);
  return Status ? Status : Copy();
}

cudaError_t startCopy(const cudaMemcpy3DParms &Given, cudaStream_t Handle) {
  Transfer Copy;
  if (const cudaError_t Status = resolve(Given, Copy))
    return Status;
  // When this returns, the host may use all that it copied to itself, and any pageable memory.
  const bool IsReadAtOnce = Copy.To.isPageable() || (Copy.From.isOnHost() && Copy.To.isOnHost());
  if ((IsReadAtOnce || Copy.From.isPageable()) && !isEmpty(Copy.Size) &&
      !device().isCapturing(Handle)) {
    std::vector<Ticket> Pending;
    if (const cudaError_t Status = device().findPending(Handle, Pending))
      return Status;
    if (IsReadAtOnce || Pending.empty()) {
      const cudaError_t Status = device().finish(Pending);
      return Status ? Status : Copy();
    }
    Copy.stage();
  }
  return device().submit(Handle, {cudaGraphNodeTypeMemcpy, Copy, Given});
}

cudaError_t planCopy(const cudaMemcpy3DParms &Given, Task &Planned) {
  Transfer Copy;
  const cudaError_t Status = resolve(Given, Copy);
  return Status ? Status : give(&Planned, {cudaGraphNodeTypeMemcpy, Copy, Given});
}

cudaError_t planFill(const cudaMemsetParams &Given, Task &Planned) {
  const cudaExtent Size{SaturatingMultiply<size_t>(Given.width, Given.elementSize), Given.height,
                        1};
  const Region To({Given.dst, Given.pitch}, {}, Size);
  if (!is_contained({1U, 2U, 4U}, Given.elementSize) || !(isEmpty(Size) || To.isValid(true)))
    return cudaErrorInvalidValue;
  Planned.Type = cudaGraphNodeTypeMemset;
  Planned.Details = Given;
  Planned.Action = [=] {
    const Recorded Work([&] { return Activity{NameOfFill, 0, Size.width * Size.height}; });
    for (size_t Y = 0; Y < Size.height && !isEmpty(Size); ++Y) {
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
