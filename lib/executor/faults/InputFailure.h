// Lets a function of ours that user code has called end the input, with a message.
#pragma once

#include <stdexcept>

namespace curepl {

struct InputFailure : std::runtime_error {
  using runtime_error::runtime_error;
};

} // namespace curepl
