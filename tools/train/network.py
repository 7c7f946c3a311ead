"""The whole network, a design stage on top of encoders, and its checkpoints."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from config import Config, library_names
from dataset import Group
from encoders import Encoder, make_program
from safetensors import safe_open
from safetensors.torch import save
from stage import Stage
from torch import Tensor


class Network(Stage):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.encoder = Encoder(config)


@torch.no_grad()
def encode_all(network: Network, groups: Sequence[Group]) -> Tensor:
    """The encoders' output for every row of the groups, in order, on the network's device."""
    programs = (make_program(network.config, group.graph) for group in groups)
    return torch.cat([network.encoder(program) for program in programs])


def write_atomically(path: Path, data: bytes) -> None:
    partial = path.with_name(path.name + ".partial")
    partial.write_bytes(data)
    partial.replace(path)


def save_checkpoint(network: Network, path: Path) -> None:
    tensors = {name: tensor.half() for name, tensor in network.state_dict().items()}
    write_atomically(path, save(tensors, network.config.to_metadata()))


def load_checkpoint(path: Path) -> Network:
    with safe_open(path, "pt") as file:
        config = Config.from_metadata(file.metadata())
        if config != replace(config, **library_names()):
            raise ValueError(f"{path} is for other rules or features than the library's")
        network = Network(config)
        network.load_state_dict({name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
    return network
