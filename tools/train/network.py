"""ProgSG-fast: the design stage on top of the encoders, and its checkpoints.

tools/src/model/stage.h is the same computation in C.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import torch
from config import Config, library_names
from encoders import Block, Encoder, normalise
from exports import COSTS, Graph
from safetensors import safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.nn import functional

FAILURE, SPREAD, OUTPUTS = COSTS, COSTS + 1, COSTS + 2
PADDING = 128  # oneDNN compiles a bfloat16 product for each new shape, so shapes must recur


@dataclass
class Designs:
    """Designs of one kernel for one target."""

    folded: Tensor  # [rows, width], from Network.fold
    relations: Tensor  # [rows, rows], from relation_matrix
    features: Tensor  # [designs, rows, features]
    costs: Tensor  # [designs, rows, COSTS]


@dataclass
class Prediction:
    """One entry a design."""

    totals: Tensor  # [designs, COSTS], before the physical lower bounds
    log_valid: Tensor
    spread: Tensor  # the expected absolute error of log cycles
    penalty: Tensor  # the mean square of the rows' log corrections


def relation_matrix(config: Config, graph: Graph) -> Tensor:
    """The kind of relation from each row to each other; one past the last kind is none."""
    row, source, kind = torch.from_numpy(graph.relations).long().T
    rows = int(row[-1]) + 1
    return torch.full((rows, rows), len(config.relations)).index_put((row, source), kind)


def attend_rows(projected: Tensor, bias: Tensor) -> Tensor:
    """projected is [designs * rows, 3 * width] and bias [heads, rows, rows]."""
    heads, rows, _ = map(int, bias.shape)
    size = int(projected.shape[1]) // (3 * heads)
    by_head = projected.view(-1, rows, 3, heads, size).permute(2, 0, 3, 1, 4)
    query, key, value = by_head.to(torch.float32, memory_format=torch.contiguous_format).unbind()
    weights = torch.add(bias, query @ key.transpose(2, 3), alpha=size**-0.5).softmax(-1)
    return (weights @ value).transpose(1, 2).reshape(-1, heads * size)


class DesignLayer(Block):
    def __init__(self, config: Config) -> None:
        super().__init__(config.width, config.hidden, config.heads)
        self.relations = nn.Parameter(torch.randn(len(config.relations), config.heads))

    def forward(self, x: Tensor, relations: list[Tensor], sizes: list[int]) -> Tensor:
        """x has sizes[i] rows for the kernel with relations[i], and then sizes[-1] of padding."""
        *parts, _ = self.project(normalise(x)).split(sizes)
        biases = functional.pad(self.relations.T, (0, 1), value=-1e9)
        with torch.autocast("cpu", enabled=False):  # small products are slower in bfloat16
            attended = [
                attend_rows(part, biases.index_select(1, kinds.flatten()).view(-1, *kinds.shape))
                for part, kinds in zip(parts, relations, strict=True)
            ]
        if sizes[-1]:
            attended.append(x.new_zeros(sizes[-1], x.shape[1]))
        return self.finish(x, torch.cat(attended))


class Network(nn.Module):
    bound: Tensor  # no log correction is larger
    seed_costs: Tensor  # added to every row's costs, so that a correction can raise a zero
    interval: Tensor  # log half-width of the 80% interval: [0] * spread, plus [1] if extrapolated

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.encoder = Encoder(config)
        self.context = nn.Linear(3 * config.encoder_width, config.width)
        self.fixed = nn.Linear(len(config.fixed_features), config.width)
        self.input = nn.Linear(len(config.features), config.width)
        self.layers = nn.ModuleList(DesignLayer(config) for _ in range(config.layers))
        self.readout = nn.Linear(config.width, OUTPUTS)
        self.register_buffer("bound", torch.tensor([6.0]))
        self.register_buffer("seed_costs", torch.tensor([0.0, 16.0, 16.0, 0.0, 0.0625]))
        self.register_buffer("interval", torch.tensor([1.6, 0.4]))
        with torch.no_grad():
            for zeroed in (self.context.weight, self.readout.weight, self.readout.bias):
                zeroed.zero_()
            self.readout.bias[FAILURE] = -6.0
            self.readout.bias[SPREAD] = -1.0

    @torch.no_grad()
    def calibrate(self, power: float, width: float) -> None:
        """After training: raises spreads to a power, and makes the interval a multiple of them."""
        self.readout.weight[SPREAD] *= power
        self.readout.bias[SPREAD] *= power
        self.interval[0] = width

    def fold(self, fixed: Tensor, encoded: Tensor | None) -> Tensor:
        """What all designs of a kernel share. None stands for encoders whose output is zero."""
        context = self.context.bias if encoded is None else self.context(encoded)
        shared: Tensor = self.fixed(fixed) + context
        return shared

    def forward(self, batch: list[Designs], bfloat16: bool = False) -> Prediction:
        inputs = [(self.input(part.features) + part.folded).flatten(0, 1) for part in batch]
        sizes = [int(part.shape[0]) for part in inputs]
        sizes.append(-sum(sizes) % PADDING if bfloat16 else 0)
        if sizes[-1]:
            inputs.append(torch.zeros(sizes[-1], self.config.width))
        x = torch.cat(inputs)
        with torch.autocast("cpu", enabled=bfloat16):
            for layer in self.layers:
                x = layer(x, [part.relations for part in batch], sizes)
        costs = torch.cat([part.costs.flatten(0, 1) for part in batch])
        terms = self.row_terms(self.readout(normalise(x[: costs.shape[0]])), costs)
        means, sums = [], []
        for part, rows in zip(batch, terms.split(sizes[:-1]), strict=True):
            sums.append(rows.view(-1, part.relations.shape[0], terms.shape[1]).sum(1))
            means.append(sums[-1][:, -1] / part.relations.shape[0])
        totals, failure, spread, _ = torch.cat(sums).split([COSTS, 1, 1, 1], dim=1)
        log_spread = spread[:, 0] / totals[:, 0].detach().clamp(min=1)
        return Prediction(totals, -failure[:, 0], log_spread.exp(), torch.cat(means))

    def row_terms(self, outputs: Tensor, costs: Tensor) -> Tensor:
        """What each row adds to its design: its corrected costs, minus the log of its chance not
        to fail, its log spread weighted by its cycles, and its penalty."""
        bounded = outputs * (1 + (outputs / self.bound).square()).rsqrt()
        corrections, _, log_spread = bounded.split([COSTS, 1, 1], dim=1)
        corrected = (costs + self.seed_costs) * corrections.exp()
        terms = [
            corrected,
            functional.softplus(outputs[:, FAILURE:SPREAD]),
            corrected[:, :1].detach() * log_spread,
            corrections.square().mean(1, keepdim=True),
        ]
        return torch.cat(terms, dim=1)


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
