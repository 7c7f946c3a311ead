"""Checks that the C library and PyTorch compute the same network, on designs of the data.

    parity.py DATA                    random weights, which exercise every layer
    parity.py DATA CHECKPOINT         trained ones; also compares the int8 blob's total RMSE

A difference is that of log cycles and log counts, or of p_valid. Needs `make -C tools all library`.
"""

import argparse
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import corpus
import dataset
import exports
import metrics
import numpy as np
import splits
import torch
from config import Config
from dataset import Group
from evaluate import by_model
from exports import progsg
from inference import predict
from labels import Array
from metrics import Scored
from network import Network, load_checkpoint, save_checkpoint
from train import TARGETS

CONVERT = Path(__file__).resolve().parents[1] / "build" / "progsg-convert"
FLOAT_TOLERANCE = 1e-4
INT8_COST = 0.02  # of the total RMSE
DESIGNS = 20  # of each group


def random_network(dimensions: list[str]) -> Network:
    """Each dimension is NAME=N."""
    sizes = {name: int(size) for name, size in (text.split("=") for text in dimensions)}
    torch.manual_seed(0)
    network = Network(Config.for_library(TARGETS, **sizes))
    with torch.no_grad():
        for parameter in (network.context.weight, network.readout.weight, network.encoder.gates):
            parameter.normal_(std=0.5 * parameter.shape[1] ** -0.5)
    return network


def convert(checkpoint: Path, blob: Path, *options: str) -> Path:
    subprocess.run([CONVERT, *options, checkpoint, blob], check=True)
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


def interval_difference(network: Network, ours: Scored, theirs: Scored) -> float:
    """Of the upper ends, which the library raises by a known step when it extrapolates."""
    assert ours.interval is not None and theirs.interval is not None
    gap = np.log(theirs.interval[:, 1] / ours.interval[:, 1])
    return float(np.minimum(abs(gap), abs(gap - float(network.interval[1]))).max())


def check_floats(checkpoint: Path, groups: list[Group], folder: Path) -> bool:
    network = load_checkpoint(checkpoint)
    whole = convert(checkpoint, folder / "float.bin", "--float")
    bare = convert(checkpoint, folder / "bare.bin", "--float", "--no-encoders")
    forms = {
        "SIMD": (progsg.Model(whole), True),
        "portable": (progsg.Model(whole, portable=True), True),
        "no encoders": (progsg.Model(bare), False),
    }
    worst = dict.fromkeys(forms, 0.0)
    for group in groups:
        chosen = np.random.default_rng(0).permutation(len(group.keys))[:DESIGNS]
        exact = with_exact_features(group, chosen)
        for name, (model, encoders) in forms.items():
            ours, theirs = (
                predict(network, exact, chosen, encoders)[0],
                by_model(model, group, chosen),
            )
            gaps = difference(group, ours, theirs), interval_difference(network, ours, theirs)
            worst[name] = float(np.max([worst[name], *gaps]))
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
        "--dimensions", nargs="+", default=[], metavar="NAME=N", help="of the random network"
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
