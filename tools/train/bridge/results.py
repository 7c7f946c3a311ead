"""Reads a user's own results: HLSyn's JSON, as `progsg import` writes it, or an AutoDSE database.

The library reads the records, so they mean here what they do for `--measured`.
"""

import ctypes
import gzip
import hashlib
import json
import zlib
from collections.abc import Mapping, Sequence
from ctypes import POINTER, c_char_p, c_double, c_int, c_size_t
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bridge import exports, progsg
from data import autodse, splits
from data.labels import Amount, Design, Labels, Setting, Source, gather

NAME = "results"
SETTINGS = {"target": str, "device": str, "clock_ns": float, "no_auto": bool, "unsafe_math": bool}
FAILED, FINISHED = 1, 3  # of progsg_outcome
UNBOUNDED = 1e18

_Visitor = ctypes.CFUNCTYPE(None, c_char_p, c_int, POINTER(c_double), POINTER(c_double))


def as_json(path: Path) -> bytes:
    data = path.read_bytes()
    if data.startswith(b"\x1f\x8b"):
        data = gzip.decompress(data)
    return json.dumps(autodse.read(data)).encode() if data.startswith(autodse.MAGIC) else data


def stated(records: object) -> dict[str, Any]:
    """The settings that the records state. The library checks that they all agree."""
    if not isinstance(records, dict):
        raise ValueError("results are one JSON object, from design keys to records")
    kinds: dict[str, Any] = {**SETTINGS, "top": str, "clock_ns": int | float}
    found = {
        name: record[name]
        for record in reversed(records.values())
        if isinstance(record, dict)
        for name, kind in kinds.items()
        if isinstance(record.get(name), kind)
    }
    # A file without placeholders has keys only for the space that explore generates.
    return {**found, "generate": any(records)}


def designs_of(space: progsg.Space, text: bytes, capacity: Sequence[float]) -> list[Design]:
    """A run that finished with no known latency is left out."""
    designs = []

    def visit(key: bytes, outcome: int, low: Any, high: Any) -> None:
        area = tuple(
            Amount(low[cost], high[cost] if high[cost] < UNBOUNDED else np.inf, low[cost] / whole)
            for cost, whole in enumerate(capacity, 1)
        )
        if outcome in (FAILED, FINISHED):
            cycles = max(low[0], 1) if outcome == FINISHED else 0
            designs.append(Design(key.decode(), splits.TRAIN, cycles, area))

    progsg.call(
        "progsg_export_records", c_int, space.address, text, c_size_t(len(text)), _Visitor(visit)
    )
    return designs


def read(source: Source, path: Path, given: Mapping[str, Any]) -> Labels:
    """`given` has settings for a file that states none. Its target also replaces a stated one."""
    try:
        text = as_json(path)
        found = stated(json.loads(text))
    except (json.JSONDecodeError, UnicodeError) as error:
        raise ValueError(f"{path} is neither JSON nor an AutoDSE database: {error}") from error
    except (ValueError, EOFError, RecursionError, zlib.error, gzip.BadGzipFile) as error:
        raise ValueError(f"{path}: {error}") from error
    source = replace(source, top=source.top or found.get("top"))
    found.pop("top", None)
    options = {**found, **given, "target": found.get("target", given.get("target"))}
    with exports.open_space(source, Setting(**options)) as space:
        info = space.info()
        capacity = list(info["capacity"].values())
        try:
            designs = designs_of(space, text, capacity)
        except progsg.Error as error:
            raise ValueError(f"{path}, for {source.path}: {error.message}") from error
    if not designs:
        raise ValueError(f"{path} holds no result with a latency, and no failure")
    setting = Setting(**{name: info[name] for name in SETTINGS}, generate=found["generate"])
    if "target" in given:
        with exports.open_space(source, replace(setting, target=given["target"])) as space:
            setting = replace(setting, target=space.info()["target"])
    return gather(NAME, str(source.path), setting, [source], designs, capacity)


def tool_of(target: str) -> str:
    """The version whose flow rules and features a target has."""
    source = Source(Path("empty.c"), b"void empty(int *out) { *out = 0; }")
    with exports.open_space(source, Setting(target)) as space:
        name: bytes = progsg.function("progsg_export_tool", c_char_p, ctypes.c_void_p)(
            space.address
        )
    return name.decode()


def hold_back(groups: Sequence[Labels], share: float) -> None:
    """Makes that share of the designs with a latency test designs, and failures alike. A design's
    lot depends on its source and key alone, so one that was given twice is never on both sides."""

    def lot(labels: Labels, key: str) -> int:
        return int.from_bytes(hashlib.sha256(labels.sources[0].text + key.encode()).digest()[:7])

    lots = [np.array([lot(labels, key) for key in labels.keys]) for labels in groups]
    pairs = list(zip(groups, lots, strict=True))
    timed = sorted({one for labels, some in pairs for one in some[labels.has_latency]})
    for labels, some in pairs if timed else ():
        labels.split[some < timed[int(share * len(timed))]] = splits.TEST
