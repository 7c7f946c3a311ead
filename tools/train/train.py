"""Trains a network and writes a float16 checkpoint, which progsg-convert turns into a blob.

    train.py DATA out.safetensors --encoders pretrained.safetensors --minutes 45
    train.py DATA fold0.safetensors --minutes 10 --holdout 0 gnosis
    train.py DATA paper.safetensors --encoders out.safetensors --minutes 45 --pragmas --decoders
    train.py DATA untrained.safetensors --steps 0      the flow rules alone; reads no data

It reads the labels of training designs alone.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from bridge import dataset, weak
from commands import options, runs, script
from data.files import check_place
from data.labels import TARGETS
from learning.recipe import SET_WEIGHTS
from learning.sampling import Bank
from networks.network import save_checkpoint

FOLDS = [str(fold) for fold in script.FOLDS]


def read_arguments(words: Sequence[str] | None = None) -> argparse.Namespace:
    parser = script.make_parser(__doc__)
    add = parser.add_argument
    add("output", type=Path, help="the checkpoint to write")
    add("--holdout", nargs="+", choices=[*FOLDS, "gnosis"], default=[], help="kernels to leave out")
    add(
        "--cross-validate",
        action="store_true",
        help="also train OUTPUT.foldN without each fold; fold 0's lacks the gnosis hold-out too",
    )
    options.add_training(parser)
    return parser.parse_args(words)


def load_bank(arguments: argparse.Namespace) -> Bank:
    set_weights = dict(arguments.sets or SET_WEIGHTS)
    groups = dataset.load(arguments.data, list(set_weights), workers=arguments.threads)
    is_taught = arguments.lesson_share and arguments.generated_share and not arguments.decoders
    count = arguments.programs if is_taught else 0
    weights = runs.group_weights(groups, set_weights)
    groups += weak.generate(weights, count, arguments.seed, arguments.threads)
    return Bank(groups, arguments.device)


def train(arguments: argparse.Namespace) -> None:
    output: Path = arguments.output
    check_place(output)
    runs.prepare_torch(arguments.threads)
    if arguments.steps == 0:
        save_checkpoint(runs.new_network(arguments, TARGETS), output)
        return
    holdouts = {output: arguments.holdout}
    for fold in FOLDS if arguments.cross_validate else ():
        left_out = [*arguments.holdout, fold, *["gnosis"] * (fold == FOLDS[0])]
        holdouts[output.with_suffix(f".fold{fold}{output.suffix}")] = left_out
    bank = load_bank(arguments)
    trainers = {path: runs.make_trainer(arguments, bank, some) for path, some in holdouts.items()}
    runs.train_and_save(trainers, arguments)


if __name__ == "__main__":
    script.run(train, read_arguments())
