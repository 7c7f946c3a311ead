"""The options of a training run: its length, its recipe, its network and its data."""

import argparse
from collections.abc import Callable, Collection
from dataclasses import MISSING, Field, fields
from pathlib import Path
from typing import Any

from commands import script
from data import corpus
from learning.recipe import SET_WEIGHTS, Recipe
from networks.config import Config

DIMENSIONS = [field for field in fields(Config) if field.default is not MISSING]
RECIPE = [field.name for field in fields(Recipe)]
PRETRAINING_RECIPE = ("seed", "kernels", "rate", "decay", "encoder_rate", "bfloat16", "programs")


def add_field(parser: argparse.ArgumentParser, field: Field[Any], text: str) -> None:
    kind: dict[str, Any] = {"type": type(field.default)}
    if isinstance(field.default, bool):
        kind = {"action": argparse.BooleanOptionalAction}
    elif not isinstance(field.default, str):
        kind["metavar"] = "N"
    name = "--" + field.name.replace("_", "-")
    parser.add_argument(name, default=field.default, help=f"{text} (%(default)s)", **kind)


def add_run(parser: argparse.ArgumentParser, recipe: Collection[str] = RECIPE) -> None:
    """The length of a run, where it runs, and the named fields of its recipe."""
    add = parser.add_argument
    length = parser.add_mutually_exclusive_group(required=True)
    length.add_argument("--minutes", type=script.positive, help="train for this long")
    length.add_argument("--steps", type=script.whole, help="or this many, which is repeatable")
    add("--resume", action="store_true", help="go on with a stopped run, given the same options")
    add("--device", default="cpu", help="such as cuda (%(default)s)")
    add("--threads", type=script.count, default=1)
    for field in fields(Recipe):
        if field.name in recipe:
            add_field(parser, field, field.metadata["help"])


def add_network(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoders", type=Path, metavar="CHECKPOINT", help="to take them from; else random"
    )
    for field in DIMENSIONS:
        add_field(parser, field, "see networks/config.py")


def weighted_set(text: str) -> tuple[str, float]:
    name, _, weight = text.partition("=")
    if name not in corpus.SETS or not float(weight or 1) > 0:
        sets = ", ".join(corpus.SETS)
        raise argparse.ArgumentTypeError(f"give one of {sets}, with any weight above zero")
    return name, float(weight or SET_WEIGHTS[name])


def add_training(parser: argparse.ArgumentParser) -> None:
    """All that runs.make_trainer reads."""
    add = parser.add_argument
    add("--learn-encoders", action="store_true", help="implied by --pragmas and --decoders")
    add("--sets", nargs="+", type=weighted_set, metavar="SET[=WEIGHT]", help=f"({SET_WEIGHTS})")
    add("--in-turn", action="store_true", help="one set after another, for its weight's share")
    add_run(parser)
    add_network(parser)


def add_pretraining(parser: argparse.ArgumentParser) -> None:
    """All that runs.pretraining_stages reads."""
    add_run(parser, PRETRAINING_RECIPE)
    add_network(parser)
    parser.set_defaults(encoder_rate=2.0, kernels=32)


def recipe_of(arguments: argparse.Namespace) -> Recipe:
    return Recipe(**{name: value for name, value in vars(arguments).items() if name in RECIPE})


def parse(
    add: Callable[[argparse.ArgumentParser], None], words: str, **defaults: object
) -> argparse.Namespace:
    """The options of a run that a program starts, and whose length it decides itself."""
    parser = argparse.ArgumentParser()
    add(parser)
    parser.set_defaults(**defaults)
    return parser.parse_args(["--steps", "1", *words.split()])
