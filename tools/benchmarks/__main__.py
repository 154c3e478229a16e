"""Times curepl beside its peers, in one run. See docs/performance.md."""

import argparse
import importlib
from pathlib import Path

built = Path(__file__).resolve().parents[2] / "build/bin/curepl"
parser = argparse.ArgumentParser("tools/bench", description=__doc__)
parser.add_argument("suite", choices=["gpu", "cpu"])
parser.add_argument("--curepl", type=Path, default=built, help="the binary to time")
options = parser.parse_args()
importlib.import_module(f".{options.suite}", __package__).run(options.curepl.resolve())
