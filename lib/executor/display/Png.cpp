#include "executor/display/Png.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/CRC.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/Endian.h"
#include <cmath>

using namespace llvm;

namespace curepl::pictures {
namespace {

std::string bigEndian(uint32_t Value) {
  std::string Bytes(sizeof Value, '\0');
  support::endian::write32be(Bytes.data(), Value);
  return Bytes;
}

std::string chunk(StringRef Type, StringRef Data) {
  const std::string Body = (Type + Data).str();
  return bigEndian(Data.size()) + Body + bigEndian(crc32(arrayRefFromStringRef(Body)));
}

} // namespace

std::string encodePng(size_t Width, size_t Height, function_ref<Colour(size_t, size_t)> ColourAt) {
  // Each byte is stored as its difference from the pixel to the left, which compresses better.
  constexpr uint8_t SubFilter = 1;
  std::vector<uint8_t> Rows;
  Rows.reserve(Height * (1 + 4 * Width));
  for (size_t Y = 0; Y < Height; ++Y) {
    Rows.push_back(SubFilter);
    std::array<uint8_t, 4> Left{};
    for (size_t X = 0; X < Width; ++X)
      for (const auto [Level, Previous] : zip(ColourAt(X, Y), Left)) {
        const auto Byte = static_cast<uint8_t>(std::lrint(std::clamp(Level, 0.0, 1.0) * 255));
        Rows.push_back(Byte - std::exchange(Previous, Byte));
      }
  }
  SmallVector<uint8_t> Compressed;
  compression::zlib::compress(Rows, Compressed, /*Level=*/3);
  // Eight bits for each channel of RGBA, and the standard methods.
  const std::string Format{8, 6, 0, 0, 0};
  return encodeBase64("\x89PNG\r\n\x1a\n" +
                      chunk("IHDR", bigEndian(Width) + bigEndian(Height) + Format) +
                      chunk("IDAT", toStringRef(Compressed)) + chunk("IEND", ""));
}

} // namespace curepl::pictures
