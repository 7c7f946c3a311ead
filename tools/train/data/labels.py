"""Measured designs, in one form whatever data set they come from.

Resources are always in the order LUT, FF, DSP, BRAM.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from data import splits

Array = NDArray[Any]

# The versions that have flow rules, in the library's order
TARGETS = ("merlin-2018.3", "merlin-2020.2", "merlin-2021.1", "vitis-2021.1", "vitis-2025.1")
RESOURCES = ("LUT", "FF", "DSP", "BRAM")
U200, ZU7EV = "xcu200-fsgd2104-2-e", "xczu7ev-ffvc1156-2-e"
CAPACITY = {U200: (1182240, 2364480, 6840, 4320), ZU7EV: (230400, 460800, 1728, 624)}


@dataclass(frozen=True)
class Source:
    """A kernel as the library is to read it."""

    path: Path  # its includes are found beside it
    text: bytes
    top: str | None = None
    assume_trips: int = 0
    include_dirs: tuple[Path, ...] = ()
    defines: tuple[tuple[str, str], ...] = ()
    params: tuple[tuple[str, int], ...] = ()
    tcl: Path | None = None


@dataclass(frozen=True)
class Setting:
    """How the tool ran. The fields are options of progsg.Space."""

    target: str
    device: str = U200
    clock_ns: float = 4.0
    no_auto: bool = False
    unsafe_math: bool = False
    generate: bool = False


class Amount(NamedTuple):
    """What a label says of one resource: low <= count <= high, and the published fraction."""

    low: float
    high: float
    util: float


UNKNOWN = (Amount(0, np.inf, 0),) * len(RESOURCES)


def exactly(count: float, util: float) -> Amount:
    return Amount(count, count, util)


def floored(percent: int, capacity: int) -> Amount:
    """The counts that a report rounds down to this whole percent."""
    low, beyond = (-(-share * capacity // 100) for share in (percent, percent + 1))
    return Amount(low, beyond - 1, percent / 100)


@dataclass
class Design:
    """One record of a data set."""

    key: str  # for the library
    split: int
    cycles: float = 0  # 0: the run gave no latency
    area: tuple[Amount, ...] = UNKNOWN
    status: str = ""


@dataclass(eq=False, repr=False)
class Labels:
    """The measured designs of one kernel under one setting."""

    data_set: str
    kernel: str
    setting: Setting
    sources: list[Source]  # one for all designs, or one each where pragmas are literal
    fold: int  # or splits.NO_FOLD
    held_out: bool  # among the gnosis applications that test Vitis on unseen kernels
    capacity: Array  # [4]
    keys: list[str]  # [designs]
    split: Array  # [designs] splits.TRAIN, VALIDATION or TEST
    has_latency: Array  # [designs] bool
    cycles: Array  # [designs] float64; 0 without a latency
    area_low: Array  # [designs, 4] the count is in [low, high], which are equal when it is exact
    area_high: Array  # [designs, 4] infinite when the run gave no resources
    util: Array  # [designs, 4] fractions of the device, as the papers score them
    status: list[str]  # [designs] AutoDSE's outcome, or the like; may be empty

    @property
    def name(self) -> str:
        """The kernel, with its part and clock where the data set has several."""
        if self.data_set != "gnosis":
            return self.kernel
        return f"{self.kernel} {self.setting.device.partition('-')[0]} {self.setting.clock_ns:g}"

    def runs(self, chosen: Array) -> list[tuple[Source, list[str]]]:
        """The chosen designs' keys, in order, under the source that each needs."""
        if len(self.sources) == 1:
            return [(self.sources[0], [self.keys[index] for index in chosen])]
        return [(self.sources[index], [self.keys[index]]) for index in chosen]


def gather(
    data_set: str,
    kernel: str,
    setting: Setting,
    sources: list[Source],
    designs: list[Design],
    capacity: Sequence[float] | None = None,
) -> Labels:
    """capacity is for a device that no data set has."""
    cycles = np.array([design.cycles for design in designs], np.float64)
    area = np.array([design.area for design in designs], np.float64).reshape(-1, len(RESOURCES), 3)
    return Labels(
        data_set=data_set,
        kernel=kernel,
        setting=setting,
        sources=sources,
        fold=splits.fold_of(kernel),
        held_out=data_set == "gnosis" and splits.is_held_out(kernel),
        capacity=np.array(capacity or CAPACITY[setting.device], np.float64),
        keys=[design.key for design in designs],
        split=np.array([design.split for design in designs], np.int8),
        has_latency=cycles > 0,
        cycles=cycles,
        area_low=area[..., 0].copy(),
        area_high=area[..., 1].copy(),
        util=area[..., 2].copy(),
        status=[design.status for design in designs],
    )
