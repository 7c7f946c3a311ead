"""Trains every variant equally briefly, and prints the ablation table as Markdown.

    ablate.py DATA FOLDER --minutes 5 --device cuda --threads 8
    ablate.py DATA FOLDER --steps 1000 --threads 4 --rows 'Paper form*'

All rows take equally many steps, of equally many labelled designs, without the kernels of one fold.
They are scored on v21: on the validation designs of the kernels that trained, and on all designs
of that fold. FOLDER keeps the pre-trained encoders and each row's result. With --resume it trains
the missing rows alone, for as many steps as the others had.

On a GPU, or with --minutes, rows train side by side. Otherwise --threads processes share them.
"""

import argparse
import fnmatch
import functools
import json
import multiprocessing
import re
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from bridge import dataset, weak
from bridge.dataset import Group
from commands import options, runs, script
from data import splits
from data.files import write_atomically
from data.labels import Array
from learning import descent, pretrainer
from learning.descent import Descent
from learning.recipe import SET_WEIGHTS
from learning.sampling import Bank
from networks.config import VARIANTS
from networks.encoders import Encoder
from networks.fusions import GreaseEncoder, WeightedEncoder
from networks.inference import predict
from networks.network import AnyNetwork, save_checkpoint
from scoring import metrics
from scoring.estimates import by_rules
from scoring.metrics import Scored

Job = TypeVar("Job")

SETS, SCORED_SET = ("v18", "v20", "v21"), "v21"
COLUMNS = {
    "known": ("latency", "total", "tau"),
    "unseen": ("latency", "total", "tau", "regret", "auc"),
}
FIRST_STEPS = descent.STEPS_BEFORE_RECORDING + 1
RULES = "Flow rules alone"
LABELS_ALONE = "--lesson-share 0 --disguise-share 0"
PAPER_FORM = "--pragmas --decoders"
NO_FURTHER_LOSSES = "--guide-weight 0 --fine-weight 0 --coarse-weight 0"
IN_TURN = "--in-turn --sets v18=10 v20=2 v21=4"  # in the proportions of ProgSG's epochs


@dataclass(frozen=True)
class Row:
    title: str
    options: str  # of train.py
    variant: str = "progsg"
    is_pretrained: bool = True
    fusion: type[Encoder] | None = None
    has_encoders: bool = True  # else their output is zero, as it is for a disguised kernel


def all_rows() -> Iterator[Row]:
    hidden = "--lesson-share 0 --disguise-share 1 --noise 0 --caution-weight 0 --recall 0"
    yield Row("Design stage alone", hidden, is_pretrained=False, has_encoders=False)
    yield Row("Design stage, progsg, frozen", LABELS_ALONE)
    yield Row("Design stage, progsg, frozen, with disguises and lessons", "")
    learning = f"{LABELS_ALONE} --learn-encoders"
    for form, words in (("Design stage", learning), ("Paper form", PAPER_FORM)):
        for variant in VARIANTS:
            yield Row(f"{form}, {variant}", words, variant)
            if words is learning or variant in ("harp", "progsg", "morph3"):
                yield Row(f"{form}, {variant}, no pre-training", words, variant, False)
        yield Row(f"{form}, progsg, no guide or alignment", f"{words} {NO_FURTHER_LOSSES}")
        yield Row(f"{form}, progsg, v21 alone", f"{words} --sets v21")
        yield Row(f"{form}, progsg, versions in turn", f"{words} {IN_TURN}")
    baseline = f"{PAPER_FORM} --fine-weight 0 --coarse-weight 0"
    for name, fusion in (("weighted", WeightedEncoder), ("GreaseLM-style", GreaseEncoder)):
        yield Row(f"Paper form, {name} fusion", baseline, "progsg-ca", fusion=fusion)
    yield Row("Design stage, progsg, pragmas in the tokens", f"{LABELS_ALONE} --pragmas")
    yield Row("Decoders, progsg, no pragmas in the tokens", "--decoders")


@contextmanager
def on_its_own(name: str) -> Iterator[None]:
    """A run that fails is reported and left out; the others go on."""
    try:
        yield
    except Exception:
        print(f"ablate.py: '{name}' failed\n{traceback.format_exc()}", file=sys.stderr, flush=True)


