// Gets a picture to the user: through the relay if there is one, and else as a file.
#pragma once

#include "executor/display/Picture.h"

namespace curepl {
class Relay;
} // namespace curepl

namespace curepl::pictures {

/// A file is named `Stem` and the first number that is free.
llvm::Error deliver(Picture Drawn, llvm::StringRef Stem, Relay *Notebook);

} // namespace curepl::pictures
