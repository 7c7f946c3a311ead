"""All the data sets by name, read through a cache of parsed labels in tools/build/labels."""

import fnmatch
import functools
import hashlib
import os
import pickle
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

from data import gnosis, hlsyn, labels, sisyphus, splits
from data.files import write_atomically
from data.labels import Labels

# Each has kernels(data, data_set) and read(data, data_set, kernel).
READERS: dict[str, ModuleType] = {
    **dict.fromkeys(hlsyn.SETTINGS, hlsyn),
    "sisyphus": sisyphus,
    "gnosis": gnosis,
}
SETS = tuple(READERS)
CACHE = Path(__file__).resolve().parents[2] / "build" / "labels"


@functools.cache
def _stamp(data: Path) -> bytes:
    """Changes with any file of the data, and with the code that reads it."""
    digest = hashlib.sha256()
    for folder, _, names in sorted(os.walk(data, followlinks=True)):
        for path in (os.path.join(folder, name) for name in sorted(names)):
            status = os.stat(path)
            digest.update(repr((path, status.st_size, status.st_mtime_ns)).encode())
    for module in (gnosis, hlsyn, labels, sisyphus, splits):
        digest.update(Path(module.__file__ or "").read_bytes())
    return digest.digest()


def _read(data: Path, data_set: str, kernel: str) -> list[Labels]:
    stamp, path = _stamp(data), CACHE / data_set / f"{kernel}.pickle"
    if path.is_file() and (stored := path.read_bytes()).startswith(stamp):
        return list(pickle.loads(stored[len(stamp) :]))
    result: list[Labels] = READERS[data_set].read(data, data_set, kernel)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, stamp + pickle.dumps(result))
    return result


def load(data: Path, sets: Sequence[str] = SETS, kernels: Sequence[str] = ("*",)) -> list[Labels]:
    """Every split of the named data sets. kernels are shell patterns, and each must match."""
    data = data.resolve()
    names = []
    for data_set in sets:
        if data_set not in READERS:
            raise ValueError(f"there is no data set '{data_set}'; choose from {', '.join(SETS)}")
        found = sorted(READERS[data_set].kernels(data, data_set))
        if not found:
            raise ValueError(f"'{data}' does not hold the data set '{data_set}'")
        names += [(data_set, kernel) for kernel in found]
    for pattern in kernels:
        if not any(fnmatch.fnmatchcase(kernel, pattern) for _, kernel in names):
            raise ValueError(f"no kernel of {', '.join(sets)} matches '{pattern}'")
    return [
        group
        for data_set, kernel in names
        if any(fnmatch.fnmatchcase(kernel, pattern) for pattern in kernels)
        for group in _read(data, data_set, kernel)
    ]
