"""What the design stage and the decoders have in common: their outputs."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from bridge.exports import COSTS
from data.labels import Array

FAILURE, SPREAD, OUTPUTS = COSTS, COSTS + 1, COSTS + 2


@dataclass
class Prediction:
    """One entry a design, in any leading shape."""

    totals: Tensor  # [..., COSTS], before the physical lower bounds
    log_valid: Tensor
    spread: Tensor  # the expected absolute error of log cycles
    penalty: Tensor  # the mean square of the rows' log corrections

    @classmethod
    def from_sums(cls, sums: Tensor, rows: Tensor | int) -> "Prediction":
        """From the sums of each design's row terms."""
        totals, failure, spread, penalty = sums.split([COSTS, 1, 1, 1], dim=-1)
        log_spread = spread[..., 0] / totals[..., 0].detach().clamp(min=1)
        return cls(totals, -failure[..., 0], log_spread.exp(), penalty[..., 0] / rows)

    def __getitem__(self, chosen: slice | Array) -> "Prediction":
        return Prediction(**{name: tensor[chosen] for name, tensor in vars(self).items()})


class Readout(nn.Module):
    readout: nn.Linear  # the last layer, of OUTPUTS rows
    bound: Tensor  # no logarithm that it gives is larger
    interval: Tensor  # log half-width of the 80% interval: [0] * spread, plus [1] if extrapolated

    def __init__(self, bound: float) -> None:
        super().__init__()
        self.register_buffer("bound", torch.tensor([bound]))
        self.register_buffer("interval", torch.tensor([1.6, 0.4]))

    def bounded(self, outputs: Tensor) -> Tensor:
        return outputs * (1 + (outputs / self.bound).square()).rsqrt()

    @torch.no_grad()
    def calibrate(self, power: float, width: float) -> None:
        """After training: raises spreads to a power, and makes the interval a multiple of them."""
        self.readout.weight[SPREAD] *= power
        self.readout.bias[SPREAD] *= power
        self.interval[0] = width
