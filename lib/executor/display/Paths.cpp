#include "executor/display/Paths.h"

#include "executor/display/Markup.h"

namespace curepl::pictures {
namespace {

constexpr size_t MaxRuns = 8192;

std::string textOf(Point At) { return px(At.X) + " " + px(At.Y); }

} // namespace

void LinePath::add(Point Next) {
  if (const int Now = static_cast<int>(Next.X); Now != Column) {
    Column = Now;
    if (Runs.size() == MaxRuns)
      dropEveryOtherRun();
    IsKeeping = RunsSeen++ % Stride == 0;
    if (IsKeeping)
      Runs.push_back({Next, Next, Next, Next, IsLifted});
  }
  if (!IsKeeping)
    return;
  // A gap inside one column is too narrow to see.
  IsLifted = false;
  Run &Current = Runs.back();
  Current.Last = Next;
  if (Next.Y < Current.Top.Y)
    Current.Top = Next;
  if (Next.Y > Current.Bottom.Y)
    Current.Bottom = Next;
}

void LinePath::dropEveryOtherRun() {
  for (size_t Index = 1; Index < MaxRuns / 2; ++Index) {
    const bool StartsLine = Runs[2 * Index - 1].StartsLine || Runs[2 * Index].StartsLine;
    Runs[Index] = Runs[2 * Index];
    Runs[Index].StartsLine = StartsLine;
  }
  Runs.resize(MaxRuns / 2);
  Stride *= 2;
}

std::string LinePath::finish() const {
  std::string Path;
  for (const Run &Each : Runs) {
    // The step of no length shows a point that has no neighbours.
    Path += Each.StartsLine ? "M" + textOf(Each.First) + "h0" : "L" + textOf(Each.First);
    const bool IsTopFirst = (Each.Top.X < Each.Bottom.X) == (Each.First.X <= Each.Last.X);
    Point Previous = Each.First;
    for (const Point Next :
         {IsTopFirst ? Each.Top : Each.Bottom, IsTopFirst ? Each.Bottom : Each.Top, Each.Last}) {
      if (Next != Previous)
        Path += "L" + textOf(Next);
      Previous = Next;
    }
  }
  return Path;
}

DotPath::DotPath(double Width, double Height, double Square)
    : Square(Square), Columns(static_cast<size_t>(Width / Square) + 1),
      Taken(Columns * (static_cast<size_t>(Height / Square) + 1)) {}

void DotPath::add(Point Next) {
  const size_t Index =
      static_cast<size_t>(Next.Y / Square) * Columns + static_cast<size_t>(Next.X / Square);
  if (Taken[Index])
    return;
  Taken.set(Index);
  Path += "M" + textOf(Next) + "h0";
}

} // namespace curepl::pictures
