"""Checks that the C library and PyTorch compute the same network, on designs of the data.

    parity.py DATA                    random weights, which exercise every layer
    parity.py DATA CHECKPOINT         trained ones; also compares the int8 blob's total RMSE
    parity.py DATA --dimensions variant=morph3 pragmas=true decoders=true

A difference is that of log cycles and log counts, or of p_valid. Needs `make -C tools all library`.
"""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from bridge import dataset, progsg
from bridge.converter import convert
from bridge.dataset import Group
from commands import script
from data import corpus, splits
from networks.comparison import FLOAT_TOLERANCE, estimate_difference, random_network
from networks.network import load_any_checkpoint, save_checkpoint
from scoring import metrics
from scoring.estimates import by_model

INT8_COST = 0.02  # of the total RMSE
DESIGNS = 20  # of each group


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
        figures = (
            metrics.summarise([by_model(model, g, some) for g, some in chosen if len(some)])
            for model in models
        )
        exact, rounded = (some["total"] for some in figures)
        print(f"int8, {name}: total {rounded:.4f}, float {exact:.4f} ({rounded / exact - 1:+.2%})")
        passed &= rounded <= exact * (1 + INT8_COST)
    return passed


def read_arguments(words: Sequence[str] | None = None) -> argparse.Namespace:
    parser = script.make_parser(__doc__)
    parser.add_argument("checkpoint", type=Path, nargs="?")
    parser.add_argument("--sets", nargs="+", choices=corpus.SETS, default=["v21", "hlsyn-vitis"])
    script.add_kernels(parser)
    parser.add_argument(
        "--dimensions", nargs="+", default=[], metavar="NAME=VALUE", help="of the random network"
    )
    return parser.parse_args(words)


def parity(arguments: argparse.Namespace) -> bool:
    torch.set_num_threads(1)
    groups = dataset.load(arguments.data, arguments.sets, arguments.kernels)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.checkpoint:
            checks = check_floats, check_int8  # the second needs the first's blob
            return all([check(arguments.checkpoint, groups, folder) for check in checks])
        checkpoint = folder / "random.safetensors"
        # A short reach makes the exchange skip chunks even in small kernels.
        save_checkpoint(random_network(["reach=2", *arguments.dimensions]), checkpoint)
        return check_floats(checkpoint, groups, folder)


if __name__ == "__main__":
    script.run(parity, read_arguments())