class Study:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments, self.folder = arguments, arguments.folder
        self.rows = [
            row
            for row in all_rows()
            if any(fnmatch.fnmatchcase(row.title, pattern) for pattern in arguments.rows)
        ]
        if not self.rows:
            raise ValueError("no row's title matches --rows")
        self.setup = {**asdict(options.recipe_of(arguments)), "fold": arguments.fold}
        self.folder.mkdir(parents=True, exist_ok=True)
        if any(self.folder.iterdir()) and not arguments.resume:
            raise ValueError(f"{self.folder} is not empty; give --resume, or name another folder")
        for path in self.folder.glob("*.json"):
            done = json.loads(path.read_text())
            steps = done["steps"] or arguments.steps
            if done["setup"] != self.setup or arguments.steps not in (None, steps):
                raise ValueError(f"{path} is from a run with other options; name another folder")
            arguments.steps = steps

    def result(self, title: str) -> Path:
        return Path(self.folder, re.sub(r"\W+", "-", title.lower()) + ".json")

    def pretrained(self, variant: str) -> Path:
        return Path(self.folder, f"{variant}.safetensors")

    def share_out(self, work: Callable[[Sequence[Job]], None], jobs: Sequence[Job]) -> None:
        """Forks, so that all processes read one copy of the data."""

        def one_by_one(some: Sequence[Job]) -> None:
            for job in some:
                work([job])

        if self.arguments.device != "cpu" or not self.arguments.steps:
            work(jobs)
            return
        count, fork = self.arguments.threads, multiprocessing.get_context("fork")
        workers = [fork.Process(target=one_by_one, args=(jobs[i::count],)) for i in range(count)]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()

    def descend(self, trainers: Sequence[Descent], share: float) -> None:
        steps, minutes = self.arguments.steps, self.arguments.minutes
        length = (max(1, round(share * steps)), None) if steps else (None, share * minutes)
        for progress in descent.run(trainers, *length) if trainers else ():
            first = trainers[0]
            text = f"{len(trainers)} side by side, {first.steps} steps in {first.seconds:.0f} s"
            print(f"{progress:4.0%}  {text}", file=sys.stderr, flush=True)

    def warm_up(self, run: Descent) -> None:
        """Takes the steps in which a run can fail, up to their recording."""
        run.advance(0, FIRST_STEPS)
        run.wait()

    def pretrain(self, examples: Sequence[pretrainer.Example], variants: Sequence[str]) -> None:
        stages = {}
        for variant in variants:
            given = {"seed": self.arguments.seed, "device": self.arguments.device}
            arguments = options.parse(options.add_pretraining, "", variant=variant, **given)
            stages[variant] = runs.pretraining_stages(arguments, examples)
        finished: dict[str, AnyNetwork] = {}
        for share in (self.arguments.pretraining, self.arguments.pretraining / 2):
            trainers = {}
            for variant, rest in stages.items():
                with on_its_own(f"pre-training {variant}"):
                    network = finished.pop(variant, None)
                    if stage := next(rest, None):
                        self.warm_up(stage)
                        trainers[variant] = stage
                    elif network:
                        finished[variant] = network
            self.descend(list(trainers.values()), share)
            for variant, stage in trainers.items():
                stage.finish()
                finished[variant] = stage.network
                print(f"{variant}: {stage.describe_scores()}", file=sys.stderr, flush=True)
        for variant, network in finished.items():
            save_checkpoint(network, self.pretrained(variant))

    def options_of(self, row: Row) -> argparse.Namespace:
        chosen = options.parse(
            options.add_training,
            row.options,
            variant=row.variant,
            encoders=self.pretrained(row.variant) if row.is_pretrained else None,
            sets=[(name, SET_WEIGHTS[name]) for name in SETS],
            **asdict(options.recipe_of(self.arguments)),
        )
        if not chosen.decoders:  # unfamiliar kernels come on top of the labelled ones
            chosen.kernels = round(chosen.kernels / (1 - chosen.lesson_share))
        return chosen

    def train(self, bank: Bank, groups: Sequence[Group], rows: Sequence[Row]) -> None:
        trainers = {}
        for row in rows:
            with on_its_own(row.title):
                holdout = [str(self.arguments.fold)]
                run = runs.make_trainer(self.options_of(row), bank, holdout, row.fusion)
                self.warm_up(run)
                trainers[row] = run
        self.descend(list(trainers.values()), 1)
        for row, run in trainers.items():
            with on_its_own(row.title):
                run.finish()
                estimate = functools.partial(by_network, run.network.to(bank.device), row)
                self.score(row.title, groups, estimate, run.steps)

    def score(
        self,
        title: str,
        groups: Sequence[Group],
        estimate: Callable[[Group, Array], Scored],
        steps: int,
    ) -> None:
        found: dict[str, list[Scored]] = {kernels: [] for kernels in COLUMNS}
        for group in (group for group in groups if group.data_set == SCORED_SET):
            is_unseen = group.fold == self.arguments.fold
            chosen = np.flatnonzero((group.split == splits.VALIDATION) | is_unseen)
            if len(chosen):
                found["unseen" if is_unseen else "known"].append(estimate(group, chosen))
        figures = {kernels: metrics.summarise(scored) for kernels, scored in found.items()}
        result = {"title": title, "steps": steps, "setup": self.setup, **figures}
        write_atomically(self.result(title), json.dumps(result).encode())

    def run(self) -> None:
        arguments = self.arguments
        rows = [row for row in self.rows if not self.result(row.title).exists()]
        if not rows:
            return
        wanted = {row.variant for row in rows if row.is_pretrained}
        variants = [name for name in sorted(wanted) if not self.pretrained(name).exists()]
        # All that forks comes before a GPU is opened.
        groups = dataset.load(arguments.data, SETS, workers=arguments.threads)
        is_taught = any(not (o := self.options_of(row)).decoders and o.lesson_share for row in rows)
        weights, count = runs.group_weights(groups, SET_WEIGHTS), arguments.programs
        generated = weak.generate(weights, count * is_taught, arguments.seed, arguments.threads)
        if variants:
            examples = pretrainer.generate(count, arguments.seed, arguments.threads)
            self.share_out(functools.partial(self.pretrain, examples), variants)
        self.score(RULES, groups, by_rules, 0)
        bank = Bank(groups + generated, arguments.device)
        self.share_out(functools.partial(self.train, bank, groups), rows)

    def print_table(self) -> bool:
        """Whether it is complete."""
        columns = [(kernels, name) for kernels, names in COLUMNS.items() for name in names]
        print("| Model | Steps |" + "".join(f" {kernels}: {name} |" for kernels, name in columns))
        print("|---|" + "--:|" * (1 + len(columns)))
        paths = {title: self.result(title) for title in (RULES, *(row.title for row in self.rows))}
        for title, path in paths.items():
            cells = ["failed", *"-" * len(columns)]
            if path.exists():
                result = json.loads(path.read_text())
                cells = [result["steps"], *(f"{result[k][name]:.3f}" for k, name in columns)]
            print(f"| {title} |" + "".join(f" {cell} |" for cell in cells))
        return all(path.exists() for path in paths.values())


def by_network(network: AnyNetwork, row: Row, group: Group, chosen: Array) -> Scored:
    return predict(network, group, chosen, row.has_encoders)[0]


def read_arguments(words: Sequence[str] | None = None) -> argparse.Namespace:
    parser = script.make_parser(__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="for the results")
    add("--rows", nargs="+", default=["*"], metavar="PATTERN", help="of their titles")
    folds = range(splits.FINAL_FOLD)
    add("--fold", type=int, choices=folds, default=1, help="the unseen kernels (%(default)s)")
    add(
        "--pretraining",
        type=script.positive,
        default=0.3,
        help="its length over training's (%(default)s)",
    )
    options.add_run(parser)
    parser.set_defaults(kernels=12, sheets=1, encoder_rate=1.0, programs=3000)
    arguments = parser.parse_args(words)
    if arguments.steps is not None and arguments.steps < FIRST_STEPS:
        parser.error(f"give at least {FIRST_STEPS} steps")
    return arguments


def ablate(arguments: argparse.Namespace) -> bool:
    runs.prepare_torch(1)
    study = Study(arguments)
    study.run()
    return study.print_table()


if __name__ == "__main__":
    script.run(ablate, read_arguments())
