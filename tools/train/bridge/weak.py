"""Generated kernels, with random designs and no results.

Some eighty measured programs leave the network free to do anything on a program unlike them.
These fill that room: see learning/trainer.py. Of validity they say only that small, plain designs
have it.
"""

import functools
import random
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from bridge import dataset, exports
from bridge.dataset import Group
from data import labels, splits
from data.labels import Design, Setting, Source
from data.programs import Program

NAME = "generated"
SAFE = "safe"  # the status of a design that is taken to be valid
RISKS = ("wants_stages", "wants_copies", "tiled")  # features that deny it
SMALL = 0.02  # of the device; a larger design may time out
DESIGNS = 32  # of a program


def make_group(seed: int, job: tuple[int, Setting]) -> Group:
    index, setting = job
    program = Program(random.Random(f"{seed} {index}"), setting.target.startswith("merlin"))
    source = Source(Path("generated.c"), program.text.encode())
    designs = [Design(program.design(), splits.TRAIN, 1) for _ in range(DESIGNS)]
    group = dataset.build(labels.gather(NAME, f"program {index}", setting, [source], designs))
    risks = [exports.vocabulary().feature_names.index(name) for name in RISKS]
    is_plain = ~group.features[:, :, risks].any((1, 2)) & ~group.refused
    is_small = (group.costs.sum(1)[:, 1:] < SMALL * group.capacity).all(1)
    group.status = [SAFE * bool(safe) for safe in is_plain & is_small]
    return group


def generate(
    weights: Mapping[Group, float], count: int, seed: int, workers: int = 1
) -> list[Group]:
    """The programs take the settings of the measured groups, each data set with its weight."""
    sizes = Counter(group.data_set for group in weights)
    chances = [weight / sizes[group.data_set] for group, weight in weights.items()]
    settings = random.Random(seed).choices([group.setting for group in weights], chances, k=count)
    return dataset.in_parallel(
        functools.partial(make_group, seed), list(enumerate(settings)), workers
    )
