// Gets a picture to the user: through the relay if there is one, and else as a file.
#pragma once

#include "executor/display/Picture.h"

namespace curepl {
class Relay;
} // namespace curepl

namespace curepl::pictures {

/// Whether `.restart` is replaying an input, whose pictures the user has already.
bool isMuted(const Relay *Notebook);

/// A file is named `Stem` and the first number that is free.
llvm::Error deliver(Picture Drawn, llvm::StringRef Stem, Relay *Notebook);

} // namespace curepl::pictures
