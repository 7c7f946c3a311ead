"""Two fusions that the papers compare with, on ProgSG-CA's encoders. The library runs neither."""

from dataclasses import replace

import torch
from torch import Tensor, nn

from networks.config import Config
from networks.encoders import Encoder, States, mean_by, normalise, sum_by
from networks.inputs import Inputs


class WeightedEncoder(Encoder):
    """A learned weighted sum of a row's block and the two summaries, in place of all three."""

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.shares = nn.Parameter(torch.zeros(3, 1))

    def states(self, batch: Inputs, tokens: bool = False, unimodal: bool = False) -> States:
        states = super().states(batch, tokens, unimodal)
        fused = (states.rows(batch).unflatten(1, (3, -1)) * self.shares.softmax(0)).sum(1)
        nothing = torch.zeros_like(states.graph)
        return replace(states, blocks=fused, graph=nothing, source=nothing)


class GreaseEncoder(Encoder):
    """As in GreaseLM, one node and one token of each program meet in an MLP after each layer: the
    kernel's block node, and the mean of the chunks' summary tokens."""

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        both = 2 * config.encoder_width
        self.mixers = nn.ModuleList(
            nn.Sequential(nn.Linear(both, both), nn.ReLU(), nn.Linear(both, both))
            for _ in range(config.joint_layers)
        )

    def exchange(
        self, index: int, nodes: Tensor, chunks: Tensor, batch: Inputs
    ) -> tuple[Tensor, Tensor]:
        is_kernel = (batch.nodes.words == self.config.node_words.index("kernel"))[:, None]
        node = sum_by(nodes * is_kernel, batch.nodes.owners, batch.count)
        token = mean_by(chunks[:, 0], batch.text.owners, batch.count)
        mixed = self.mixers[index](torch.cat([normalise(node), normalise(token)], dim=1))
        to_node, to_token = mixed.chunk(2, dim=1)
        nodes = nodes + to_node.index_select(0, batch.nodes.owners) * is_kernel
        summaries = chunks[:, 0] + to_token.index_select(0, batch.text.owners)
        return nodes, torch.cat([summaries[:, None], chunks[:, 1:]], dim=1)
