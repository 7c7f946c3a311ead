"""Measures what progsg_learn gains on kernels that a blob was not trained on.

    feedback.py DATA --weights fold0.bin --folds 0 --held-out

Each figure is over the seeds, for a kernel under one setting that has 100 or more latencies.

  median 0, 20   the median error of cycles in percent, with no and with 20 measured latencies
  rmse 0, 50     the latency RMSE, with none and with 50; area 0, 50 adds up those of the resources
  cover          the share of designs inside the 80% interval with 20, in percent
  auc 0, 50      the validity AUC, with none and with 50 runs of any outcome
  random, model, loop, bold
                 runs, failures included, until one that fits is within 5% of the best. The labels
                 stand in for the tool. `random` is over the seeds, `model` follows the uncorrected
                 ranking, `loop` explores, measures and learns, and `bold` does so with --bold.

Summaries are means over the kernels, and geometric means of the runs.
"""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bridge import exports, progsg
from commands import script
from data import corpus
from data.labels import RESOURCES, Array, Labels
from scoring import metrics
from scoring.tables import print_table

LEAST_LATENCIES = 100
TESTED = 200  # designs scored for each seed
NEAR = 1.05
RUNS = ("random", "model", "loop", "bold")


def record(labels: Labels, index: int) -> dict[str, Any]:
    """A label in HLSyn's schema. A share without a count is one rounded down to a percent."""
    if not labels.has_latency[index]:
        return {"perf": 0}
    used = {}
    for column, name in enumerate(RESOURCES):
        low, high = labels.area_low[index, column], labels.area_high[index, column]
        if low == high:
            used[f"total-{name}"] = low
        else:
            used[f"util-{name}"] = labels.util[index, column]
    return {"perf": labels.cycles[index], "res_util": used, "exact": True}


