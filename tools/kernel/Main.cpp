// The Jupyter kernel: `curepl-kernel CONNECTION_FILE [curepl's flags]`.
#include "CommandLine.h"
#include "History.h"
#include "Kernel.h"
#include "Server.h"
#include <iostream>
#include <xeus-zmq/xzmq_context.hpp>
#include <xeus/xkernel.hpp>

using namespace curepl;

namespace {

void serve(const char *ConnectionFile, const Options &Chosen) {
  const xeus::xconfiguration Connection = xeus::load_configuration(ConnectionFile);
  auto Owned = std::make_unique<Kernel>(Chosen);
  const auto MakeServer = [&Served = *Owned](xeus::xcontext &Context,
                                             const xeus::xconfiguration &Ports, auto) {
    return std::make_unique<Server>(Context, Ports, Served);
  };
  xeus::xkernel(Connection, xeus::get_user_name(), xeus::make_zmq_context(), std::move(Owned),
                MakeServer, makeHistory())
      .start();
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
