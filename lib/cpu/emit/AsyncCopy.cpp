// cp.async, and the mbarrier objects that can wait for it.
#include "cpu/emit/StepEmitter.h"
#include "cpu/run/LaneFunctions.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

void emitTransactionBarrier(StepEmitter &E) {
  if (E.take("pending_count"))
    return E.write(0, E.B.CreateLShr(E.read(0), 1));
  E.take("noComplete");
  const bool HasParity = E.take("parity");
  const bool Expects = E.take("expect_tx");
  StringRef Operation = E.takeOneOf(
      {"init", "inval", "arrive", "arrive_drop", "complete_tx", "test_wait", "try_wait"});
  if (Expects)
    Operation = Operation.empty()       ? "expect_tx"
                : Operation == "arrive" ? "arrive_expect_tx"
                                        : "arrive_drop_expect_tx";
  else if (HasParity)
    Operation = "test_parity";
  const LaneFunction Function = findBarrierOperation(Operation);
  if (!Function)
    return E.refuse();
  E.call(Function, {lanePointers(E, 0, spaceOf(E.Current), 8),
                    E.read(E.Current.Sources.size() > 1 ? E.Current.Sources[1] : Source{.Value = 1},
                           ptx::U64)});
  if (!E.Current.Results.empty())
    E.write(0, E.callResult(64));
}

/// A copy is done at once, so there is never one to wait for.
void emitCopy(StepEmitter &E) {
  const Step &Each = E.Current;
  E.take("async");
  const bool IsBulk = E.take("bulk");
  if (!E.takeOneOf({"commit_group", "wait_group", "wait_all", "prefetch"}).empty()) {
    E.takeOneOf({"read", "L2"});
    return;
  }
  if (E.take("mbarrier") && E.take("arrive")) {
    if (E.take("noinc"))
      E.call(findBarrierOperation("arrive"),
             {lanePointers(E, 0, spaceOf(Each), 8), E.read(Source{.Value = 1}, ptx::U64)});
    return;
  }
  if (Each.has("tensor") || Each.has("reduce"))
    return E.refuse();

  Value *Size = E.read(2, ptx::U32);
  E.call(copyAndFill,
         {lanePointers(E, 0, spaceOf(Each), 4), lanePointers(E, 1, spaceOf(Each, 1), 1), Size,
          IsBulk ? Size : E.read(3, ptx::U32)});
  if (E.takeOneOf({"mbarrier::complete_tx::bytes", "bulk_group"}).starts_with("mbarrier"))
    E.call(findBarrierOperation("complete_tx"), {lanePointers(E, 3, ptx::Space::Shared, 8), Size});
}

} // namespace

bool emitAsyncCopy(StepEmitter &E) {
  if (!E.Current.is("cp", "mbarrier"))
    return false;
  takeMemoryHints(E);
  (E.Current.is("cp") ? emitCopy : emitTransactionBarrier)(E);
  return true;
}

} // namespace curepl::cpu
