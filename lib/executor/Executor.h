// The executor process: the only one that runs user code or touches the device.
#pragma once

#include "protocol/Channel.h"

namespace curepl {

/// Answers ExecutorRequests until the session stops it or hangs up.
[[noreturn]] void runExecutor(Channel Session);

} // namespace curepl
