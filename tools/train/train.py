"""Trains a network and writes a float16 checkpoint, which progsg-convert turns into a blob.

    train.py DATA out.safetensors --encoders pretrained.safetensors --minutes 45
    train.py DATA fold0.safetensors --minutes 10 --holdout 0 gnosis
    train.py DATA paper.safetensors --encoders out.safetensors --minutes 45 --pragmas --decoders
    train.py DATA untrained.safetensors --steps 0      the flow rules alone; reads no data

It reads the labels of training designs alone.
"""

import argparse
import sys
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, fields
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from bridge import dataset, progsg, weak
from bridge.dataset import Group
from data import corpus, splits
from learning import descent
from learning.fitting import Course, DecoderFitter, StageFitter
from learning.pretrainer import Pretrainer
from learning.recipe import SET_WEIGHTS, Recipe
from learning.sampling import Bank
from learning.trainer import Trainer
from networks.config import Config
from networks.encoders import Encoder
from networks.network import AnyNetwork, DecodedNetwork, make_network, save_checkpoint

TARGETS = ("merlin-2018.3", "merlin-2020.2", "merlin-2021.1", "vitis-2021.1", "vitis-2025.1")
DIMENSIONS = [field for field in fields(Config) if field.default is not MISSING]
FOLDS = [str(fold) for fold in range(len(splits.FOLDS))]


def weighted_set(text: str) -> tuple[str, float]:
    name, _, weight = text.partition("=")
    if name not in corpus.SETS or not float(weight or 1) > 0:
        sets = ", ".join(corpus.SETS)
        raise argparse.ArgumentTypeError(f"give one of {sets}, with any weight above zero")
    return name, float(weight or SET_WEIGHTS[name])


def add_run_options(parser: argparse.ArgumentParser) -> None:
    """The length of a run, where it runs, and its recipe."""
    add = parser.add_argument
    length = parser.add_mutually_exclusive_group(required=True)
    length.add_argument("--minutes", type=float, help="train for this long")
    length.add_argument("--steps", type=int, help="or for this many steps, which is repeatable")
    add("--resume", action="store_true", help="go on from OUTPUT.resume, with the same options")
    add("--device", default="cpu", help="such as cuda (%(default)s)")
    add("--threads", type=int, default=1)
    for field in fields(Recipe):
        name, text = "--" + field.name.replace("_", "-"), f"{field.metadata['help']} (%(default)s)"
        if isinstance(field.default, bool):
            add(name, action=argparse.BooleanOptionalAction, default=field.default, help=text)
        else:
            add(name, type=type(field.default), default=field.default, metavar="N", help=text)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("data", type=Path, help="the folder that holds hlsyn, gnosis and the other data sets")
    add("output", type=Path, help="the checkpoint to write")
    add("--learn-encoders", action="store_true", help="implied by --pragmas and --decoders")
    add("--sets", nargs="+", type=weighted_set, metavar="SET[=WEIGHT]", help=f"({SET_WEIGHTS})")
    add("--in-turn", action="store_true", help="one set after another, for its weight's share")
    add("--holdout", nargs="+", choices=[*FOLDS, "gnosis"], default=[], help="kernels to leave out")
    add(
        "--cross-validate",
        action="store_true",
        help="also train OUTPUT.foldN without each fold; fold 0's lacks the gnosis hold-out too",
    )
    add_run_options(parser)
    add_network_options(parser)
    return parser


def add_network_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--encoders", type=Path, metavar="CHECKPOINT", help="to take them from; else random")
    for field in DIMENSIONS:
        name, text = "--" + field.name.replace("_", "-"), "see networks/config.py (%(default)s)"
        if isinstance(field.default, bool):
            add(name, action=argparse.BooleanOptionalAction, default=field.default, help=text)
        else:
            add(name, type=type(field.default), default=field.default, help=text)


def recipe_of(arguments: argparse.Namespace) -> Recipe:
    return Recipe(**{field.name: getattr(arguments, field.name) for field in fields(Recipe)})


def prepare_torch(threads: int) -> None:
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    torch.backends.cuda.matmul.allow_tf32 = True


def group_weights(
    groups: Sequence[Group], set_weights: Mapping[str, float], holdout: Sequence[str] = ()
) -> dict[Group, float]:
    """The groups that train, each with its data set's weight."""
    return {
        group: set_weights[group.data_set]
        for group in groups
        if group.data_set in set_weights
        and str(group.fold) not in holdout
        and not (group.held_out and "gnosis" in holdout)
        and (group.split == splits.TRAIN).any()
    }


