"""The papers' decoders: an MLP for each target, on the encoders' pooled output.

Two more give the odds of failing and the spread. tools/src/model/decoders.h is the same in C.
"""

import itertools

import torch
from torch import Tensor, nn
from torch.nn import functional

from bridge.exports import COSTS
from networks.config import Config
from networks.encoders import mean_by
from networks.inputs import Inputs
from networks.readout import FAILURE, OUTPUTS, SPREAD, Prediction, Readout


def hidden_widths(config: Config) -> list[int]:
    return [max(16, (config.decoder_width >> i) // 16 * 16) for i in range(config.decoder_layers)]


class Decoders(Readout):
    """A layer holds those of all the MLPs, one's rows after another's."""

    typical: Tensor  # the log costs that zero stands for

    def __init__(self, config: Config) -> None:
        super().__init__(bound=16.0)
        self.config = config
        widths = [3 * config.encoder_width, *hidden_widths(config)]
        self.fixed = nn.Linear(len(config.fixed_features), widths[0])
        self.hidden = [nn.Linear(a, OUTPUTS * b) for a, b in itertools.pairwise(widths)]
        self.decoders = nn.ModuleList(self.hidden)
        self.readout = nn.Linear(widths[-1], OUTPUTS)
        self.register_buffer("typical", torch.tensor([12.5, 11.0, 11.0, 4.5, 5.5]))

    def pool(self, encoded: Tensor, batch: Inputs) -> Tensor:
        """[programs, 3 * width]: the mean block, the graph summary and the source summary."""
        return mean_by(encoded, batch.row_owners, batch.count)

    def decode(self, pooled: Tensor, fixed: Tensor) -> Prediction:
        """fixed is [programs, fixed features]: those of the kernel's row, which name the target."""
        x = (pooled + self.fixed(fixed)).expand(OUTPUTS, -1, -1)
        for layer in self.hidden:
            weight = layer.weight.view(OUTPUTS, -1, layer.in_features)
            x = functional.elu(torch.baddbmm(layer.bias.view(OUTPUTS, 1, -1), x, weight.mT))
        outputs = (x * self.readout.weight[:, None]).sum(2).T + self.readout.bias
        bounded = self.bounded(outputs)
        log_valid = -functional.softplus(outputs[:, FAILURE])
        totals = (bounded[:, :COSTS] + self.typical).exp()
        return Prediction(totals, log_valid, bounded[:, SPREAD].exp(), torch.zeros_like(log_valid))
