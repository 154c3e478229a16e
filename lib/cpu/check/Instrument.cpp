#include "cpu/check/Instrument.h"

#include "cpu/check/Rejoin.h"
#include "cpu/check/Tokens.h"
#include "cpu/run/Abi.h"
#include "support/LibraryHeaders.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/MathExtras.h"
#include <map>

using namespace llvm;

namespace curepl::cpu {
namespace {

using Action = Site::Action;
using Ending = Block::Ending;
using ptx::Space;

Source constant(uint64_t Value) { return {.Value = static_cast<int64_t>(Value)}; }

bool mayBeShared(Space Where) { return Where == Space::Shared || Where == Space::Generic; }

bool isChecked(const Step &Each) {
  return !is_contained({Space::Local, Space::Parameter}, spaceOf(Each));
}

/// The rows and the columns of the matrix that a wmma step moves, as it lies in memory.
std::pair<unsigned, unsigned> extentOf(const Step &Each) {
  const MatrixShape Size = shapeOf(Each);
  const unsigned Rows = Each.has("b") ? Size.K : Size.M;
  const unsigned Columns = Each.has("a") ? Size.K : Size.N;
  return Each.has("col") ? std::pair(Columns, Rows) : std::pair(Rows, Columns);
}

class Instrumenter {
public:
  Instrumenter(Program &Code, const ptx::Module &Module)
      : Code(Code), Module(Module),
        Made{.Shared = Code.SharedVariables, .UsesShared = Code.UsesShared},
        Unset(Code, Out, [this](const Step &Each) { return givesTokens(Each); }),
        HasFence(Code.UsesReservedShared || any_of(Code.Blocks, [](const Block &Each) {
                   return any_of(Each.Steps,
                                 [](const Step &Done) { return Done.is("membar", "fence"); });
                 })) {}

  Plan run() {
    std::vector<unsigned> Rejoins;
    for (const auto &[Index, Each] : enumerate(Code.Blocks))
      Rejoins.push_back(Each.End == Ending::Barrier || Each.End == Ending::WarpSync
                            ? rejoinSite(findRejoin(Code, Index))
                            : NoSite);
    for (auto [Index, Each] : enumerate(Code.Blocks)) {
      Out = std::move(Openings[Index]);
      for (Step &Done : Each.Steps)
        addStep(std::move(Done));
      addEnding(Each, Rejoins[Index]);
      Each.Steps = std::move(Out);
    }
    Unset.initialise();
    Code.SeesWarps = true;
    return std::move(Made);
  }

private:
  bool readsUnusedSlots(const Step &Each) const {
    return isCubOrThrustHeader(Module.Files.lookup(Each.Own.File));
  }

  bool givesTokens(const Step &Each) const {
    return Code.UsesShared && Each.is("ld") && mayBeShared(spaceOf(Each)) &&
           !readsUnusedSlots(Each);
  }

  std::string describe(const ptx::Location &Where) const {
    StringRef File = Module.Files.lookup(Where.File);
    File.consume_front("./");
    return File.empty() ? "an unknown line" : (File + ":" + Twine(Where.Line)).str();
  }

  unsigned addSite(const Step &Each, Site Added) {
    const std::string Place = describe(Each.User.Line != 0 ? Each.User : Each.Own);
    const auto [Entry, IsNew] = PlaceIndices.try_emplace(Place, Made.Places.size());
    if (IsNew)
      Made.Places.push_back(Place);
    Added.Place = Entry->second;
    Made.Sites.push_back(Added);
    return Made.Sites.size() - 1;
  }

  static Step check(StringRef Name, unsigned At, ArrayRef<Source> Sources,
                    ArrayRef<unsigned> Results = {}) {
    Step Call = makeStep("check", ptx::U64, Results, constant(At), Name);
    for (const Source &Each : Sources)
      Call.Sources.emplace_back(Each).IsAddress = false;
    return Call;
  }

  unsigned rejoinSite(unsigned Index) {
    if (Index == ExitBlock)
      return NoSite;
    const auto [Entry, IsNew] = RejoinSites.try_emplace(Index);
    if (IsNew) {
      Entry->second = addSite(Code.Blocks[Index].Last, {});
      Openings[Index].push_back(check("rejoin", Entry->second, {}));
    }
    return Entry->second;
  }

  void addUse(const Step &Each, ArrayRef<Source> Used) {
    if (const Source Token = Unset.ofAny(Used); !Token.isConstant())
      Out.push_back(check("use", addSite(Each, {}), Token));
  }

  /// Makes the step use the address that the check gives back.
  void addAccess(Step &Each, size_t Operand, const Site &Access, ArrayRef<Source> Operands = {},
                 ArrayRef<unsigned> MoreResults = {}) {
    if (mayBeShared(Access.Space))
      Made.CellShift = std::min(Made.CellShift, Log2_32(Access.Alignment));
    Source &Address = Each.Sources[Operand];
    SmallVector<Source> Sources{Address};
    append_range(Sources, Operands);
    SmallVector<unsigned> Results{Code.addRegister(64)};
    append_range(Results, MoreResults);
    Out.push_back(
        check(Access.Rows ? "matrix" : "access", addSite(Each, Access), Sources, Results));
    Address = {.Register = Results[0], .IsAddress = true};
  }

