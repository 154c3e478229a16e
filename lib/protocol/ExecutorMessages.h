// What the session and the executor say to each other.
#pragma once

#include "curepl/Options.h"
#include "protocol/Code.h"
#include <csignal>
#include <variant>

namespace curepl {

/// The session sends this signal to end the running input.
inline int interruptSignal() { return SIGRTMIN + 3; }

/// Answered with a DeviceReport.
struct StartExecutor {
  /// The toolkit's library folders, the runtime's first; none for a session without CUDA.
  std::vector<std::string> CudaLibraries;
  DeviceChoice Device = DeviceChoice::Auto;
  auto fields() { return std::tie(CudaLibraries, Device); }
};

enum class Measurement : uint8_t { None, Time, Profile };

/// Loads and runs an input. Answered with a RunReport; an input that fails is unloaded again.
struct RunInput {
  unsigned Number = 0;
  HostCode Host;
  DeviceCode Device;
  bool WaitForDevice = true;
  bool CheckKernels = false;
  bool Muted = false;
  Measurement Measure = Measurement::None;
  /// The input calls a program's main, which has the standard input to itself.
  bool IsProgram = false;
  auto fields() {
    return std::tie(Number, Host, Device, WaitForDevice, CheckKernels, Muted, Measure, IsProgram);
  }
};

/// Unloads the inputs numbered First and later. Answered with a RunReport.
struct UnloadInputs {
  unsigned First = 0;
  auto fields() { return std::tie(First); }
};

/// Answered with a RunReport.
struct LoadLibrary {
  std::string Path;
  auto fields() { return std::tie(Path); }
};

/// Makes the attached descriptor the standard stream with this number. Not answered.
struct SetStream {
  int Stream = 0;
  auto fields() { return std::tie(Stream); }
};

/// The attached descriptor is the channel for RelayMessages.h. Not answered.
struct StartRelay {
  auto fields() { return std::tie(); }
};

/// Answered with a RunReport.
struct DescribeState {
  enum class Topic : uint8_t { Kernels, Device, Debugger } Subject = Topic::Kernels;

  auto fields() { return std::tie(Subject); }
};

/// Runs destructors and exit handlers, then ends the process.
struct StopExecutor {
  auto fields() { return std::tie(); }
};

/// Answered with a RunReport whose message holds the executor's environment, encoded.
struct ReadEnvironment {
  auto fields() { return std::tie(); }
};

using ExecutorRequest = std::variant<StartExecutor, RunInput, UnloadInputs, LoadLibrary, SetStream,
                                     StartRelay, DescribeState, ReadEnvironment, StopExecutor>;

struct DeviceReport {
  std::string Failure;
  std::string Name;
  /// Such as "sm_90".
  std::string Architecture;
  /// Why the CPU device was taken in place of a GPU.
  std::string FallbackReason;
  bool IsCpu = false;
  auto fields() { return std::tie(Failure, Name, Architecture, FallbackReason, IsCpu); }
};

/// A place in an input's object file.
struct CodeAddress {
  unsigned Input = 0;
  std::string Section;
  uint64_t Offset = 0;
  auto fields() { return std::tie(Input, Section, Offset); }
};

struct RunReport {
  enum class Outcome : uint8_t {
    Done,
    /// The input is kept, but a launch failed and nothing read the error.
    LaunchFailed,
    Failed,
    /// Failed, and this executor can never use the device again.
    DeviceLost,
    /// Failed, and the executor is ending.
    ExecutorLost,
  };
  Outcome Result = Outcome::Done;
  std::string Message;
  /// Innermost first.
  std::vector<CodeAddress> Backtrace;
  /// What a command asked for.
  std::string Output;
  auto fields() { return std::tie(Result, Message, Backtrace, Output); }
};

/// Sent ahead of a RunReport.
enum class Progress : uint8_t { FirstDeviceUse, WaitingForDevice, Resumed };

using ExecutorReply = std::variant<DeviceReport, RunReport, Progress>;

} // namespace curepl
