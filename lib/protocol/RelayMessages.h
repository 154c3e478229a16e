// What the executor tells a session that has a Listener, on a channel of its own. Each is answered
// once the standard output before it has been delivered, which keeps everything in order.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>

namespace curepl {

struct Relayed {
  enum class Topic : uint8_t { Errors, Value, Display, ReadLine };
  Topic Kind = Topic::Errors;
  std::string Text;
  /// See Listener::Value.
  std::string Bundle;

  auto fields() { return std::tie(Kind, Text, Bundle); }
};

struct RelayReply {
  /// With its newline; empty at the end of the input.
  std::string Line;
  /// Ctrl-C came in place of a line.
  bool Interrupted = false;

  auto fields() { return std::tie(Line, Interrupted); }
};

} // namespace curepl
