"""Fits one tool's column of design/traits.h to labelled cycles, by coordinate descent.

    fit_traits.py DATA --sets v21 v21-llmdse           prints the changes that lower the error
    fit_traits.py DATA --sets v20 --traits burst_cycles row_cycles --write

Test designs, fold 3 and the Vitis hold-out take no part. The error is in log cycles, and each
kernel weighs the same. The rules are compiled from a copy of the sources whose table is writable.
"""

import argparse
import ctypes
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from bridge import exports
from commands import script
from data import corpus, splits
from data.files import write_atomically
from data.labels import TARGETS, Array, Labels

TOOLS = Path(__file__).resolve().parents[1]
TRAITS = Path("src/design/traits.h")
EXPORTS = ("python/exports.c", "train/bridge/exports.c")
ROW = re.compile(r"^(    T\((\w+), *)([^)]*)", re.MULTILINE)
TABLE = "static const double progsg__trait_values"
MOST_DESIGNS = 100  # of a kernel
FULL_WEIGHT = 30  # a kernel with fewer designs counts less
LEAST_GAIN = 0.001  # a smaller one is taken for noise


def build(folder: Path, rows: int) -> Array:
    """Makes a library in the folder the one in use. Returns its traits, as [rows, targets]."""
    shutil.copytree(TOOLS / "src", folder / "src")
    for name in EXPORTS:
        (folder / name).parent.mkdir(parents=True)
        shutil.copy(TOOLS / name, folder / name)
    source = folder / "rules.c"
    source.write_text("".join(f'#include "{name}"\n' for name in EXPORTS))
    text = (folder / TRAITS).read_text()
    (folder / TRAITS).write_text(text.replace(TABLE, TABLE.removeprefix("static const ")))
    library = str(folder / "rules.so")
    compiler = os.environ.get("CC", "cc")
    subprocess.run([compiler, "-O1", "-shared", "-fPIC", source, "-o", library, "-lm"], check=True)
    os.environ["PROGSG_LIBRARY"] = library
    table = ctypes.c_double * len(TARGETS) * rows
    return np.ctypeslib.as_array(table.in_dll(ctypes.CDLL(library), "progsg__trait_values"))


class Sample:
    """Some designs of a kernel that have cycles, and are not for testing."""

    def __init__(self, labels: Labels, spaces: ExitStack) -> None:
        usable = np.flatnonzero(labels.has_latency & (labels.split != splits.TEST))
        chosen = usable[:: 1 + len(usable) // MOST_DESIGNS]
        self.cycles = labels.cycles[chosen]
        self.runs = [
            (spaces.enter_context(exports.open_space(source, labels.setting)), keys)
            for source, keys in labels.runs(chosen)
        ]

    def error(self) -> float:
        """Between the mean and the root mean square, so that neither kind of miss is ignored."""
        estimates = []
        for space, keys in self.runs:
            with exports.View(space) as view:  # it reads the traits anew
                estimates.append(view.plan(keys).costs[:, :, 0].sum(1))
        misses = np.log2(np.concatenate(estimates) / self.cycles) / 2
        return float(np.abs(misses).mean() + np.sqrt(np.square(misses).mean())) / 2


def neighbours(name: str, value: float) -> list[float]:
    if name.startswith("does_"):
        return [1 - value]
    if name.endswith("_share"):
        return [max(0, value - 0.2), min(1, value + 0.2), 0, 1]
    if name.endswith("_cycles") and value < 8:
        return [max(0, value - 1), value + 1, 2 * value]
    return [value * factor for factor in (0.5, 0.8, 1.25, 2)]


def descend(
    values: Array, names: dict[str, int], error: Callable[[], float]
) -> Iterator[tuple[str, float]]:
    """Changes the named values while the error falls. Yields each change and the new error."""
    best, has_changed = error(), True
    yield "as it is", best
    while has_changed:
        has_changed = False
        for name, row in names.items():
            for neighbour in neighbours(name, values[row]):
                kept, values[row] = values[row], float(f"{neighbour:.2g}")
                if values[row] != kept and (trial := error()) < best - LEAST_GAIN:
                    best, has_changed = trial, True
                    yield f"{name} {kept:g} -> {values[row]:g}", best
                else:
                    values[row] = kept


def rewritten(text: str, table: Array) -> str:
    rows = iter(table)
    return ROW.sub(lambda row: row[1] + ", ".join(f"{value:g}" for value in next(rows)), text)


def fit(groups: Sequence[Labels], names: Sequence[str], text: str) -> str:
    """The text of traits.h with the named traits fitted; all of them if none is named."""
    rows = {row[2]: index for index, row in enumerate(ROW.finditer(text))}
    if unknown := [name for name in names if name not in rows]:
        raise ValueError(f"{TRAITS} has no trait '{unknown[0]}'")
    groups = [
        labels
        for labels in groups
        if labels.fold != splits.FINAL_FOLD
        and not labels.held_out
        and (labels.has_latency & (labels.split != splits.TEST)).any()
    ]
    targets = {labels.setting.target for labels in groups}
    if len(targets) != 1:
        raise ValueError(f"choose data of exactly one tool version, not of {len(targets)}")
    with tempfile.TemporaryDirectory() as folder, ExitStack() as spaces:
        table = build(Path(folder), len(rows))
        samples = [Sample(labels, spaces) for labels in groups]
        weights = [min(len(sample.cycles), FULL_WEIGHT) for sample in samples]
        for change, error in descend(
            table[:, TARGETS.index(targets.pop())],
            {name: rows[name] for name in names or rows},
            lambda: float(np.average([sample.error() for sample in samples], weights=weights)),
        ):
            print(f"{error:.4f}  {change}", flush=True)
        return rewritten(text, table)


def read_arguments(words: Sequence[str] | None = None) -> argparse.Namespace:
    parser = script.make_parser(__doc__)
    parser.add_argument("--sets", nargs="+", required=True, choices=corpus.SETS, metavar="SET")
    parser.add_argument("--traits", nargs="+", default=[], help="their names; all by default")
    parser.add_argument("--write", action="store_true", help=f"change {TRAITS}")
    return parser.parse_args(words)


def fit_traits(arguments: argparse.Namespace) -> None:
    groups = corpus.load(arguments.data, arguments.sets)
    text = fit(groups, arguments.traits, (TOOLS / TRAITS).read_text())
    if arguments.write:
        write_atomically(TOOLS / TRAITS, text.encode())


if __name__ == "__main__":
    script.run(fit_traits, read_arguments())
