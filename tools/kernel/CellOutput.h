// Publishes what a session prints and shows.
//
// ZeroMQ drops messages that come too fast, and a browser keeps all that it is sent. So messages
// are paced, and what is past an allowance is left out, apart from the end of the text.
#pragma once

#include "Allowance.h"
#include "Interrupter.h"
#include "curepl/Listener.h"
#include <chrono>
#include <map>
#include <xeus/xinterpreter.hpp>

namespace curepl {

class CellOutput final : public Listener {
public:
  CellOutput(xeus::xinterpreter &Jupyter, Interrupter &Interrupts)
      : Jupyter(Jupyter), Interrupts(Interrupts) {}

  struct Cell {
    int Number;
    bool IsSilent;
    bool TakesInput;
  };
  static constexpr Cell Silent{.IsSilent = true};

  void beginCell(Cell Given);
  /// Publishes the cell's errors, and returns the reply to its request.
  nl::json endCell();
  /// The forms of the last cell's result, if that cell was silent.
  const nl::json &silentResult() const { return SilentResult; }

  void print(Stream To, std::string_view Text) override;
  void fail(std::string_view Summary, std::string_view Report) override;
  void show(const Value &Shown) override;
  std::optional<std::string> readLine() override;

private:
  using Clock = std::chrono::steady_clock;

  void pace();
  void publish(Stream To, std::string_view Text);
  void publishLeftOut();

  xeus::xinterpreter &Jupyter;
  Interrupter &Interrupts;
  /// Until the first cell, there is nobody to tell.
  Cell Current = Silent;
  nl::json SilentResult;

  std::string FirstFailure;
  std::vector<std::string> Traceback;

  /// Jupyter's server drops text that passes 3 MB in three seconds.
  Allowance ForText{{.Full = 2 << 20, .BytesPerSecond = 64 << 10, .LeastCost = 512}};
  Allowance ForDisplays{{.Full = 64 << 20, .BytesPerSecond = 1 << 20, .LeastCost = 64 << 10}};
  Clock::time_point LastPrint;
  Clock::time_point NextMessage;
  struct LeftOutText {
    size_t Size = 0;
    std::string Tail;
  };
  std::map<Stream, LeftOutText> LeftOut;
  size_t DisplaysLeftOut = 0;
};

} // namespace curepl
