"""Pre-trains a variant's encoders on generated programs, for `train.py --encoders`.

    pretrain.py pretrained.safetensors --minutes 10
    pretrain.py morph.safetensors --minutes 10 --variant morph3
    pretrain.py morph.safetensors --minutes 5 --variant morph3 --encoders other.safetensors

The first stage asks for reachability, dominators, data dependence, liveness and masked tokens.
MORPH has a second, of the same length: contrast and matching, with the graph encoder frozen. Given
--encoders, MORPH takes its graph encoder from there and runs only the second.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import torch

from commands import options, runs, script
from data.files import check_place
from learning import pretrainer
from learning.pretrainer import Bridging


def read_arguments(words: Sequence[str] | None = None) -> argparse.Namespace:
    parser = script.make_parser(__doc__, reads_data=False)
    parser.add_argument("output", type=Path, help="the checkpoint to write")
    options.add_pretraining(parser)
    return parser.parse_args(words)


def pretrain(arguments: argparse.Namespace) -> None:
    output: Path = arguments.output
    check_place(output)
    if arguments.steps == 0:
        raise ValueError("give a length above zero")
    if arguments.resume:
        state = torch.load(f"{output}.resume", map_location="cpu", weights_only=True)
        if state["identity"].get("stage") == Bridging.__name__:  # a first stage has left OUTPUT
            arguments.encoders = arguments.encoders or output
    runs.prepare_torch(arguments.threads)
    examples = pretrainer.generate(arguments.programs, arguments.seed, arguments.threads)
    for stage in runs.pretraining_stages(arguments, examples):
        runs.train_and_save({output: stage}, arguments)
        arguments.resume = False
        print(f"held out: {stage.describe_scores()}", flush=True)


if __name__ == "__main__":
    script.run(pretrain, read_arguments())
