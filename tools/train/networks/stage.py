"""The design stage: attention among a design's rows, each of which corrects its own costs.

tools/src/model/stage.h is the same computation in C.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from bridge.exports import COSTS, Graph, vocabulary
from networks.config import Config
from networks.encoders import Block, normalise
from networks.readout import FAILURE, OUTPUTS, SPREAD, Prediction, Readout

UNRELATED = -1e4  # the attention bias between rows that have no relation


@dataclass
class Designs:
    """Designs of one kernel for one target."""

    folded: Tensor  # [rows, width] or [designs, rows, width], from Stage.fold
    relations: Tensor  # [rows, rows], from relation_matrix
    features: Tensor  # [designs, rows, features]
    costs: Tensor  # [designs, rows, COSTS]


def relation_matrix(graph: Graph) -> Tensor:
    """The kind of relation from each row to each other; one past the last kind is none."""
    row, source, kind = torch.from_numpy(graph.relations).long().T
    rows = int(row[-1]) + 1
    return torch.full((rows, rows), len(vocabulary().relation_names)).index_put((row, source), kind)


class DesignLayer(Block):
    def __init__(self, config: Config) -> None:
        super().__init__(config.width, config.hidden, config.heads)
        self.relations = nn.Parameter(torch.randn(len(config.relations), config.heads))

    def forward(self, x: Tensor, bias: Tensor) -> Tensor:
        """x is [kernels, sheets, rows, width] and bias [kernels, 1, heads, rows, rows]."""
        kernels, sheets, rows, width = map(int, x.shape)
        size = width // self.heads
        projected = self.project(normalise(x)).view(kernels, sheets, rows, 3, self.heads, size)
        by_head = projected.permute(3, 0, 1, 4, 2, 5)
        query, key, value = by_head.to(x.dtype, memory_format=torch.contiguous_format).unbind()
        with torch.autocast("cpu", enabled=False):  # small products are slower in bfloat16
            scores = torch.add(bias, query @ key.transpose(3, 4), alpha=size**-0.5)
            attended = scores.softmax(-1) @ value
        return self.finish(x, attended.transpose(2, 3).flatten(3))


class Recall(nn.Module):
    """Room for what is particular to a kernel, at no cost for each design."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.up = nn.Linear(3 * config.encoder_width, config.recall)
        self.down = nn.Linear(config.recall, config.width)

    def forward(self, encoded: Tensor) -> Tensor:
        recalled: Tensor = self.down(self.up(encoded).relu())
        return recalled


class Stage(Readout):
    seed_costs: Tensor  # added to every row's costs, so that a correction can raise a zero

    def __init__(self, config: Config) -> None:
        super().__init__(bound=6.0)
        self.config = config
        self.context = nn.Linear(3 * config.encoder_width, config.width)
        self.recall = Recall(config) if config.recall else None
        self.fixed = nn.Linear(len(config.fixed_features), config.width)
        self.input = nn.Linear(len(config.features), config.width)
        self.layers = nn.ModuleList(DesignLayer(config) for _ in range(config.layers))
        self.readout = nn.Linear(config.width, OUTPUTS)
        self.register_buffer("seed_costs", torch.tensor([0.0, 16.0, 16.0, 0.0, 0.0625]))
        with torch.no_grad():
            for zeroed in (self.context.weight, self.readout.weight, self.readout.bias):
                zeroed.zero_()
            self.readout.bias[FAILURE] = -6.0
            self.readout.bias[SPREAD] = -1.0

    def fold(self, fixed: Tensor, encoded: Tensor | None) -> Tensor:
        """What all designs of a kernel share. None stands for encoders whose output is zero."""
        if encoded is None:
            encoded = fixed.new_zeros(self.context.in_features)
        shared: Tensor = self.fixed(fixed) + self.context(encoded)
        return shared + self.recall(encoded) if self.recall else shared

    def biases(self, relations: Tensor) -> tuple[Tensor, ...]:
        """Each layer's, from [kernels, rows, rows]. It is a product and not a look-up, whose
        gradient would be millions of additions to a few addresses."""
        table = torch.cat([layer.get_parameter("relations") for layer in self.layers], dim=1)
        table = functional.pad(table.T, (0, 1), value=UNRELATED)
        kinds = torch.arange(table.shape[1], dtype=relations.dtype, device=relations.device)
        chosen = (relations.flatten(1)[:, None] == kinds[:, None]).float()
        kernels, rows, _ = map(int, relations.shape)
        found = torch.bmm(table.expand(kernels, -1, -1), chosen)
        return found.view(kernels, 1, len(self.layers), -1, rows, rows).unbind(2)

    def terms(self, x: Tensor, relations: Tensor, costs: Tensor, bfloat16: bool = False) -> Tensor:
        """What each row adds to its design: its corrected costs, minus the log of its chance not
        to fail, its log spread weighted by its cycles, and its penalty.

        x, from the input layer, is [kernels, sheets, rows, width]. A sheet holds one design, or
        several that the relations keep apart."""
        biases = self.biases(relations)
        with torch.autocast("cpu", enabled=bfloat16):
            for layer, bias in zip(self.layers, biases, strict=True):
                x = layer(x, bias)
        outputs = self.readout(normalise(x))
        bounded = self.bounded(outputs)
        corrections, _, log_spread = bounded.split([COSTS, 1, 1], dim=-1)
        corrected = (costs + self.seed_costs) * corrections.exp()
        terms = [
            corrected,
            functional.softplus(outputs[..., FAILURE:SPREAD]),
            corrected[..., :1].detach() * log_spread,
            corrections.square().mean(-1, keepdim=True),
        ]
        return torch.cat(terms, dim=-1)

    def forward(self, designs: Designs) -> Prediction:
        x = self.input(designs.features) + designs.folded
        terms = self.terms(x[None], designs.relations[None], designs.costs[None])
        return Prediction.from_sums(terms[0].sum(1), int(designs.relations.shape[0]))
