"""The steps of pre-training, on generated programs. They need no label and no data set."""

import functools
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from bridge import analyses, dataset, exports
from data.labels import Array, Setting, Source
from data.programs import Program
from learning.descent import Descent
from learning.objectives import Alignment, Answers, PairHead, Representation, freeze_graph
from learning.racks import Gathered, Rack, strata
from learning.recipe import Recipe
from networks.config import Part
from networks.network import AnyNetwork

PAIRS = 64  # of a program's nodes, for each analysis
DESIGNS = 8  # of a program
HELD_OUT = 0.1  # of the programs
MASKED = 0.15  # of the tokens
FOCUS = 2.0  # the focal loss's exponent
WEIGHTS = {"tokens": 0.25, "fine": 0.1, "coarse": 0.1}  # the other tasks have 1
SCORED_BATCHES = 8


@dataclass
class Example:
    graph: exports.Graph
    slots: Array  # [DESIGNS, rows, 3, 2]
    pairs: Array  # [analyses, PAIRS, 3]


def make_example(seed: int, index: int) -> Example:
    is_merlin = index % 2 == 0
    program = Program(random.Random(f"pre-training {seed} {index}"), is_merlin)
    source = Source(Path("generated.c"), program.text.encode())
    setting = Setting("merlin-2021.1" if is_merlin else "vitis-2021.1")
    with exports.open_space(source, setting) as space:
        view = exports.View(space)
        slots = view.slots([program.design() for _ in range(DESIGNS)])
    pairs = analyses.sample_pairs(view.graph, np.random.default_rng([seed, index]), PAIRS)
    return Example(view.graph, slots, pairs)


def generate(count: int, seed: int, workers: int) -> list[Example]:
    if count * HELD_OUT < 1:
        raise ValueError(f"pre-training needs at least {1 / HELD_OUT:.0f} programs")
    return dataset.in_parallel(functools.partial(make_example, seed), range(count), workers)


class Pretrainer(Descent):
    """Trains a network's encoders, and scores them on programs held out. A subclass gives
    `answers`."""

    def __init__(
        self,
        network: AnyNetwork,
        heads: nn.Module,
        examples: Sequence[Example],
        recipe: Recipe,
        device: str,
        copies: int = 1,
    ) -> None:
        super().__init__(
            nn.ModuleDict({"encoder": network.encoder, "heads": heads}).to(device), recipe
        )
        self.network, self.config = network, network.config
        graphs = [example.graph for example in examples]
        slots = [example.slots for example in examples] if self.config.pragmas else None
        is_held_out = np.arange(len(examples)) < int(HELD_OUT * len(examples))
        tickets = [
            strata(graphs, 1.0 * is_in, recipe.kernels) for is_in in (~is_held_out, is_held_out)
        ]
        self.rack = Rack(self.config, graphs, slots, self.device, np.stack(tickets), copies)
        self.identify(self.config, stage=type(self).__name__)
        self.scores: dict[str, float] = {}

    def describe_scores(self) -> str:
        return ", ".join(f"{task} {score:.3f}" for task, score in self.scores.items())

    def answers(self, drawn: Tensor, batch: Gathered) -> dict[str, Answers]:
        raise NotImplementedError

    def ask(self) -> dict[str, Answers]:
        drawn, designs = self.rack.draw(self.random), None
        if self.config.pragmas:
            first = torch.randint(
                DESIGNS, (len(drawn), 1), generator=self.random, device=self.device
            )
            designs = (first + torch.arange(self.rack.copies, device=self.device)) % DESIGNS
        return self.answers(drawn, self.rack.gather(drawn, designs))

    def losses(self) -> dict[str, Tensor]:
        return {
            task: WEIGHTS.get(task, 1.0) * answers.loss(FOCUS * (task in analyses.TASKS))
            for task, answers in self.ask().items()
        }

    @torch.no_grad()
    def finish(self) -> None:
        """Sets the scores, and leaves the network on the CPU."""
        self.wait()
        self.rack.use(1)
        found = defaultdict(list)
        for _ in range(SCORED_BATCHES):
            for task, answers in self.ask().items():
                found[task].append(vars(answers).values())
        for task, parts in found.items():
            is_f1 = task in analyses.TASKS
            joined = Answers(*map(torch.cat, zip(*parts, strict=True)))
            self.scores[f"{task} {'F1' if is_f1 else 'accuracy'}"] = joined.score(is_f1)
        self.network.cpu().requires_grad_(True)


class Reading(Pretrainer):
    """The four analyses for a graph encoder, masked tokens for a transformer, and ProgSG's
    alignments for both together, which alone teach the summaries."""

    def __init__(
        self, network: AnyNetwork, examples: Sequence[Example], recipe: Recipe, device: str
    ) -> None:
        config, width = network.config, network.config.encoder_width
        self.heads = nn.ModuleDict()
        if config.has(Part.GRAPH):
            self.heads.update({task: PairHead(width) for task in analyses.TASKS})
        if config.has(Part.SOURCE):
            self.heads["tokens"] = nn.Linear(width, config.blank + 1 + len(config.extra_words))
        if config.has(Part.GRAPH | Part.SOURCE) and not config.has(Part.QUERIES):
            self.heads["alignment"] = Alignment(width, apart=1)
        super().__init__(network, self.heads, examples, recipe, device)
        pairs = np.stack([example.pairs for example in examples])
        if not config.has(Part.BLOCKS):  # the regions' block nodes, which come first, are left out
            pairs[..., :2] -= np.array([len(e.graph.heads) for e in examples])[:, None, None, None]
        self.pairs = self.rack.store([pairs])

    def answers(self, drawn: Tensor, batch: Gathered) -> dict[str, Answers]:
        text, found = batch.inputs.text, {}
        is_masked = (self.uniform(*text.words.shape) < MASKED) & (text.words != self.config.blank)
        masked = replace(
            text,
            words=text.words.masked_fill(is_masked, self.config.blank),
            magnitudes=text.magnitudes * ~is_masked,
        )
        states = self.network.encoder.states(replace(batch.inputs, text=masked), tokens=True)
        for index, task in enumerate(analyses.TASKS if self.config.has(Part.GRAPH) else ()):
            first, second, holds = self.pairs[drawn, index].unbind(2)
            ends = (
                states.nodes.index_select(0, (end + batch.first_nodes[:, None]).flatten())
                for end in (first, second)
            )
            found[task] = Answers(self.heads[task](*ends), holds.flatten(), holds.flatten() >= 0)
        if "tokens" in self.heads:
            logits = self.heads["tokens"](states.tokens[:, 1:].flatten(0, 1))
            counted = is_masked & batch.is_real(text.owners)[:, None]
            found["tokens"] = Answers(logits, text.words.flatten(), counted.flatten())
        if "alignment" in self.heads:
            found |= self.heads["alignment"](states, batch, self.random)
        return found


class Bridging(Pretrainer):
    """MORPH's contrast and matching, on a frozen graph encoder. Where the encoders read pragmas, a
    batch has two designs of each program, which only those tell apart."""

    def __init__(
        self,
        network: AnyNetwork,
        examples: Sequence[Example],
        recipe: Recipe,
        device: str,
        trained: Sequence[str],
    ) -> None:
        """trained names the encoders' tensors that are not random."""
        freeze_graph(network.encoder, trained)
        self.representation = Representation(network.config.encoder_width)
        copies = 2 if network.config.pragmas else 1
        super().__init__(network, self.representation, examples, recipe, device, copies)

    def answers(self, drawn: Tensor, batch: Gathered) -> dict[str, Answers]:
        return self.representation.forward(self.network.encoder, batch)
