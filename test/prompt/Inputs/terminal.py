"""Uses the prompt through a pseudo-terminal. The arguments are the command."""

import os
import signal
import sys

from processes import expect_all_to_end, family
from pseudo_terminal import CTRL_C, CTRL_D, CTRL_R, PROMPT, UP, Terminal


def test_editing(terminal):
    terminal.type("int answer(int n) {\n", r"\$ \? {3}")
    terminal.enter("return 6 * n; }")
    terminal.enter("answer(7)", r"\(int\) 42")
    terminal.enter(UP, r"\(int\) 42")
    terminal.type("void abandoned() {\n", r"\? ")
    terminal.cancel()
    terminal.type("int pasted() {\n\treturn\t5;\n}\npasted()\n", r"\(int\) 5", PROMPT)
    terminal.enter('"größe"', r'\) "größe"')
    assert "\x1b[" in terminal.enter("wrong", "error")


def test_completion(terminal):
    terminal.enter("struct { int remarkable = 9; } object;")
    terminal.type("object.rem\t", "arkable")
    terminal.enter("", r"\(int\) 9")
    terminal.type("#include <unordered_m\t", "ap>")
    terminal.enter("")
    terminal.type(".res\t", r"\.reset +\.restart", PROMPT + r"\.res")
    terminal.cancel()


def test_interrupts(terminal):
    terminal.enter("#include <unistd.h>")
    for endless in ("while (true) {}", "sleep(1000);", 'for (;;) fprintf(stderr, "%s", "");'):
        terminal.type(f'puts("go" "ing"); {endless}\n', "going")
        terminal.type(CTRL_C, "interrupted", PROMPT)
    wide = "template <int N, class T> struct W : W<N - 1, T *>, W<N - 1, T[2]> {};"
    terminal.enter(f"{wide} template <class T> struct W<0, T> {{}};")
    terminal.type("W<40, int> w;\n", "compiling")
    terminal.type(CTRL_C, "interrupted", PROMPT)
    terminal.enter("answer(2)", r"\(int\) 12")


def test_endless_kernel(terminal):
    terminal.enter("__global__ void spin(volatile int *p) { while (!*p) {} }")
    terminal.enter("int *flag; cudaMalloc(&flag, 4); cudaMemset(flag, 0, 4);")
    terminal.type("spin<<<1, 1>>>(flag);\n", "still waiting")
    terminal.type(CTRL_C, "second interrupt")
    terminal.type(CTRL_C, r"\.restart", PROMPT)
    terminal.enter(".restart")
    terminal.enter("answer(3)", r"\(int\) 18")


# A hang must fail the test, not stop the suite.
signal.alarm(180)
first = Terminal(sys.argv[1:])
for test in (test_editing, test_completion, test_interrupts, test_endless_kernel):
    test(first)
first.type(CTRL_D)
assert os.waitpid(first.process, 0)[1] == 0
assert not family(first.process)

second = Terminal(sys.argv[1:], NO_COLOR="1")
assert "\x1b[" not in second.enter("wrong", "error")
second.type(CTRL_R + "int answer", r"answer\(int n\)")
second.type("\x05\n", PROMPT + "$")
second.enter("answer(4)", r"\(int\) 24")

second.type('puts("go" "ing"); while (true) {}\n', "going")
assert len(family(second.process)) >= 4
os.kill(second.process, signal.SIGKILL)
expect_all_to_end(second.process)
