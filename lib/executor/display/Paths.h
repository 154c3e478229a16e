// Turns any number of points into the data of an SVG path of bounded size, by leaving out what
// would not be seen. Coordinates are in pixels.
#pragma once

#include "llvm/ADT/BitVector.h"
#include <string>
#include <vector>

namespace curepl::pictures {

struct Point {
  bool operator==(const Point &) const = default;
  double X = 0;
  double Y = 0;
};

/// Of a run of points in one column of pixels, keeps the ends and the extremes, so no spike is
/// lost. A line that turns back too often for that keeps only some of its runs.
class LinePath {
public:
  void add(Point Next);
  /// The next point is not joined to the last.
  void lift() { IsLifted = true; }
  std::string finish() const;

private:
  struct Run {
    Point First, Top, Bottom, Last;
    bool StartsLine;
  };
  void dropEveryOtherRun();

  std::vector<Run> Runs;
  bool IsLifted = true;
  /// One run in this many is kept.
  size_t Stride = 1;
  size_t RunsSeen = 0;
  int Column = -1;
  bool IsKeeping = false;
};

/// Keeps the first point in each small square. The path is for a pen with round ends.
class DotPath {
public:
  DotPath(double Width, double Height, double Square);
  void add(Point Next);
  const std::string &finish() const { return Path; }

private:
  double Square;
  size_t Columns;
  llvm::BitVector Taken;
  std::string Path;
};

} // namespace curepl::pictures
