"""Times curepl beside its peers, in one run. See docs/performance.md."""

import argparse
import importlib
from pathlib import Path

from . import libraries

built = Path(__file__).resolve().parents[2] / "build/bin/curepl"
parser = argparse.ArgumentParser("tools/bench", description=__doc__)
parser.add_argument("suite", choices=["gpu", "libraries", "host", "session", "cpu", "notebook"])
parser.add_argument("--curepl", type=Path, default=built, help="the binary to time")
parser.add_argument(
    "--only", nargs="+", choices=libraries.PARTS, help="the parts of `libraries` to run"
)
options = parser.parse_args()
curepl = options.curepl.resolve()
if not options.only:
    importlib.import_module(f".{options.suite}", __package__).run(curepl)
elif options.suite == "libraries":
    libraries.run(curepl, options.only)
else:
    parser.error("--only needs the `libraries` suite")
