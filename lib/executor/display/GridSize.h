// The width and height that a request gives its values, checked against how many there are.
#pragma once

#include "curepl/Display.h"
#include "llvm/Support/Error.h"

namespace curepl::pictures {

struct GridSize {
  /// Such as "4 x 3". A negative size that a user gave is shown as such.
  std::string text() const;

  size_t Width = 0;
  size_t Height = 0;
};

/// The size of a request's 2-D data, as given or as its type has it.
llvm::Expected<GridSize> gridSizeOf(const detail::Request &Asked);

} // namespace curepl::pictures
