"""Makes a session from each seed, and checks that mistakes and .undo do not change its output.

noise.py SEED... -- COMMAND...
"""

import random
import subprocess
import sys

STEPS = 40
OPENING = [
    "#include <map>\n#include <vector>",
    "int v0 = 1, v1 = 2, v2 = 3;",
    "int f0(int n) { return n; } int f1(int n) { return f0(n); } int f2(int n) { return f1(n); }",
    "template <int N> struct T { static int get() { return N; } }; struct S { int m = 0; };",
    "template <class X> int length(X x) { return x.size(); }",
]
KERNEL = '__global__ void k() {{ printf("=%d\\n", d() + {n}); }}'


def definition(choose, cuda):
    """An input with no side effect."""
    n, i = choose.randrange(50), choose.randrange(3)
    callee = f"f{i - 1}(n)" if i else "n"
    choices = [
        f"int v{i} = {n};",
        f"int f{i}(int n) {{ return {callee} + {n}; }}",
        f"int f{i}(int n) {{ int s = 0; for (int j = 0; j < {n}; ++j) s += {callee}; return s; }}",
        f"struct S {{ int m = {n}; char pad[{n + 1}]; }};",
        f"template <int N> struct T {{ static int get() {{ return N + {n}; }} }};",
        f"#define M{n} 1",
    ]
    if cuda:
        choices += [f"__device__ int d() {{ return {n}; }}", KERNEL.format(n=n)]
    return choose.choice(choices)


def observation(choose, cuda):
    n, i = choose.randrange(4), choose.randrange(3)
    values = [
        f"f{i}({n})",
        f"++v{i}",
        f"T<{n}>::get()",
        "std::vector<S>(2)[1].m",
        f"length(std::map<int, T<{n}>>{{{{1, {{}}}}}})",
    ]
    if cuda and choose.random() < 0.3:
        return "k<<<1, 1>>>();"
    return f'printf("=%d\\n", {choose.choice(values)});'


def mistake(choose, cuda):
    start = definition(choose, cuda).replace("#define", "//")
    endings = [
        "undeclared;",
        "length(1);",
        "length(std::map<int, T<1>>()); int int;",
        "int missing(); missing();",
        "f2(1); std::vector<S>(1); throw T<2>::get();",
        "f1(1); *(volatile int *)8 = 1;",
        '_Pragma("clang __debug crash")',
    ]
    if choose.random() < 0.6 and not start.startswith("//"):
        return f"{start} {choose.choice(endings)}"
    undone = [definition(choose, cuda) for _ in range(choose.randrange(1, 4))]
    return "\n".join([*undone, "f2(2) + T<3>::get();", f".undo {len(undone) + 1}"])


def results(command, inputs):
    run = subprocess.run(command, input="\n".join(inputs), text=True, capture_output=True)
    return run.stdout.splitlines()


def check(seed, command):
    choose, cuda = random.Random(seed), "c++" not in command
    clean = OPENING + (["__device__ int d() { return 0; }", KERNEL.format(n=0)] if cuda else [])
    noisy = list(clean)
    for _ in range(STEPS):
        step = [definition(choose, cuda), observation(choose, cuda)]
        clean += step
        noisy += [mistake(choose, cuda), step[0], mistake(choose, cuda), step[1]]
    wanted, got = results(command, clean), results(command, noisy)
    assert len(wanted) == STEPS, f"seed {seed}: the clean session printed {wanted}"
    assert got == wanted, f"seed {seed}: {got} instead of {wanted}"


divider = sys.argv.index("--")
for each in sys.argv[1:divider]:
    check(int(each), sys.argv[divider + 1 :])
