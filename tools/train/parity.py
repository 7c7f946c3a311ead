"""Checks that the C library and PyTorch compute the same network, on designs of the data.

    parity.py DATA                    random weights, which exercise every layer
    parity.py DATA CHECKPOINT         trained ones; also compares the int8 blob's total RMSE
    parity.py DATA --dimensions variant=morph3 pragmas=true decoders=true

A difference is that of log cycles and log counts, or of p_valid. Needs `make -C tools all library`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from bridge import dataset, exports, progsg
from bridge.dataset import Group
from data import corpus, splits
from data.labels import Array
from evaluate import by_model
from networks.config import Config
from networks.inference import predict
from networks.network import AnyNetwork, load_any_checkpoint, make_network, save_checkpoint
from scoring import metrics
from scoring.metrics import Scored
from train import TARGETS

TOOLS = Path(os.environ.get("PROGSG_TOOLS") or Path(__file__).resolve().parents[1] / "build")
FLOAT_TOLERANCE = 1e-4
INT8_COST = 0.02  # of the total RMSE
DESIGNS = 20  # of each group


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


def convert(checkpoint: Path, blob: Path, *options: str) -> Path:
    subprocess.run([TOOLS / "progsg-convert", *options, checkpoint, blob], check=True)
    return blob


def with_exact_features(group: Group, chosen: Array) -> Group:
    """Training keeps features in float16, and the library does not round them."""
    features = np.zeros((len(group.keys), *group.features.shape[1:]), np.float32)
    parts = []
    for source, keys in group.runs(chosen):
        with exports.open_space(source, group.setting) as space:
            parts.append(exports.View(space).plan(keys, features=True, precision=np.float32))
    features[chosen] = np.concatenate([plans.features for plans in parts])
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


def check_floats(checkpoint: Path, groups: list[Group], folder: Path) -> bool:
    network = load_any_checkpoint(checkpoint)
    whole = convert(checkpoint, folder / "float.bin", "--float")
    forms = {
        "SIMD": (progsg.Model(whole), True),
        "portable": (progsg.Model(whole, portable=True), True),
    }
    if not network.config.decoders:
        bare = convert(checkpoint, folder / "bare.bin", "--float", "--no-encoders")
        forms["no encoders"] = progsg.Model(bare), False
    worst = dict.fromkeys(forms, 0.0)
    for group in groups:
        chosen = np.random.default_rng(0).permutation(len(group.keys))[:DESIGNS]
        for name, (model, encoders) in forms.items():
            gap = estimate_difference(network, model, group, chosen, encoders)
            worst[name] = float(np.max([worst[name], gap]))
    for name, found in worst.items():
        print(f"float, {name}: at most {found:.1e} from PyTorch, in {len(groups)} groups")
    return all(found <= FLOAT_TOLERANCE for found in worst.values())


def check_int8(checkpoint: Path, groups: list[Group], folder: Path) -> bool:
    whole = convert(checkpoint, folder / "int8.bin")
    models = progsg.Model(folder / "float.bin"), progsg.Model(whole)
    passed = True
    for name in dict.fromkeys(group.data_set for group in groups):
        chosen = [
            (g, np.flatnonzero(g.split == splits.VALIDATION)) for g in groups if g.data_set == name
        ]
        exact, rounded = (
            metrics.summarise([by_model(model, g, some) for g, some in chosen if len(some)])[
                "total"
            ]
            for model in models
        )
        print(f"int8, {name}: total {rounded:.4f}, float {exact:.4f} ({rounded / exact - 1:+.2%})")
        passed &= rounded <= exact * (1 + INT8_COST)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("checkpoint", type=Path, nargs="?")
    parser.add_argument("--sets", nargs="+", choices=corpus.SETS, default=["v21", "hlsyn-vitis"])
    parser.add_argument("--kernels", nargs="+", default=["*"], metavar="PATTERN")
    parser.add_argument(
        "--dimensions", nargs="+", default=[], metavar="NAME=VALUE", help="of the random network"
    )
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    groups = dataset.load(arguments.data, arguments.sets, arguments.kernels)
    if not groups:
        parser.error("no kernel is left by these options")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.checkpoint:
            checks = [
                check(arguments.checkpoint, groups, folder) for check in (check_floats, check_int8)
            ]
            return 0 if all(checks) else 1
        checkpoint = folder / "random.safetensors"
        # A short reach makes the exchange skip chunks even in small kernels.
        save_checkpoint(random_network(["reach=2", *arguments.dimensions]), checkpoint)
        return 0 if check_floats(checkpoint, groups, folder) else 1


if __name__ == "__main__":
    sys.exit(main())
