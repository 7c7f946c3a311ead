"""Trains ProgSG-fast and writes a float16 checkpoint, which progsg-convert turns into a blob.

    train.py DATA out.safetensors --minutes 45
    train.py DATA fold0.safetensors --minutes 10 --holdout 0 gnosis
    train.py DATA untrained.safetensors --steps 0      the flow rules alone; reads no data

It never reads a test design's label, but for those of kernels that are held out.
"""

import argparse
import sys
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, fields
from pathlib import Path

import corpus
import dataset
import metrics
import numpy as np
import splits
import torch
import weak
from config import Config
from dataset import Group
from evaluate import print_table
from exports import progsg
from inference import predict
from labels import Array
from network import Network, save_checkpoint
from recipe import SET_WEIGHTS, Recipe
from trainer import Trainer

TARGETS = ("merlin-2018.3", "merlin-2020.2", "merlin-2021.1", "vitis-2021.1", "vitis-2025.1")
DIMENSIONS = [field for field in fields(Config) if field.default is not MISSING]
REPORT_SECONDS = 20
SCORED_DESIGNS = 300  # of a group, at most
COVERAGE = 0.8


def weighted_set(text: str) -> tuple[str, float]:
    name, _, weight = text.partition("=")
    if name not in corpus.SETS or not float(weight or 1) > 0:
        sets = ", ".join(corpus.SETS)
        raise argparse.ArgumentTypeError(f"give one of {sets}, with any weight above zero")
    return name, float(weight or SET_WEIGHTS[name])


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("data", type=Path, help="the folder that holds hlsyn, gnosis and the other data sets")
    add("output", type=Path, help="the checkpoint to write")
    length = parser.add_mutually_exclusive_group(required=True)
    length.add_argument("--minutes", type=float, help="train for this long")
    length.add_argument("--steps", type=int, help="or for this many steps, which is repeatable")
    add("--resume", action="store_true", help="go on from OUTPUT.resume, with the same options")
    add("--sets", nargs="+", type=weighted_set, metavar="SET[=WEIGHT]", help=f"({SET_WEIGHTS})")
    folds = [*map(str, range(len(splits.FOLDS))), "gnosis"]
    add("--holdout", nargs="+", choices=folds, default=[], help="kernels to leave out and score")
    add("--threads", type=int, default=1)
    for field in fields(Recipe):
        name, text = "--" + field.name.replace("_", "-"), f"{field.metadata['help']} (%(default)s)"
        if isinstance(field.default, bool):
            add(name, action=argparse.BooleanOptionalAction, default=field.default, help=text)
        else:
            add(name, type=type(field.default), default=field.default, metavar="N", help=text)
    for field in DIMENSIONS:
        name = "--" + field.name.replace("_", "-")
        add(name, type=int, default=field.default, metavar="N", help="see config.py (%(default)s)")
    return parser.parse_args()


def run(trainer: Trainer, arguments: argparse.Namespace, state: Path) -> None:
    def progress() -> float:
        if arguments.steps:
            return float(trainer.steps / arguments.steps)
        return float(trainer.seconds / (60 * arguments.minutes))

    recent: list[dict[str, float]] = []
    reported, start = trainer.seconds, time.monotonic() - trainer.seconds
    while progress() < 1:
        recent.append(trainer.step(progress()))
        trainer.seconds = time.monotonic() - start
        if trainer.seconds - reported < REPORT_SECONDS and progress() < 1:
            continue
        means = "".join(f"  {name} {np.mean([r[name] for r in recent]):.4f}" for name in recent[0])
        speed = len(recent) / (trainer.seconds - reported)
        print(f"{min(progress(), 1):4.0%}  step {trainer.steps}  {speed:.1f}/s{means}", flush=True)
        trainer.save(state)
        recent, reported = [], trainer.seconds
    trainer.finish()


