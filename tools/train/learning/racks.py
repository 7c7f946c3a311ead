"""Random batches of programs for the encoders, all of one shape, so that a GPU can replay a step.

Programs are sorted by size and cut into strata of equal chance, and a batch draws one from each.
That keeps every program's chance, and bounds the batch's size closely. A last, filling program
takes the room that is left; losses must leave it out.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from bridge.exports import Graph
from data.labels import Array
from networks.config import Config
from networks.inputs import Inputs, Shelf

TICKETS = 2048  # of a stratum; a program's chance is rounded to these
NO_DESIGN = -1  # every slot holds no pragma


@dataclass
class Gathered:
    inputs: Inputs  # its last program is the filling
    first_nodes: Tensor  # [programs] in inputs, as is the next; neither has the filling
    first_rows: Tensor
    node_counts: Tensor
    stored_nodes: Tensor  # [nodes] counted through the rack's programs

    def is_real(self, owners: Tensor) -> Tensor:
        return owners < self.inputs.count - 1


def strata(graphs: Sequence[Graph], chances: Array, count: int) -> Array:
    """[count, TICKETS] indices of graphs, to be drawn evenly from each row."""
    order = np.argsort([len(graph.edges) for graph in graphs], kind="stable")
    marks = (np.arange(count * TICKETS) + 0.5) / (count * TICKETS) * chances.sum()
    return np.asarray(order[np.searchsorted(chances[order].cumsum(), marks)]).reshape(-1, TICKETS)


class Rack(Shelf):
    def __init__(
        self,
        config: Config,
        graphs: Sequence[Graph],
        slots: Sequence[Array] | None,
        device: torch.device,
        tickets: Array,
        copies: int,
    ) -> None:
        """tickets is [lotteries, strata, TICKETS]. The first lottery is in use at the start. Each
        drawn program stands `copies` times in a batch."""
        super().__init__(config, graphs, slots, device)
        self.copies, self.filling = copies, int(self.sizes[0].argmin())
        largest = np.max([self.sizes[:, some].max(2).sum(1) for some in tickets], axis=0)
        self.room: list[int] = (copies * largest + self.sizes[:, self.filling]).tolist()
        self.lotteries = self.store([tickets])
        self.tickets = self.lotteries[0].clone()
        self.places_of = self.store([self.sizes, self.starts, self.slot_starts[None, :-1]])

    def use(self, lottery: int) -> None:
        self.tickets.copy_(self.lotteries[lottery])

    def draw(self, random: torch.Generator) -> Tensor:
        """A program of each stratum."""
        shape = (len(self.tickets), 1)
        drawn = torch.randint(TICKETS, shape, generator=random, device=self.device)
        return self.tickets.gather(1, drawn)[:, 0]

    def gather(self, drawn: Tensor, designs: Tensor | None) -> Gathered:
        """designs is [drawn, copies]; without it, no program has a pragma."""
        programs = drawn[:, None].expand(-1, self.copies).flatten()
        designs = torch.full_like(programs, NO_DESIGN) if designs is None else designs.flatten()
        designs = functional.pad(designs, (0, 1), value=NO_DESIGN)
        programs = functional.pad(programs, (0, 1), value=self.filling)
        sizes, stored, slot_starts = self.places_of[:, programs].split(len(self.KINDS))
        ends = sizes.cumsum(1)
        first = dict(zip(self.KINDS, ends - sizes, strict=True))
        owners, found = {}, {}
        for index, kind in enumerate(self.KINDS):
            at = torch.arange(self.room[index], device=self.device)
            owner = owners[kind] = torch.searchsorted(ends[index, :-1], at, right=True)
            within = (at - first[kind][owner]) % sizes[index][owner]  # the filling repeats
            found[kind] = stored[index][owner] + within
        rows = self.KINDS.index("rows")
        shift = slot_starts[0] + (1 + designs) * sizes[rows] - stored[rows]
        slots = self.slots[found["rows"] + shift[owners["rows"]]]
        inputs = self.assemble(len(programs), owners, found, first, slots)
        return Gathered(
            inputs, first["nodes"][:-1], first["rows"][:-1], sizes[0, :-1], found["nodes"]
        )
