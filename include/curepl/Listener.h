#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace curepl {

/// Takes the place of a session's standard streams. It is called in the order that things happened,
/// on the thread that is calling the session, and must not call the session itself.
class Listener {
public:
  enum class Stream : unsigned char { Output, Errors };

  virtual ~Listener() = default;

  /// What user code, commands and warnings write. A UTF-8 character is not split between calls.
  virtual void print(Stream To, std::string_view Text) = 0;

  /// An input or a command has failed. `Summary` is one line; `Report` is what a terminal shows.
  virtual void fail(std::string_view Summary, std::string_view Report) = 0;

  struct Value {
    /// Such as "(int) 3".
    std::string Text;
    /// Richer forms, as a JSON object by MIME type; empty if there are none.
    std::string Bundle;
    /// It is the value that a cell ends with, and not one shown along the way.
    bool IsResult = false;
  };
  virtual void show(const Value &Shown) = 0;

  /// The next line of user code's standard input, without its newline; nothing at the end.
  virtual std::optional<std::string> readLine() { return std::nullopt; }
};

} // namespace curepl
