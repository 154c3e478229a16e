#include "executor/display/GridSize.h"

#include "executor/display/Source.h"
#include "support/Error.h"
#include "support/Tables.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace curepl::pictures {

std::string GridSize::text() const { return itostr(Width) + " x " + itostr(Height); }

Expected<GridSize> gridSizeOf(const detail::Request &Asked) {
  const detail::View &Data = Asked.Data;
  if (!Asked.HasSize) {
    if (Data.Width == 0 && Data.Count != 0)
      return failure("the values are not in rows; give a width and a height");
    return GridSize{Data.Width, Data.Width == 0 ? 0 : Data.Count / Data.Width};
  }
  const GridSize Size{static_cast<size_t>(Asked.Width), static_cast<size_t>(Asked.Height)};
  if (std::max(Size.Width, Size.Height) > Source::MaxElements)
    return failure("the size cannot be " + Size.text());
  if (Size.Width * Size.Height != Data.Count)
    return failure("the size is " + Size.text() + ", but there are " +
                   counted(Data.Count, "value"));
  return Size;
}

} // namespace curepl::pictures
