"""The metrics, on plain arrays. One that has no designs to rest on is NaN.

`cycles` and `predicted` are [designs]; utilisations are [designs, 4] fractions of the device.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from data.labels import RESOURCES, Array

FIT = 0.8  # a design fits when every resource is below this fraction
SHORTLIST = 10
LEAST_FOR_TAU = 10


def mean(values: Iterable[float] | Array) -> float:
    """Of the values that are not NaN."""
    array = np.fromiter(values, np.float64)
    known = array[~np.isnan(array)]
    return float(known.mean()) if len(known) else np.nan


def rmse(errors: Array) -> float:
    return float(np.sqrt(np.mean(np.square(errors)))) if len(errors) else np.nan


def latency_rmse(cycles: Array, predicted: Array) -> float:
    """In the papers' unit, log2(1e7 / cycles) / 2."""
    return rmse(np.log2(predicted / cycles) / 2)


def median_error(cycles: Array, predicted: Array) -> float:
    """In percent of the true cycles."""
    return float(100 * np.median(np.abs(predicted / cycles - 1))) if len(cycles) else np.nan


def tau(cycles: Array, predicted: Array) -> float:
    """Kendall's tau-b for one kernel. Predictions that are all equal score 0."""
    if len(cycles) < LEAST_FOR_TAU or np.ptp(cycles) == 0:
        return np.nan
    true, guessed = (
        (values[:, None] > values).view(np.int8) - (values[:, None] < values).view(np.int8)
        for values in (cycles, predicted)
    )
    pairs = float(np.count_nonzero(true)) * float(np.count_nonzero(guessed))
    return float(np.sum(true * guessed, dtype=np.int64) / np.sqrt(pairs)) if pairs else 0.0


def ranking(predicted: Array, predicted_util: Array) -> Array:
    """Indices by predicted cycles, those predicted to fit first."""
    return np.lexsort((predicted, predicted_util.max(axis=1) >= FIT))


def regret(
    cycles: Array,
    util: Array,
    predicted: Array,
    predicted_util: Array,
    is_candidate: Array | None = None,
) -> float:
    """For one kernel: the best design that fits among the ten ranked first, over the best of all.

    When none of the ten fits, the slowest design that fits stands in. is_candidate marks the
    designs that the first of two levels passed on, which alone are then ranked.
    """
    fits = util.max(axis=1) < FIT
    if not fits.any():
        return np.nan
    order = ranking(predicted, predicted_util)
    first = (order if is_candidate is None else order[is_candidate[order]])[:SHORTLIST]
    found = cycles[first][fits[first]].min(initial=cycles[fits].max())
    return float(found / cycles[fits].min())


def auc(positive: Array, score: Array) -> float:
    """The chance that a positive scores above a negative; a tie counts half."""
    negatives = np.sort(score[~positive])
    if not len(negatives) or not positive.any():
        return np.nan
    below = np.searchsorted(negatives, score[positive], "left")
    not_above = np.searchsorted(negatives, score[positive], "right")
    return float(np.mean(below + not_above) / 2 / len(negatives))


def has_twin(results: Array, training_results: Array) -> Array:
    """Which rows of results [designs, n] also occur in training."""
    seen = set(map(tuple, training_results.tolist()))
    return np.array([tuple(row) in seen for row in results.tolist()], np.bool_)


def pragma_vectors(keys: Sequence[str]) -> Array:
    """Design keys as points: a factor by its log2, and a word as a corner of its own."""
    columns: dict[str, int] = {}
    entries = []
    for row, key in enumerate(keys):
        for pair in filter(None, key.split(".")):
            name, _, value = pair.rpartition("-")
            axis, place = (name, np.log2(max(int(value), 1))) if value.isdigit() else (pair, 0.5)
            entries.append((row, columns.setdefault(axis, len(columns)), place))
    vectors = np.zeros((len(keys), len(columns)))
    for row, column, place in entries:
        vectors[row, column] = place
    return vectors


def nearest(points: Array, training_points: Array) -> Array:
    """For each point, the index of the first training point at the least Manhattan distance."""
    return np.array([np.abs(training_points - point).sum(axis=1).argmin() for point in points], int)


@dataclass
class Scored:
    """The labels and predictions of one kernel, under one setting."""

    has_latency: Array
    cycles: Array
    util: Array
    predicted: Array
    predicted_util: Array
    p_valid: Array
    interval: Array | None = None  # [designs, 2]
    is_candidate: Array | None = None  # see regret

    def __getitem__(self, chosen: Array) -> "Scored":
        kept = {name: array[chosen] for name, array in vars(self).items() if array is not None}
        return Scored(**kept)

    def candidates(self, count: int) -> Array:
        """Marks the designs with a latency that these predictions rank first."""
        order = ranking(self.predicted, self.predicted_util)
        return np.isin(np.arange(len(order)), order[self.has_latency[order]][:count])


def summarise(kernels: Sequence[Scored]) -> dict[str, float]:
    """Every metric: errors pooled over the designs, tau and regret averaged over the kernels."""
    timed = [kernel[kernel.has_latency] for kernel in kernels]
    cycles = np.concatenate([kernel.cycles for kernel in timed])
    predicted = np.concatenate([kernel.predicted for kernel in timed])
    util_errors = np.concatenate([kernel.predicted_util - kernel.util for kernel in timed])
    errors = {"latency": latency_rmse(cycles, predicted)}
    errors.update(zip(RESOURCES, map(rmse, util_errors.T), strict=True))
    regrets = [
        regret(k.cycles, k.util, k.predicted, k.predicted_util, k.is_candidate) for k in timed
    ]
    covered = [
        (k.interval[:, 0] <= k.cycles) & (k.cycles <= k.interval[:, 1])
        for k in timed
        if k.interval is not None
    ]
    return {
        "designs": len(cycles),
        **errors,
        "total": sum(errors.values()),
        "median": median_error(cycles, predicted),
        "tau": mean(tau(kernel.cycles, kernel.predicted) for kernel in timed),
        "regret": float(np.exp(mean(np.log(regrets)))),
        "auc": auc(
            np.concatenate([kernel.has_latency for kernel in kernels]),
            np.concatenate([kernel.p_valid for kernel in kernels]),
        ),
        "coverage": 100 * mean(np.concatenate(covered)) if covered else np.nan,
    }
