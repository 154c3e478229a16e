#include "executor/display/Source.h"

#include "executor/cuda/Device.h"
#include "executor/cuda/DeviceMemory.h"
#include "executor/display/Markup.h"
#include "executor/output/ScalarText.h"
#include "support/Error.h"
#include "support/OwnMemory.h"
#include "support/Tables.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace curepl::pictures {
namespace {

using Form = detail::Element::Form;

constexpr size_t PieceSize = 1 << 17;

/// Converts from whichever of the types has the size.
template <class T, class... Larger>
void widen(const char *Bytes, size_t Size, MutableArrayRef<double> Into) {
  if constexpr (sizeof...(Larger) != 0)
    if (Size != sizeof(T))
      return widen<Larger...>(Bytes, Size, Into);
  for (size_t Index = 0; Index < Into.size(); ++Index)
    Into[Index] = static_cast<double>(load<T>(Bytes + Index * sizeof(T)));
}

/// Keeps our own failed calls out of what user code gets from cudaGetLastError.
auto keepLastError(const CudaRuntime &Api) {
  return scope_exit([&Api, Before = CUDA_API(Api, cudaPeekAtLastError)()] {
    if (Before == cudaSuccess)
      CUDA_API(Api, cudaGetLastError)();
  });
}

bool isKnownTo(const CudaRuntime &Api, const void *Address) {
  const auto Kept = keepLastError(Api);
  cudaPointerAttributes Found{};
  return CUDA_API(Api, cudaPointerGetAttributes)(&Found, Address) == cudaSuccess &&
         Found.type != cudaMemoryTypeUnregistered;
}

} // namespace

Expected<Source> Source::open(const detail::View &Given, Device *Cuda, Also Accepted) {
  if (Given.Type.Kind == Form::Text && Accepted != Also::Strings)
    return failure("only a table can show strings");
  if (Given.Type.Channels != 1 && Accepted != Also::Pixels)
    return failure("only an image can show pixels");
  if (Given.Count > MaxElements)
    return failure("cannot show " + Twine(static_cast<int64_t>(Given.Count)) +
                   " values; the most is " + Twine(MaxElements));
  Source Opened;
  Opened.Start = static_cast<const char *>(const_cast<const void *>(Given.Start));
  Opened.Count = Given.Count;
  Opened.Type = Given.Type;
  Opened.Cuda = Cuda;
  if (Given.Gather) {
    Opened.Gathered = std::make_unique<char[]>(Given.Count * Opened.stride());
    Opened.Start = Opened.Gathered.get();
    if (!Given.Gather(Given, Opened.Gathered.get()))
      return failure("the rows differ in length");
  } else if (Given.Count != 0) {
    if (Error Failed = Opened.locate())
      return Failed;
    // A table reads only some elements, and a wrong count should not depend on which.
    SmallVector<char> Last(Opened.stride());
    if (Error Failed = Opened.fetch(Given.Count - 1, Last))
      return Failed;
  }
  return Opened;
}

Error Source::locate() {
  if (!Start)
    return failure("the pointer is null");
  if (!Cuda)
    return Error::success();
  const size_t Size = Count * stride();
  std::optional<DeviceRegion> Variable;
  if (Error Failed = findBehindShadow(*Cuda, Start).moveInto(Variable))
    return unreadable(toString(std::move(Failed)));
  if (Variable) {
    Where = Place::DeviceVariable;
    if (Size > Variable->Size)
      return unreadable("the device variable is smaller");
    Start = Variable->Start;
  } else if (isKnownTo(*Cuda->Api, Start)) {
    Where = Place::Runtime;
    if (!isKnownTo(*Cuda->Api, Start + Size - 1))
      return unreadable("the allocation is smaller");
  } else {
    return Error::success();
  }
  if (Cuda->Launches.isCapturing())
    return unreadable("a stream is being captured");
  Cuda->Launches.wait();
  return Error::success();
}

Error Source::unreadable(const Twine &Why) const {
  return failure("cannot read " + counted(Count, "value") + " at " + addressText(Start) + ": " +
                 Why);
}

Error Source::fetch(size_t First, MutableArrayRef<char> Into) const {
  const char *From = Start + First * stride();
  if (Where == Place::Host) {
    if (tryToRead(From, Into))
      return Error::success();
    return unreadable(Cuda && Cuda->Launches.isDeviceLost() ? "the device is lost"
                                                            : "invalid memory address");
  }
  const CudaRuntime &Api = *Cuda->Api;
  const auto Kept = keepLastError(Api);
  Error Failed =
      Api.check(CUDA_API(Api, cudaMemcpy)(Into.data(), From, Into.size(), cudaMemcpyDefault));
  return Failed ? unreadable(toString(std::move(Failed))) : Error::success();
}

bool Source::holdsIntegers() const {
  return Type.Kind == Form::Signed || Type.Kind == Form::Unsigned;
}

Error Source::read(size_t First, MutableArrayRef<double> Into) const {
  SmallVector<char> Bytes;
  Bytes.resize_for_overwrite(Into.size() * Type.Size);
  if (Error Failed = fetch(First, Bytes))
    return Failed;
  if (Type.Kind == Form::Signed)
    widen<int8_t, int16_t, int32_t, int64_t, __int128_t>(Bytes.data(), Type.Size, Into);
  else if (Type.Kind == Form::Unsigned)
    widen<uint8_t, uint16_t, uint32_t, uint64_t, __uint128_t>(Bytes.data(), Type.Size, Into);
  else if (Type.Kind == Form::Floating)
    widen<_Float16, float, double, long double>(Bytes.data(), Type.Size, Into);
  else
    widen<__bf16>(Bytes.data(), Type.Size, Into);
  return Error::success();
}

Error Source::forEachPiece(function_ref<Error(size_t, ArrayRef<double>)> Take) const {
  std::vector<double> Piece;
  for (size_t First = 0; First < Count; First += PieceSize) {
    Piece.resize(std::min(PieceSize, Count - First) * Type.Channels);
    if (Error Failed = read(First, Piece))
      return Failed;
    if (Error Failed = Take(First, Piece))
      return Failed;
  }
  return Error::success();
}

Expected<std::string> Source::textAt(size_t Index) const {
  if (Type.Kind == Form::Text)
    return plainText(load<Label>(Start + Index * stride()));
  if (holdsIntegers()) {
    std::array<uint64_t, 2> Words{};
    if (Error Failed = fetch(Index, {reinterpret_cast<char *>(Words.data()), Type.Size}))
      return Failed;
    return toString(APInt(Type.Size * 8, Words), 10, Type.Kind == Form::Signed);
  }
  double Value = 0;
  if (Error Failed = read(Index, Value))
    return Failed;
  return numberText(Value);
}

} // namespace curepl::pictures
