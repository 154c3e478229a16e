// A parsed PTX module. Names inside functions are resolved; the strings point into the source.
#pragma once

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringMap.h"
#include <optional>
#include <vector>

namespace curepl::ptx {

struct Type {
  enum Class : uint8_t {
    Untyped,
    Unsigned,
    Signed,
    Float,
    BrainFloat,
    Predicate,
    /// Only conversions and matrix operations have these: tf32, and the two kinds of fp8.
    TensorFloat,
    E4M3,
    E5M2,
  };
  Class Kind = Untyped;
  /// Of one element.
  unsigned Bits = 0;
  /// Two for a packed type such as f16x2.
  unsigned Count = 1;

  bool isFloat() const { return Kind == Float || Kind == BrainFloat; }
  bool isEightBitFloat() const { return Kind == E4M3 || Kind == E5M2; }
  bool isSigned() const { return Kind == Signed; }
  unsigned totalBits() const { return Bits * Count; }
  bool operator==(const Type &) const = default;
};

inline constexpr Type Pred{Type::Predicate, 1};
inline constexpr Type U32{Type::Unsigned, 32};
inline constexpr Type U64{Type::Unsigned, 64};
inline constexpr Type F16{Type::Float, 16};
inline constexpr Type F32{Type::Float, 32};
inline constexpr Type F64{Type::Float, 64};

enum class Space : uint8_t { Generic, Global, Constant, Shared, Local, Parameter };

struct Operand {
  enum Form : uint8_t {
    Integer,
    /// Value holds the bits.
    Float32,
    Float64,
    /// These three have an Index into their function's list.
    Register,
    Variable,
    Label,
    /// A variable or function of the module, or a special register.
    Named,
    /// `_`
    Sink,
    /// `{a, b}`, `a|b`, `[a, b]` or a call's `(a, b)`.
    List,
  };
  Form Kind = Integer;
  unsigned Index = 0;
  llvm::StringRef Name;
  /// A literal, or what is added to a register or to a variable's address.
  int64_t Value = 0;
  bool Negated = false;
  bool IsAddress = false;
  std::vector<Operand> Items;
};

/// An opcode with what follows its dots.
struct Operation {
  llvm::StringRef Opcode;
  llvm::SmallVector<Type, 2> Types;
  llvm::SmallVector<llvm::StringRef, 2> Modifiers;
  /// As written, for messages.
  llvm::StringRef Text;

  bool has(llvm::StringRef Modifier) const { return llvm::is_contained(Modifiers, Modifier); }
  template <class... Ts> bool is(Ts... Opcodes) const { return ((Opcode == Opcodes) || ...); }
};

/// From a `.loc` directive. The line is zero for code that the optimiser made of several lines.
struct Location {
  unsigned File = 0;
  unsigned Line = 0;
};

struct Instruction : Operation {
  Location Where;
  std::optional<Operand> Guard;
  std::vector<Operand> Operands;
  /// The text of the operands, in their place, if one has a form that the parser lacks.
  llvm::StringRef Unread;
};

struct Variable {
  /// An element of the initial value that is another variable's address.
  struct Pointer {
    uint64_t Offset;
    Operand Target;
  };

  llvm::StringRef Name;
  Space Where = Space::Global;
  /// Zero for dynamic shared memory.
  uint64_t Size = 0;
  uint64_t Alignment = 1;
  std::string InitialBytes;
  std::vector<Pointer> Pointers;
};

struct Label {
  /// The instruction that it stands before.
  size_t Position = 0;
  /// For `.branchtargets`.
  std::vector<Operand> Targets;
};

struct Function {
  llvm::StringRef Name;
  bool IsKernel = false;
  bool HasBody = false;
  /// The results come first, then the parameters, then what the body declares.
  std::vector<Variable> Variables;
  unsigned ResultCount = 0;
  unsigned ParameterCount = 0;
  std::vector<unsigned> RegisterBits;
  std::vector<Label> Labels;
  std::vector<Instruction> Body;
  /// From launch bounds; zero for no limit.
  unsigned MaxThreads = 0;
  bool NeedsClusters = false;
};

struct Module {
  /// 90 for sm_90.
  unsigned Architecture = 0;
  std::vector<Variable> Variables;
  llvm::StringMap<Function> Functions;
  llvm::DenseMap<unsigned, llvm::StringRef> Files;
};

} // namespace curepl::ptx
