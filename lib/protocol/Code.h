// What the compilers make of one input and the executor loads.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace curepl {

/// A function that already has an address, and the symbol of the body it runs from now on.
struct Redirect {
  std::string Function;
  std::string Body;
  auto fields() { return std::tie(Function, Body); }
};

/// A kernel's host stub, or a device variable's host shadow.
struct DeviceHandle {
  std::string HostSymbol;
  std::string DeviceSymbol;
  auto fields() { return std::tie(HostSymbol, DeviceSymbol); }
  bool operator==(const DeviceHandle &) const = default;
};

/// Zeroed storage that is too large to lie within reach of the code.
struct LargeVariable {
  std::string Symbol;
  uint64_t Size = 0;
  auto fields() { return std::tie(Symbol, Size); }
};

struct HostCode {
  /// An ELF object; empty if the input needs no machine code yet.
  std::string Object;
  /// The input's initialisers and statements, in the order they run.
  std::vector<std::string> Entries;
  /// The last entry prints a value.
  bool EndsWithValue = false;
  /// Functions marked `destructor`.
  std::vector<std::string> Finalizers;
  std::vector<Redirect> Redirects;
  /// Functions with no body yet that running the entries does not call outright.
  std::vector<std::string> Deferrable;
  std::vector<LargeVariable> LargeVariables;
  /// Those that a loaded library may define too.
  std::vector<std::string> WeakVariables;
  std::vector<DeviceHandle> Handles;
  /// The new __managed__ variables. The executor defines each symbol, as a pointer to the variable.
  std::vector<DeviceHandle> Managed;
  /// Symbols for the executor to define as the present addresses of __managed__ variables.
  std::vector<DeviceHandle> ManagedAddresses;
  auto fields() {
    return std::tie(Object, Entries, EndsWithValue, Finalizers, Redirects, Deferrable,
                    LargeVariables, WeakVariables, Handles, Managed, ManagedAddresses);
  }
};

struct DeviceVariable {
  enum class Role : uint8_t {
    /// The one storage of a variable in global memory.
    Global,
    /// The copy of a __constant__ that the host reads.
    Constant,
    /// This module's copy of an earlier module's __constant__.
    ConstantCopy,
    /// Holds the first value of a __managed__ variable.
    Managed,
    /// Where this module's code finds the addresses of other modules' variables.
    AddressTable,
  };
  std::string Symbol;
  uint64_t Size = 0;
  Role Kind = Role::Global;
  auto fields() { return std::tie(Symbol, Size, Kind); }
};

/// An address to write into a variable of this module once it is loaded.
struct AddressFixup {
  std::string Holder;
  uint64_t Offset = 0;
  std::string Target;
  int64_t Addend = 0;
  auto fields() { return std::tie(Holder, Offset, Target, Addend); }
};

/// A kernel that cannot be built until something that it uses is defined.
struct WaitingKernel {
  std::string Symbol;
  std::string Missing;
  auto fields() { return std::tie(Symbol, Missing); }
};

struct DeviceCode {
  /// Empty if the input adds no kernel or variable.
  std::string Fatbinary;
  /// What the assembler says of the kernels' registers and spills.
  std::string AssemblerLog;
  std::vector<std::string> Kernels;
  std::vector<WaitingKernel> Waiting;
  std::vector<DeviceVariable> Variables;
  std::vector<AddressFixup> Fixups;
  auto fields() { return std::tie(Fatbinary, AssemblerLog, Kernels, Waiting, Variables, Fixups); }
};

} // namespace curepl
