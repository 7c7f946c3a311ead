"""Runs the network on designs of the data, and finishes its outputs as the library does."""

import numpy as np
import torch
from dataset import Group
from encoders import make_program
from evaluate import scored
from labels import Array
from metrics import Scored
from network import Network
from stage import Designs, relation_matrix

ROWS_AT_ONCE = 4096


@torch.no_grad()
def predict(
    network: Network, group: Group, chosen: Array, encoders: bool = True
) -> tuple[Scored, Array]:
    """The estimates, and their spreads. The interval is that of a design on measured ground."""
    encoded = network.encoder(make_program(network.config, group.graph)) if encoders else None
    folded = network.fold(torch.from_numpy(group.fixed), encoded)
    relations = relation_matrix(group.graph)
    parts = []
    for batch in np.array_split(
        chosen, min(len(chosen), 1 + len(chosen) * len(folded) // ROWS_AT_ONCE)
    ):
        features, costs = (
            torch.from_numpy(a[batch]).float() for a in (group.features, group.costs)
        )
        out = network(Designs(folded, relations, features, costs))
        parts.append(torch.column_stack([out.totals, out.log_valid.exp(), out.spread]))
    outputs = torch.cat(parts).double().numpy()
    least, spread = group.least[chosen], outputs[:, -1]
    result = scored(group, chosen, np.maximum(outputs[:, :-2], least), outputs[:, -2])
    factor = np.exp(float(network.interval[0]) * spread)
    low = np.maximum(result.predicted / factor, np.maximum(least[:, 0], 1))
    result.interval = np.column_stack([low, result.predicted * factor])
    return result, spread
