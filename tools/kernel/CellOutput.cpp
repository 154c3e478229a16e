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

} // namespace

void CellOutput::beginCell(int Number, const xeus::execute_request_config &Config) {
  CellNumber = Number;
  Request = Config;
  ForText.refill();
  ForDisplays.refill();
}

nl::json CellOutput::endCell() {
  publishLeftOut();
  if (const size_t Count = std::exchange(DisplaysLeftOut, 0))
    publish(Stream::Errors,
            "[too much output: " + std::to_string(Count) + " pictures or values are left out]\n");
  Request.allow_stdin = false;
  if (Traceback.empty())
    return xeus::create_successful_reply();
  const std::string Name = FirstFailure.starts_with("interrupted") ? "Interrupted" : "Error";
  if (!Request.silent)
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
  if (LeftOut == 0)
    return;
  // From the start of a line, if there is one.
  const std::string Kept = LeftOut > TailSize ? Tail.substr(Tail.find('\n') + 1) : Tail;
  if (LeftOut > Kept.size())
    publish(Stream::Errors, "\n[too much output: " + std::to_string(LeftOut - Kept.size()) +
                                " bytes are left out; `.> FILE` saves all]\n");
  publish(Stream::Output, Kept);
  LeftOut = 0;
  Tail.clear();
}

void CellOutput::print(Stream To, std::string_view Text) {
  if (Request.silent)
    return;
  const Clock::time_point Now = Clock::now();
  const Clock::duration Pause = Now - std::exchange(LastPrint, Now);
  // Once text is being left out, only a calmer spell ends that.
  if ((LeftOut != 0 && Pause < 20ms) || !ForText.take(Text.size())) {
    LeftOut += Text.size();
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
  if (Request.silent)
    return;
  if (!Shown.IsResult && !ForDisplays.take(Shown.Text.size() + Shown.Bundle.size())) {
    ++DisplaysLeftOut;
    return;
  }
  nl::json Forms = nl::json::parse(Shown.Bundle, nullptr, /*allow_exceptions=*/false);
  if (!Forms.is_object())
    Forms = nl::json::object();
  Forms.emplace("text/plain", Shown.Text);
  publishLeftOut();
  pace();
  if (Shown.IsResult)
    Jupyter.publish_execution_result(CellNumber, std::move(Forms), nl::json::object());
  else
    Jupyter.display_data(std::move(Forms), nl::json::object(), nl::json::object());
}

std::optional<std::string> CellOutput::readLine() {
  if (!Request.allow_stdin)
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
