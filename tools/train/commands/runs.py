"""Makes the networks and trainers that the options describe, and runs them to their checkpoints."""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import torch
from torch import Tensor

from bridge.dataset import Group
from commands.options import DIMENSIONS, recipe_of
from data import splits
from data.labels import TARGETS
from learning import descent
from learning.fitting import Course, DecoderFitter, StageFitter
from learning.pretrainer import Bridging, Example, Pretrainer, Reading
from learning.recipe import SET_WEIGHTS
from learning.sampling import Bank
from learning.trainer import Trainer
from networks.config import Config, Part
from networks.encoders import Encoder
from networks.network import (
    AnyNetwork,
    DecodedNetwork,
    make_network,
    read_checkpoint,
    save_checkpoint,
)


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
    stored = read_checkpoint(arguments.encoders).tensors if arguments.encoders else {}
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


def pretraining_stages(
    arguments: argparse.Namespace, examples: Sequence[Example]
) -> Iterator[Pretrainer]:
    """Each is to be finished before the next is asked for."""
    network, recipe = new_network(arguments, TARGETS), recipe_of(arguments)
    is_morph, trained = network.config.has(Part.QUERIES), list(starting_tensors(arguments))
    if not (is_morph and trained):
        yield Reading(network, examples, recipe, arguments.device)
        trained = list(network.encoder.state_dict())
    if is_morph:
        yield Bridging(network, examples, recipe, arguments.device, trained)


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
