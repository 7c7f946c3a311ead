"""Reads the data sets in HLSyn's schema: Merlin's four, and HLSFactory's Vitis runs."""

import gzip
import json
from pathlib import Path
from typing import Any

from data import splits
from data.labels import (
    CAPACITY,
    RESOURCES,
    U200,
    Amount,
    Design,
    Labels,
    Setting,
    Source,
    exactly,
    floored,
    gather,
)

VITIS = "hlsyn-vitis"
SETTINGS = {
    "v18": Setting("merlin-2018.3"),
    "v20": Setting("merlin-2020.2"),
    "v21": Setting("merlin-2021.1"),
    "v21-llmdse": Setting("merlin-2021.1"),
    VITIS: Setting("vitis-2025.1", unsafe_math=True),
}
LEAST_CYCLES = 100  # a smaller `perf` means that the run gave no result

# The rows of spmv-crs have bounds that are data: 1,666 entries in 494 rows, rounded up. The Vitis
# source states its own count with loop_tripcount.
ASSUMED_TRIPS = {"spmv-crs": 4}


def kernels(data: Path, data_set: str) -> dict[str, Path]:
    folder = data / VITIS / "designs" if data_set == VITIS else data / "hlsyn/designs" / data_set
    return {path.name.removesuffix(".json.gz"): path for path in folder.glob("*.json.gz")}


def source(data: Path, data_set: str, kernel: str) -> Source:
    if data_set == VITIS:
        (path,) = (data / VITIS / "sources" / kernel).glob("*.cpp")
        return Source(path, path.read_bytes())
    path = data / "hlsyn" / "sources" / f"{kernel}_kernel.c"
    return Source(path, path.read_bytes(), assume_trips=ASSUMED_TRIPS.get(kernel, 0))


def config(data: Path, kernel: str) -> Path:
    """AutoDSE's space for a Merlin kernel."""
    return data / "hlsyn" / "configs" / f"{kernel}_ds_config.json"


def amount(data_set: str, count: float, util: float, capacity: int) -> Amount:
    if data_set == VITIS:  # whose own fractions are of three quarters of the device, and clip
        return exactly(count, count / capacity)
    if count == 0 and data_set != "v21-llmdse":  # AutoDSE records anything under 1% as zero
        return floored(0, capacity)
    return exactly(count, util)


def design(data_set: str, kernel: str, key: str, record: dict[str, Any]) -> Design:
    result = Design(key, splits.split_of(kernel, key), status=record.get("status") or "")
    if record["perf"] >= LEAST_CYCLES:
        used = record["res_util"]
        result.cycles = record["perf"]
        result.area = tuple(
            amount(data_set, used[f"total-{name}"], used[f"util-{name}"], capacity)
            for name, capacity in zip(RESOURCES, CAPACITY[U200], strict=True)
        )
    return result


def read(data: Path, data_set: str, kernel: str) -> list[Labels]:
    records = json.loads(gzip.decompress(kernels(data, data_set)[kernel].read_bytes()))
    designs = [design(data_set, kernel, key, record) for key, record in records.items()]
    return [gather(data_set, kernel, SETTINGS[data_set], [source(data, data_set, kernel)], designs)]
