// An interactive C++/CUDA session. Its output and diagnostics go to this process's stdout and
// stderr, or to a Listener. Call it from one thread at a time.
#pragma once

#include "curepl/Listener.h"
#include "curepl/Options.h"
#include <memory>
#include <string_view>

namespace curepl {

class Session {
public:
  /// Starts the compilers and the executor. If that fails, reports why and returns null.
  static std::unique_ptr<Session> start(const Options &Given);
  ~Session();

  /// Runs any mix of code and meta commands, up to the first that fails, and returns whether none
  /// did. Diagnostics give `Name` as the file, with the cell's own line numbers.
  bool runCell(std::string_view Text, std::string_view Name = "cell");

  /// Takes a line as if it were typed, and runs the inputs or the command that it completes.
  /// `Following` may show the lines that are likely to come next, to be compiled meanwhile.
  void addLine(std::string_view Line, std::string_view Following = {});
  /// Runs an input that was waiting for more; one that is cut short is an error.
  void endOfInput();
  /// Call before waiting for the user: does the work that was put off in case more lines followed.
  void idle();
  /// With a Listener: readable when user code's threads have written between calls. Call
  /// deliverOutput then, or they wait for the next call.
  int outputDescriptor() const;
  void deliverOutput();
  /// Discards the unfinished input.
  void cancelInput();

  /// Runs a command-line input: a file, a `#!` script, or else a line. `Arguments` go to a main.
  void runArgument(const std::string &Input, const std::vector<std::string> &Arguments);

  /// If the files are several parts of a program, compiles them apart and runs it. Otherwise does
  /// nothing and returns false.
  bool runProgram(const std::vector<std::string> &Files, const std::vector<std::string> &Arguments);

  /// Ends the running input. Safe in a signal handler and from any thread.
  void interrupt();

  struct Completions {
    /// How many bytes at the end of the text each candidate replaces.
    std::size_t Replaced = 0;
    std::vector<std::string> Candidates;
  };
  /// Completes the end of `Text`, which follows any unfinished input.
  Completions complete(std::string_view Text);

  /// The declarations and comments of what the name at the end of `Text` means; empty if nothing.
  std::string describe(std::string_view Text);

  struct Progress {
    enum class State : unsigned char { Complete, Unfinished, Broken } Kind = State::Complete;
    std::size_t OpenBrackets = 0;
  };
  /// Whether a cell could be run as it is.
  Progress judge(std::string_view Text) const;

  /// Whether lines are waiting for more, and inside how many brackets.
  bool isContinuing() const;
  std::size_t openBrackets() const;
  bool isRawInput() const;
  /// After `.q`, or once user code has called exit().
  bool hasEnded() const;

  /// Such as "NVIDIA H100 (sm_90)"; empty without CUDA.
  std::string describeDevice() const;

  /// Runs user code's destructors, and returns the exit status. A failed input makes that 1 if
  /// failures count, as they do for a script and do not for someone at a prompt.
  int finish(bool CountFailures = true);

private:
  struct Parts;
  explicit Session(std::unique_ptr<Parts> Self);

  std::unique_ptr<Parts> Self;
};

} // namespace curepl
