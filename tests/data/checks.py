"""Runs a script's checks, each of which yields pairs of a verdict and a message."""

import sys
from pathlib import Path


def run(checks, usage):
    """checks(data) yields the pairs. The exit status is 1 if any verdict is false."""
    if len(sys.argv) != 2:
        sys.exit(usage)
    failed = False
    for ok, message in checks(Path(sys.argv[1])):
        print("ok    " if ok else "NOT OK", message)
        failed |= not ok
    sys.exit(failed)
