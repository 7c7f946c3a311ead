"""Training on labels with the encoders in the step, under a design stage or under decoders.

Encoders that start from a checkpoint are treated as their paper says: ProgSG's graph encoder is
guided by its own first state, and MORPH's is frozen.
"""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from bridge import exports
from bridge.dataset import Group
from data.labels import Array
from learning.descent import Descent
from learning.loss import label_losses
from learning.objectives import Alignment, freeze_graph, mean_where
from learning.racks import Gathered, Rack, strata
from learning.recipe import Recipe
from learning.sampling import SHEET_DESIGNS, Bank, Batch
from learning.scaling import Scaling
from learning.trainer import Trainer
from networks.config import Config, Part
from networks.encoders import Encoder
from networks.inputs import Shelf
from networks.network import AnyNetwork, DecodedNetwork, Network
from networks.readout import Prediction

GUIDED_KINDS = ("instruction", "variable")
design_slots = functools.cache(exports.design_slots)


@dataclass
class Course:
    start: Mapping[str, Tensor] = field(default_factory=dict)  # the encoders' trained tensors
    turns: Mapping[str, float] = field(default_factory=dict)  # data sets, and shares of the run

    def outline(self) -> object:
        return [list(self.start), dict(self.turns)]


def prepare(network: AnyNetwork, course: Course, recipe: Recipe) -> nn.ModuleDict:
    """Freezes what is not to learn, and lends the network the heads of the further losses."""
    config, heads = network.config, nn.ModuleDict()
    if config.has(Part.QUERIES):
        freeze_graph(network.encoder, course.start)
    elif config.has(Part.GRAPH):
        if recipe.guide_weight and "node_words" in course.start:
            heads["guide"] = nn.Linear(config.encoder_width, config.encoder_width)
        if config.has(Part.SOURCE) and (recipe.fine_weight or recipe.coarse_weight):
            programs = recipe.kernels * copies_of(config, recipe)
            heads["alignment"] = Alignment(config.encoder_width, apart=programs // 2)
    network.add_module("heads", heads.to(network.bound.device))
    return heads


def copies_of(config: Config, recipe: Recipe) -> int:
    """How often a step encodes each of its kernels."""
    return recipe.sheets * SHEET_DESIGNS if config.reads_designs else 1


@torch.no_grad()
def guiding_nodes(config: Config, course: Course, shelf: Shelf) -> Tensor:
    """What the encoders gave at the start for every node, with no pragma."""
    guide = Encoder(config)
    guide.load_state_dict(course.start, strict=False)
    guide.to(shelf.device)
    return torch.cat([guide.states(batch).nodes for batch in shelf.batches()])


class Encoding:
    """Draws a trainer's kernels and encodes them."""

    def __init__(
        self,
        network: AnyNetwork,
        heads: nn.ModuleDict,
        bank: Bank,
        draws: Sequence[tuple[Array, int]],
        course: Course,
        descent: Descent,
    ) -> None:
        """draws has the chances of the bank's groups, and how many kernels to draw by them. The
        first are those of the labels."""
        self.network, self.heads, self.bank = network, heads, bank
        self.recipe, self.random = descent.recipe, descent.random
        graphs, config = [group.graph for group in bank.groups], network.config
        (chances, count), *others = draws
        sets = np.array([group.data_set for group in bank.groups])
        turns = [chances * (sets == name) for name in course.turns] or [chances]
        if not all(turn.any() for turn in turns):
            raise ValueError("one of the data sets has no design left to train on")
        tickets = np.stack(
            [
                np.concatenate([strata(graphs, *draw) for draw in [(turn, count), *others]])
                for turn in turns
            ]
        )
        self.turn, self.turn_ends = 0, np.cumsum(list(course.turns.values()) or [1.0])

        used = np.unique(tickets)
        graphs, tickets = [graphs[index] for index in used], np.searchsorted(used, tickets)
        slots = [design_slots(bank.groups[i]) for i in used] if config.reads_designs else None
        self.rack = Rack(
            config, graphs, slots, bank.device, tickets, copies_of(config, self.recipe)
        )
        self.groups = self.rack.store([used])
        self.losses: dict[str, Tensor] = {}  # the further ones, of the last batch
        if "guide" in heads:
            plain = replace(config, pragmas=False, decoders=False)
            self.guide = guiding_nodes(plain, course, Shelf(plain, graphs, None, bank.device))
            self.is_guided = self.rack.store([np.isin(config.node_kinds, GUIDED_KINDS)]).bool()

    def follow(self, progress: float, wait: Callable[[], None]) -> float:
        """Changes to the data set whose turn it is. Gives the progress within that turn."""
        ends = self.turn_ends / self.turn_ends[-1]
        turn = int(np.searchsorted(ends[:-1], progress, side="right"))
        if turn != self.turn:
            wait()
            self.rack.use(turn)
            wait()
        self.turn, start = turn, ends[turn - 1] if turn else 0.0
        return float((progress - start) / (ends[turn] - start))

    def draw(self) -> Batch:
        groups = self.groups[self.rack.draw(self.random)]
        return self.bank.draw(groups, self.recipe.sheets, self.recipe.failure_weight, self.random)

    def encode(self, batch: Batch) -> tuple[Tensor, Gathered]:
        """The encoders' output for the rows of what was gathered."""
        designs = batch.designs if self.network.config.reads_designs else None
        gathered = self.rack.gather(torch.searchsorted(self.groups, batch.groups), designs)
        states = self.network.encoder.states(gathered.inputs, tokens="alignment" in self.heads)
        if "alignment" in self.heads:
            answers = self.heads["alignment"](states, gathered, self.random)
            self.losses["fine"] = self.recipe.fine_weight * answers["fine"].loss()
            self.losses["coarse"] = self.recipe.coarse_weight * answers["coarse"].loss()
        if "guide" in self.heads:
            nodes, guide = gathered.inputs.nodes, self.guide[gathered.stored_nodes]
            apart = 1 - functional.cosine_similarity(self.heads["guide"](states.nodes), guide)
            counted = gathered.is_real(nodes.owners) & self.is_guided[nodes.kinds]
            self.losses["guide"] = self.recipe.guide_weight * mean_where(apart, counted)
        return states.rows(gathered.inputs), gathered

    def take_losses(self) -> dict[str, Tensor]:
        taken, self.losses = self.losses, {}
        return taken


class StageFitter(Trainer):
    def __init__(
        self,
        network: Network,
        bank: Bank,
        weights: Mapping[Group, float],
        recipe: Recipe,
        course: Course,
    ) -> None:
        heads = prepare(network, course, recipe)
        super().__init__(network, bank, weights, recipe)
        draws = list(zip(self.chances, (self.measured, self.unfamiliar), strict=True))
        self.encoding = Encoding(network, heads, bank, draws, course, self)
        self.identity["course"] = course.outline()

    def learning(self, network: Network) -> None:
        """All that `prepare` has not frozen."""

    @functools.cached_property
    def scale_context(self) -> Callable[[Tensor], Tensor]:
        """An output that keeps changing has no fixed mean."""
        return nn.Identity()

    def draw(self) -> Batch:
        return self.encoding.draw()

    def context(self, batch: Batch) -> Tensor:
        encoded, gathered = self.encoding.encode(batch)
        first = gathered.first_rows.view(len(batch.groups), -1, 1)
        if self.network.config.reads_designs:
            first = first.view(len(batch.groups), -1, SHEET_DESIGNS)
            owners = batch.owners.argmax(1)[:, None]
            first = first.gather(2, owners.expand(-1, first.shape[1], -1))
        places = first + batch.rows[:, None]
        return encoded.index_select(0, places.flatten()).view(*places.shape, -1)

    def losses(self) -> dict[str, Tensor]:
        return super().losses() | self.encoding.take_losses()

    def advance(self, progress: float, count: int) -> None:
        super().advance(self.encoding.follow(progress, self.wait), count)

    def finish(self) -> None:
        del self.network.heads
        super().finish()


class DecoderFitter(Descent):
    """It has no rules to fall back on, and so neither disguises nor lessons."""

    def __init__(
        self,
        network: DecodedNetwork,
        bank: Bank,
        weights: Mapping[Group, float],
        recipe: Recipe,
        course: Course,
    ) -> None:
        heads = prepare(network, course, recipe)
        super().__init__(network.to(bank.device), recipe)
        self.network, chances = network, bank.chances(weights, recipe.failure_weight)
        self.encoding = Encoding(network, heads, bank, [(chances, recipe.kernels)], course, self)
        self.scale_fixed = Scaling(network.fixed, list(weights), is_fixed=True)
        self.scale_fixed.start()
        self.identify(network.config, data=np.round(chances, 9).tolist(), course=course.outline())

    def losses(self) -> dict[str, Tensor]:
        batch = self.encoding.draw()
        encoded, gathered = self.encoding.encode(batch)
        fixed = self.scale_fixed(batch.fixed[:, :1]).expand(*batch.designs.shape, -1)
        pooled = self.network.pool(encoded, gathered.inputs)[:-1]
        flat = vars(self.network.decode(pooled, fixed.flatten(0, 1)))
        prediction = Prediction(*(part.unflatten(0, batch.designs.shape) for part in flat.values()))
        weight = batch.targets.weight / self.recipe.kernels
        terms = label_losses(prediction, batch.targets, self.recipe)
        del terms["penalty"]
        sums = {name: (weight * term).sum() for name, term in terms.items()}
        return sums | self.encoding.take_losses()

    def advance(self, progress: float, count: int) -> None:
        super().advance(self.encoding.follow(progress, self.wait), count)

    def finish(self) -> None:
        """Leaves the network on the CPU, as a checkpoint will hold it."""
        self.wait()
        del self.network.heads
        self.scale_fixed.finish()
        self.network.calibrate(self.recipe.spread_power, self.recipe.interval)
        self.network.cpu().half().float()
