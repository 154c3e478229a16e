"""Prints C++ that compiles only if each HIP name of the given curepl stands for something."""

import re
import sys
from pathlib import Path

folder = Path(sys.argv[1]).resolve().parents[1] / "lib/curepl/include/hip"
for header in sorted(folder.glob("*.h")):
    print(f"#include <hip/{header.name}>")
text = "".join(header.read_text() for header in folder.resolve().rglob("*.h")).replace("\\\n", "")
renamings = re.findall(r"^#define (\w+) +((?:cu|make_cu|__nv|__NV|atomic)\w+)$", text, re.MULTILINE)
assert renamings
for number, (name, target) in enumerate(renamings):
    # A using-declaration takes any kind of name, but not a macro for a number.
    print(f"#ifndef {target}\nnamespace use{number} {{ using ::{name}; }}\n#endif")
