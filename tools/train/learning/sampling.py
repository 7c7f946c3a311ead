"""Training designs as flat tensors on a device, and batches of one fixed shape drawn from them.

A batch has a few *sheets* for each of its kernels. A sheet has a fixed number of rows, and holds as
many designs of that kernel as fit. No shape depends on the draw, and the host never reads a tensor,
so a GPU can replay a whole step as one recorded graph.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from bridge import weak
from bridge.dataset import Group
from bridge.exports import vocabulary
from data import splits
from data.labels import Array
from networks.stage import relation_matrix

SHEET_ROWS = 72  # or the largest kernel's
SHEET_DESIGNS = 10  # at most


@dataclass
class Targets:
    """The labels of a batch, each [kernels, designs]. Areas are fractions of the device."""

    weight: Tensor  # adds up to one for each kernel; zero where a sheet has no design
    is_safe: Tensor  # a generated design that is taken to be valid
    is_judged: Tensor  # has_latency says whether it is valid
    has_latency: Tensor
    log_cycles: Tensor
    capacity: Tensor  # this and the next two have a last dimension of resources
    area_low: Tensor
    area_high: Tensor

    def __getitem__(self, chosen: slice) -> "Targets":
        return Targets(**{name: tensor[chosen] for name, tensor in vars(self).items()})


@dataclass
class Batch:
    groups: Tensor  # [kernels] indices of Bank.groups
    designs: Tensor  # [kernels, sheets * SHEET_DESIGNS] indices of each group's keys
    row_counts: Tensor  # [kernels, 1] of one design
    rows: Tensor  # [kernels, rows] which of its design's rows each row of a sheet is
    places: Tensor  # [kernels, rows] the same, counted through all groups
    owners: Tensor  # [kernels, SHEET_DESIGNS, rows] 1 where the row is that design's
    relations: Tensor  # [kernels, rows, rows]
    fixed: Tensor  # [kernels, rows, fixed features]
    features: Tensor  # [kernels, sheets, rows, features]
    costs: Tensor  # [kernels, sheets, rows, COSTS]
    targets: Targets

    def __getitem__(self, chosen: slice) -> "Batch":
        return Batch(**{name: part[chosen] for name, part in vars(self).items()})

    def sum_rows(self, values: Tensor) -> Tensor:
        """From [kernels, sheets, rows, n] to [kernels, designs, n], in full precision."""
        return (self.owners[:, None, :, :, None] * values[:, :, None]).sum(3).flatten(1, 2)


def training_designs(group: Group) -> tuple[Array, Array]:
    """Those with a latency, and the failures."""
    training = group.split == splits.TRAIN
    timed = group.has_latency
    return np.flatnonzero(training & timed), np.flatnonzero(training & ~timed)


def label_table(group: Group, chosen: Array) -> Array:
    # Results with no failure at all come from a flow that goes on after a refusal.
    records_failures = not group.has_latency[chosen].all()
    columns = [
        np.array(group.status)[chosen] == weak.SAFE,
        records_failures | ~group.refused[chosen],
        group.has_latency[chosen],
        np.log(np.maximum(group.cycles[chosen], 1)),
        np.broadcast_to(group.capacity, (len(chosen), len(group.capacity))),
        group.area_low[chosen] / group.capacity,
        group.area_high[chosen] / group.capacity,
    ]
    return np.column_stack(columns).astype(np.float32)


class Bank:
    """Holds the training designs alone. Runs on different parts of them can share it."""

    def __init__(self, groups: Sequence[Group], device: str) -> None:
        self.groups = [group for group in groups if (group.split == splits.TRAIN).any()]
        self.device = torch.device(device)
        self.unrelated = len(vocabulary().relation_names)
        pairs = [training_designs(group) for group in self.groups]
        self.timed, self.failed = np.array([[len(part) for part in pair] for pair in pairs]).T
        chosen = [(g, np.concatenate(pair)) for g, pair in zip(self.groups, pairs, strict=True)]

        def joined(arrays: Sequence[Array]) -> Tensor:
            return torch.from_numpy(np.concatenate(arrays)).to(device)

        self.designs = joined([some for _, some in chosen])
        self.labels = joined([label_table(group, some) for group, some in chosen])
        self.features = joined([np.concatenate(group.features[some]) for group, some in chosen])
        self.costs = joined([np.concatenate(group.costs[some]) for group, some in chosen])
        self.fixed = joined([group.fixed for group in self.groups])
        matrices = (relation_matrix(group.graph) for group in self.groups)
        self.relations = joined([matrix.byte().flatten().numpy() for matrix in matrices])

        rows, designs = np.array([len(g.fixed) for g in self.groups]), self.timed + self.failed
        sizes = np.column_stack([designs, designs * rows, rows, rows * rows])
        self.table = joined(
            [np.column_stack([rows, self.timed, self.failed, sizes.cumsum(0) - sizes])]
        )
        self.encodings: dict[bytes, Tensor] = {}  # of every row, by a digest of frozen encoders
        self.sheet_rows = max(SHEET_ROWS, int(rows.max()))

    def chances(self, weights: Mapping[Group, float], failure_weight: float) -> Array:
        """Of drawing each group. `weights` has the weight of each wanted group's data set. In a
        set, a kernel counts as the square root of its labels, shared among its parts and clocks."""
        wanted = np.array([weights.get(group, 0.0) for group in self.groups])
        labels = (self.timed + failure_weight * self.failed) * (wanted > 0)
        kernels = [(group.data_set, group.kernel) for group in self.groups]
        by_kernel: Counter[tuple[str, str]] = Counter()
        for kernel, count in zip(kernels, labels, strict=True):
            by_kernel[kernel] += count
        chances = labels / np.sqrt([by_kernel[kernel] or 1 for kernel in kernels])
        _, sets = np.unique([group.data_set for group in self.groups], return_inverse=True)
        chances *= wanted / np.maximum(np.bincount(sets, chances)[sets], 1e-9)
        return np.asarray(chances / chances.sum())

    def draw(
        self, groups: Tensor, sheets: int, failure_weight: float, random: torch.Generator
    ) -> Batch:
        """A failed design is drawn failure_weight times as often as one with a latency."""
        count, timed, failed, first, first_row, first_place, first_pair = self.table[groups].T[
            ..., None
        ]
        shape = (len(groups), sheets * SHEET_DESIGNS)
        at = torch.rand(shape, generator=random, device=self.device) * (
            timed + failure_weight * failed
        )
        at = torch.where(at < timed, at, timed + (at - timed) / failure_weight)
        chosen = at.long().minimum(timed + failed - 1)

        positions = torch.arange(self.sheet_rows, device=self.device)
        slots, rows = positions // count, positions % count
        is_filled = positions[:SHEET_DESIGNS] < self.sheet_rows // count
        owners = (slots[:, None] == positions[:SHEET_DESIGNS, None]) & is_filled[..., None]
        pairs = (first_pair + rows * count)[..., None] + rows[:, None]
        is_apart = slots[..., None] != slots[:, None]
        last = slots.clamp(max=SHEET_DESIGNS - 1)[:, None].expand(-1, sheets, -1)
        owner = chosen.view(-1, sheets, SHEET_DESIGNS).gather(2, last)
        entries = (first_row + rows)[:, None] + owner * count[..., None]

        labels, weight = self.labels[first + chosen], is_filled.repeat(1, sheets).float()
        safe, judged, has_latency, log_cycles = labels[..., :4].unbind(-1)
        capacity, low, high = labels[..., 4:].chunk(3, dim=-1)
        weight = weight / weight.sum(1, keepdim=True)
        return Batch(
            groups=groups,
            designs=self.designs[first + chosen],
            row_counts=count,
            rows=rows,
            places=first_place + rows,
            owners=owners.float(),
            relations=self.relations[pairs].masked_fill(is_apart, self.unrelated),
            fixed=self.fixed[first_place + rows],
            features=self.features[entries],
            costs=self.costs[entries],
            targets=Targets(weight, safe, judged, has_latency, log_cycles, capacity, low, high),
        )
