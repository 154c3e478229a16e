// Runs the main of a program that is named on the command line, and exits with its result.
#pragma once

namespace __curepl {

[[noreturn]] void exitProcess(int status) __asm__("exit");
extern char **environment __asm__("environ");
int programMain(int, char **, char **) __asm__("main");

inline void runMain(int count, char **arguments) {
  // It may take fewer arguments, which the optimiser must not get to see.
  auto *const volatile main = programMain;
  exitProcess(main(count, arguments, environment));
}

} // namespace __curepl