  /// Volatile and relaxed accesses pass data on only with the help of a fence. A lock that is made
  /// of compare-and-swap and exchange is taken to have one, as are the barriers of cooperative
  /// groups.
  Site describeAccess(const Step &Each, Action Does) const {
    const unsigned Elements = countAfter('v', Each);
    const unsigned Size = Elements * Each.Types[0].totalBits() / 8;
    const bool IsOrdered = Each.has("acquire") || Each.has("release") || Each.has("acq_rel");
    const bool IsAtomic = Each.is("atom", "red") || IsOrdered || Each.has("relaxed") ||
                          (HasFence && Each.has("volatile"));
    const bool OrdersAlone =
        IsOrdered || Each.has("cas") || Each.has("exch") || Code.UsesReservedShared;
    const bool Orders = Code.UsesShared && IsAtomic && (OrdersAlone || HasFence);
    return {.Does = Does,
            .Space = spaceOf(Each),
            .Size = Size,
            .Alignment = Size,
            .Elements = Elements,
            .IsAtomic = IsAtomic,
            .IsCompareAndSwap = Each.has("cas"),
            .Acquires = Orders && !Each.is("st", "red"),
            .Releases = Orders && Does != Action::Read,
            .NeedsFence = !OrdersAlone};
  }

  void addLoad(Step &Each) {
    addUse(Each, Each.Sources[0]);
    Site Access = describeAccess(Each, Action::Read);
    Access.NeedsValue = givesTokens(Each);
    SmallVector<unsigned> Given;
    while (Access.NeedsValue && Given.size() < std::min(Access.Elements, CheckedElements))
      Given.push_back(Code.addRegister(32));
    addAccess(Each, 0, Access, {}, Given);
    for (const auto &[Index, Register] : enumerate(Each.Results))
      Unset.set(Register, Given.empty() ? Source() : Source{Given[Index % Given.size()]});
  }

  /// Some elements of a vector may be a struct's padding, so only all of them count as unset.
  void addStore(Step &Each) {
    addUse(Each, Each.Sources[0]);
    Site Access = describeAccess(Each, Action::Write);
    const auto Values = ArrayRef(Each.Sources).slice(1, Access.Elements);
    SmallVector<Source> Operands{Unset.ofAll(Values)};
    Access.HasValues = Code.UsesShared && mayBeShared(Access.Space) &&
                       Values.size() <= CheckedElements && Each.Types[0].totalBits() <= 64;
    if (Access.HasValues)
      append_range(Operands, Values);
    addAccess(Each, 0, Access, Operands);
  }

  void addAtomic(Step &Each) {
    Site Access = describeAccess(Each, Action::Update);
    Access.NeedsValue = !Each.has("exch") && !readsUnusedSlots(Each);
    addAccess(Each, 0, Access);
  }

  void addTransactionBarrier(Step &Each, size_t Operand, Space Where) {
    const bool Waits = Each.has("test_wait") || Each.has("try_wait");
    addAccess(Each, Operand,
              {.Does = Action::Touch,
               .Space = Where,
               .Size = sizeof(uint64_t),
               .Alignment = sizeof(uint64_t),
               .Acquires = Waits,
               .Releases = !Waits && !Each.has("init")});
  }

  void addCopy(Step &Each) {
    const bool IsBulk = Each.has("bulk");
    if (Each.has("commit_group") || Each.has("wait_group") || Each.has("wait_all")) {
      if (!IsBulk && !Each.has("wait_group"))
        Out.push_back(check("commitCopies", 0, {}));
      if (!IsBulk && !Each.has("commit_group"))
        Out.push_back(check("awaitCopies", 0, Each.has("wait_all") ? Source() : Each.Sources[0]));
      return;
    }
    if (Each.has("arrive")) {
      Out.push_back(check("commitCopies", 0, {}));
      Out.push_back(check("awaitCopies", 0, Source()));
      return addTransactionBarrier(Each, 0, spaceOf(Each));
    }
    if (Each.has("prefetch") || Each.has("tensor") || Each.has("reduce"))
      return;
    const unsigned Alignment = IsBulk ? 16 : Each.Sources[2].Value;
    addAccess(Each, 1, {.Does = Action::Read, .Space = spaceOf(Each, 1), .Alignment = Alignment},
              {{}, Each.Sources[IsBulk ? 2 : 3]});
    addAccess(Each, 0,
              {.Does = Action::Write,
               .Space = spaceOf(Each),
               .Alignment = Alignment,
               .IsAsynchronous = !IsBulk},
              {{}, Each.Sources[2]});
    if (Each.has("mbarrier::complete_tx::bytes"))
      addTransactionBarrier(Each, 3, Space::Shared);
  }

  void addTileTransfer(Step &Each) {
    addAccess(Each, 0,
              {.Does = Each.is("ldmatrix") ? Action::Read : Action::Write,
               .Space = spaceOf(Each),
               .Size = 16,
               .Alignment = 16,
               .Lanes = maskTrailingOnes<uint32_t>(8 * countAfter('x', Each)),
               .IsCollective = true},
              Source());
  }

