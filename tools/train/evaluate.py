"""Prints every metric for each data set, from a blob through the C library.

    evaluate.py DATA                                  the shipped blob on the test designs
    evaluate.py DATA --weights fold0.bin --folds 0    all designs of the kernels held out
    evaluate.py DATA --rules --sets v21 --per-kernel  the flow rules alone
    evaluate.py DATA --rules --kernels atax --worst 5

latency, LUT, FF, DSP, BRAM and their total are RMSEs in the papers' units; median is the error of
cycles, and coverage the share inside the 80% interval, both in percent. `no twin` leaves out the
designs whose results equal a training design's. `nearest` copies the training design with the
closest pragmas.
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import corpus
import exports
import metrics
import numpy as np
import splits
from exports import progsg
from labels import RESOURCES, Array, Labels
from metrics import Scored

DECIMALS = {"designs": 0, "median": 1, "coverage": 1}


def scored(labels: Labels, chosen: Array, costs: Array, p_valid: Array) -> Scored:
    """costs [designs, 5] are the cycles and the resource counts."""
    return Scored(
        has_latency=labels.has_latency[chosen],
        cycles=labels.cycles[chosen],
        util=labels.util[chosen],
        predicted=np.maximum(costs[:, 0], 1),
        predicted_util=costs[:, 1:] / labels.capacity,
        p_valid=p_valid,
    )


def by_model(model: progsg.Model, labels: Labels, chosen: Array) -> Scored:
    estimates = []
    for source, keys in labels.runs(chosen):
        with exports.open_space(source, labels.setting) as space:
            estimates += progsg.Estimator(model, space).predict(keys)
    costs = np.array([(e.cycles, e.lut, e.ff, e.dsp, e.bram) for e in estimates])
    result = scored(labels, chosen, costs, np.array([e.p_valid for e in estimates]))
    result.interval = np.array([(e.cycles_low, e.cycles_high) for e in estimates])
    return result


def by_rules(labels: Labels, chosen: Array) -> Scored:
    costs, refused = [], []
    for source, keys in labels.runs(chosen):
        with exports.open_space(source, labels.setting) as space:
            plans = exports.View(space).plan(keys)
        costs.append(np.maximum(plans.costs.sum(axis=1, dtype=np.float64), plans.least))
        refused.append(plans.refused)
    return scored(labels, chosen, np.concatenate(costs), 1.0 - np.concatenate(refused))


def by_nearest(labels: Labels, chosen: Array) -> Scored | None:
    """None where there is nothing to copy, or the pragmas are literal and have no keys."""
    training = np.flatnonzero(labels.split == splits.TRAIN)
    timed = training[labels.has_latency[training]]
    if not len(timed) or len(labels.sources) > 1:
        return None
    points = metrics.pragma_vectors(labels.keys)
    closest = timed[metrics.nearest(points[chosen], points[timed])]
    valid = labels.has_latency[training[metrics.nearest(points[chosen], points[training])]]
    costs = np.column_stack([labels.cycles[closest], labels.util[closest] * labels.capacity])
    result = scored(labels, chosen, costs, valid.astype(np.float64))
    result.predicted_util = labels.util[closest]
    return result


def without_twin(labels: Labels, chosen: Array) -> Array:
    """Failures have no results to compare, and all stay."""
    results = np.column_stack([labels.cycles, labels.area_low])
    training = (labels.split == splits.TRAIN) & labels.has_latency
    return ~metrics.has_twin(results[chosen], results[training])


def score(
    labels: Labels, chosen: Array, model: progsg.Model | None, baselines: bool
) -> Iterator[tuple[str, Scored]]:
    """The result that is asked for comes first."""
    if model:
        result = by_model(model, labels, chosen)
        yield "model", result
    if model and baselines:
        new = without_twin(labels, chosen)
        yield "model, no twin", result[new]
        if neighbour := by_nearest(labels, chosen):
            yield "nearest", neighbour
            yield "nearest, no twin", neighbour[new]
    yield "rules", by_rules(labels, chosen)


def print_table(rows: list[tuple[str, dict[str, float]]]) -> None:
    width = max(len(name) for name, _ in rows)
    print(" " * width + "".join(f"{heading:>9}" for heading in rows[0][1]))
    for name, figures in rows:
        cells = (
            "-" if np.isnan(value) else f"{value:.{DECIMALS.get(heading, 3)}f}"
            for heading, value in figures.items()
        )
        print(name.ljust(width) + "".join(f" {cell:>8}" for cell in cells))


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


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("data", type=Path, help="the folder that holds hlsyn, gnosis and the other data sets")
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--weights", type=Path, metavar="BLOB", help="default: the shipped one")
    which.add_argument("--rules", action="store_true", help="the flow rules alone, with no blob")
    add("--sets", nargs="+", choices=corpus.SETS, default=corpus.SETS, metavar="SET")
    add("--kernels", nargs="+", default=["*"], metavar="PATTERN", help="such as 'gemm*'")
    add(
        "--split",
        choices=[*splits.SPLITS, "all"],
        help="default: test; all if kernels are held out",
    )
    add("--folds", nargs="+", type=int, choices=range(len(splits.FOLDS)), default=[])
    add("--held-out", action="store_true", help="the gnosis applications held out for Vitis")
    add("--per-kernel", action="store_true", help="add a row for each kernel")
    add("--worst", type=int, default=0, metavar="N", help="list each kernel's worst latencies")
    return parser.parse_args()


def evaluate(arguments: argparse.Namespace) -> None:
    model = None if arguments.rules else progsg.Model(arguments.weights)
    unseen = bool(arguments.folds or arguments.held_out)
    split = arguments.split or ("all" if unseen else "test")
    wanted = list(splits.SPLITS.values()) if split == "all" else [splits.SPLITS[split]]
    baselines = not unseen and splits.TRAIN not in wanted
    pooled: dict[str, list[Scored]] = defaultdict(list)
    kernels: dict[str, list[Scored]] = defaultdict(list)
    for labels in corpus.load(arguments.data, arguments.sets, arguments.kernels):
        chosen = np.flatnonzero(np.isin(labels.split, wanted))
        held_out = labels.fold in arguments.folds or (labels.held_out and arguments.held_out)
        if not len(chosen) or (unseen and not held_out):
            continue
        results = list(score(labels, chosen, model, baselines))
        for method, result in results:
            pooled[f"{labels.data_set:<12}{method}"].append(result)
        if arguments.per_kernel:
            kernels[f"{labels.data_set:<12}{labels.kernel}"].append(results[0][1])
        if arguments.worst > 0:
            print_worst(labels, chosen, results[0][1], arguments.worst)
    if not pooled:
        raise ValueError("no design is left by these options")
    for table in filter(None, (kernels, pooled)):
        print_table([(name, metrics.summarise(results)) for name, results in table.items()])


if __name__ == "__main__":
    try:
        evaluate(read_arguments())
    except (progsg.Error, ValueError) as error:
        print(f"evaluate.py: {error}", file=sys.stderr)
        sys.exit(2)
