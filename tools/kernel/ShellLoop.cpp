#include "ShellLoop.h"

#include <poll.h>

namespace curepl {

void ShellLoop::waitForWork() {
  pollfd Watched[] = {{get_shell_fd(), POLLIN, 0},
                      {get_shell_controller_fd(), POLLIN, 0},
                      {Interpreter ? Interpreter->outputDescriptor() : -1, POLLIN, 0}};
  if (poll(Watched, std::size(Watched), HasWorked ? MillisecondsBetweenCells : -1) == 0) {
    HasWorked = false;
    Interpreter->idle();
  }
  if (Watched[2].revents != 0)
    Interpreter->deliverOutput();
}

void ShellLoop::run_impl() {
  while (true) {
    // ZeroMQ's descriptors only signal a change, so the sockets are asked first.
    const optional_channel Ready = poll_channels(0);
    if (!Ready) {
      waitForWork();
    } else if (std::optional<xeus::xmessage> Request = read_shell(Ready)) {
      Serve(std::move(*Request));
      HasWorked = Interpreter != nullptr;
    } else if (const std::optional<std::string> Order = read_controller(Ready)) {
      if (*Order == "stop")
        return send_controller(*Order);
      send_controller(notify_internal_listener(*Order));
    }
  }
}

} // namespace curepl
