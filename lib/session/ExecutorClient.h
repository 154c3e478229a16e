// The session's end of the executor.
#pragma once

#include "protocol/ExecutorMessages.h"
#include "session/Console.h"
#include "session/Interrupts.h"
#include "session/WorkerProcess.h"

namespace curepl {

class ExecutorClient {
public:
  ExecutorClient(const Console &Out, const Interrupts &Keys) : Out(Out), Keys(Keys) {}

  /// Ends any executor that there is and starts another. Follow with awaitDevice.
  llvm::Error launch(const std::string &Program, const StartExecutor &Request);
  llvm::Expected<DeviceReport> awaitDevice();

  /// For the requests that are answered with a RunReport. Forwards Ctrl-C meanwhile.
  RunReport call(const ExecutorRequest &Request);

  /// Call after the console's streams have changed.
  void shareStreams();

  /// Runs user code's destructors, and waits for the process to end.
  RunReport stop();

  bool isAlive() const { return Process != nullptr; }
  /// Set once user code has called exit().
  std::optional<int> exitStatus() const { return Exited; }

  /// Said once, when user code first uses the device.
  std::string DeviceNote;
  /// The last executor was ended from outside, which is no input's fault.
  bool wasKilled() const { return WasKilled; }

private:
  RunReport awaitReport();
  RunReport noteEnd();

  const Console &Out;
  const Interrupts &Keys;
  Channel Connection;
  std::unique_ptr<WorkerProcess> Process;
  std::optional<int> Exited;
  bool WasKilled = false;
  bool Stopping = false;
};

} // namespace curepl
