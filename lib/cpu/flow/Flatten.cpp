#include "cpu/flow/Flatten.h"

#include "cpu/flow/DynamicStack.h"
#include "cpu/flow/Recursion.h"
#include "cpu/run/Abi.h"
#include "support/Error.h"
#include "support/LibraryHeaders.h"
#include "support/SymbolNames.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

using Ending = Block::Ending;
using ptx::Operand;

constexpr size_t MaxRegisters = 1 << 22;

bool hasResults(const ptx::Instruction &Each) {
  if (Each.is("bar", "barrier"))
    return Each.has("red");
  return !Each.Operands.empty() && !Each.Operands[0].IsAddress &&
         !Each.is("nanosleep", "cp", "setmaxnreg", "pmevent", "stackrestore");
}

bool revealsWarps(const ptx::Instruction &Each) {
  // A barrier's thread count is one of whole warps.
  if (Each.is("bar", "barrier"))
    return Each.has("warp") || Each.Operands.size() > (Each.has("red") ? 3 : 1);
  // Old code relies on a warp's lockstep, through volatile shared memory.
  return Each.is("shfl", "vote", "match", "redux", "activemask", "elect") ||
         isMatrixOperation(Each) || (Each.has("volatile") && spaceOf(Each) != ptx::Space::Global);
}

/// One copy of a function.
struct Instance {
  const ptx::Function &Source;
  unsigned FirstRegister;
  /// The address of each of the function's variables.
  std::vector<cpu::Source> Variables;
  DenseMap<size_t, unsigned> BlockAt{0};
  unsigned Entry = 0;
  unsigned Return = ExitBlock;
  /// Which successor of Return this activation came from.
  unsigned ReturnSite = NoRegister;
};

class Flattener {
public:
  Flattener(const ptx::Module &Module, const StringMap<char *> &Addresses, uint64_t StackSize,
            uint64_t SharedGap)
      : Module(Module), Addresses(Addresses), StackSize(StackSize), SharedGap(SharedGap) {
    for (const auto &[Number, Name] : Module.Files)
      if (!isLibraryHeader(Name))
        UserFiles.insert(Number);
  }

  Expected<Program> run(const ptx::Function &Kernel) {
    if (Kernel.NeedsClusters)
      return failure("thread block clusters");
    Current = addBlock();
    Frame = readSpecial("frame", 64);
    Carry = Code.addRegister(1);
    const unsigned Parameters = readSpecial("parameters", 64);
    std::vector<Source> Arguments;
    const std::vector<uint64_t> Offsets = parameterOffsets(Kernel);
    for (const uint64_t Offset : ArrayRef(Offsets).drop_back())
      Arguments.push_back({Parameters, static_cast<int64_t>(Offset)});
    Code.ParametersSize = Offsets.back();
    for (const ptx::Variable &Each : Module.Variables)
      if (Each.Where == ptx::Space::Constant)
        Code.Constants.emplace_back(resolveName(Each.Name).Value, Each.Size);
    instantiate(Kernel, Arguments);
    if (!Problem.empty())
      return failure(Problem);

    Code.LocalSize = alignTo(Code.LocalSize, Code.LocalAlignment);
    lowerRecursion(Code, RecursiveCalls, Frame, StackSize);
    Allocas.place(Frame);
    addShared({}, alignTo(Code.StaticSharedSize, SharedAlignment), 0);
    return std::move(Code);
  }

private:
  void refuse(const Twine &What) {
    if (Problem.empty())
      Problem = What.str();
  }

  unsigned addBlock() {
    Code.Blocks.emplace_back().Successors = {ExitBlock};
    return Code.Blocks.size() - 1;
  }

  Step located(Step Made) const {
    Made.Own = Own;
    Made.User = User;
    return Made;
  }

  void add(Step Added) { Code.Blocks[Current].Steps.push_back(located(std::move(Added))); }

