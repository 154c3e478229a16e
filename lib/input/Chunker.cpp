#include "input/Chunker.h"

namespace curepl {

bool Chunker::belongsToWaitingInput(llvm::StringRef Line) const {
  if (Line.trim().empty())
    return Judged == Completeness::Head;
  Outline Next;
  Next.addLine(Line);
  // A comment may stand between an `if` and its `else`.
  return !Next.hasCode() || (!Next.tokens().empty() && continues(Judged, Next.tokens()[0]));
}

llvm::SmallVector<Chunk, 2> Chunker::addLine(llvm::StringRef Line) {
  llvm::SmallVector<Chunk, 2> Done;
  const auto Finish = [&] {
    if (std::optional<Chunk> Finished = flush())
      Done.push_back(std::move(*Finished));
  };
  if (Open && !isUnfinished() && !belongsToWaitingInput(Line))
    Finish();
  if (!Open && Line.trim().empty())
    return Done;

  Outline &Input = Open ? *Open : Open.emplace();
  Input.addLine(Line);
  if (Input.isBroken())
    Judged = Completeness::Complete;
  else
    Judged = Input.isOpen() ? Completeness::Unfinished : judge(Input.tokens());
  if (Judged == Completeness::Complete)
    Finish();
  return Done;
}

std::optional<Chunk> Chunker::flush() {
  if (!Open)
    return std::nullopt;
  Chunk Finished{Open->text().str(), Open->hasCode()};
  Open.reset();
  return Finished;
}

} // namespace curepl
