"""Whole networks, with a design stage or decoders on top of encoders, and their checkpoints."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from bridge.dataset import Group
from data.files import write_atomically
from networks.config import Config, library_names
from networks.decoders import Decoders
from networks.encoders import Encoder
from networks.inputs import Inputs, Shelf
from networks.readout import Prediction
from networks.stage import Stage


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
    return torch.cat([network.encoder(batch) for batch in shelf.batches()])


def save_checkpoint(network: AnyNetwork, path: Path) -> None:
    tensors = {name: tensor.half() for name, tensor in network.state_dict().items()}
    write_atomically(path, save(tensors, network.config.to_metadata()))


@dataclass
class Stored:
    metadata: dict[str, str]
    tensors: dict[str, Tensor]  # float32; a blob's vectors have one row


def read_checkpoint(path: Path) -> Stored:
    try:
        with safe_open(path, "pt") as file:
            tensors = {name: file.get_tensor(name).float() for name in file.keys()}  # noqa: SIM118
            return Stored(file.metadata() or {}, tensors)
    except SafetensorError as error:
        raise ValueError(f"{path} is no checkpoint (.safetensors), or is cut short") from error


def load_any_checkpoint(path: Path) -> AnyNetwork:
    stored = read_checkpoint(path)
    config = Config.from_metadata(stored.metadata)
    if config != replace(config, **library_names()):
        raise ValueError(f"{path} is for other rules or features than the library's")
    network = make_network(config)
    network.load_state_dict(stored.tensors)
    return network


def load_checkpoint(path: Path) -> Network:
    network = load_any_checkpoint(path)
    if not isinstance(network, Network):
        raise ValueError(f"{path} has decoders, and no design stage")
    return network
