// A kernel as one graph of blocks, with its calls flattened away and its names made into numbers.
#pragma once

#include "cpu/flow/Operations.h"
#include "llvm/ADT/ArrayRef.h"

namespace curepl::cpu {

inline constexpr unsigned NoRegister = ~0U;
/// Stands for a block: the lanes that go there are done.
inline constexpr unsigned ExitBlock = ~0U;
/// A step on a texture or a surface starts with a handle and four coordinates. PTX may give fewer,
/// or more than the geometry needs.
inline constexpr size_t TextureAddressSize = 5;

/// A register plus a constant, or a constant alone.
struct Source {
  unsigned Register = NoRegister;
  int64_t Value = 0;
  ptx::Operand::Form Literal = ptx::Operand::Integer;
  bool Negated = false;
  bool IsAddress = false;

  bool isConstant() const { return Register == NoRegister; }
};

/// Besides PTX's opcodes there are `special`, which reads the special register that its modifier
/// names, and `extern` and `check`, which call the driver's or the checker's function that their
/// modifier names. No step has a cache policy, and a plain `cp.async` always has its source's size.
struct Step : ptx::Operation {
  llvm::SmallVector<unsigned, 1> Results;
  llvm::SmallVector<Source, 3> Sources;
  /// Only a step with no side effect has one; where it is false, the results keep their values.
  std::optional<Source> Guard;
  ptx::Location Own;
  /// The latest line outside library headers.
  ptx::Location User;
};

struct Block {
  enum class Ending : uint8_t {
    Jump,
    /// To the first successor where Last's source is true.
    Branch,
    /// To the successor that Last's source indexes.
    Switch,
    /// Last is a block barrier.
    Barrier,
    /// Waits for the lanes in Last's first source. Its second source, if any, is a value that they
    /// exchange; its results are the lanes that took part and that value.
    WarpSync,
    /// Ends an iteration of a loop that may be waiting for another thread.
    Poll,
  };

  std::vector<Step> Steps;
  Ending End = Ending::Jump;
  Step Last;
  llvm::SmallVector<unsigned, 2> Successors;

  /// Its lanes may stop here, and go on from the successor later.
  bool mayPark() const { return End >= Ending::Barrier; }
};

struct SharedVariable {
  /// Empty for dynamic shared memory.
  llvm::StringRef Name;
  /// What the kernel takes for its address, and where it lies. They differ only under checks.
  uint64_t Address = 0;
  uint64_t Offset = 0;
  uint64_t Size = 0;
};

struct Program {
  /// The first is the entry.
  std::vector<Block> Blocks;
  std::vector<unsigned> RegisterBits;
  uint64_t StaticSharedSize = 0;
  /// Dynamic shared memory is the last.
  std::vector<SharedVariable> SharedVariables;
  /// For each thread.
  uint64_t LocalSize = 0;
  uint64_t LocalAlignment = 16;
  uint64_t ParametersSize = 0;
  /// The address and the size of each variable in constant memory.
  std::vector<std::pair<uint64_t, uint64_t>> Constants;
  /// It can tell which threads share a warp.
  bool SeesWarps = false;
  bool UsesShared = false;
  bool UsesReservedShared = false;
  bool Prints = false;
  bool UsesHeap = false;

  unsigned addRegister(unsigned Bits) {
    RegisterBits.push_back(Bits);
    return RegisterBits.size() - 1;
  }
};

/// A step that the flattening or the ordering makes up.
Step makeStep(llvm::StringRef Opcode, ptx::Type Type, llvm::ArrayRef<unsigned> Results,
              llvm::ArrayRef<Source> Sources, llvm::ArrayRef<llvm::StringRef> Modifiers = {});

void forEachUse(const Step &Each, llvm::function_ref<void(unsigned Register)> Visit);

/// Visits each block's steps, and then its Last.
void forEachStep(const Program &Code, llvm::function_ref<void(const Step &)> Visit);

} // namespace curepl::cpu
