"""The frame of every script: its parser, the options that choose data, and its exit status."""

import argparse
import math
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from bridge import progsg
from data import splits

FOLDS = range(len(splits.FOLDS))


def make_parser(description: str | None, reads_data: bool = True) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    if reads_data:
        parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    return parser


def add_kernels(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--kernels", nargs="+", default=["*"], metavar="PATTERN", help="such as 'gemm*'"
    )


def whole(text: str) -> int:
    """An option's type, as are the next two."""
    if int(text) < 0:
        raise argparse.ArgumentTypeError("give zero or more")
    return int(text)


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("give one or more")
    return int(text)


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError("give a number above zero")
    return float(text)


def run(
    main: Callable[[argparse.Namespace], bool | None], arguments: argparse.Namespace
) -> NoReturn:
    """Exits with 1 if main returns False, and with 2 and a message for bad input."""
    try:
        sys.exit(int(main(arguments) is False))
    except (progsg.Error, ValueError, OSError, subprocess.CalledProcessError) as error:
        print(f"{Path(sys.argv[0]).name}: {error}", file=sys.stderr)
        sys.exit(2)