  /// Ends the current block, and goes on in `Next`.
  void end(Ending Kind, Step Last, ArrayRef<unsigned> Successors, unsigned Next) {
    Block &Ended = Code.Blocks[std::exchange(Current, Next)];
    Ended.End = Kind;
    Ended.Last = located(std::move(Last));
    Ended.Successors.assign(Successors);
  }
  void goOnIn(unsigned Next) { end(Ending::Jump, {}, Next, Next); }

  unsigned readSpecial(StringRef Name, unsigned Bits) {
    const unsigned Register = Code.addRegister(Bits);
    add(makeStep("special", {ptx::Type::Unsigned, Bits}, Register, {}, Name));
    Code.SeesWarps |= Name.starts_with("%lane") || Name == "%warpid";
    return Register;
  }

  /// With gaps, addresses start above the reserved memory, which stays where it is.
  uint64_t addShared(StringRef Name, uint64_t Offset, uint64_t Size) {
    const uint64_t Shift = SharedGap ? SharedEnd + SharedGap * Code.SharedVariables.size() +
                                           alignTo(SharedGap / 2, SharedAlignment)
                                     : 0;
    return Code.SharedVariables.emplace_back(Name, Offset + Shift, Offset, Size).Address;
  }

  Source sharedAddress(const ptx::Variable &Variable) {
    Code.UsesShared = true;
    if (Variable.Size == 0)
      return {readSpecial("dynamicShared", 64)};
    const auto [Entry, IsNew] = SharedAddresses.try_emplace(&Variable);
    if (IsNew) {
      const uint64_t Offset = alignTo(Code.StaticSharedSize, Variable.Alignment);
      Entry->second = addShared(Variable.Name, Offset, Variable.Size);
      Code.StaticSharedSize = Offset + Variable.Size;
    }
    return {.Value = static_cast<int64_t>(Entry->second)};
  }

  Source localAddress(const ptx::Variable &Variable) {
    if (Variable.Where == ptx::Space::Global || Variable.Where == ptx::Space::Constant)
      refuse("`.global` or `.const` inside a function, as for '" + Variable.Name + "'");
    const uint64_t Offset = alignTo(Code.LocalSize, Variable.Alignment);
    Code.LocalSize = Offset + Variable.Size;
    Code.LocalAlignment = std::max(Code.LocalAlignment, Variable.Alignment);
    return {Frame, static_cast<int64_t>(Offset)};
  }

  Source resolveName(StringRef Name) {
    if (char *Address = Addresses.lookup(Name))
      return {.Value = reinterpret_cast<int64_t>(Address)};
    for (const ptx::Variable &Each : Module.Variables)
      if (Each.Name == Name && Each.Where == ptx::Space::Shared)
        return sharedAddress(Each);
    if (Name == "%reserved_smem_offset_1") {
      Code.UsesReservedShared = true;
      return {.Value = ReservedSharedOffset};
    }
    if (Name.starts_with("%"))
      return {
          readSpecial(Name, is_contained({"%clock64", "%globaltimer", "%gridid"}, Name) ? 64 : 32)};
    refuse("the address of '" + sourceName(Name) + "'");
    return {};
  }

  Source resolve(const Operand &Given) {
    const Instance &Self = *Stack.back();
    Source Resolved;
    if (Given.Kind == Operand::Register)
      Resolved.Register = Self.FirstRegister + Given.Index;
    else if (Given.Kind == Operand::Variable)
      Resolved = Self.Variables[Given.Index];
    else if (Given.Kind == Operand::Named)
      Resolved = resolveName(Given.Name);
    else
      Resolved.Literal = Given.Kind;
    Resolved.Value += Given.Value;
    Resolved.Negated = Given.Negated;
    Resolved.IsAddress = Given.IsAddress;
    return Resolved;
  }