def starting_tensors(arguments: argparse.Namespace) -> dict[str, Tensor]:
    stored = load_file(arguments.encoders) if arguments.encoders else {}
    return {n.removeprefix("encoder."): t for n, t in stored.items() if n.startswith("encoder.")}


def new_network(
    arguments: argparse.Namespace, targets: Sequence[str], fusion: type[Encoder] | None = None
) -> AnyNetwork:
    torch.manual_seed(arguments.seed)
    dimensions = {field.name: getattr(arguments, field.name) for field in DIMENSIONS}
    network = make_network(Config.for_library(tuple(sorted(set(targets))), **dimensions))
    if fusion:
        network.encoder = fusion(network.config)
    if arguments.encoders:
        stored = starting_tensors(arguments)
        for name, tensor in network.encoder.state_dict().items():
            found = stored.get(name)
            if found is not None and found.shape != tensor.shape:
                raise ValueError(f"{arguments.encoders} has other dimensions: see encoder.{name}")
            tensor.copy_(tensor if found is None else found)
    return network


def load_bank(arguments: argparse.Namespace) -> Bank:
    set_weights = dict(arguments.sets or SET_WEIGHTS)
    groups = dataset.load(arguments.data, list(set_weights), workers=arguments.threads)
    is_taught = arguments.lesson_share and arguments.generated_share and not arguments.decoders
    count = arguments.programs if is_taught else 0
    weights = group_weights(groups, set_weights)
    groups += weak.generate(weights, count, arguments.seed, arguments.threads)
    return Bank(groups, arguments.device)


def make_trainer(
    arguments: argparse.Namespace,
    bank: Bank,
    holdout: Sequence[str],
    fusion: type[Encoder] | None = None,
) -> Trainer | DecoderFitter:
    set_weights = dict(arguments.sets or SET_WEIGHTS)
    weights = group_weights(bank.groups, set_weights, holdout)
    if not weights:
        raise ValueError("no design is left to train on")
    network = new_network(arguments, [group.setting.target for group in weights], fusion)
    recipe = recipe_of(arguments)
    course = Course(starting_tensors(arguments), set_weights if arguments.in_turn else {})
    if isinstance(network, DecodedNetwork):
        return DecoderFitter(network, bank, weights, recipe, course)
    if arguments.learn_encoders or arguments.pragmas:
        return StageFitter(network, bank, weights, recipe, course)
    if arguments.in_turn:
        raise ValueError("--in-turn needs --learn-encoders, --pragmas or --decoders")
    return Trainer(network, bank, weights, recipe)


def train_and_save(
    trainers: Mapping[Path, Trainer | DecoderFitter | Pretrainer], arguments: argparse.Namespace
) -> None:
    """Trains them side by side, and writes each one's checkpoint."""
    states = {path.with_name(path.name + ".resume"): one for path, one in trainers.items()}
    if arguments.resume:
        for state, trainer in states.items():
            trainer.restore(state)
    for progress in descent.run(list(trainers.values()), arguments.steps, arguments.minutes):
        for state, trainer in states.items():
            print(f"{progress:4.0%}  {state.stem}  {trainer.report()}", flush=True)
            trainer.save(state)
    for path, trainer in trainers.items():
        trainer.finish()
        save_checkpoint(trainer.network, path)
    for state in states:
        state.unlink(missing_ok=True)


def train(arguments: argparse.Namespace) -> None:
    output: Path = arguments.output
    if not output.parent.is_dir():
        raise ValueError(f"there is no folder {output.parent}")
    prepare_torch(arguments.threads)
    if not (arguments.steps or arguments.minutes):
        save_checkpoint(new_network(arguments, TARGETS), output)
        return
    holdouts = {output: arguments.holdout}
    for fold in FOLDS if arguments.cross_validate else ():
        left_out = [*arguments.holdout, fold, *["gnosis"] * (fold == FOLDS[0])]
        holdouts[output.with_suffix(f".fold{fold}{output.suffix}")] = left_out
    bank = load_bank(arguments)
    trainers = {path: make_trainer(arguments, bank, some) for path, some in holdouts.items()}
    train_and_save(trainers, arguments)


if __name__ == "__main__":
    try:
        train(make_parser().parse_args())
    except (progsg.Error, ValueError, OSError) as error:
        print(f"train.py: {error}", file=sys.stderr)
        sys.exit(2)
