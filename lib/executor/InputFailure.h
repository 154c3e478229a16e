#pragma once

#include <stdexcept>

namespace curepl {

/// Thrown by a function of ours that user code has called, to end the input with this message.
struct InputFailure : std::runtime_error {
  using runtime_error::runtime_error;
};

} // namespace curepl
