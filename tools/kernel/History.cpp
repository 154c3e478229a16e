#include "History.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include <fnmatch.h>

namespace curepl {
namespace {

/// No history outlives its kernel, so every session is the first.
constexpr int OnlySession = 1;

class History final : public xeus::xhistory_manager {
  struct Cell {
    int Number;
    std::string Code;
  };

  static nl::json reply(llvm::ArrayRef<Cell> Found, bool WithOutput) {
    nl::json List = nl::json::array();
    for (const Cell &Each : Found)
      List.push_back({OnlySession, Each.Number,
                      WithOutput ? nl::json{Each.Code, nullptr} : nl::json(Each.Code)});
    return {{"status", "ok"}, {"history", List}};
  }

  void configure_impl() override {}

  void store_inputs_impl(int, int Number, const std::string &Code, const std::string &) override {
    Cells.push_back({Number, Code});
  }

  nl::json get_tail_impl(int Count, bool, bool WithOutput) const override {
    return reply(llvm::ArrayRef(Cells).take_back(Count), WithOutput);
  }

  nl::json get_range_impl(int Session, int Start, int Stop, bool, bool WithOutput) const override {
    // Zero stands for the current one.
    if (Session != 0 && Session != OnlySession)
      return reply({}, WithOutput);
    return reply(
        llvm::filter_to_vector<0>(
            Cells, [&](const Cell &Each) { return Each.Number >= Start && Each.Number < Stop; }),
        WithOutput);
  }

  nl::json search_impl(const std::string &Pattern, bool, bool WithOutput, int Count,
                       bool Unique) const override {
    // The protocol has only * and ?, and code is full of brackets.
    const std::string Glob = llvm::join(llvm::split(Pattern, '['), "[[]");
    std::vector<Cell> Found;
    for (const Cell &Each : Cells) {
      if (fnmatch(Glob.c_str(), Each.Code.c_str(), FNM_NOESCAPE) != 0)
        continue;
      if (Unique)
        std::erase_if(Found, [&](const Cell &Older) { return Older.Code == Each.Code; });
      Found.push_back(Each);
    }
    return reply(llvm::ArrayRef(Found).take_back(Count), WithOutput);
  }

  std::vector<Cell> Cells;
};

} // namespace

std::unique_ptr<xeus::xhistory_manager> makeHistory() { return std::make_unique<History>(); }

} // namespace curepl
