// Publishes what a session prints and shows.
//
// ZeroMQ drops messages that come too fast, and a browser keeps all that it is sent. So messages
// are paced, and what is past an allowance is left out, apart from the end of the text.
#pragma once

#include "Allowance.h"
#include "Interrupter.h"
#include "curepl/Listener.h"
#include <chrono>
#include <xeus/xinterpreter.hpp>

namespace curepl {

class CellOutput final : public Listener {
public:
  CellOutput(xeus::xinterpreter &Jupyter, Interrupter &Interrupts)
      : Jupyter(Jupyter), Interrupts(Interrupts) {}

  void beginCell(int Number, const xeus::execute_request_config &Config);
  /// Publishes the cell's errors, and returns the reply to its request.
  nl::json endCell();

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
  int CellNumber = 0;
  /// Until the first cell, there is nobody to tell.
  xeus::execute_request_config Request{.silent = true};

  std::string FirstFailure;
  std::vector<std::string> Traceback;

  /// Jupyter's server drops text that passes 3 MB in three seconds.
  Allowance ForText{{.Full = 2 << 20, .BytesPerSecond = 64 << 10, .LeastCost = 512}};
  Allowance ForDisplays{{.Full = 64 << 20, .BytesPerSecond = 1 << 20, .LeastCost = 64 << 10}};
  Clock::time_point LastPrint;
  Clock::time_point NextMessage;
  size_t LeftOut = 0;
  std::string Tail;
  size_t DisplaysLeftOut = 0;
};

} // namespace curepl
