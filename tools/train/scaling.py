"""Standardises a linear layer's inputs for training, which then goes much faster, and afterwards
folds that into the layer, so that the checkpoint takes the library's features as they are."""

from collections.abc import Iterable

import torch
from labels import Array
from torch import Tensor, nn

DEVIATION_FLOOR = 0.15  # so that a rare feature is not magnified without limit


class Scaling:
    def __init__(self, samples: Iterable[Array]) -> None:
        """Each sample is [..., inputs], and all count alike whatever their sizes."""
        moments = []
        for sample in samples:
            x = torch.from_numpy(sample).flatten(end_dim=-2).float()
            moments.append(torch.stack([x.mean(0), x.square().mean(0), x.amin(0), x.amax(0)]))
        mean, square, low, high = torch.stack(moments).unbind(1)
        self.mean = mean.mean(0)
        deviation = (square.mean(0) - self.mean.square()).clamp(min=0).sqrt()
        # An input that never varies teaches nothing, and is ignored.
        self.gain = (high.amax(0) > low.amin(0)) / (deviation + DEVIATION_FLOOR)

    def __call__(self, inputs: Array) -> Tensor:
        return (torch.from_numpy(inputs).float() - self.mean) * self.gain

    @torch.no_grad()
    def fold_into(self, layer: nn.Linear) -> None:
        layer.weight.copy_((layer.weight * self.gain).half())
        layer.bias.sub_(layer.weight @ self.mean)