  void addOperand(Step &Into, const Operand &Given, bool IsResult) {
    if (Given.Kind == Operand::List)
      for (const Operand &Item : Given.Items)
        addOperand(Into, Item, IsResult);
    else if (!IsResult)
      Into.Sources.push_back(resolve(Given));
    else if (Given.Kind == Operand::Named)
      refuse("`" + Into.Text + "` on part of a register");
    else
      Into.Results.push_back(Given.Kind == Operand::Register ? resolve(Given).Register
                                                             : Code.addRegister(64));
  }

  /// Only a kernel's own parameters are the same for all threads; a call's are in local memory.
  bool accessesCallParameter(const ptx::Instruction &Each) const {
    if (!Each.is("ld", "st") || spaceOf(Each) != ptx::Space::Parameter)
      return false;
    const Operand &Address = Each.Operands[Each.is("ld")];
    return Stack.size() > 1 ||
           (Address.Kind == Operand::Variable && Address.Index >= Stack[0]->Source.ParameterCount);
  }

  /// A cp.async may give the size, a predicate for reading nothing, or neither.
  void spellOutSourceSize(Step &Copy) {
    const Source Whole = Copy.Sources[2];
    Copy.Sources.resize(4, Whole);
    Source &Given = Copy.Sources[3];
    if (Given.isConstant() || Code.RegisterBits[Given.Register] != 1)
      return;
    const unsigned Size = Code.addRegister(32);
    add(makeStep("selp", ptx::U32, Size, {{}, Whole, Given}));
    Given = {Size};
  }

  Step convert(const ptx::Instruction &Each) {
    Step Converted;
    static_cast<ptx::Operation &>(Converted) = Each;
    for (const auto &[Index, Given] : enumerate(Each.Operands)) {
      addOperand(Converted, Given, Index == 0 && hasResults(Each));
      if (Given.IsAddress && isTextureOperation(Each))
        Converted.Sources.resize(TextureAddressSize);
    }
    if (Each.has("L2::cache_hint"))
      Converted.Sources.pop_back();
    if (Each.is("cp") && (Each.has("ca") || Each.has("cg")))
      spellOutSourceSize(Converted);
    if (Each.has("cc"))
      Converted.Results.push_back(Carry);
    if (Each.is("addc", "subc", "madc"))
      Converted.Sources.push_back({Carry});
    if (accessesCallParameter(Each))
      for (StringRef &Modifier : Converted.Modifiers)
        Modifier = Modifier.starts_with("param") ? "local" : Modifier;
    return Converted;
  }

  unsigned blockOf(const Operand &Label) {
    Instance &Self = *Stack.back();
    return Self.BlockAt[Self.Source.Labels[Label.Index].Position];
  }

  /// Puts a WarpSync in front, and gives the step what that gathers: the exchanged value in place
  /// of its own, and last the lanes that took part.
  void addWarpOperation(Step Operation) {
    const unsigned Members = Code.addRegister(32);
    Step Sync = makeStep("sync", ptx::U32, Members, Operation.Sources.back());
    if (!Operation.is("bar", "elect")) {
      Source &Offered = Operation.Sources[0];
      Sync.Sources.push_back(Offered);
      Sync.Results.push_back(Code.addRegister(Operation.is("vote") ? 1 : Operation.Types[0].Bits));
      Offered = {Sync.Results.back()};
    }
    const unsigned Next = addBlock();
    end(Ending::WarpSync, std::move(Sync), Next, Next);
    Operation.Sources.push_back({Members});
    if (!Operation.is("bar"))
      add(std::move(Operation));
  }

  /// Brings the whole warp together, which then stays so until the block ends.
  void gatherWarp() {
    if (Current == Gathered)
      return;
    Gathered = addBlock();
    end(Ending::WarpSync, makeStep("sync", ptx::U32, Code.addRegister(32), {{.Value = UINT32_MAX}}),
        Gathered, Gathered);
  }

