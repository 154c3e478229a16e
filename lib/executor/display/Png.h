// Writes pixels as a PNG, for the pictures that are too dense for SVG.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include <array>
#include <string>

namespace curepl::pictures {

/// Red, green, blue and opacity, each from 0 to 1.
using Colour = std::array<double, 4>;

/// A PNG file, in base64. The size must not be zero.
std::string encodePng(size_t Width, size_t Height,
                      llvm::function_ref<Colour(size_t X, size_t Y)> ColourAt);

} // namespace curepl::pictures
