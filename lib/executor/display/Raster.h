// A 2-D array, made small enough to show: each cell is the mean of a block of elements.
#pragma once

#include "executor/display/Axis.h"
#include "executor/display/GridSize.h"
#include "executor/display/Source.h"

namespace curepl::pictures {

struct Raster {
  struct Traits {
    /// Blocks are square.
    bool KeepsShape;
    Source::Also Accepted;
  };
  /// Elements that are not finite are left out of the means.
  static llvm::Expected<Raster> read(const detail::Request &Asked, Device *Cuda, Traits Wanted);

  /// A number for each channel; empty if every element was left out.
  llvm::ArrayRef<double> at(size_t X, size_t Y) const;

  GridSize Whole;
  GridSize Size;
  /// Of the elements, and not of the means.
  Range Data;
  /// Whether any element has a fourth channel that is not zero.
  bool HasOpacity = false;
  size_t LeftOut = 0;
  std::vector<double> Means;
  std::vector<uint32_t> Counts;
  unsigned Channels = 1;
};

} // namespace curepl::pictures
