#include "executor/output/Relay.h"

#include "protocol/ExecutorMessages.h"
#include <cstdio>
#include <ext/stdio_sync_filebuf.h>
#include <iostream>
#include <sys/syscall.h>

namespace curepl {
namespace {

void replace(FILE *&Standard, FILE *With, std::initializer_list<std::ios *> Streams) {
  // So that fileno still answers.
  With->_fileno = fileno(Standard);
  Standard = With;
  for (std::ios *Stream : Streams)
    Stream->rdbuf(new __gnu_cxx::stdio_sync_filebuf<char>(With));
}

} // namespace

Relay::Relay(Channel Session, const std::atomic<bool> &Muted)
    : Session(std::move(Session)), Muted(Muted) {
  const auto Write = [](void *Self, const char *Text, size_t Size) -> ssize_t {
    auto &Owner = *static_cast<Relay *>(Self);
    // A copy that user code forked would take this process's answers.
    if (getpid() != Owner.Process)
      return write(STDERR_FILENO, Text, Size);
    Owner.send({Relayed::Topic::Errors, {Text, Size}});
    return static_cast<ssize_t>(Size);
  };
  const auto Read = [](void *Self, char *Into, size_t Size) {
    return static_cast<Relay *>(Self)->read(Into, Size);
  };
  replace(stderr, fopencookie(this, "w", {.write = Write}), {&std::cerr, &std::clog});
  replace(stdin, fopencookie(this, "r", {.read = Read}), {&std::cin});
  // Half a line, such as a question or a sign of progress, is shown at once.
  for (FILE *Stream : {stdout, stderr})
    std::setvbuf(Stream, nullptr, _IONBF, 0);
}

RelayReply Relay::send(const Relayed &Message) {
  if (Muted || getpid() != Process)
    return {};
  const std::scoped_lock Guard(Lock);
  Session.send(Message);
  return Session.receive<RelayReply>().value_or(RelayReply());
}

ssize_t Relay::read(char *Into, size_t Size) {
  if (Unread.empty()) {
    RelayReply Reply = send({Relayed::Topic::ReadLine});
    // The session's own signal would come only after the code had gone on as at the end of a file.
    if (Reply.Interrupted)
      syscall(SYS_tgkill, Process, Process, interruptSignal());
    Unread = std::move(Reply.Line);
  }
  const size_t Count = Unread.copy(Into, Size);
  Unread.erase(0, Count);
  return static_cast<ssize_t>(Count);
}

} // namespace curepl
