"""The default search, through the command: its time, its memory and what it misses.

What it misses is measured on the objective that ranks designs: cycles, weighed against area and the
risk of failing. The cycles alone are given too.
"""

import math
import statistics
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import probes
from bridge import progsg
from data import gnosis, hlsyn
from data.labels import Source
from probes import Run, table

SMALL = 10**6  # points
LONGER = 100
REPEATS = 5
RESOURCES = ("lut", "ff", "dsp", "bram")


@dataclass
class Case:
    name: str
    source: Source
    config: Path | None = None
    blob: Path = field(init=False)
    usual: Run = field(init=False)

    def explore(self, **more: object) -> Run:
        source = self.source
        words = probes.options(top=source.top, assume_trips=source.assume_trips, space=self.config)
        words += probes.options(weights=self.blob, json=True, **more)
        return probes.command("explore", source.path, *words)

    def is_small(self) -> bool:
        source = self.source
        with progsg.Kernel(source.path, top=source.top, assume_trips=source.assume_trips) as kernel:
            space = progsg.Space(kernel, generate=True, config=self.config)
            return probes.is_small(progsg.Estimator(progsg.Model(self.blob), space), SMALL)


def suites(data: Path, pattern: str) -> dict[str, list[Case]]:
    def matching(names: Any) -> list[str]:
        return sorted(name for name in names if fnmatchcase(name, pattern))

    kernels = matching(hlsyn.kernels(data, hlsyn.VITIS))
    found = {
        "HLSyn, Merlin": [
            Case(name, hlsyn.source(data, "v21", name), hlsyn.config(data, name))
            for name in kernels
        ],
        "HLSyn, Vitis": [Case(name, hlsyn.source(data, hlsyn.VITIS, name)) for name in kernels],
        "GNΩSIS, Vitis": [
            Case(name, gnosis.source(data, name))
            for name in matching(gnosis.kernels(data, "gnosis"))
        ],
    }
    return {name: cases for name, cases in found.items() if cases}


def best(run: Run) -> tuple[float, float]:
    """The first design's objective, as progsg_shortlist states it, and its cycles."""
    result = run.result
    if not result["designs"]:
        return sys.float_info.max, sys.float_info.max
    design = result["designs"][0]
    size = sum(design[name] / result["capacity"][name] for name in RESOURCES) + 4e-6
    cycles = design["cycles"]
    return cycles * 1.01 ** math.log2(size) / design["p_valid"] ** 0.25, cycles


def time_row(suite: str, cases: Sequence[Case]) -> list[object]:
    """The slowest case runs again, on one thread and on two."""
    slowest = max(cases, key=lambda case: case.usual.seconds)
    runs = [[slowest.explore(threads=count) for count in (1, 2)] for _ in range(REPEATS)]
    if any(run.output != slowest.usual.output for _, run in runs):
        raise RuntimeError(f"{slowest.name}: two threads give another result than one")
    one, two = (min(run.seconds for run in column) for column in zip(*runs, strict=True))
    return [
        suite,
        len(cases),
        f"{statistics.median(case.usual.seconds for case in cases):.2f}",
        f"{one:.2f} ({slowest.name})",
        f"{one / two:.2f}",
        f"{max(case.usual.megabytes for case in cases):.0f}",
    ]


def gap_row(label: str, cases: Sequence[Case], runs: Sequence[Run], of: int) -> list[object]:
    """By how much the default search's best design is worse than these runs'."""
    row: list[object] = [label, f"{len(cases)} of {of}"]
    for index in range(2):
        gaps = [best(c.usual)[index] / best(run)[index] for c, run in zip(cases, runs, strict=True)]
        row += [f"{statistics.geometric_mean(gaps) - 1:.1%}", f"{max(gaps) - 1:.1%}"]
    return row


def quality(cases: Sequence[Case], long_count: int) -> None:
    """A long search has another seed. Its spaces are evenly spread over the list of large ones."""
    small: list[Case] = []
    large: list[Case] = []
    for case in cases:
        if case.usual.result["stop"] != "complete":
            (small if case.is_small() else large).append(case)
    count = min(long_count, len(large))
    sample = [large[(2 * index + 1) * len(large) // (2 * count)] for index in range(count)]
    rows = []
    if small:
        runs = [case.explore(search="exhaustive") for case in small]
        rows.append(gap_row("Exhaustive search, up to a million points", small, runs, len(small)))
    if sample:
        limits = (LONGER * case.usual.result["evaluated"] for case in sample)
        runs = [c.explore(max_evaluations=n, seed=1) for c, n in zip(sample, limits, strict=True)]
        rows.append(gap_row(f"{LONGER} times as long, in larger spaces", sample, runs, len(large)))
    head = ["Spaces", "Objective, mean", "Worst", "Cycles, mean", "Worst"]
    table(["Greedy search's loss against", *head], rows)


def report(data: Path, blob: Path, pattern: str, long_count: int) -> None:
    found = suites(data, pattern)
    everything = [case for cases in found.values() for case in cases]
    for case in everything:
        case.blob = blob
        case.usual = case.explore(threads=1)
    head = ["Kernels", "Median, s", "Slowest, s", "Its gain from two threads", "Most memory, MB"]
    table(["A default `explore`", *head], [time_row(*suite) for suite in found.items()])
    quality(everything, long_count)
