"""Programs, and designs of them, gathered into the batches that the encoders read.

    shelf = Shelf(config, [group.graph for group in groups], slots, device)
    batch = shelf.batch(programs=[0, 0, 3], designs=[17, 4, 120])

A shelf lies on the device, and a batch is gathered there without waiting for it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from bridge.exports import SLOTS, Graph
from data.labels import Array
from networks.config import Config, Part

Indices = Sequence[int] | Array

PROGRAMS_AT_ONCE = 64


@dataclass
class Nodes:
    """The programs' graphs as one. Without block nodes, those of regions are left out."""

    kinds: Tensor
    words: Tensor
    magnitudes: Tensor
    owners: Tensor  # the place in the batch of each node's program
    edges: Tensor  # [3, edges]: target, source, kind; each edge stands once for each direction
    blocks: Tensor  # [rows] each row's block node, or else the node that stands in for it
    slots: Tensor  # [rows, 3] the node of each pragma slot
    tokens: Tensor  # [nodes] the token that stands for each, in Text.words.flatten()


@dataclass
class Text:
    """The programs' chunks, stacked: each one's source, and then its caption."""

    words: Tensor  # [chunks, chunk - 1], filled up with Config.blank, whose vector is zero
    magnitudes: Tensor  # likewise
    owners: Tensor  # [chunks]


@dataclass
class Inputs:
    count: int
    nodes: Nodes
    text: Text
    pairs: Tensor  # [2, pairs]: a row and a chunk that exchange messages
    slots: Tensor  # [rows, 3, 2]: the word and the magnitude in each pragma slot
    row_owners: Tensor  # [rows]

    @property
    def rows(self) -> int:
        return int(self.row_owners.shape[0])


def in_chunks(config: Config, terms: Array) -> Array:
    """[chunks, chunk - 1, 2]"""
    content = config.chunk - 1
    filling = np.tile(np.array([config.blank, 0], np.float32), (-len(terms) % content, 1))
    return np.concatenate([terms, filling]).reshape(-1, content, 2)


