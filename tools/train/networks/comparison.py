"""How far the C library's estimates are from PyTorch's, and random networks to measure that on."""

from dataclasses import replace

import numpy as np
import torch

from bridge import exports, progsg
from bridge.dataset import Group
from data.labels import TARGETS, Array
from networks.config import Config
from networks.inference import predict
from networks.network import AnyNetwork, make_network
from scoring.estimates import by_model
from scoring.metrics import Scored

FLOAT_TOLERANCE = 1e-4


def random_network(dimensions: list[str]) -> AnyNetwork:
    """Each dimension is NAME=VALUE, as in the metadata. No layer is zero or all but deaf."""
    stated = dict(text.split("=") for text in dimensions)
    metadata = Config.for_library(TARGETS).to_metadata()
    if unknown := stated.keys() - metadata.keys():
        raise ValueError(f"a network has no {', '.join(sorted(unknown))}")
    torch.manual_seed(0)
    network = make_network(Config.from_metadata(metadata | stated))
    with torch.no_grad():
        for name, parameter in network.named_parameters():
            if name in ("context.weight", "readout.weight", "encoder.gates"):
                parameter.normal_(std=0.5 * parameter.shape[1] ** -0.5)
            elif name.startswith("decoders."):
                parameter.mul_(2)
    return network


def with_exact_features(group: Group, chosen: Array) -> Group:
    """Training keeps features in float16, and the library does not round them."""
    features = np.zeros((len(group.keys), *group.features.shape[1:]), np.float32)
    features[chosen] = np.concatenate(
        [
            exports.View(space).plan(keys, features=True, precision=np.float32).features
            for space, keys in exports.spaces(group, chosen)
        ]
    )
    return replace(group, features=features)


def difference(group: Group, ours: Scored, theirs: Scored) -> float:
    def figures(result: Scored) -> Array:
        counts = result.predicted_util * group.capacity
        return np.column_stack([np.log(result.predicted), np.log1p(counts), result.p_valid])

    return float(np.abs(figures(ours) - figures(theirs)).max())


def interval_difference(network: AnyNetwork, ours: Scored, theirs: Scored) -> float:
    """Of the upper ends, which the library raises by a known step when it extrapolates."""
    assert ours.interval is not None and theirs.interval is not None
    gap = np.log(theirs.interval[:, 1] / ours.interval[:, 1])
    return float(np.minimum(abs(gap), abs(gap - float(network.interval[1]))).max())


def estimate_difference(
    network: AnyNetwork, model: progsg.Model, group: Group, chosen: Array, encoders: bool = True
) -> float:
    ours = predict(network, with_exact_features(group, chosen), chosen, encoders)[0]
    theirs = by_model(model, group, chosen)
    return float(
        np.max([difference(group, ours, theirs), interval_difference(network, ours, theirs)])
    )
