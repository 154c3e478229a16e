#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace curepl {

enum class Language : std::uint8_t { Cuda, Cxx };

enum class DeviceChoice : std::uint8_t {
  /// A GPU if there is one, else the CPU device.
  Auto,
  Gpu,
  Cpu,
};

class Listener;

/// How a Session starts. Most members are flags of the curepl command; see docs/usage.md.
struct Options {
  Language Source = Language::Cuda;
  DeviceChoice Device = DeviceChoice::Auto;
  /// Given to both compilers: -I, -D, -std=, -W and the like.
  std::vector<std::string> CompilerFlags;
  /// Given to the PTX assembler.
  std::vector<std::string> AssemblerFlags;
  std::vector<std::string> LibraryFolders;
  /// Loaded before the first input.
  std::vector<std::string> Libraries;
  /// What starts a meta command.
  std::string CommandPrefix = ".";
  /// Empty to search for the toolkit.
  std::string CudaPath;
  /// Empty for the device's own.
  std::string GpuArchitecture;
  /// Where to keep what each stage makes; empty to keep nothing.
  std::string TempsFolder;
  /// For host code, 0 to 3. Device code is always optimised.
  unsigned OptLevel = 2;
  bool Redefine = true;
  /// Run kernels on the CPU device, looking for bad accesses and races.
  bool CheckKernels = false;
  /// Check diagnostics against `expected-error` comments instead of reporting them.
  bool Verify = false;
  bool Colour = false;
  /// The front end itself shows Session::describeDevice, so a fallback to the CPU needs no note.
  bool FallbackAnnounced = false;
  /// The first input follows at once, so the compilers wait to see which headers it opens with. A
  /// failure to start them is then reported at that input, and ends the session.
  bool InputIsReady = false;
  /// The curepl binary of the installation to use; empty for the one that has this library.
  std::string Program;
  /// Null for this process's own standard streams. It must outlive the session.
  Listener *Receiver = nullptr;
};

} // namespace curepl
