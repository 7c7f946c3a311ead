"""What encoders are asked besides labels: ProgSG's pairs and alignments, and MORPH's contrast and
matching. Each objective gives answers, and its weights never reach a checkpoint."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from learning.racks import Gathered
from networks.encoders import Encoder, States

TEMPERATURE = 0.1  # of the contrast's cosines
GRAPH_SIDE = re.compile(r"node_|magnitude|gates|pragmas\.|(joint\.\d+\.)?graph\.")


@dataclass
class Answers:
    logits: Tensor  # [questions, classes]
    truth: Tensor  # [questions]
    counted: Tensor  # [questions] bool

    def loss(self, focus: float = 0.0) -> Tensor:
        """Cross-entropy; with a focus, the focal loss of that exponent."""
        right = self.logits.log_softmax(1).gather(1, self.truth[:, None])[:, 0]
        each = -right * (-right.expm1()) ** focus if focus else -right
        return mean_where(each, self.counted)

    def score(self, is_f1: bool) -> float:
        """The accuracy, or the F1 of class 1."""
        given, truth = self.logits.argmax(1)[self.counted], self.truth[self.counted]
        if is_f1:
            return float(2 * (given * truth).sum() / (given + truth).sum().clamp(min=1))
        return float((given == truth).float().mean())


def mean_where(values: Tensor, counted: Tensor) -> Tensor:
    return (values * counted).sum() / counted.sum().clamp(min=1)


def tell_apart(true: Tensor, false: Tensor, counted: Tensor) -> Answers:
    """From the logits of true pairs, and of as many false ones."""
    ones = torch.ones_like(counted, dtype=torch.long)
    return Answers(torch.cat([true, false]), torch.cat([ones, 0 * ones]), counted.repeat(2))


def freeze_graph(encoder: Encoder, trained: Collection[str]) -> None:
    """Freezes those of the graph encoder's tensors that are named as trained."""
    for name, parameter in encoder.named_parameters():
        if GRAPH_SIDE.match(name) and name in trained:
            parameter.requires_grad_(False)


class PairHead(nn.Module):
    """A two-layer MLP that says whether two vectors belong together."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.up, self.down = nn.Linear(2 * width, 4 * width), nn.Linear(4 * width, 2)

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        logits: Tensor = self.down(self.up(torch.cat([first, second], dim=1)).relu())
        return logits


class Alignment(nn.Module):
    """Fine: a node and its own token, against another node's token in the same program.
    Coarse: a graph summary and its source's, against that of the program `apart` places away."""

    def __init__(self, width: int, apart: int) -> None:
        super().__init__()
        self.fine, self.coarse, self.apart = PairHead(width), PairHead(width), apart

    def forward(
        self, states: States, batch: Gathered, random: torch.Generator
    ) -> dict[str, Answers]:
        """states must have every token."""
        nodes, tokens = batch.inputs.nodes, states.tokens[:, 1:].flatten(0, 1)
        owners = nodes.owners.clamp(max=len(batch.first_nodes) - 1)
        drawn = torch.randint(2**30, owners.shape, generator=random, device=owners.device)
        others = nodes.tokens[batch.first_nodes[owners] + drawn % batch.node_counts[owners]]
        own, other = (
            self.fine(states.nodes, tokens.index_select(0, some)) for some in (nodes.tokens, others)
        )
        graph, source = states.graph[:-1], states.source[:-1]
        true, false = self.coarse(graph, source), self.coarse(graph, source.roll(self.apart, 0))
        return {
            "fine": tell_apart(own, other, batch.is_real(nodes.owners) & (others != nodes.tokens)),
            "coarse": tell_apart(true, false, torch.ones_like(batch.first_nodes, dtype=torch.bool)),
        }


class Representation(nn.Module):
    """MORPH's first stage. Contrast: each graph picks its text among the batch's, and each text its
    graph, by the closest query, while queries and text cannot see each other. Matching: the queries
    see a text, and say whether it is their graph's or the next program's."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.queries, self.text = nn.Linear(width, width), nn.Linear(width, width)
        self.match = nn.Linear(width, 2)

    def forward(self, encoder: Encoder, batch: Gathered) -> dict[str, Answers]:
        inputs, count = batch.inputs, batch.inputs.count - 1
        states = encoder.states(inputs, unimodal=True)
        queries = functional.normalize(self.queries(states.queries[:-1]), dim=-1)
        texts = functional.normalize(self.text(states.source[:-1]), dim=-1)
        closeness = (queries @ texts.T).amax(1) / TEMPERATURE
        own = torch.arange(count, device=closeness.device)

        owners = inputs.text.owners
        moved = torch.where(batch.is_real(owners), (owners + 1) % count, owners)
        true, false = (
            self.match(encoder.read_with_queries(states.nodes, some)[0][:-1]).mean(1)
            for some in (inputs, replace(inputs, text=replace(inputs.text, owners=moved)))
        )
        every = own >= 0
        return {
            "contrast": Answers(
                torch.cat([closeness, closeness.T]), own.repeat(2), every.repeat(2)
            ),
            "matching": tell_apart(true, false, every),
        }
