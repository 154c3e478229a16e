"""Prints the code blocks that a page has in one language.

Usage: listing.py PAGE LANGUAGE
"""

import re
import sys
from pathlib import Path


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", Path(page).read_text(), re.S | re.M)


if __name__ == "__main__":
    found = blocks(*sys.argv[1:])
    assert found, "the page has no such block"
    print(*found, sep="", end="")