  /// The check gives back a stride too, as a matrix that is not moved must stay in scratch memory.
  void addMatrixTransfer(Step &Each) {
    const auto [Rows, Columns] = extentOf(Each);
    const unsigned Bits = Each.Types[0].Bits;
    const bool Stores = Each.has("store");
    const size_t Stored = Stores ? Rows * Columns * Bits / std::max(Bits, 32U) / WarpSize : 0;
    if (Each.Sources.size() == 1 + Stored)
      Each.Sources.push_back(constant(Columns));
    const unsigned Stride = Code.addRegister(32);
    addAccess(Each, 0,
              {.Does = Stores ? Action::Write : Action::Read,
               .Space = spaceOf(Each),
               .Size = Columns * Bits / 8,
               .Alignment = std::max(Bits / 8, 1U),
               .Rows = Rows,
               .StrideBits = Bits,
               .IsCollective = true},
              Each.Sources.back(), Stride);
    Each.Sources.back() = {Stride};
  }

  /// The token goes the same way as the value.
  void addShuffle(const Step &Each) {
    addUse(Each, ArrayRef(Each.Sources).drop_front());
    Source Token = Unset.of(Each.Sources[0]);
    if (!Token.isConstant()) {
      Step &Moved = Out.emplace_back(Each);
      Moved.Sources[0] = Token;
      Moved.Results = {Token.Register = Code.addRegister(32)};
    }
    for (const auto &[Index, Register] : enumerate(Each.Results))
      Unset.set(Register, Index == 0 ? Token : Source());
  }

  void addOther(Step &Each) {
    addUse(Each, Each.Sources);
    if (Each.is("atom", "red") && isChecked(Each))
      addAtomic(Each);
    else if (Each.is("mbarrier") && !Each.has("pending_count"))
      addTransactionBarrier(Each, 0, spaceOf(Each));
    else if (Each.is("membar", "fence"))
      Out.push_back(check("fence", 0, {}));
    else if (Each.is("cp"))
      addCopy(Each);
    else if (Each.is("ldmatrix", "stmatrix"))
      addTileTransfer(Each);
    else if (Each.is("wmma") && !Each.has("mma"))
      addMatrixTransfer(Each);
    for (const unsigned Register : Each.Results)
      Unset.set(Register, {});
  }

  void addStep(Step Each) {
    if (isPure(Each))
      Unset.propagate(Each);
    else if (Each.is("ld", "ldu") && isChecked(Each))
      addLoad(Each);
    else if (Each.is("st") && isChecked(Each))
      addStore(Each);
    else if (Each.is("shfl"))
      addShuffle(Each);
    else
      addOther(Each);
    Out.push_back(std::move(Each));
  }

  void addWarpSync(const Block &Each, unsigned Rejoin) {
    const Step &Last = Each.Last;
    const unsigned At = addSite(Last, {.Does = Action::WarpOperation, .Rejoin = Rejoin});
    const bool Exchanges = Last.Sources.size() > 1;
    Out.push_back(check("enterWarp", At,
                        {Last.Sources[0], Exchanges ? Unset.of(Last.Sources[1]) : Source()}));
    SmallVector<unsigned> Received;
    if (const Source Holder = Exchanges ? Unset.of({Last.Results[1]}) : Source();
        !Holder.isConstant())
      Received.push_back(Holder.Register);
    std::vector<Step> &After = Openings[Each.Successors[0]];
    After.insert(After.begin(),
                 check("leaveWarp", At, {Last.Sources[0], {Last.Results[0]}}, Received));
  }

  void addEnding(const Block &Each, unsigned Rejoin) {
    const Step &Last = Each.Last;
    if (Each.End == Ending::WarpSync)
      return addWarpSync(Each, Rejoin);
    addUse(Last, Last.Sources);
    if (Each.End != Ending::Barrier)
      return;
    for (const unsigned Register : Last.Results)
      Unset.set(Register, {});
    const Site Barrier{.Does = Action::Barrier,
                       .IsAligned = Last.is("bar") || Last.has("aligned"),
                       .Rejoin = Rejoin};
    Out.push_back(check("enterBarrier", addSite(Last, Barrier), {}));
  }

  Program &Code;
  const ptx::Module &Module;
  Plan Made;
  /// The steps of the block that is being made.
  std::vector<Step> Out;
  Tokens Unset;
  const bool HasFence;
  StringMap<unsigned> PlaceIndices;
  /// By block: the checks that it starts with.
  std::map<unsigned, std::vector<Step>> Openings;
  std::map<unsigned, unsigned> RejoinSites;
};

} // namespace

uint64_t sharedGapFor(size_t Variables) {
  return alignDown((SharedReach - 2 * SharedEnd) / (Variables + 1), SharedAlignment);
}

Plan instrument(Program &Code, const ptx::Module &Module) {
  return Instrumenter(Code, Module).run();
}

} // namespace curepl::cpu
