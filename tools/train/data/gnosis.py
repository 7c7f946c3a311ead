"""Reads the GNOSIS data set: Vitis runs with one directive for each labelled loop and array.

The source gets pragmas with placeholders on the line after each label, where the authors wrote
their directives, and each row becomes a design key.
"""

import csv
import functools
import gzip
import re
from collections import defaultdict
from pathlib import Path

from data import splits
from data.labels import (
    CAPACITY,
    RESOURCES,
    ZU7EV,
    Design,
    Labels,
    Setting,
    Source,
    floored,
    gather,
)

CONTRADICTORY = (ZU7EV, 3.33)
UNKNOWN_MSEC = 1e6
FAILED_PERCENT = 101
FIRST_DIRECTIVE = "Array_1"


def kernels(data: Path, data_set: str) -> dict[str, Path]:
    paths = (data / data_set / "CSVS").glob("*.csv.gz")
    return {path.name.removesuffix(".csv.gz"): path for path in paths}


def _rows(path: Path) -> list[list[str]]:
    return [row for row in csv.reader(path.read_text().splitlines()) if row]


def label_info(data: Path, application: str) -> dict[str, list[str]]:
    """Each label's ["loop", trips], or ["array", name, dimension, extent, ...]."""
    rows = _rows(data / "gnosis" / "ApplicationDataset" / application / "kernel_info.txt")
    return {row[0]: row[1:] for row in rows[1:]}


def label_columns(data: Path, application: str) -> dict[str, str]:
    rows = _rows(data / "gnosis" / "ApplicationAPLMapping" / f"{application}.txt")
    return {label: column for column, label in rows}


def pragmas(label: str, info: list[str]) -> str:
    if info[0] == "array":
        clauses = f"type=auto{{T{label}}} factor=auto{{F{label}}} dim=auto{{D{label}}}"
        return f"#pragma HLS array_partition variable={info[1]} {clauses}\n"
    return (
        f"#pragma HLS pipeline auto{{P{label}}} II=auto{{I{label}}}\n"
        f"#pragma HLS unroll factor=auto{{U{label}}}\n"
    )


@functools.cache
def key_part(label: str, kind: str, directive: str) -> str:
    """A directive as values of the placeholders that `pragmas` gave its label."""
    match kind, directive.split("_"):
        case "loop", ["NDIR"]:
            values = {"P": "NA", "U": "NA"}
        case "loop", ["pipeline", *interval]:
            values = {"P": "   ", "I": interval[0] if interval else "NA", "U": "NA"}
        case "loop", ["unroll", *factor]:
            values = {"P": "NA", "U": factor[0] if factor else "complete"}
        case "array", ["NDIR"]:
            values = {"T": "NA"}
        case "array", ["complete", dimension]:
            values = {"T": "complete", "F": "NA", "D": dimension}
        case "array", ["cyclic" | "block" as partition, size, dimension]:
            values = {"T": partition, "F": size, "D": dimension}
        case _:
            raise ValueError(f"{label}: '{directive}' is no directive for this {kind}")
    return ".".join(f"{letter}{label}-{value}" for letter, value in values.items())


def insert_after_label(text: bytes, label: str, lines: str) -> bytes:
    (line,) = re.finditer(rb"\b%s:.*\n" % label.encode(), text)
    return text[: line.end()] + lines.encode() + text[line.end() :]


def source(data: Path, application: str) -> Source:
    listed = _rows(data / "gnosis" / "ApplicationInformation.csv")
    top, file_name = next(row[1:3] for row in listed if row[0] == application)
    path = data / "gnosis" / "ApplicationDataset" / application / file_name
    text, info = path.read_bytes(), label_info(data, application)
    for label in label_columns(data, application):
        text = insert_after_label(text, label, pragmas(label, info[label]))
    return Source(path, text, top)


def design(key: str, split: int, row: dict[str, str]) -> Design:
    percents = [int(row[f"{name}_Utilization_percentage"]) for name in RESOURCES]
    if all(percent == FAILED_PERCENT for percent in percents):
        return Design(key, split, status="failed")
    area = tuple(map(floored, percents, CAPACITY[row["Device"]]))
    msec = float(row["Latency_msec"])
    if msec >= UNKNOWN_MSEC:
        return Design(key, split, area=area, status="unknown_latency")
    return Design(key, split, msec * 1e6 / float(row["Clock_Period_nsec"]), area, "pass")


def read(data: Path, data_set: str, kernel: str) -> list[Labels]:
    """One Labels for each part and clock. Rows that repeat are all kept."""
    info, columns = label_info(data, kernel), label_columns(data, kernel)
    lines = gzip.decompress(kernels(data, data_set)[kernel].read_bytes()).decode().splitlines()
    table = csv.DictReader(lines)
    headings = list(table.fieldnames or ())
    directives = headings[headings.index(FIRST_DIRECTIVE) :]
    groups = defaultdict(list)
    for row in table:
        key = ".".join(key_part(label, info[label][0], row[columns[label]]) for label in columns)
        split = splits.split_of(kernel, ",".join(row[heading] for heading in directives))
        groups[row["Device"], float(row["Clock_Period_nsec"])].append(design(key, split, row))
    sources = [source(data, kernel)]
    return [
        gather(data_set, kernel, Setting("vitis-2021.1", *where, no_auto=True), sources, designs)
        for where, designs in sorted(groups.items())
        if where != CONTRADICTORY
    ]
