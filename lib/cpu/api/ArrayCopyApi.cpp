// Copies to and from CUDA arrays.
#include "cpu/api/Array.h"
#include "cpu/api/Copy.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

/// One end of a copy, with the error that makes it unusable if there is one.
struct End {
  cudaPitchedPtr Memory;
  cudaPos At{};
  cudaError_t Status = cudaSuccess;
};

End inMemory(const void *Start, size_t Pitch) { return {{const_cast<void *>(Start), Pitch}}; }

/// The position and the size are in bytes along a row.
End inArray(cudaArray_const_t Handle, cudaPos At, cudaExtent Size) {
  const std::shared_ptr<Array> Found = device().Arrays.find(Handle);
  if (!Found)
    return {.Status = BadHandle};
  const Image &Texels = Found->Texels;
  const bool Fits = SaturatingAdd(At.x, Size.width) <= Texels.Pitch &&
                    SaturatingAdd(At.y, Size.height) <= Texels.Size[1] &&
                    SaturatingAdd(At.z, Size.depth) <= Texels.Size[2];
  return {{Texels.Start, Texels.Pitch, Texels.Pitch, Texels.Size[1]},
          At,
          Fits ? cudaSuccess : cudaErrorInvalidValue};
}

/// A run of bytes that goes on from the end of one row in the next.
End runInArray(cudaArray_const_t Handle, size_t X, size_t Y, size_t Count) {
  const End First = inArray(Handle, {X, Y, 0}, {0, 1, 1});
  const cudaPitchedPtr &Whole = First.Memory;
  const size_t Offset = Y * Whole.pitch + X;
  if (First.Status || Count > Whole.pitch * Whole.ysize - Offset)
    return {.Status = First.Status ? First.Status : cudaErrorInvalidValue};
  return inMemory(static_cast<char *>(Whole.ptr) + Offset, Count);
}

template <class... Queue>
cudaError_t copyBetween(const End &To, const End &From, size_t Width, size_t Height,
                        cudaMemcpyKind Kind, Queue... Handle) {
  if (To.Status || From.Status)
    return To.Status ? To.Status : From.Status;
  return startCopy(
      {nullptr, From.At, From.Memory, nullptr, To.At, To.Memory, {Width, Height, 1}, Kind},
      Handle...);
}

template <class... Queue>
cudaError_t copyPlaneIn(cudaArray_t To, size_t X, size_t Y, const void *From, size_t Pitch,
                        size_t Width, size_t Height, cudaMemcpyKind Kind, Queue... Handle) {
  return copyBetween(inArray(To, {X, Y, 0}, {Width, Height, 1}), inMemory(From, Pitch), Width,
                     Height, Kind, Handle...);
}

template <class... Queue>
cudaError_t copyPlaneOut(void *To, size_t Pitch, cudaArray_const_t From, size_t X, size_t Y,
                         size_t Width, size_t Height, cudaMemcpyKind Kind, Queue... Handle) {
  return copyBetween(inMemory(To, Pitch), inArray(From, {X, Y, 0}, {Width, Height, 1}), Width,
                     Height, Kind, Handle...);
}

cudaError_t copyPlaneAcross(cudaArray_t To, size_t ToX, size_t ToY, cudaArray_const_t From,
                            size_t FromX, size_t FromY, size_t Width, size_t Height,
                            cudaMemcpyKind Kind) {
  return copyBetween(inArray(To, {ToX, ToY, 0}, {Width, Height, 1}),
                     inArray(From, {FromX, FromY, 0}, {Width, Height, 1}), Width, Height, Kind);
}

template <class... Queue>
cudaError_t copyRunIn(cudaArray_t To, size_t X, size_t Y, const void *From, size_t Count,
                      cudaMemcpyKind Kind, Queue... Handle) {
  return copyBetween(runInArray(To, X, Y, Count), inMemory(From, Count), Count, 1, Kind, Handle...);
}

template <class... Queue>
cudaError_t copyRunOut(void *To, cudaArray_const_t From, size_t X, size_t Y, size_t Count,
                       cudaMemcpyKind Kind, Queue... Handle) {
  return copyBetween(inMemory(To, Count), runInArray(From, X, Y, Count), Count, 1, Kind, Handle...);
}

cudaError_t copyRunAcross(cudaArray_t To, size_t ToX, size_t ToY, cudaArray_const_t From,
                          size_t FromX, size_t FromY, size_t Count, cudaMemcpyKind Kind) {
  return copyBetween(runInArray(To, ToX, ToY, Count), runInArray(From, FromX, FromY, Count), Count,
                     1, Kind);
}

} // namespace

cudaError_t resolveArrays(cudaMemcpy3DParms &Copy) {
  const size_t Texels = Copy.extent.width;
  size_t TexelSize = 0;
  const auto Resolve = [&](cudaArray_t &Handle, cudaPos &At, cudaPitchedPtr &Memory) {
    if (!Handle)
      return cudaSuccess;
    const std::shared_ptr<Array> Found = device().Arrays.find(Handle);
    if (!Found)
      return BadHandle;
    if (Memory.ptr || (TexelSize != 0 && TexelSize != Found->Format.size()))
      return cudaErrorInvalidValue;
    TexelSize = Found->Format.size();
    At.x = SaturatingMultiply(At.x, TexelSize);
    Copy.extent.width = SaturatingMultiply(Texels, TexelSize);
    const End Resolved = inArray(std::exchange(Handle, nullptr), At, Copy.extent);
    Memory = Resolved.Memory;
    return Resolved.Status;
  };
  const cudaError_t Status = Resolve(Copy.srcArray, Copy.srcPos, Copy.srcPtr);
  return Status ? Status : Resolve(Copy.dstArray, Copy.dstPos, Copy.dstPtr);
}

EntryPoints arrayCopyEntryPoints() {
  return {ENTRY_POINT(cudaMemcpy2DToArray, copyPlaneIn),
          ENTRY_POINT(cudaMemcpy2DToArrayAsync, copyPlaneIn),
          ENTRY_POINT(cudaMemcpy2DFromArray, copyPlaneOut),
          ENTRY_POINT(cudaMemcpy2DFromArrayAsync, copyPlaneOut),
          ENTRY_POINT(cudaMemcpy2DArrayToArray, copyPlaneAcross),
          ENTRY_POINT(cudaMemcpyToArray, copyRunIn),
          ENTRY_POINT(cudaMemcpyToArrayAsync, copyRunIn),
          ENTRY_POINT(cudaMemcpyFromArray, copyRunOut),
          ENTRY_POINT(cudaMemcpyFromArrayAsync, copyRunOut),
          ENTRY_POINT(cudaMemcpyArrayToArray, copyRunAcross)};
}

} // namespace curepl::cpu
