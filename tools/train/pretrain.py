"""Pre-trains a variant's encoders on generated programs, for `train.py --encoders`.

    pretrain.py pretrained.safetensors --minutes 10
    pretrain.py morph.safetensors --minutes 10 --variant morph3
    pretrain.py morph.safetensors --minutes 5 --variant morph3 --encoders other.safetensors

The first stage asks for reachability, dominators, data dependence, liveness and masked tokens.
MORPH has a second, of the same length: contrast and matching, with the graph encoder frozen. Given
--encoders, MORPH takes its graph encoder from there and runs only the second.
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch

import train
from bridge import progsg
from learning import pretrainer
from learning.pretrainer import Bridging, Example, Pretrainer, Reading
from networks.config import Part


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("output", type=Path, help="the checkpoint to write")
    train.add_network_options(parser)
    train.add_run_options(parser)
    parser.set_defaults(encoder_rate=2.0, kernels=32)
    return parser


def stages(arguments: argparse.Namespace, examples: Sequence[Example]) -> Iterator[Pretrainer]:
    """Each is to be finished before the next is asked for."""
    network, recipe = train.new_network(arguments, train.TARGETS), train.recipe_of(arguments)
    is_morph, trained = network.config.has(Part.QUERIES), list(train.starting_tensors(arguments))
    if not (is_morph and trained):
        yield Reading(network, examples, recipe, arguments.device)
        trained = list(network.encoder.state_dict())
    if is_morph:
        yield Bridging(network, examples, recipe, arguments.device, trained)


def describe(stage: Pretrainer) -> str:
    return ", ".join(f"{task} {score:.3f}" for task, score in stage.scores.items())


def pretrain(arguments: argparse.Namespace) -> None:
    output: Path = arguments.output
    if not output.parent.is_dir():
        raise ValueError(f"there is no folder {output.parent}")
    if not (arguments.steps or arguments.minutes or 0) > 0:
        raise ValueError("give a length above zero")
    if arguments.resume:
        state = torch.load(f"{output}.resume", map_location="cpu", weights_only=True)
        if state["identity"].get("stage") == Bridging.__name__:  # a first stage has left OUTPUT
            arguments.encoders = arguments.encoders or output
    train.prepare_torch(arguments.threads)
    examples = pretrainer.generate(arguments.programs, arguments.seed, arguments.threads)
    for stage in stages(arguments, examples):
        train.train_and_save({output: stage}, arguments)
        arguments.resume = False
        print(f"held out: {describe(stage)}", flush=True)


if __name__ == "__main__":
    try:
        pretrain(make_parser().parse_args())
    except (progsg.Error, ValueError, OSError) as error:
        print(f"pretrain.py: {error}", file=sys.stderr)
        sys.exit(2)
