"""Prints every metric for each data set, from a blob through the C library.

    evaluate.py DATA                                  the shipped blob on the test designs
    evaluate.py DATA --weights fold0.bin --folds 0    all designs of the kernels held out
    evaluate.py DATA --weights f0.bin f1.bin --folds 0 1    cross-validation: a blob for each fold
    evaluate.py DATA --rerank slow.bin                the regret of a search in two levels
    evaluate.py DATA --sets v21 --plots pictures      predicted against true, and t-SNE
    evaluate.py DATA --rules --sets v21 --per-kernel  the flow rules alone
    evaluate.py DATA --rules --kernels atax --worst 5

latency, LUT, FF, DSP, BRAM and their total are RMSEs in the papers' units; median is the error of
cycles, and coverage the share inside the 80% interval, both in percent. `no twin` leaves out the
designs whose results equal a training design's. `nearest` copies the training design with the
closest pragmas. `reranked` has the second blob's errors, and its regret among the candidates that
the first passes on.
"""

import argparse
import functools
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bridge import exports, progsg
from commands import script
from data import corpus, splits
from data.labels import RESOURCES, Array, Labels
from scoring import metrics
from scoring.estimates import by_model, by_nearest, by_rules
from scoring.metrics import Scored
from scoring.tables import print_table

CANDIDATES = 1000  # as progsg_explore_reranked passes on
MAPPED_DESIGNS = 3000  # of a t-SNE, at most
SEEN, HELD_OUT = "seen", "held out"  # parts of the kernels, as each fold is


@dataclass
class Scorer:
    model: progsg.Model | None  # None: the flow rules alone
    ranker: progsg.Model | None
    candidates: int


@dataclass
class Outcome:
    """The result that was asked for, on the chosen designs of one kernel."""

    labels: Labels
    chosen: Array
    part: str
    model: progsg.Model | None
    result: Scored


def without_twin(labels: Labels, chosen: Array) -> Array:
    """Failures have no results to compare, and all stay."""
    results = np.column_stack([labels.cycles, labels.area_low])
    training = (labels.split == splits.TRAIN) & labels.has_latency
    return ~metrics.has_twin(results[chosen], results[training])


def score(
    labels: Labels, chosen: Array, scorer: Scorer, baselines: bool
) -> Iterator[tuple[str, Scored]]:
    """The result that is asked for comes first."""
    if scorer.model:
        result = by_model(scorer.model, labels, chosen)
        if scorer.ranker:
            reranked = by_model(scorer.ranker, labels, chosen)
            reranked.is_candidate = result.candidates(scorer.candidates)
            yield "reranked", reranked
        yield "model", result
    if scorer.model and baselines:
        new = without_twin(labels, chosen)
        yield "model, no twin", result[new]
        if neighbour := by_nearest(labels, chosen):
            yield "nearest", neighbour
            yield "nearest, no twin", neighbour[new]
    yield "rules", by_rules(labels, chosen)


def embed(model: progsg.Model, outcome: Outcome, most: int) -> tuple[Array, Array]:
    """The embeddings and true cycles of a seeded sample of the designs with a latency."""
    labels = outcome.labels
    sample = np.random.default_rng(0).permutation(outcome.chosen[outcome.result.has_latency])[:most]
    vectors = []
    for space, keys in exports.spaces(labels, sample):
        vectors += progsg.Estimator(model, space).embed(keys)
    return np.array(vectors), labels.cycles[sample]


def print_worst(labels: Labels, chosen: Array, result: Scored, count: int) -> None:
    timed = np.flatnonzero(result.has_latency)
    ratios = result.predicted[timed] / result.cycles[timed]
    print(f"{labels.data_set} {labels.name}: true, then estimated")
    for at in np.argsort(-np.abs(np.log(ratios)), kind="stable")[:count]:
        row, index = timed[at], chosen[timed[at]]
        cells = [f"x{ratios[at]:.3g} cycles {result.cycles[row]:.0f} {result.predicted[row]:.0f}"]
        for column, name in enumerate(RESOURCES):
            low, high = labels.area_low[index, column], labels.area_high[index, column]
            true = f"{low:.0f}" if low == high else f"{low:.0f}..{high:.0f}"
            estimate = result.predicted_util[row, column] * labels.capacity[column]
            cells.append(f"{name} {true} {estimate:.0f}")
        print("  " + " | ".join(cells))
        print(f"    {labels.keys[index] or labels.runs(np.array([index]))[0][0].path}")


