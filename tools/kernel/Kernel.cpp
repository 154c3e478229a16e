#include "Kernel.h"

#include "StartupFiles.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include <csignal>
#include <xeus/xhelper.hpp>

using namespace llvm;

namespace curepl {
namespace {

bool startsCharacter(char Byte) { return (Byte & 0xc0) != 0x80; }

bool isInName(char Byte) { return isAlnum(Byte) || Byte == '_' || !isASCII(Byte); }

/// The protocol counts characters.
size_t offsetOf(StringRef Code, int Cursor) {
  size_t Offset = 0;
  while (Offset < Code.size() && (!startsCharacter(Code[Offset]) || Cursor-- != 0))
    ++Offset;
  return Offset;
}

int charactersIn(StringRef Text) { return static_cast<int>(count_if(Text, startsCharacter)); }

/// The code up to the name of the function whose arguments it ends in.
StringRef upToCallee(StringRef Code) {
  for (int Depth = 0; !Code.empty() && Depth >= 0; Code = Code.drop_back())
    Depth += (Code.back() == ')') - (Code.back() == '(');
  return (Code.ends_with(">>>") ? Code.rsplit("<<<").first : Code).rtrim();
}

} // namespace

Kernel::Kernel(Options Chosen)
    : Extension(Chosen.Source == Language::Cuda ? ".cu" : ".cpp"),
      CommandPrefix(Chosen.CommandPrefix), Interrupts([this] {
        if (Session *Target = Running)
          Target->interrupt();
      }) {
  for (const StringRef Flag : Chosen.CompilerFlags)
    if (Flag.ltrim('-').starts_with("std="))
      Standard = Flag.take_back(2);
  Chosen.Receiver = &Output;
  Chosen.Colour = true;
  Interpreter = Session::start(Chosen);
  if (!Interpreter)
    StartFailure = Output.endCell();
}

Kernel::~Kernel() {
  // The sockets are closed by now.
  Output.beginCell(CellOutput::Silent);
  if (Interpreter)
    Interpreter->finish();
}

nl::json Kernel::run(const std::string &Code, const std::string &Name,
                     const nl::json &Expressions) {
  Running = Interpreter.get();
  const scope_exit Done([this] { Running = nullptr; });
  if (IsShuttingDown)
    return {{"status", "aborted"}};
  // Now, so that what they print has a place.
  if (!std::exchange(HasRunStartupFiles, true))
    for (const std::string &File : findStartupFiles())
      Interpreter->addLine(CommandPrefix + "x " + File);
  Interpreter->runCell(Code, Name);
  nl::json Answer = Output.endCell();
  if (Interpreter->hasEnded())
    Answer["payload"].push_back({{"source", "ask_exit"}, {"keepkernel", false}});
  if (Answer["status"] == "ok")
    for (const auto &[Key, Expression] : Expressions.items())
      Answer["user_expressions"][Key] = evaluate(Expression);
  return Answer;
}

nl::json Kernel::evaluate(const std::string &Expression) {
  Output.beginCell(CellOutput::Silent);
  // The brackets make it one input. It is taken back, so that `.undo` and `.restart` never see it.
  if (Interpreter->runCell("(" + Expression + "\n)", "expression"))
    Interpreter->runCell(CommandPrefix + "undo");
  if (nl::json Answer = Output.endCell(); Answer["status"] != "ok")
    return Answer;
  return {{"status", "ok"}, {"data", Output.silentResult()}, {"metadata", nl::json::object()}};
}

void Kernel::execute_request_impl(send_reply_callback Reply, int Number, const std::string &Code,
                                  xeus::execute_request_config Config, nl::json Expressions) {
  if (Config.silent && !IsSilent)
    publish_execution_input(Code, Number);
  if (!Interpreter) {
    if (!IsSilent)
      publish_execution_error(StartFailure["ename"], StartFailure["evalue"],
                              StartFailure["traceback"]);
    return Reply(StartFailure);
  }
  Output.beginCell({.Number = Number, .IsSilent = IsSilent, .TakesInput = Config.allow_stdin});
  Reply(run(Code, "In[" + (Config.store_history ? std::to_string(Number) : "") + "]", Expressions));
  // What threads write after a silent request still goes to the cell before it.
  if (IsSilent)
    Parent = LastShown;
  else
    LastShown = Parent;
}

nl::json Kernel::complete_request_impl(const std::string &Code, int Cursor) {
  const StringRef Typed = StringRef(Code).take_front(offsetOf(Code, Cursor));
  const Session::Completions Found =
      Interpreter ? Interpreter->complete(Typed) : Session::Completions();
  return xeus::create_complete_reply(
      Found.Candidates, charactersIn(Typed.drop_back(Found.Replaced)), charactersIn(Typed));
}

nl::json Kernel::inspect_request_impl(const std::string &Code, int Cursor, int) {
  const size_t Offset = offsetOf(Code, Cursor);
  const StringRef UpToName = StringRef(Code).take_front(
      Offset + StringRef(Code).substr(Offset).take_while(isInName).size());
  for (const StringRef Text : {UpToName, upToCallee(UpToName)})
    if (Interpreter && !Text.empty() && isInName(Text.back()))
      if (const std::string Description = Interpreter->describe(Text); !Description.empty())
        return xeus::create_inspect_reply(true, {{"text/plain", Description}});
  return xeus::create_inspect_reply();
}

nl::json Kernel::is_complete_request_impl(const std::string &Code) {
  using State = Session::Progress::State;
  const Session::Progress Found = Interpreter ? Interpreter->judge(Code) : Session::Progress();
  if (Found.Kind == State::Unfinished)
    return xeus::create_is_complete_reply("incomplete", std::string(2 * Found.OpenBrackets, ' '));
  return {{"status", Found.Kind == State::Broken ? "invalid" : "complete"}};
}

nl::json Kernel::kernel_info_request_impl() {
  const std::string Device = Interpreter ? Interpreter->describeDevice() : "";
  return xeus::create_info_reply("curepl", CUREPL_VERSION, "c++", Standard, "text/x-c++src",
                                 Extension, "cuda", std::string("text/x-c++src"), "",
                                 "curepl " CUREPL_VERSION +
                                     (Device.empty() ? "" : ", device: " + Device));
}

// These two come on the control thread.
nl::json Kernel::shutdown_request_impl(bool Restart) {
  IsShuttingDown = true;
  // Jupyter has just sent an interrupt. A second one loses the destructors, so it gets some time.
  for (; Running; kill(getpid(), SIGINT))
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
  return xeus::create_shutdown_reply(Restart);
}

nl::json Kernel::interrupt_request_impl() {
  kill(getpid(), SIGINT);
  return xeus::create_interrupt_reply();
}

} // namespace curepl
