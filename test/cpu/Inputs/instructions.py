"""Runs every form of forms.py on a device, and compares the results with a GPU's recorded ones.

    instructions.py check|record|dump FILE COMMAND...

`record` writes the file from the command's device. An exact form is kept as a hash of its results,
and an approximate one as the results. `dump` keeps the results of every form, and `check` then
names the operands of each difference.
"""

import hashlib
import math
import struct
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

from forms import FORMS, OPERANDS

RUNNER = """
using U = unsigned long long;
struct Choices { const U *values; int count; };
struct Operands { Choices of[4]; };

// Once with a case for each lane, and once with operands that are the same in all lanes.
template <U (*form)(const U *)> __global__ void run(Operands operands, int cases, U *out) {
  const auto evaluate = [&](int index) {
    U in[4];
    for (int i = 0, rest = index; i < 4; rest /= operands.of[i++].count)
      in[i] = operands.of[i].values[rest % operands.of[i].count];
    return form(in);
  };
  for (int index = threadIdx.x; index < cases; index += blockDim.x) out[index] = evaluate(index);
#pragma unroll 1
  for (int index = 0; index < cases; ++index) out[cases + index] = evaluate(index);
}
template <int N> Choices upload(const U (&values)[N]) {
  U *copy;
  cudaMalloc(&copy, sizeof values);
  cudaMemcpy(copy, values, sizeof values, cudaMemcpyHostToDevice);
  return {copy, N};
}
void report(void (*kernel)(Operands, int, U *), Operands operands, int cases) {
  U *out;
  cudaMallocManaged(&out, 2 * cases * sizeof(U));
  kernel<<<1, 32>>>(operands, cases, out);
  cudaDeviceSynchronize();
  fwrite(out, sizeof(U), 2 * cases, results);
  cudaFree(out);
}
"""


def width_of(kind):
    digits = "".join(filter(str.isdigit, kind))
    return 32 if kind.endswith("x2") or not digits else int(digits)


def register(kind):
    return {64: ("l", "U"), 32: ("r", "unsigned")}.get(width_of(kind), ("h", "unsigned short"))


def definition(number, form):
    sources = ", ".join(f"%{index + 1}" for index in range(len(form.sources)))
    ptx = form.ptx or f"{form.name} %0, {sources};"
    if form.result == "pred":
        ptx = f"{{ .reg .pred p; {form.name} p, {sources}; selp.u32 %0, 1, 0, p; }}"
    inputs = (
        f'"{register(kind)[0]}"(({register(kind)[1]})in[{index}])'
        for index, kind in enumerate(form.sources)
    )
    constraint, held = register(form.result)
    return (
        f"__device__ U form{number}(const U *in) {{ {held} out; "
        f'asm("{ptx}" : "=&{constraint}"(out) : {", ".join(inputs)}); return out; }}'
    )


def cases_of(form):
    return [case[::-1] for case in product(*(OPERANDS[kind] for kind in form.sources[::-1]))]


def program(results):
    lines = [f'FILE *results = fopen("{results}", "w");', RUNNER]
    lines += [definition(number, form) for number, form in enumerate(FORMS)]
    lines.append("int main() {")
    for kind, values in {**OPERANDS, "none": [0]}.items():
        lines.append(
            f"Choices {kind} = upload({{{', '.join(f'{value}ull' for value in values)}}});"
        )
    for number, form in enumerate(FORMS):
        operands = ", ".join([*form.sources, "none", "none", "none"][:4])
        lines.append(f"report(run<form{number}>, {{{{{operands}}}}}, {len(cases_of(form))});")
    return "\n".join([*lines, "return cudaGetLastError(); }"])


def run(command):
    """Yields each form with its results by lane and its results as scalars."""
    with tempfile.TemporaryDirectory() as folder:
        source, results = Path(folder, "table.cu"), Path(folder, "results")
        source.write_text(program(results))
        subprocess.run([*command, source], check=True)
        with results.open("rb") as stream:
            for form in FORMS:
                count = len(cases_of(form))
                yield form, [struct.unpack(f"{count}Q", stream.read(8 * count)) for _ in range(2)]


def summary(form, values, whole):
    text = " ".join(f"{value:x}" for value in values)
    keep = whole or form.relative or form.absolute
    return text if keep else "#" + hashlib.sha256(text.encode()).hexdigest()[:16]


def agrees(form, ours, theirs):
    if ours == theirs or not (form.relative or form.absolute):
        return ours == theirs
    code, size = ("f", 4) if form.result == "f32" else ("d", 8)
    a, b = (struct.unpack(code, value.to_bytes(size, "little"))[0] for value in (ours, theirs))
    close = math.isclose(a, b, rel_tol=form.relative, abs_tol=form.absolute)
    return close or (math.isnan(a) and math.isnan(b))


def differences(form, values, recorded):
    if recorded.startswith("#"):
        return [] if summary(form, values, False) == recorded else ["another hash"]
    wanted = (int(word, 16) for word in recorded.split())
    return [
        f"({' '.join(f'{operand:x}' for operand in case)}) gives {ours:x}, not {theirs:x}"
        for case, ours, theirs in zip(cases_of(form), values, wanted, strict=True)
        if not agrees(form, ours, theirs)
    ]


def main(action, file, *command):
    if action != "check":
        lines = (
            f"{form.name} {summary(form, ways[0], action == 'dump')}\n"
            for form, ways in run(command)
        )
        Path(file).write_text("".join(lines))
        return 0
    recorded = dict(line.split(" ", 1) for line in Path(file).read_text().splitlines())
    wrong = 0
    for form, ways in run(command):
        if found := [each for way in ways for each in differences(form, way, recorded[form.name])]:
            wrong += 1
            print(f"{form.name}: {len(found)} differ: {'; '.join(found[:4])}")
    print(f"{len(FORMS)} forms, {wrong} differ")
    return wrong != 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
