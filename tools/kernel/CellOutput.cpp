#include "CellOutput.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include <xeus/xhelper.hpp>
#include <xeus/xinput.hpp>

using namespace std::chrono_literals;

namespace curepl {
namespace {

constexpr size_t TailSize = 4 << 10;

/// Jupyter's server refuses more than a thousand messages a second.
constexpr auto MessageInterval = 1100us;
constexpr auto Burst = 200 * MessageInterval;

nl::json formsOf(const Listener::Value &Shown) {
  nl::json Forms = nl::json::parse(Shown.Bundle, nullptr, /*allow_exceptions=*/false);
  if (!Forms.is_object())
    Forms = nl::json::object();
  Forms.emplace("text/plain", Shown.Text);
  return Forms;
}

} // namespace

void CellOutput::beginCell(Cell Given) {
  Current = Given;
  SilentResult = nl::json::object();
  ForText.refill();
  ForDisplays.refill();
}

nl::json CellOutput::endCell() {
  publishLeftOut();
  if (const size_t Count = std::exchange(DisplaysLeftOut, 0))
    publish(Stream::Errors,
            "[too much output: " + std::to_string(Count) + " pictures or values are left out]\n");
  // Threads may go on writing, but cannot ask for input.
  const bool WasSilent = std::exchange(Current, {.Number = Current.Number}).IsSilent;
  if (Traceback.empty())
    return xeus::create_successful_reply();
  const std::string Name = FirstFailure.starts_with("interrupted") ? "Interrupted" : "Error";
  if (!WasSilent)
    Jupyter.publish_execution_error(Name, FirstFailure, Traceback);
  return xeus::create_error_reply(Name, FirstFailure, std::exchange(Traceback, {}));
}

void CellOutput::pace() {
  NextMessage = std::max(NextMessage, Clock::now() - Burst) + MessageInterval;
  std::this_thread::sleep_until(NextMessage);
}

void CellOutput::publish(Stream To, std::string_view Text) {
  pace();
  Jupyter.publish_stream(To == Stream::Output ? "stdout" : "stderr", std::string(Text));
}

void CellOutput::publishLeftOut() {
  for (const auto &[To, Text] : std::exchange(LeftOut, {})) {
    // From the start of a line, if there is one.
    const std::string Kept =
        Text.Size > TailSize ? Text.Tail.substr(Text.Tail.find('\n') + 1) : Text.Tail;
    if (Text.Size > Kept.size())
      publish(Stream::Errors, "\n[too much output: " + std::to_string(Text.Size - Kept.size()) +
                                  " bytes are left out; `" + (To == Stream::Output ? ".>" : ".2>") +
                                  " FILE` saves all]\n");
    publish(To, Kept);
  }
}

void CellOutput::print(Stream To, std::string_view Text) {
  if (Current.IsSilent)
    return;
  const Clock::time_point Now = Clock::now();
  const Clock::duration Pause = Now - std::exchange(LastPrint, Now);
  // Once text is being left out, only a calmer spell ends that.
  if ((!LeftOut.empty() && Pause < 20ms) || !ForText.take(Text.size())) {
    auto &[Size, Tail] = LeftOut[To];
    Size += Text.size();
    Tail = llvm::StringRef(Tail.append(Text)).take_back(TailSize).str();
    return;
  }
  publishLeftOut();
  publish(To, Text);
}

void CellOutput::fail(std::string_view Summary, std::string_view Report) {
  if (Traceback.empty())
    FirstFailure = Summary;
  for (const llvm::StringRef Line : llvm::split(llvm::StringRef(Report).rtrim('\n'), '\n'))
    Traceback.push_back(Line.str());
}

void CellOutput::show(const Value &Shown) {
  if (Current.IsSilent) {
    if (Shown.IsResult)
      SilentResult = formsOf(Shown);
    return;
  }
  if (!Shown.IsResult && !ForDisplays.take(Shown.Text.size() + Shown.Bundle.size())) {
    ++DisplaysLeftOut;
    return;
  }
  publishLeftOut();
  pace();
  if (Shown.IsResult)
    Jupyter.publish_execution_result(Current.Number, formsOf(Shown), nl::json::object());
  else
    Jupyter.display_data(formsOf(Shown), nl::json::object(), nl::json::object());
}

std::optional<std::string> CellOutput::readLine() {
  if (!Current.TakesInput)
    return std::nullopt;
  Interrupts.BreaksWait = true;
  const llvm::scope_exit Done([this] { Interrupts.BreaksWait = false; });
  try {
    std::string Line = xeus::blocking_input_request("", false);
    // A console sends this for Ctrl-D.
    return Line == "\x04" ? std::nullopt : std::optional(std::move(Line));
  } catch (const std::exception &) {
    // Interrupted. The handler refers to a frame that is gone.
    Jupyter.register_input_handler(nullptr);
    return std::nullopt;
  }
}

} // namespace curepl
