"""Weak labels: generated kernels, labelled by the flow rules alone.

Some eighty measured programs leave the network free to do anything on a program unlike them.
These labels fill that room. They hold its corrections small there, and, being drawn with noise,
teach it to give a wide interval. They say nothing of the order of designs, and of validity only
that small, plain designs have it.
"""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import dataset
import exports
import labels
import splits
from dataset import Group
from labels import Design, Source
from programs import Program

NAME = "generated"
SAFE = "safe"  # the status of a design that is taken to be valid
RISKS = ("wants_stages", "wants_copies", "tiled", "refused", "dropped")  # features that deny it
SMALL = 0.02  # of the device; a larger design may time out
DESIGNS = 24  # of a program
AREA_RANGE = 3.0  # the true count is taken to lie within this factor of the rules'


def generate(
    measured: Sequence[Group], set_weights: Mapping[str, float], count: int, seed: int
) -> list[Group]:
    """The programs take the settings of the measured groups, each data set with its weight."""
    sizes = Counter(group.data_set for group in measured)
    chances = [set_weights[group.data_set] / sizes[group.data_set] for group in measured]
    risks = [exports.vocabulary().feature_names.index(name) for name in RISKS]
    draw, groups = random.Random(seed), []
    for index in range(count):
        setting = draw.choices(measured, chances)[0].setting
        program = Program(draw, setting.target.startswith("merlin"))
        source = Source(Path("generated.c"), program.text.encode())
        designs = [Design(program.design(), splits.TRAIN, 1) for _ in range(DESIGNS)]
        group = dataset.build(labels.gather(NAME, f"program {index}", setting, [source], designs))
        totals = group.costs.sum(1)
        group.cycles = totals[:, 0]
        group.area_low, group.area_high = totals[:, 1:] / AREA_RANGE, totals[:, 1:] * AREA_RANGE
        is_plain = ~group.features[:, :, risks].any((1, 2))
        is_small = (totals[:, 1:] < SMALL * group.capacity).all(1)
        group.status = [SAFE * bool(safe) for safe in is_plain & is_small]
        groups.append(group)
    return groups
