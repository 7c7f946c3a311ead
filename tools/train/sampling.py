"""Draws training batches, balancing data sets, kernels, and results against failures."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import splits
import torch
import weak
from config import Config
from dataset import Group
from encoders import make_program
from labels import Array
from network import relation_matrix
from torch import Tensor

FEWEST_DESIGNS = 4
WEAK_ERROR = 0.4  # the mean error of log cycles on kernels held out of training


@dataclass
class Targets:
    """The labels of a batch, one entry a design. Areas are fractions of the device."""

    is_judged: Tensor  # has_latency says whether it is valid
    has_latency: Tensor
    log_cycles: Tensor
    capacity: Tensor
    area_low: Tensor
    area_high: Tensor
    pairs: Tensor  # [designs, designs] whether both have a latency and are of one kernel


class Pool:
    """The training designs of one group, with what the network needs of their kernel."""

    def __init__(self, config: Config, group: Group) -> None:
        training = group.split == splits.TRAIN
        self.group = group
        self.timed = np.flatnonzero(training & group.has_latency)
        self.failed = np.flatnonzero(training & ~group.has_latency)
        self.program = make_program(config, group.graph)
        self.relations = relation_matrix(config, group.graph)
        is_measured = group.data_set != weak.NAME
        self.labels = np.column_stack(
            [
                np.full(len(group.keys), is_measured),
                [is_measured or status == weak.SAFE for status in group.status],
                group.has_latency,
                np.log(np.maximum(group.cycles, 1)),
                np.broadcast_to(group.capacity, group.area_low.shape),
                group.area_low / group.capacity,
                group.area_high / group.capacity,
            ]
        ).astype(np.float32)

    def draw(self, random: np.random.Generator, count: int, failure_share: float) -> Array:
        """Failures get their share of the group, but no more than failure_share."""
        total = len(self.timed) + len(self.failed)
        count = min(count, total)
        share = min(len(self.failed) / total, failure_share) if len(self.timed) else 1
        failures = random.binomial(count, share)
        return np.concatenate(
            [random.choice(self.timed, count - failures), random.choice(self.failed, failures)]
        )


def pool_chances(pools: Sequence[Pool], set_weights: Mapping[str, float]) -> Array:
    """A data set gets its weight. In it a kernel counts as the square root of its labels, and
    shares that among its parts and clocks."""
    labels = [len(pool.timed) + 0.1 * len(pool.failed) for pool in pools]
    kernels = [(pool.group.data_set, pool.group.kernel) for pool in pools]
    by_kernel: Counter[tuple[str, str]] = Counter()
    for kernel, count in zip(kernels, labels, strict=True):
        by_kernel[kernel] += round(10 * count)
    chances = np.array(labels) / np.sqrt([by_kernel[kernel] for kernel in kernels])
    sets = np.array([pool.group.data_set for pool in pools])
    for name in set(sets):
        chances[sets == name] *= set_weights[name] / chances[sets == name].sum()
    return np.asarray(chances / chances.sum())


def gather_targets(drawn: Sequence[tuple[Pool, Array]], random: np.random.Generator) -> Targets:
    labels = torch.from_numpy(np.concatenate([pool.labels[chosen] for pool, chosen in drawn]))
    measured, judged, timed, log_cycles = labels[:, :4].unbind(1)
    doubt = torch.from_numpy(random.laplace(0, WEAK_ERROR, len(labels))).float()
    blocks = (measured * timed).split([len(chosen) for _, chosen in drawn])
    pairs = torch.block_diag(*(block.outer(block) for block in blocks))
    capacity, low, high = labels[:, 4:].chunk(3, dim=1)
    return Targets(judged, timed, log_cycles + (1 - measured) * doubt, capacity, low, high, pairs)
