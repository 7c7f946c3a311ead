"""Whole networks, with a design stage or decoders on top of encoders, and their checkpoints."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import save
from torch import Tensor

from bridge.dataset import Group
from networks.config import Config, library_names
from networks.decoders import Decoders
from networks.encoders import Encoder
from networks.inputs import Inputs, Shelf
from networks.stage import Prediction, Stage

PROGRAMS_AT_ONCE = 64


class Network(Stage):
    def __init__(self, config: Config) -> None:
        if config.decoders:
            raise ValueError("this network has decoders, and no design stage")
        super().__init__(config)
        self.encoder = Encoder(config)


class DecodedNetwork(Decoders):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.encoder = Encoder(config)

    def forward(self, batch: Inputs, fixed: Tensor) -> Prediction:
        return self.decode(self.pool(self.encoder(batch), batch), fixed)


AnyNetwork = Network | DecodedNetwork


def make_network(config: Config) -> AnyNetwork:
    return DecodedNetwork(config) if config.decoders else Network(config)


@torch.no_grad()
def encode_all(network: Network, groups: Sequence[Group]) -> Tensor:
    """The encoders' output for every row of the groups, in order, on the network's device."""
    shelf = Shelf(network.config, [group.graph for group in groups], device=network.bound.device)
    parts = np.array_split(np.arange(len(groups)), -(-len(groups) // PROGRAMS_AT_ONCE))
    return torch.cat([network.encoder(shelf.batch(part)) for part in parts])


def write_atomically(path: Path, data: bytes) -> None:
    partial = path.with_name(path.name + ".partial")
    partial.write_bytes(data)
    partial.replace(path)


def save_checkpoint(network: AnyNetwork, path: Path) -> None:
    tensors = {name: tensor.half() for name, tensor in network.state_dict().items()}
    write_atomically(path, save(tensors, network.config.to_metadata()))


def load_any_checkpoint(path: Path) -> AnyNetwork:
    with safe_open(path, "pt") as file:
        config = Config.from_metadata(file.metadata())
        if config != replace(config, **library_names()):
            raise ValueError(f"{path} is for other rules or features than the library's")
        network = make_network(config)
        network.load_state_dict({name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
    return network


def load_checkpoint(path: Path) -> Network:
    network = load_any_checkpoint(path)
    if not isinstance(network, Network):
        raise ValueError(f"{path} has decoders, and no design stage")
    return network
