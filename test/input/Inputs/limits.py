"""Inputs past each limit get their refusal, in little memory, and the session goes on.

The arguments are the command.
"""

import resource
import subprocess
import sys
from pathlib import Path

MANY = 100_000
BRACKETS, STACK = "limited to a depth of 2048", "nested too deeply"
REFUSED = [
    (BRACKETS, "(" * MANY + "1" + ")" * MANY),
    (BRACKETS, "#define F(x) x\n" + "F(" * MANY + "1" + ")" * MANY),
    ("exceeded maximum of 2048", "{" * MANY + "}" * MANY),
    (STACK, "int n; " + "!" * MANY + "n"),
    (STACK, "int n; n" + " + n" * 3 * MANY),
    (STACK, "template <class> struct V {}; " + "V<" * MANY + "int" + ">" * MANY + " v;"),
    ("maximum depth of 1024", "template <int N> struct R : R<N + 1> {}; R<0> r;"),
    ("limited to 16 MiB", "//" + "x" * (40 << 20)),
    ("limited to 16 MiB", "void f() {\n" + f"//{'x' * 1000}\n" * 20_000 + 'puts("ran");\n}'),
    ("limited to 16 MiB", f'void f() {{ puts("{"x" * (17 << 20)}");\nputs("ran");\n}}'),
    ("limited to 16 MiB", "int t[] = {\n" + "1," * (9 << 20) + "};"),
    ("File too large", ".L large.h"),
    ("File too large", '#include "/dev/zero"'),
    (
        "out of memory",
        "constexpr struct { char c[1u << 30] = {1}; } many[8]; char c = many[c].c[c];",
    ),
]
ACCEPTED = [
    "int n = " + "(" * 2000 + "1" + ")" * 2000 + ";",
    "int m = n" + " +\nn" * 10_000 + ";",
    "void f() { " + "if (n == 7) ++n; else " * 2000 + "--n; } f();",
]


def cap_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))


def run(text):
    return subprocess.run(
        sys.argv[1:],
        input=f"{text}\n6 * 7\n",
        capture_output=True,
        text=True,
        timeout=60,
        preexec_fn=cap_memory,
    )


with Path("large.h").open("w") as large:
    large.truncate(5 << 30)
for cause, text in REFUSED:
    result = run(text)
    assert cause in result.stderr, (text[:50], result.stderr[:500])
    assert (result.stdout, result.returncode) == ("(int) 42\n", 1), text[:50]
Path("large.h").unlink()
result = run("\n".join([*ACCEPTED, "m + n"]))
assert result.stdout == "(int) 10001\n(int) 42\n", result.stderr[:500]
