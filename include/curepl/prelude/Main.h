// Runs the main of a file named on the command line, in any of its forms, and exits with its
// result.
#pragma once

namespace __curepl {

[[noreturn]] void exitProcess(int status) __asm__("exit");
extern char **environment __asm__("environ");

inline void runMain(int (*main)(), int, char **) { exitProcess(main()); }

template <class Arguments> void runMain(int (*main)(int, Arguments), int count, char **arguments) {
  exitProcess(main(count, const_cast<Arguments>(arguments)));
}

template <class Arguments, class Environment>
void runMain(int (*main)(int, Arguments, Environment), int count, char **arguments) {
  exitProcess(main(count, const_cast<Arguments>(arguments), const_cast<Environment>(environment)));
}

} // namespace __curepl
