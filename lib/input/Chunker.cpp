#include "input/Chunker.h"

#include "llvm/ADT/StringExtras.h"
#include <utility>

namespace curepl {
namespace {

bool opensConditional(llvm::StringRef Line) {
  Line = Line.ltrim();
  return Line.consume_front("#") && Line.ltrim().starts_with("if");
}

bool hasCode(llvm::StringRef Line) {
  Outline Alone;
  Alone.addLine(Line);
  return Alone.hasCode();
}

/// Spares a long comment, raw string or macro from being lexed again at each of its lines.
bool mayComplete(llvm::StringRef CutShort, llvm::StringRef Line) {
  return !Line.ends_with("\\") &&
         (CutShort.empty() || CutShort.drop_back().rtrim(" \t").ends_with("\\") ||
          Line.contains(')') || Line.contains("*/"));
}

} // namespace

bool Chunker::belongsToWaitingInput(llvm::StringRef Line) const {
  if (Line.trim().empty())
    return Judged == Completeness::Head;
  Outline Next;
  Next.addLine(Known.expand(Line).value_or(Line.str()));
  // A comment may stand between an `if` and its `else`.
  return !hasCode(Line) || (!Next.tokens().empty() && continues(Judged, Next.tokens()[0]));
}

void Chunker::expand(llvm::StringRef Line) {
  std::string &Lines = Open->Unexpanded;
  const bool MayBeWhole = mayComplete(Lines, Line);
  Lines += Line;
  if (const auto Expansion = MayBeWhole ? Known.expand(Lines) : std::nullopt) {
    Known.learn(Lines);
    Open->Expanded.addLine(*Expansion);
    Lines.clear();
  } else {
    Lines += '\n';
  }
}

void Chunker::append(llvm::StringRef Line) {
  if (!Open)
    Open = OpenInput();
  Open->Typed.addLine(Line);
  expand(Line);
  const bool IsCutShort = !Open->Unexpanded.empty();
  Broken = Open->Expanded.isBroken() || (IsCutShort && Open->Typed.isBroken());
  if (Broken)
    Judged = Completeness::Complete;
  else if (IsCutShort || Open->Expanded.isOpen())
    Judged = Completeness::Unfinished;
  else
    Judged = judge(Open->Expanded.tokens());
}

llvm::SmallVector<Chunk, 2> Chunker::addLine(llvm::StringRef Line) {
  llvm::SmallVector<Chunk, 2> Done;
  if (Abandoned) {
    Abandoned->addLine(Line);
    Abandoned->forgetText();
    if (!Abandoned->isOpen())
      Abandoned.reset();
    return Done;
  }
  const auto Finish = [&] {
    if (std::optional<Chunk> Finished = flush())
      Done.push_back(std::move(*Finished));
  };
  const bool IsWaiting = Open && Judged != Completeness::Unfinished;
  if (IsWaiting && (opensConditional(Line) || (!Held.empty() && !hasCode(Line)))) {
    Held.push_back(Line.str());
    return Done;
  }
  const std::vector<std::string> Before = std::exchange(Held, {});
  if (IsWaiting && !belongsToWaitingInput(Line))
    Finish();
  if (!Open && Line.trim().empty())
    return Done;

  for (const std::string &Each : Before)
    append(Each);
  append(Line);
  if (Judged == Completeness::Complete) {
    Finish();
    Done.back().MayContinue = true;
  }
  return Done;
}

std::vector<Chunk> Chunker::foresee(llvm::StringRef Lines, size_t Count,
                                    llvm::function_ref<bool(llvm::StringRef)> Stops) {
  if (!isEmpty())
    return {};
  std::vector<Chunk> Found;
  while (Found.size() < Count && Lines.contains('\n')) {
    llvm::StringRef Line;
    std::tie(Line, Lines) = Lines.split('\n');
    Line.consume_back("\r");
    // The assembler has .include and .incbin.
    if (Line.contains('#') || Line.contains("%:") || Line.contains(".inc") ||
        (!isUnfinished() && Stops(Line)))
      break;
    for (Chunk &Each : addLine(Line))
      if (Each.HasCode)
        Found.push_back(std::move(Each));
  }
  flush();
  return Found;
}

void Chunker::abandon(llvm::StringRef Line) {
  if (!Abandoned)
    Abandoned = Open ? std::move(Open->Typed) : Outline();
  Open.reset();
  Held.clear();
  Abandoned->forgetText();
  addLine(Line);
}

void Chunker::reopen(llvm::StringRef Text, Completeness Found) {
  for (const llvm::StringRef Line : llvm::split(Text, '\n'))
    append(Line);
  Judged = Found;
}

void Chunker::learnMacros(llvm::StringRef Text) {
  if (!Text.contains('#'))
    return;
  Chunker Reader;
  std::swap(Reader.Known, Known);
  Reader.reopen(Text, Completeness::Complete);
  Known = std::move(Reader.Known);
}

std::optional<Chunk> Chunker::flush() {
  Abandoned.reset();
  if (!Open)
    return std::nullopt;
  Chunk Finished{Open->Typed.text().str(), Open->Typed.hasCode()};
  Open.reset();
  Held.clear();
  return Finished;
}

} // namespace curepl
