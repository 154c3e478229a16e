// The Jupyter kernel: `curepl-kernel CONNECTION_FILE [curepl's flags]`.
#include "CommandLine.h"
#include "History.h"
#include "Kernel.h"
#include "ShellLoop.h"
#include <iostream>
#include <xeus-zmq/xcontrol_default_runner.hpp>
#include <xeus-zmq/xserver_zmq_split.hpp>
#include <xeus-zmq/xzmq_context.hpp>
#include <xeus/xkernel.hpp>

using namespace curepl;

namespace {

void serve(const char *ConnectionFile, const Options &Chosen) {
  const xeus::xconfiguration Connection = xeus::load_configuration(ConnectionFile);
  auto Owned = std::make_unique<Kernel>(Chosen);
  Session *Interpreter = Owned->session();
  const auto MakeServer = [Interpreter](xeus::xcontext &Context, const xeus::xconfiguration &Ports,
                                        nl::json::error_handler_t OnBadText) {
    return xeus::make_xserver_shell(Context, Ports, OnBadText,
                                    std::make_unique<xeus::xcontrol_default_runner>(),
                                    std::make_unique<ShellLoop>(Interpreter));
  };
  // User code may print bytes that are not UTF-8, which JSON cannot hold.
  xeus::xkernel Server(Connection, xeus::get_user_name(), xeus::make_zmq_context(),
                       std::move(Owned), MakeServer, makeHistory(), nullptr,
                       xeus::make_null_debugger, nl::json::object(),
                       nl::json::error_handler_t::replace);
  Server.start();
}

} // namespace

int main(int Count, const char **Arguments) try {
  if (Count < 2)
    throw std::runtime_error("Jupyter runs this program; see curepl --install-kernel");
  llvm::Expected<CommandLine> Command =
      parseCommandLine(llvm::ArrayRef(Arguments, Count).drop_front(2));
  if (!Command)
    throw std::runtime_error(toString(Command.takeError()));
  serve(Arguments[1], Command->Session);
  return 0;
} catch (const std::exception &Failure) {
  std::cerr << "error: " << Failure.what() << '\n';
  return 1;
}
