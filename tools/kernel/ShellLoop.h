#pragma once

#include "curepl/Session.h"
#include <functional>
#include <xeus-zmq/xshell_runner.hpp>

namespace curepl {

/// When a whole notebook is run, the next cell comes sooner than this.
constexpr int MillisecondsBetweenCells = 50;

/// Waits for requests as xeus's own loop does, and meanwhile serves the session: user code's
/// threads go on writing between cells.
class ShellLoop final : public xeus::xshell_runner {
public:
  using Handler = std::function<void(xeus::xmessage)>;

  /// `Interpreter` is null if the session did not start.
  ShellLoop(Session *Interpreter, Handler Serve)
      : Interpreter(Interpreter), Serve(std::move(Serve)) {}

private:
  void run_impl() override;
  void waitForWork();

  Session *Interpreter;
  Handler Serve;
  bool HasWorked = false;
};

} // namespace curepl
