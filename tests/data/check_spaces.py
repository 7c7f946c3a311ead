"""Checks that every published design space loads with the options that Python finds in it, and
that every labelled key is read and printed back unchanged.

check_spaces.py DATA
"""

import ctypes
import gzip
import json
import sys
from pathlib import Path

import checks

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools" / "train"))
from bridge import progsg
from data import hlsyn


def definition(space):
    """The space's parameters, as it exports them."""
    size, pointer = ctypes.c_size_t, ctypes.c_void_p
    write = progsg.function("progsg_space_config", size, pointer, pointer, size)
    return json.loads(progsg._written(write, space.address))["design-space.definition"]


def options(parameters):
    """Each parameter's options while all others have their defaults."""
    defaults = {name: entry["default"] for name, entry in parameters.items()}
    return {name: eval(entry["options"], dict(defaults)) for name, entry in parameters.items()}


def kernel_of(data, data_set, name):
    source = hlsyn.source(data, data_set, name)
    return progsg.Kernel(source.path, assume_trips=source.assume_trips)


def configs(data):
    paths = sorted((data / "hlsyn" / "sources").glob("*_kernel.c"))
    alike = total = 0
    for name in (path.name.removesuffix("_kernel.c") for path in paths):
        path = hlsyn.config(data, name)
        published = options(json.loads(path.read_text())["design-space.definition"])
        with kernel_of(data, "v21", name) as kernel:
            if options(definition(progsg.Space(kernel, config=path))) != published:
                yield False, f"{name}: the exported space differs from its config"
            generated = options(definition(progsg.Space(kernel)))
        alike += sum(generated[parameter] == listed for parameter, listed in published.items())
        total += len(published)
    yield len(paths) == 42, f"{len(paths)} configs load"
    yield alike >= 0.9 * total, f"without them, {alike} of {total} parameters get the same options"


def keys(data, data_set):
    count = wrong = 0
    for name, path in sorted(hlsyn.kernels(data, data_set).items()):
        listed = data / data_set / "sources" / name / f"{name}.json"
        with kernel_of(data, data_set, name) as kernel:
            space = progsg.Space(kernel, config=listed if data_set == hlsyn.VITIS else None)
            labelled = json.loads(gzip.decompress(path.read_bytes()))
            wrong += sum(space.key(key) != key for key in labelled)
        count += len(labelled)
    yield count > 0 and not wrong, f"{data_set}: {count - wrong} of {count} keys print back"


def main(data):
    yield from configs(data)
    for data_set in hlsyn.SETTINGS:
        yield from keys(data, data_set)


if __name__ == "__main__":
    checks.run(main, __doc__)