  void addCall(const ptx::Instruction &Call) {
    const auto Callee =
        find_if(Call.Operands, [](const Operand &Each) { return Each.Kind != Operand::List; });
    const auto Found = Module.Functions.find(Callee->Name);
    if (Found == Module.Functions.end())
      return refuse("a `call` through a register");
    std::vector<Source> Arguments;
    for (const Operand &List : Call.Operands)
      for (const Operand &Item : List.Items) {
        if (Item.Kind != Operand::Variable)
          return refuse("a `call` with operands outside `.param`");
        Arguments.push_back(resolve(Item));
      }

    const ptx::Function &Target = Found->second;
    const auto Active =
        find_if(Stack, [&](const Instance *Each) { return &Each->Source == &Target; });
    if (!Target.HasBody) {
      Code.Prints |= Target.Name == "vprintf";
      Code.UsesHeap |= Target.Name == "malloc" || Target.Name == "free";
      add(makeStep("extern", ptx::U64, {}, Arguments, Target.Name));
    } else if (Active == Stack.end()) {
      const ptx::Location Caller = User;
      instantiate(Target, Arguments);
      User = Caller;
    } else {
      addRecursiveCall(**Active, Arguments);
    }
  }

  void addRecursiveCall(const Instance &Callee, ArrayRef<Source> Arguments) {
    Block &Return = Code.Blocks[Callee.Return];
    Return.End = Ending::Switch;
    Return.Last = makeStep("brx", ptx::U32, {}, {{Callee.ReturnSite}});
    goOnIn(addBlock());
    RecursiveCall Call{Current, Callee.Entry, Callee.Return, Callee.FirstRegister};
    for (const auto &[Pointer, Address] : zip(Callee.Variables, Arguments))
      Call.Arguments.emplace_back(Pointer.Register, Address);
    RecursiveCalls.push_back(std::move(Call));
    goOnIn(addBlock());
  }

  void addUnguarded(const ptx::Instruction &Each) {
    if (Each.is("call"))
      return addCall(Each);
    if (Each.is("brx")) {
      SmallVector<unsigned> Targets;
      for (const Operand &Target : Stack.back()->Source.Labels[Each.Operands[1].Index].Targets)
        Targets.push_back(blockOf(Target));
      return end(Ending::Switch, makeStep("brx", ptx::U32, {}, resolve(Each.Operands[0])), Targets,
                 addBlock());
    }
    if (isMatrixOperation(Each) && !Each.has("load"))
      gatherWarp();
    Step Converted = convert(Each);
    if (DynamicStack::handles(Each))
      return append_range(Code.Blocks[Current].Steps, Allocas.lower(Converted));
    if (Each.is("shfl", "vote", "match", "redux", "elect") || (Each.is("bar") && Each.has("warp")))
      return addWarpOperation(std::move(Converted));
    if (!Each.is("bar", "barrier") || Each.has("cluster"))
      return add(std::move(Converted));
    const unsigned Next = addBlock();
    end(Ending::Barrier, std::move(Converted), Next, Next);
  }

  void addInstruction(const ptx::Instruction &Each) {
    if (!Each.Unread.empty())
      return refuse("`" + Each.Text + "` with the operands `" + Each.Unread + "`");
    Own = Each.Where;
    if (Own.Line != 0 && UserFiles.contains(Own.File))
      User = Own;
    Code.SeesWarps |= revealsWarps(Each);
    const std::optional<Source> Guard =
        Each.Guard ? std::optional(resolve(*Each.Guard)) : std::nullopt;
    const auto BranchTo = [&](unsigned Taken, unsigned Otherwise, unsigned Next) {
      end(Ending::Branch, makeStep("bra", ptx::Pred, {}, *Guard), {Taken, Otherwise}, Next);
    };

    if (Each.is("bra", "ret", "exit")) {
      const unsigned Target = Each.is("bra")   ? blockOf(Each.Operands[0])
                              : Each.is("ret") ? Stack.back()->Return
                                               : ExitBlock;
      const unsigned Next = addBlock();
      return Guard ? BranchTo(Target, Next, Next) : end(Ending::Jump, {}, Target, Next);
    }
    if (!Guard)
      return addUnguarded(Each);
    if (isPure(Each)) {
      Step Converted = convert(Each);
      Converted.Guard = Guard;
      return add(std::move(Converted));
    }
    const unsigned Then = addBlock();
    const unsigned After = addBlock();
    BranchTo(Then, After, Then);
    addUnguarded(Each);
    goOnIn(After);
  }

