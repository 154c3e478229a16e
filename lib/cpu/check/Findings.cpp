#include "cpu/check/Findings.h"

#include "support/Tables.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

constexpr size_t MaxReports = 50;

} // namespace

void Findings::add(const Fault &Found, Culprit By, function_ref<Text()> Describe, uint64_t Count) {
  Entry &Known = Entries[Found];
  if (Known.Count == 0 || By < Known.By) {
    Known.By = By;
    Known.Described = Describe();
  }
  Known.Count += Count;
}

void Findings::merge(const Findings &Other) {
  for (const auto &[Found, Each] : Other.Entries)
    add(Found, Each.By, [&] { return Each.Described; }, Each.Count);
}

std::vector<std::string> Findings::reports(StringRef KernelName) const {
  std::vector<std::string> All;
  for (const auto &[Found, Each] : Entries) {
    // A read that came too early is a race, and is only unset because of that.
    const auto RacesThere = [&](const Fault &Other) {
      return Other.What == Kind::Race && is_contained({Other.Place, Other.OtherPlace}, Found.Place);
    };
    if (Found.What == Kind::UnsetRead && any_of(make_first_range(Entries), RacesThere))
      continue;
    std::string Report = formatv("{0} in kernel '{1}'", Each.Described.Title, KernelName);
    if (Each.Count > 1)
      Report += formatv(" ({0} times)", Each.Count);
    for (const std::string &Detail : Each.Described.Details)
      Report += "\n  " + Detail;
    All.push_back(std::move(Report));
  }
  return All;
}

void Reports::add(std::vector<std::string> Added) {
  const std::scoped_lock Guard(Lock);
  for (std::string &Each : Added) {
    const auto Same = find_if(Kept, [&](const auto &Known) { return Known.first == Each; });
    if (Same != Kept.end())
      ++Same->second;
    else if (Kept.size() < MaxReports)
      Kept.emplace_back(std::move(Each), 1);
    else
      ++Dropped;
  }
}

std::vector<std::string> Reports::take() {
  const std::scoped_lock Guard(Lock);
  std::vector<std::string> All;
  for (const auto &[Report, Launches] : std::exchange(Kept, {}))
    All.push_back(Launches == 1
                      ? Report
                      : formatv("{0}\n  the same in {1} launches", Report, Launches).str());
  if (const uint64_t Count = std::exchange(Dropped, 0))
    All.push_back(counted(Count, "more report") + " left out");
  return All;
}

std::string Reporter::placeAndThread(const Site &At, unsigned Thread) const {
  const auto [X, Y, Z] = State.indexOfThread(Thread);
  const auto &Block = State.BlockIndex;
  return formatv("at {0} by thread ({1},{2},{3}) of block ({4},{5},{6})", place(At), X, Y, Z,
                 Block[0], Block[1], Block[2]);
}

} // namespace curepl::cpu
