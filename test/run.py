"""Runs the lit suite, and ends with a count. The arguments go to lit."""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

with tempfile.NamedTemporaryFile() as report:
    suite = Path(__file__).resolve().parent
    lit = [sys.executable, "-c", "import lit.main; lit.main.main()"]
    status = subprocess.call([*lit, "-sv", "-o", report.name, *sys.argv[1:], suite])
    results = Counter(test["code"] for test in json.load(report)["tests"])

passed = results.pop("PASS", 0)
skipped = results.pop("UNSUPPORTED", 0) + results.pop("EXCLUDED", 0)
print(f"{passed} passed, {results.total()} failed, {skipped} skipped")
sys.exit(status)