def designs_to_score(groups: Sequence[Group], seen: bool) -> list[tuple[Group, Array]]:
    """The validation designs of kernels that trained, and any designs of the others."""
    random = np.random.default_rng(0)
    allowed = (np.flatnonzero((group.split == splits.VALIDATION) | (not seen)) for group in groups)
    return [
        (group, random.permutation(chosen)[:SCORED_DESIGNS])
        for group, chosen in zip(groups, allowed, strict=True)
        if len(chosen)
    ]


def interval_factor(
    network: Network, groups: Sequence[Group], set_weights: Mapping[str, float]
) -> float:
    """The multiple of the spread that holds 80% of the errors, each data set with its weight."""
    ratios: dict[str, list[float]] = defaultdict(list)
    for group, chosen in designs_to_score(groups, seen=False):
        timed = chosen[group.has_latency[chosen]]
        if len(timed):
            result, spread = predict(network, group, timed)
            ratios[group.data_set] += list(abs(np.log(result.predicted / result.cycles)) / spread)
    if not ratios:
        raise ValueError("no design is left to calibrate the interval on")
    weights = [
        np.full(len(found), set_weights[name] / len(found)) for name, found in ratios.items()
    ]
    pooled = np.concatenate(list(ratios.values()))
    return float(
        np.quantile(pooled, COVERAGE, weights=np.concatenate(weights), method="inverted_cdf")
    )


def report(network: Network, seen: Sequence[Group], unseen: Sequence[Group]) -> None:
    rows = []
    for title, groups in (("validation", seen), ("held out", unseen)):
        results = defaultdict(list)
        for group, chosen in designs_to_score(groups, groups is seen):
            for encoders, note in ((True, ""), (False, ", no encoders")):
                name = f"{group.data_set:<12}{title}{note}"
                results[name].append(predict(network, group, chosen, encoders)[0])
        rows += [(name, metrics.summarise(scored)) for name, scored in results.items()]
    print_table(rows)


def train(arguments: argparse.Namespace) -> None:
    recipe = Recipe(**{field.name: getattr(arguments, field.name) for field in fields(Recipe)})
    dimensions = {field.name: getattr(arguments, field.name) for field in DIMENSIONS}
    if not arguments.output.parent.is_dir():
        raise ValueError(f"there is no folder {arguments.output.parent}")
    torch.set_num_threads(arguments.threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(recipe.seed)
    if not (arguments.steps or arguments.minutes):
        save_checkpoint(Network(Config.for_library(TARGETS, **dimensions)), arguments.output)
        return

    set_weights = dict(arguments.sets or SET_WEIGHTS)
    groups = dataset.load(arguments.data, list(set_weights))
    holdout = arguments.holdout
    unseen = [g for g in groups if str(g.fold) in holdout or (g.held_out and "gnosis" in holdout)]
    seen = [g for g in groups if g not in unseen and (g.split == splits.TRAIN).any()]
    targets = tuple(sorted({group.setting.target for group in seen}))
    network = Network(Config.for_library(targets, **dimensions))
    count = recipe.weak_programs if recipe.weak_share else 0
    generated = weak.generate(seen, set_weights, count, recipe.seed)
    weight = sum(set_weights.values()) * recipe.weak_share / (1 - recipe.weak_share)
    trainer = Trainer(network, seen + generated, recipe, {**set_weights, weak.NAME: weight})
    state = arguments.output.with_name(arguments.output.name + ".resume")
    if arguments.resume:
        trainer.restore(state)
    size = sum(parameter.numel() for parameter in network.parameters())
    print(f"{size} parameters, {len(seen)} groups of designs, {len(unseen)} held out", flush=True)
    run(trainer, arguments, state)

    network.calibrate(recipe.spread_power, recipe.interval)
    network.half().float()  # as the checkpoint will hold it
    save_checkpoint(network, arguments.output)
    state.unlink()
    report(network, seen, unseen)
    if unseen:
        wanted = interval_factor(network, unseen, set_weights)
        print(f"--interval {wanted:.2f} would cover {COVERAGE:.0%} of the held-out designs")


if __name__ == "__main__":
    try:
        train(read_arguments())
    except (progsg.Error, ValueError, OSError) as error:
        print(f"train.py: {error}", file=sys.stderr)
        sys.exit(2)
