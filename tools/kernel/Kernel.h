// Answers Jupyter's requests from a Session.
#pragma once

#include "CellOutput.h"
#include "Interrupter.h"
#include "curepl/Session.h"

namespace curepl {

class Kernel final : public xeus::xinterpreter {
public:
  explicit Kernel(Options Chosen);
  ~Kernel() override;

  /// Null if it did not start. Each cell then says why.
  Session *session() const { return Interpreter.get(); }

  /// Whether the next cell's request is silent. xeus is told that of every uncounted one.
  bool IsSilent = false;

private:
  void configure_impl() override { xeus::register_interpreter(this); }
  void execute_request_impl(send_reply_callback Reply, int Number, const std::string &Code,
                            xeus::execute_request_config Config, nl::json Expressions) override;
  nl::json complete_request_impl(const std::string &Code, int Cursor) override;
  nl::json inspect_request_impl(const std::string &Code, int Cursor, int Detail) override;
  nl::json is_complete_request_impl(const std::string &Code) override;
  nl::json kernel_info_request_impl() override;
  nl::json shutdown_request_impl(bool Restart) override;
  nl::json interrupt_request_impl() override;
  void set_request_context(xeus::xrequest_context Given) override { Parent = std::move(Given); }
  const xeus::xrequest_context &get_request_context() const noexcept override { return Parent; }

  nl::json run(const std::string &Code, const std::string &Name, const nl::json &Expressions);
  nl::json evaluate(const std::string &Expression);

  std::string Standard = "20";
  std::string Extension;
  std::string CommandPrefix;
  /// The request that output belongs to.
  xeus::xrequest_context Parent;
  xeus::xrequest_context LastShown;
  bool HasRunStartupFiles = false;
  /// For the other threads.
  std::atomic<Session *> Running = nullptr;
  std::atomic<bool> IsShuttingDown = false;
  Interrupter Interrupts;
  CellOutput Output{*this, Interrupts};
  std::unique_ptr<Session> Interpreter;
  nl::json StartFailure;
};

} // namespace curepl
