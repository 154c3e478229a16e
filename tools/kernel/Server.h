// Stands between the sockets and xeus, and mends requests and replies where xeus departs from the
// messaging protocol.
#pragma once

#include "Kernel.h"
#include <xeus-zmq/xserver_zmq_split.hpp>

namespace curepl {

class Server final : public xeus::xserver_zmq_split {
public:
  Server(xeus::xcontext &Context, const xeus::xconfiguration &Ports, Kernel &Served);

private:
  void start_impl(xeus::xpub_message Starting) override;
  void send_shell_impl(xeus::xmessage Reply) override;
  /// xeus refuses every waiting request, not only cells, and never says that it is idle after one.
  void abort_queue_impl(const listener &, long) override {}

  void serve(xeus::xmessage Request);
  void passOn(xeus::xmessage Request);
  nl::json mendExecution(nl::json Content);
  void takeWaitingRequests();

  Kernel &Served;
  bool StopsOnError = false;
  /// What had been sent when a cell failed. The cells among them are not run.
  std::vector<xeus::xmessage> Waiting;
  bool IsSkipping = false;
};

} // namespace curepl
