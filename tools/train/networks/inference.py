"""Runs a network on designs of the data, and finishes its outputs as the library does."""

import numpy as np
import torch
from torch import Tensor

from bridge import exports
from bridge.dataset import Group
from data.labels import Array
from networks.inputs import Shelf
from networks.network import AnyNetwork, DecodedNetwork
from networks.readout import Prediction
from networks.stage import Designs, relation_matrix
from scoring.estimates import scored
from scoring.metrics import Scored

ROWS_AT_ONCE = 4096


def shelve(network: AnyNetwork, group: Group) -> Shelf:
    slots = [exports.design_slots(group)] if network.config.reads_designs else None
    return Shelf(network.config, [group.graph], slots, network.bound.device)


def run_network(
    network: AnyNetwork, group: Group, designs: Array, shelf: Shelf, encoders: bool
) -> Prediction:
    def tensor(array: Array) -> Tensor:
        return torch.from_numpy(array).float().to(shelf.device)

    fixed, is_each = tensor(group.fixed), network.config.reads_designs
    batch = shelf.batch(np.zeros_like(designs), designs) if is_each else shelf.batch([0])
    if isinstance(network, DecodedNetwork):
        return network.forward(batch, fixed[0])
    encoded = network.encoder(batch).unflatten(0, (batch.count, -1)) if encoders else None
    relations = relation_matrix(group.graph).to(shelf.device)
    features, costs = tensor(group.features[designs]), tensor(group.costs[designs])
    return network.forward(Designs(network.fold(fixed, encoded), relations, features, costs))


@torch.no_grad()
def predict(
    network: AnyNetwork, group: Group, chosen: Array, encoders: bool = True
) -> tuple[Scored, Array]:
    """The estimates, and their spreads. The interval is that of a design on measured ground."""
    shelf, parts = shelve(network, group), []
    for designs in np.array_split(
        chosen, min(len(chosen), 1 + len(chosen) * len(group.fixed) // ROWS_AT_ONCE)
    ):
        out = run_network(network, group, designs, shelf, encoders)
        parts.append(torch.column_stack([out.totals, out.log_valid.exp(), out.spread]))
    outputs = torch.cat(parts).cpu().double().numpy()
    least, spread = group.least[chosen], outputs[:, -1]
    result = scored(group, chosen, np.maximum(outputs[:, :-2], least), outputs[:, -2])
    factor = np.exp(float(network.interval[0]) * spread)
    low = np.maximum(result.predicted / factor, np.maximum(least[:, 0], 1))
    result.interval = np.column_stack([low, result.predicted * factor])
    return result, spread
