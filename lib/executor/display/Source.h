// Reads the elements that user code describes, from wherever they are. A wrong pointer or count is
// an error, never a fault.
#pragma once

#include "curepl/Display.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace curepl {
class Device;
} // namespace curepl

namespace curepl::pictures {

class Source {
public:
  /// Reading cannot be interrupted, so this bounds how long it takes.
  static constexpr size_t MaxElements = 1 << 30;

  /// What a picture takes besides numbers.
  enum class Also : uint8_t { Nothing, Pixels, Strings };

  /// If the elements are in memory that the device can write, waits for its work.
  static llvm::Expected<Source> open(const detail::View &Given, Device *Cuda,
                                     Also Accepted = Also::Nothing);

  size_t size() const { return Count; }
  const detail::Element &type() const { return Type; }
  bool holdsIntegers() const;
  bool isDeviceVariable() const { return Where == Place::DeviceVariable; }

  /// Copies the bytes from element `First` on.
  llvm::Error fetch(size_t First, llvm::MutableArrayRef<char> Into) const;

  /// Fills `Into` from element `First` on, with a number for each channel.
  llvm::Error read(size_t First, llvm::MutableArrayRef<double> Into) const;

  /// Reads all, and gives each piece with the index of its first element.
  llvm::Error
  forEachPiece(llvm::function_ref<llvm::Error(size_t, llvm::ArrayRef<double>)> Take) const;

  /// An element as a table shows it; an integer keeps all its digits.
  llvm::Expected<std::string> textAt(size_t Index) const;

private:
  enum class Place : uint8_t { Host, Runtime, DeviceVariable };

  size_t stride() const { return size_t{Type.Size} * Type.Channels; }
  llvm::Error locate();
  llvm::Error unreadable(const llvm::Twine &Why) const;

  const char *Start = nullptr;
  size_t Count = 0;
  detail::Element Type;
  Place Where = Place::Host;
  Device *Cuda = nullptr;
  /// The elements of a container that does not keep them side by side.
  std::unique_ptr<char[]> Gathered;
};

} // namespace curepl::pictures