class Trial:
    """One kernel under one setting, with one label for each design."""

    def __init__(self, estimator: progsg.Estimator, labels: Labels) -> None:
        self.estimator, self.labels = estimator, labels
        self.index_of = {estimator.space.key(key): i for i, key in enumerate(labels.keys)}
        self.key_of = {index: key for key, index in self.index_of.items()}
        self.designs = np.array(sorted(self.key_of))
        self.timed = self.designs[labels.has_latency[self.designs]]
        fitting = self.timed[labels.util[self.timed].max(axis=1) < metrics.FIT]
        cycles = labels.cycles[fitting]
        self.goals = set(fitting[cycles <= NEAR * cycles.min(initial=np.inf)])

    def learn(self, chosen: Any) -> None:
        self.estimator.learn({self.key_of[i]: record(self.labels, i) for i in chosen})

    def predict(self, measured: Array, tested: Array) -> Array:
        """Columns are cycles, its interval, the four resources and p_valid."""
        self.learn(measured)
        estimates = self.estimator.predict([self.key_of[i] for i in tested])
        return np.array([estimate[1:9] for estimate in estimates])

    def accuracy(self, random: np.random.Generator) -> dict[str, float]:
        order = random.permutation(self.timed)
        tested = order[50 : 50 + TESTED]
        cycles, util = self.labels.cycles[tested], self.labels.util[tested]
        after = {count: self.predict(order[:count], tested) for count in (0, 20, 50)}
        figures = {f"median {n}": metrics.median_error(cycles, after[n][:, 0]) for n in (0, 20)}
        figures |= {f"rmse {n}": metrics.latency_rmse(cycles, after[n][:, 0]) for n in (0, 50)}
        for n in (0, 50):
            errors = after[n][:, 3:7] / self.labels.capacity - util
            figures[f"area {n}"] = sum(metrics.rmse(column) for column in errors.T)
        is_covered = (after[20][:, 1] <= cycles) & (cycles <= after[20][:, 2])
        figures["cover"] = 100 * metrics.mean(is_covered)
        order = random.permutation(self.designs)
        tested = order[50 : 50 + TESTED]
        for n in (0, 50):
            p_valid = self.predict(order[:n], tested)[:, 7]
            figures[f"auc {n}"] = metrics.auc(self.labels.has_latency[tested], p_valid)
        return figures

    def runs_in(self, order: Any) -> int:
        return next(run for run, index in enumerate(order, 1) if index in self.goals)

    def ranking(self) -> Array:
        """By the model's cycles, with the designs that it expects to finish and fit first."""
        estimates = self.predict(self.designs[:0], self.designs)
        is_full = (estimates[:, 3:7] / self.labels.capacity).max(axis=1) >= metrics.FIT
        return self.designs[np.lexsort((estimates[:, 0], is_full | (estimates[:, 7] < 0.5)))]

    def loop(self, bold: bool) -> list[int]:
        """Runs one design a round at first, and later a tenth as many as have been run."""
        done: list[int] = []
        while self.goals.isdisjoint(done):
            self.learn(done)
            end = len(done) + max(1, len(done) // 10)
            while len(done) < min(end, len(self.designs)):
                left = [self.key_of[i] for i in np.setdiff1d(self.designs, done)]
                found = self.estimator.explore(keep=end - len(done), among=left, bold=bold)
                done += [self.index_of[e.key] for e in (*found.designs, found.nearest) if e]
        return done

    def replay(self, seeds: int) -> dict[str, float]:
        if not self.goals:
            return dict.fromkeys(RUNS, np.nan)
        orders = (np.random.default_rng(seed).permutation(self.designs) for seed in range(seeds))
        figures = summarise([{"random": self.runs_in(order)} for order in orders])
        runs = {"model": self.ranking(), "loop": self.loop(False), "bold": self.loop(True)}
        return figures | {name: self.runs_in(order) for name, order in runs.items()}


def summarise(rows: list[dict[str, float]]) -> dict[str, float]:
    return {
        name: float(np.exp(metrics.mean(np.log([row[name] for row in rows]))))
        if name in RUNS
        else metrics.mean(row[name] for row in rows)
        for name in rows[0]
    }


def measure(trial: Trial, arguments: argparse.Namespace) -> dict[str, float]:
    figures: dict[str, float] = {}
    seeds = range(arguments.seeds)
    if arguments.only != "replay":
        figures |= summarise([trial.accuracy(np.random.default_rng(seed)) for seed in seeds])
    if arguments.only != "accuracy":
        figures |= trial.replay(arguments.seeds)
    return figures


def read_arguments(words: Sequence[str] | None = None) -> argparse.Namespace:
    parser = script.make_parser(__doc__)
    sets = [name for name in corpus.SETS if name != "sisyphus"]  # whose designs have no keys
    add = parser.add_argument
    add("--weights", type=Path, metavar="BLOB", required=True, help="trained without the kernels")
    add("--folds", nargs="+", type=int, choices=script.FOLDS, default=[])
    add("--held-out", action="store_true", help="the gnosis applications held out for Vitis")
    add("--sets", nargs="+", choices=sets, default=sets, metavar="SET")
    script.add_kernels(parser)
    add("--seeds", type=script.count, default=20)
    add("--only", choices=["accuracy", "replay"])
    add("--per-kernel", action="store_true", help="add a row for each kernel")
    return parser.parse_args(words)


def feedback(arguments: argparse.Namespace) -> None:
    model = progsg.Model(arguments.weights)
    kernels, taken = [], set()
    pooled = defaultdict(list)
    for labels in corpus.load(arguments.data, arguments.sets, arguments.kernels):
        is_unseen = labels.fold in arguments.folds or (labels.held_out and arguments.held_out)
        name = f"{labels.data_set:<12}{labels.kernel}"  # gnosis counts once, at its first setting
        if not is_unseen or name in taken or labels.has_latency.sum() < LEAST_LATENCIES:
            continue
        with exports.open_space(labels.sources[0], labels.setting) as space:
            trial = Trial(progsg.Estimator(model, space, threads=1), labels)
            if len(trial.timed) < LEAST_LATENCIES:
                continue
            figures = measure(trial, arguments)
        taken.add(name)
        kernels.append((name, figures))
        pooled[labels.data_set].append(figures)
    if not kernels:
        raise ValueError("no kernel is left; name those that the weights never saw with --folds")
    if arguments.per_kernel:
        print_table(kernels)
    pooled["all"] = [figures for _, figures in kernels]
    print_table([(f"{name} ({len(rows)})", summarise(rows)) for name, rows in pooled.items()])


if __name__ == "__main__":
    script.run(feedback, read_arguments())