def lay_out(config: Config, graph: Graph) -> dict[str, Array]:
    """One program's tables, with indices that count from its own first node, row and token."""
    rows, content = len(graph.slot_nodes), config.chunk - 1
    places = np.delete(np.arange(len(graph.marked)), graph.marked_slots.ravel())
    if config.pragmas:
        chunks, homes = in_chunks(config, graph.marked), graph.marked_slots[:, 0]
    else:
        chunks, places = in_chunks(config, graph.marked[places]), np.arange(len(places))
        homes = graph.node_token[:rows]
    near = abs(homes[:, None] // content - np.arange(len(chunks))) <= config.reach
    in_caption = graph.caption_slots + len(chunks) * content
    if config.has(Part.CAPTION):
        chunks = np.concatenate([chunks, in_chunks(config, graph.caption)])

    first = 0 if config.has(Part.BLOCKS) else len(graph.heads)
    blocks = np.concatenate([graph.heads[:first], np.arange(first, rows)])
    start, end, kind = graph.edges[graph.edges[:, :2].min(1) >= first].T
    start, end = start - first, end - first
    edges = np.block([[end, start], [start, end], [2 * kind, 2 * kind + 1]]).T
    nodes = np.column_stack([graph.node_kind, graph.node_word, places[graph.node_token]])
    return {
        "nodes": nodes[first:],
        "magnitudes": graph.node_magnitude[first:],
        "edges": edges,
        "rows": np.column_stack(
            [blocks - first, graph.slot_nodes - first, graph.marked_slots, in_caption]
        ),
        "chunks": chunks,
        "pairs": np.argwhere(near & config.has(Part.EXCHANGE)),
    }


class Shelf:
    """slots has an array from exports.design_slots for each graph. Without it, and in a batch
    that names no designs, every slot holds no pragma."""

    KINDS = ("nodes", "edges", "rows", "chunks", "pairs")

    def __init__(
        self,
        config: Config,
        graphs: Sequence[Graph],
        slots: Sequence[Array] | None = None,
        device: torch.device | str = "cpu",
    ) -> None:
        self.config, self.device = config, torch.device(device)
        layouts = [lay_out(config, graph) for graph in graphs]
        self.tables = {name: self.store([one[name] for one in layouts]) for name in layouts[0]}
        self.sizes = np.array([[len(one[kind]) for one in layouts] for kind in self.KINDS])
        self.starts = self.sizes.cumsum(1) - self.sizes
        designs = [graph.marked[graph.marked_slots] for graph in graphs]
        for index, more in enumerate(slots or ()):
            designs[index] = np.concatenate([designs[index], more.reshape(-1, SLOTS, 2)])
        self.slots = self.store(designs)
        self.slot_starts = np.cumsum([0, *map(len, designs)])

    def store(self, parts: Sequence[Array]) -> Tensor:
        joined = torch.from_numpy(np.concatenate(parts))
        return (joined if joined.is_floating_point() else joined.long()).to(self.device)

    def batch(self, programs: Indices, designs: Indices | None = None) -> Inputs:
        """A program may come any number of times. designs has an index for each, among its own."""
        chosen = np.asarray(programs)
        sizes = self.sizes[:, chosen]
        starts = sizes.cumsum(1) - sizes
        rows = self.KINDS.index("rows")
        skipped = 0 if designs is None else (1 + np.asarray(designs)) * sizes[rows]
        slot_shift = self.slot_starts[chosen] + skipped - starts[rows]
        sent = torch.from_numpy(np.vstack([sizes, starts, self.starts[:, chosen], slot_shift]))
        if self.device.type == "cuda":
            sent = sent.pin_memory().to(self.device, non_blocking=True)
        counts, firsts, stored, shift = sent.to(self.device).split(len(self.KINDS))

        owners, found, first = {}, {}, dict(zip(self.KINDS, firsts, strict=True))
        for index, kind in enumerate(self.KINDS):
            total = int(sizes[index].sum())
            owners[kind] = torch.repeat_interleave(counts[index], output_size=total)
            found[kind] = self.places(stored[index] - firsts[index], owners[kind])
        slots = self.slots[self.places(shift[0], owners["rows"])]
        return self.assemble(len(chosen), owners, found, first, slots)

    def batches(self) -> Iterator[Inputs]:
        """Every program once, in order, with no pragma."""
        count = self.sizes.shape[1]
        return map(self.batch, np.array_split(np.arange(count), -(-count // PROGRAMS_AT_ONCE)))

    def places(self, shift: Tensor, owners: Tensor) -> Tensor:
        return torch.arange(len(owners), device=self.device) + shift[owners]

    def assemble(
        self,
        count: int,
        owners: dict[str, Tensor],
        found: dict[str, Tensor],
        first: dict[str, Tensor],
        slots: Tensor,
    ) -> Inputs:
        """For each kind: its programs, its places in the tables, and each program's first."""
        nodes, edges, rows, chunks, pairs = (self.tables[kind][found[kind]] for kind in self.KINDS)
        first_token = first["chunks"] * (self.config.chunk - 1)
        edges[:, :2] += first["nodes"][owners["edges"], None]
        pairs += torch.stack([first["rows"], first["chunks"]], dim=1)[owners["pairs"]]
        row_nodes = rows[:, : 1 + SLOTS] + first["nodes"][owners["rows"], None]
        if self.config.pragmas:
            places = rows[:, 1 + SLOTS :] + first_token[owners["rows"], None]
            for stream in places.split(SLOTS, dim=1)[: 1 + self.config.has(Part.CAPTION)]:
                chunks.view(-1, 2)[stream] = slots
        graph = Nodes(
            kinds=nodes[:, 0].contiguous(),
            words=nodes[:, 1].contiguous(),
            magnitudes=self.tables["magnitudes"][found["nodes"]],
            owners=owners["nodes"],
            edges=edges.T.contiguous(),
            blocks=row_nodes[:, 0].contiguous(),
            slots=row_nodes[:, 1:].contiguous(),
            tokens=nodes[:, 2] + first_token[owners["nodes"]],
        )
        text = Text(chunks[..., 0].long(), chunks[..., 1], owners["chunks"])
        return Inputs(count, graph, text, pairs.T.contiguous(), slots, owners["rows"])


def make_program(config: Config, graph: Graph) -> Inputs:
    """One program, with no pragma."""
    return Shelf(config, [graph]).batch([0])
