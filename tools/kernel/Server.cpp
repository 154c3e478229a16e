#include "Server.h"

#include "ShellLoop.h"
#include "llvm/Support/SaveAndRestore.h"
#include <climits>
#include <xeus-zmq/xcontrol_default_runner.hpp>

namespace curepl {
namespace {

/// User code may print bytes that are not UTF-8, which JSON cannot hold.
constexpr auto OnBadText = nl::json::error_handler_t::replace;

bool isA(const xeus::xmessage &Message, std::string_view Type) {
  return Message.header().value("msg_type", "") == Type && Message.content().is_object();
}

xeus::xmessage withContent(const xeus::xmessage &Message, nl::json Content) {
  return {Message.identities(), Message.header(),   Message.parent_header(),
          Message.metadata(),   std::move(Content), {}};
}

/// xeus leaves a request unanswered if a field is null. Merging drops such fields.
nl::json givenIn(const xeus::xmessage &Request) {
  nl::json Given;
  Given.merge_patch(Request.content());
  return Given;
}

/// xeus takes a missing limit for ten.
nl::json mendHistory(nl::json Content) {
  for (const char *Limit : {"n", "stop"})
    Content.emplace(Limit, INT_MAX);
  return Content;
}

} // namespace

Server::Server(xeus::xcontext &Context, const xeus::xconfiguration &Ports, Kernel &Served)
    : xserver_zmq_split(
          Context, Ports, OnBadText, std::make_unique<xeus::xcontrol_default_runner>(),
          std::make_unique<ShellLoop>(Served.session(), std::bind_front(&Server::serve, this))),
      Served(Served) {}

void Server::start_impl(xeus::xpub_message Starting) {
  start_publisher_thread();
  start_heartbeat_thread();
  start_control_thread();
  publish(std::move(Starting), xeus::channel::SHELL);
  run_shell();
}

void Server::serve(xeus::xmessage Request) {
  passOn(std::move(Request));
  const llvm::SaveAndRestore Skipping(IsSkipping, true);
  for (xeus::xmessage &Each : std::exchange(Waiting, {}))
    passOn(std::move(Each));
}

void Server::passOn(xeus::xmessage Request) {
  if (isA(Request, "execute_request"))
    Request = withContent(Request, mendExecution(givenIn(Request)));
  else if (isA(Request, "history_request"))
    Request = withContent(Request, mendHistory(givenIn(Request)));
  notify_shell_listener(std::move(Request));
}

nl::json Server::mendExecution(nl::json Content) {
  if (IsSkipping)
    Content = {{"silent", true}};
  const auto Is = [&](const char *Flag, bool Wanted) {
    return Content.value(Flag, nl::json()) == Wanted;
  };
  Served.IsSilent = Is("silent", true);
  StopsOnError = !Served.IsSilent && !Is("stop_on_error", false);
  // xeus counts every cell that it does not take for silent.
  if (Is("store_history", false))
    Content["silent"] = true;
  return Content;
}

void Server::send_shell_impl(xeus::xmessage Reply) {
  if (isA(Reply, "execute_reply")) {
    // Front ends would show a count, or an error, beside a cell that has not run.
    if (IsSkipping)
      Reply = withContent(Reply, {{"status", "aborted"}});
    // Before the reply, so that a cell sent in answer to it does run.
    else if (StopsOnError && Reply.content().at("status") == "error")
      takeWaitingRequests();
  }
  send_shell_message(std::move(Reply));
}

void Server::takeWaitingRequests() {
  // The rest of a notebook may still be on its way.
  while (poll_shell_channels(Waiting.empty() ? 0 : MillisecondsBetweenCells) ==
         xeus::channel::SHELL)
    if (std::optional<xeus::xmessage> Request = read_shell(0))
      Waiting.push_back(std::move(*Request));
}

} // namespace curepl
