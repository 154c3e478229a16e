#pragma once

#include "curepl/Session.h"
#include <xeus-zmq/xshell_runner.hpp>

namespace curepl {

/// Waits for requests as xeus's own loop does, and meanwhile serves the session: user code's
/// threads go on writing between cells.
class ShellLoop final : public xeus::xshell_runner {
public:
  /// Null if the session did not start.
  explicit ShellLoop(Session *Interpreter) : Interpreter(Interpreter) {}

private:
  void run_impl() override;
  void waitForWork();

  Session *Interpreter;
  bool HasWorked = false;
};

} // namespace curepl