def read_arguments(words: Sequence[str] | None = None) -> argparse.Namespace:
    parser = script.make_parser(__doc__)
    add = parser.add_argument
    which = parser.add_mutually_exclusive_group()
    which.add_argument(
        "--weights",
        nargs="+",
        type=Path,
        metavar="BLOB",
        help="one, or one for each of --folds, in order (the shipped one)",
    )
    which.add_argument("--rules", action="store_true", help="the flow rules alone, with no blob")
    add("--rerank", nargs="+", type=Path, metavar="BLOB", help="a second level, given likewise")
    add(
        "--candidates",
        type=script.count,
        metavar="N",
        help=f"the designs that it ranks ({CANDIDATES})",
    )
    add("--sets", nargs="+", choices=corpus.SETS, default=corpus.SETS, metavar="SET")
    script.add_kernels(parser)
    add(
        "--split",
        choices=[*splits.SPLITS, "all"],
        help="default: test; all if kernels are held out",
    )
    add("--folds", nargs="+", type=int, choices=script.FOLDS, default=[])
    add("--held-out", action="store_true", help="gnosis's hold-out for Vitis, by the first blob")
    add("--per-kernel", action="store_true", help="add a row for each kernel")
    add(
        "--worst",
        type=script.whole,
        default=0,
        metavar="N",
        help="list each kernel's worst latencies",
    )
    add("--plots", type=Path, metavar="DIR", help="draw predicted against true, and t-SNE")
    arguments = parser.parse_args(words)
    if arguments.rules and arguments.rerank:
        parser.error("--rerank needs weights for the first level")
    if arguments.candidates and not arguments.rerank:
        parser.error("--candidates needs --rerank")
    if len(set(arguments.folds)) < len(arguments.folds):
        parser.error("--folds names a fold twice")
    for name, blobs in (("--weights", arguments.weights), ("--rerank", arguments.rerank)):
        if blobs and len(blobs) not in (1, len(arguments.folds)):
            parser.error(f"{name} takes one blob, or one for each of --folds")
    return arguments


def parts_of(arguments: argparse.Namespace) -> dict[str, Scorer]:
    """The parts of the kernels that are scored, each with its models."""
    load = functools.cache(progsg.Model)

    def scorer(index: int) -> Scorer:
        first, second = (
            paths[index % len(paths)] if paths else None
            for paths in (arguments.weights, arguments.rerank)
        )
        model = None if arguments.rules else load(first)
        return Scorer(model, load(second) if second else None, arguments.candidates or CANDIDATES)

    parts = {f"fold {fold}": scorer(index) for index, fold in enumerate(arguments.folds)}
    if arguments.held_out:
        parts[HELD_OUT] = scorer(0)
    return parts or {SEEN: scorer(0)}


def part_of(labels: Labels, parts: Collection[str]) -> str | None:
    names = (SEEN, *[HELD_OUT] * labels.held_out, f"fold {labels.fold}")
    return next((name for name in names if name in parts), None)


def draw(folder: Path, outcomes: Sequence[Outcome]) -> None:
    """Each model has a map of its own, as their embeddings have nothing in common."""
    from scoring import plots  # its packages are needed here alone

    folder.mkdir(parents=True, exist_ok=True)
    timed = [outcome for outcome in outcomes if outcome.result.has_latency.any()]
    for data_set in dict.fromkeys(outcome.labels.data_set for outcome in timed):
        own = [outcome for outcome in timed if outcome.labels.data_set == data_set]
        figure = plots.predicted_against_true([outcome.result for outcome in own], data_set)
        plots.save(figure, folder / f"{data_set}-predicted.png")
        models = {outcome.model: outcome.part for outcome in own if outcome.model}
        for model, part in models.items():
            mapped = [outcome for outcome in own if outcome.model is model]
            most = max(1, MAPPED_DESIGNS // len(mapped))
            kernels = [
                plots.Embedded(outcome.labels.kernel, *embed(model, outcome, most))
                for outcome in mapped
            ]
            title = f"{data_set} {part}" if len(models) > 1 else data_set
            if sum(len(kernel.cycles) for kernel in kernels) >= plots.FEWEST_POINTS:
                name = f"{title.replace(' ', '-')}-tsne.png"
                plots.save(plots.tsne(kernels, title), folder / name)


def evaluate(arguments: argparse.Namespace) -> None:
    parts = parts_of(arguments)
    split = arguments.split or ("test" if SEEN in parts else "all")
    wanted = list(splits.SPLITS.values()) if split == "all" else [splits.SPLITS[split]]
    baselines = SEEN in parts and splits.TRAIN not in wanted
    kernels, by_part, pooled = (defaultdict[str, list[Scored]](list) for _ in range(3))
    outcomes = []
    for labels in corpus.load(arguments.data, arguments.sets, arguments.kernels):
        chosen, part = np.flatnonzero(np.isin(labels.split, wanted)), part_of(labels, parts)
        if not len(chosen) or not part:
            continue
        scorer = parts[part]
        results = dict(score(labels, chosen, scorer, baselines))
        for method, result in results.items():
            pooled[f"{labels.data_set:<12}{method}"].append(result)
            if len(parts) > 1:
                by_part[f"{labels.data_set:<12}{method}, {part}"].append(result)
        asked = next(iter(results.values()))
        outcomes.append(Outcome(labels, chosen, part, scorer.ranker or scorer.model, asked))
        if arguments.per_kernel:
            kernels[f"{labels.data_set:<12}{labels.kernel}"].append(asked)
        if arguments.worst:
            print_worst(labels, chosen, asked, arguments.worst)
    if not pooled:
        raise ValueError("no design is left by these options")
    for table in filter(None, (kernels, dict(sorted(by_part.items())), pooled)):
        print_table([(name, metrics.summarise(results)) for name, results in table.items()])
    if arguments.plots:
        draw(arguments.plots, outcomes)


if __name__ == "__main__":
    script.run(evaluate, read_arguments())
