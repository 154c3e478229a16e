#include "cpu/api/Capture.h"

using namespace llvm;

namespace curepl::cpu {

cudaError_t Capture::invalidate(cudaError_t Why) {
  Invalidated = true;
  return Why;
}

cudaError_t CapturePoint::record(Task Planned) {
  if (Of->Invalidated)
    return cudaErrorStreamCaptureInvalidated;
  if (!Of->Recorded->canHold(Planned, Tail))
    return cudaErrorInvalidValue;
  GraphNode *Added = Of->Recorded->add(std::move(Planned), Tail);
  followNothing();
  Tail.push_back({Added});
  Of->LooseEnds.insert(Added);
  return cudaSuccess;
}

void CapturePoint::alsoFollow(const Edges &Added) {
  for (const Edge &Each : Added)
    if (!findEdge(Tail, Each.Node))
      Tail.push_back(Each);
}

void CapturePoint::followNothing() {
  for (const Edge &Each : Tail)
    Of->LooseEnds.erase(Each.Node);
  Tail.clear();
}

void OpenCaptures::add(std::shared_ptr<Capture> Begun) {
  const std::scoped_lock Guard(Lock);
  All.push_back(std::move(Begun));
}

void OpenCaptures::endFrom(const Stream &Origin) {
  const std::scoped_lock Guard(Lock);
  const auto Found = find_if(All, [&](const auto &Each) { return Each->Origin == &Origin; });
  if (Found == All.end())
    return;
  (*Found)->Recorded = nullptr;
  All.erase(Found);
}

bool OpenCaptures::isEmpty() {
  const std::scoped_lock Guard(Lock);
  return All.empty();
}

bool OpenCaptures::barLegacyStream() {
  const std::scoped_lock Guard(Lock);
  return any_of(All, std::mem_fn(&Capture::HasBlockingStream));
}

cudaError_t OpenCaptures::checkLegacyUse() {
  return invalidate(cudaErrorStreamCaptureImplicit, std::mem_fn(&Capture::HasBlockingStream));
}

cudaError_t OpenCaptures::checkDeviceWait() {
  return invalidate(cudaErrorStreamCaptureUnsupported, [](const Capture &) { return true; });
}

cudaError_t OpenCaptures::checkUnsafeCall(cudaStreamCaptureMode Mode) {
  return invalidate(cudaErrorStreamCaptureUnsupported, [Mode](const Capture &Each) {
    if (Each.Thread == std::this_thread::get_id())
      return Mode != cudaStreamCaptureModeRelaxed && Each.Mode != cudaStreamCaptureModeRelaxed;
    return Mode == cudaStreamCaptureModeGlobal && Each.Mode == cudaStreamCaptureModeGlobal;
  });
}

cudaError_t OpenCaptures::invalidate(cudaError_t Why,
                                     function_ref<bool(const Capture &)> IsInTheWay) {
  const std::scoped_lock Guard(Lock);
  cudaError_t Status = cudaSuccess;
  for (const std::shared_ptr<Capture> &Each : All)
    if (IsInTheWay(*Each))
      Status = Each->invalidate(Why);
  return Status;
}

} // namespace curepl::cpu