  /// A function reaches its results and parameters through their addresses in the caller's frame.
  void instantiate(const ptx::Function &Function, ArrayRef<Source> Arguments) {
    if (Code.RegisterBits.size() > MaxRegisters)
      return refuse("a kernel this large once its calls are flattened");
    Instance Self{Function, static_cast<unsigned>(Code.RegisterBits.size())};
    append_range(Code.RegisterBits, Function.RegisterBits);
    for (const Source &Argument : Arguments) {
      Self.Variables.push_back(Function.IsKernel ? Argument : Source{Code.addRegister(64)});
      if (!Function.IsKernel)
        add(makeStep("mov", ptx::U64, Self.Variables.back().Register, Argument));
    }
    for (const ptx::Variable &Each : drop_begin(Function.Variables, Arguments.size()))
      Self.Variables.push_back(Each.Where == ptx::Space::Shared ? sharedAddress(Each)
                                                                : localAddress(Each));
    for (const ptx::Label &Each : Function.Labels)
      if (!Self.BlockAt.contains(Each.Position))
        Self.BlockAt[Each.Position] = addBlock();

    Self.ReturnSite = Code.addRegister(32);
    add(makeStep("mov", ptx::U32, Self.ReturnSite, Source()));
    Self.Return = addBlock();
    goOnIn(Self.Entry = addBlock());
    // A return frees what the function took with alloca.
    if (any_of(Function.Body, DynamicStack::handles)) {
      const unsigned Saved = Code.addRegister(64);
      add(Allocas.save(Saved));
      Code.Blocks[Self.Return].Steps.push_back(Allocas.restore({Saved}));
    }
    Stack.push_back(&Self);
    for (size_t Position = 0; Position <= Function.Body.size(); ++Position) {
      if (Self.BlockAt.contains(Position))
        goOnIn(Self.BlockAt[Position]);
      if (Position < Function.Body.size())
        addInstruction(Function.Body[Position]);
    }
    Stack.pop_back();
    end(Ending::Jump, {}, Self.Return, addBlock());
    Code.Blocks[Self.Return].Successors = {Current};
  }

  const ptx::Module &Module;
  const StringMap<char *> &Addresses;
  const uint64_t StackSize;
  const uint64_t SharedGap;
  DenseSet<unsigned> UserFiles;
  /// For the steps that are being added.
  ptx::Location Own;
  ptx::Location User;
  Program Code;
  DynamicStack Allocas{Code, StackSize};
  std::string Problem;
  unsigned Current = 0;
  /// The latest block that starts with the whole warp.
  unsigned Gathered = ExitBlock;
  unsigned Frame = NoRegister;
  unsigned Carry = NoRegister;
  std::vector<Instance *> Stack;
  DenseMap<const ptx::Variable *, uint64_t> SharedAddresses;
  std::vector<RecursiveCall> RecursiveCalls;
};

} // namespace

std::vector<uint64_t> parameterOffsets(const ptx::Function &Kernel) {
  std::vector<uint64_t> Offsets{0};
  for (const ptx::Variable &Each : ArrayRef(Kernel.Variables).take_front(Kernel.ParameterCount)) {
    Offsets.back() = alignTo(Offsets.back(), Each.Alignment);
    Offsets.push_back(Offsets.back() + Each.Size);
  }
  return Offsets;
}

Expected<Program> flatten(const ptx::Module &Module, const ptx::Function &Kernel,
                          const StringMap<char *> &Addresses, uint64_t StackSize,
                          uint64_t SharedGap) {
  return Flattener(Module, Addresses, StackSize, SharedGap).run(Kernel);
}

} // namespace curepl::cpu
