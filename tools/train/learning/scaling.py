"""Standardises a linear layer's inputs for training, which then goes much faster, and afterwards
folds that into the layer, so that the checkpoint takes the library's features as they are."""

import functools

import torch
from torch import Tensor, nn

from bridge.dataset import Group
from data import splits

DEVIATION_FLOOR = 0.15  # so that a rare feature is not magnified without limit


def moments(values: Tensor) -> Tensor:
    """The mean, mean square, least and greatest value of each input."""
    x = values.flatten(end_dim=-2).float()
    return torch.stack([x.mean(0), x.square().mean(0), x.amin(0), x.amax(0)])


@functools.cache
def feature_moments(group: Group, is_fixed: bool) -> Tensor:
    values = group.fixed if is_fixed else group.features[group.split == splits.TRAIN]
    return moments(torch.from_numpy(values))


class Standard:
    def __init__(self, layer: nn.Linear, found: Tensor) -> None:
        """found has the moments of several samples, which count alike whatever their sizes."""
        mean, square, low, high = found.to(layer.weight.device).unbind(1)
        self.layer, self.mean = layer, mean.mean(0)
        deviation = (square.mean(0) - self.mean.square()).clamp(min=0).sqrt()
        self.gain = 1 / (deviation + DEVIATION_FLOOR)
        self.varies = high.amax(0) > low.amin(0)
        self.varies_by_row = (high > low).any(0)

    def __call__(self, inputs: Tensor) -> Tensor:
        return (inputs - self.mean) * self.gain

    @torch.no_grad()
    def start(self) -> None:
        """Makes a new layer ignore the inputs that never vary."""
        self.layer.weight.mul_(self.varies)

    @torch.no_grad()
    def finish(self) -> None:
        self.layer.weight.copy_((self.layer.weight * self.gain).half())
        self.layer.bias.sub_((self.layer.weight * self.mean).sum(1))


class Scaling(Standard):
    """Of the groups' features."""

    def __init__(self, layer: nn.Linear, groups: list[Group], is_fixed: bool) -> None:
        super().__init__(layer, torch.stack([feature_moments(group, is_fixed) for group in groups]))
