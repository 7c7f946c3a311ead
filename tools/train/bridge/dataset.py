"""Training data: measured designs with everything that the C library computes for them.

    groups = dataset.load(data, sets=["v21"], kernels=["atax*"])

Labels are cached on disk. Graphs and features are not: they always come from the library as it
is built now.
"""

import multiprocessing
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from bridge import exports
from data import corpus
from data.labels import Array, Labels

Job = TypeVar("Job")
Made = TypeVar("Made")


@dataclass(eq=False, repr=False)
class Group(Labels):
    """The designs of one kernel, target, device and clock. Costs are cycles, LUT, FF, DSP, BRAM."""

    graph: exports.Graph
    fixed: Array  # [rows, fixed features] float32
    features: Array  # [designs, rows, features] float16
    costs: Array  # [designs, rows, 5] float32: the flow rules' first estimate of each row
    least: Array  # [designs, 5] float32: lower bounds on the totals
    refused: Array  # [designs] bool: by the rules, the tool will refuse or drop a pragma


def build(labels: Labels) -> Group:
    views, plans = [], []
    for space, keys in exports.spaces(labels):
        views.append(exports.View(space))
        plans.append(views[-1].plan(keys, features=True))
    first = views[0]
    if not np.array_equal(first.capacity, labels.capacity):
        raise ValueError(f"{labels.name}: the library and the labels disagree on the device's size")
    if not all(view.graph == first.graph for view in views):
        raise ValueError(f"{labels.name}: its sources differ in more than pragmas")
    return Group(
        **vars(labels),
        graph=first.graph,
        fixed=first.fixed,
        features=np.concatenate([plan.features for plan in plans]),
        costs=np.concatenate([plan.costs for plan in plans]),
        least=np.concatenate([plan.least for plan in plans]),
        refused=np.concatenate([plan.refused for plan in plans]),
    )


def in_parallel(make: Callable[[Job], Made], jobs: Sequence[Job], workers: int) -> list[Made]:
    if workers <= 1:
        return list(map(make, jobs))
    with multiprocessing.get_context("fork").Pool(workers) as pool:
        return pool.map(make, jobs)


def load(
    data: Path, sets: Sequence[str] = corpus.SETS, kernels: Sequence[str] = ("*",), workers: int = 1
) -> list[Group]:
    """Every split of the named data sets; kernels are shell patterns."""
    return in_parallel(build, corpus.load(data, sets, kernels), workers)
