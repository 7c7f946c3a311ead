"""Reads Sisyphus's results: a folder a design, with literal pragmas and Merlin's report."""

import re
from pathlib import Path

from data import splits
from data.labels import CAPACITY, RESOURCES, U200, Design, Labels, Setting, Source, exactly, gather

SETTING = Setting("merlin-2021.1")  # the nearest target to the tool that it ran


def kernels(data: Path, data_set: str) -> dict[str, Path]:
    return {path.name: path for path in (data / data_set).glob("*") if path.is_dir()}


def summary(report: str) -> dict[str, int]:
    """The number that opens each cell of the report's first table, by heading."""
    headings, cells = re.findall(r"^\|(.*)\|\s*$", report, re.MULTILINE)[:2]
    pairs = zip(headings.split("|"), cells.split("|"), strict=True)
    return {
        name.strip(): int(found[0]) for name, cell in pairs if (found := re.match(r"\d+", cell))
    }


def design(folder: Path) -> Design:
    counts = summary((folder / "merlin.rpt").read_text())
    area = tuple(
        exactly(counts[name], 100 * counts[name] // capacity / 100)
        for name, capacity in zip(RESOURCES, CAPACITY[U200], strict=True)
    )
    return Design("", splits.split_of(folder.parent.name, folder.name), counts["Cycles"], area)


def read(data: Path, data_set: str, kernel: str) -> list[Labels]:
    paths = sorted(kernels(data, data_set)[kernel].glob("*/*.c"))
    sources = [Source(path, path.read_bytes()) for path in paths]
    return [gather(data_set, kernel, SETTING, sources, [design(path.parent) for path in paths])]
