"""Draws predicted against true, and t-SNE of designs. Only this module needs matplotlib and
scikit-learn."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from sklearn.manifold import TSNE

from data.labels import RESOURCES, Array
from scoring import metrics
from scoring.metrics import Scored

SMALLEST_SHARE = 0.01  # most labels say no more than "under 1%" below it
PERPLEXITY = 30
FEWEST_POINTS = 5
MARKERS = "o^s"  # each with twenty colours
DOTS = 130  # an inch


@dataclass
class Embedded:
    """Designs of one kernel that have a latency."""

    kernel: str
    vectors: Array  # [designs, width]
    cycles: Array


def scatter(axes: Axes, true: Array, predicted: Array, title: str) -> None:
    """On log scales, with lines at equality and at a factor of two each way."""
    ends = np.array([min(true.min(), predicted.min()) / 2, max(true.max(), predicted.max()) * 2])
    for factor, style in ((1, "-"), (2, ":"), (0.5, ":")):
        axes.plot(ends, ends * factor, style, color="0.4", linewidth=0.8)
    opacity = float(np.clip(20 / np.sqrt(len(true)), 0.1, 0.8))
    axes.scatter(true, predicted, s=9, alpha=opacity, linewidths=0)
    axes.set(xscale="log", yscale="log", xlim=ends, ylim=ends, aspect="equal")
    axes.set(title=title, xlabel="true")


def predicted_against_true(kernels: Sequence[Scored], title: str) -> Figure:
    timed = [kernel[kernel.has_latency] for kernel in kernels]
    cycles, predicted, util, predicted_util = (
        np.concatenate([getattr(kernel, name) for kernel in timed])
        for name in ("cycles", "predicted", "util", "predicted_util")
    )
    figures = metrics.summarise(kernels)
    figure = Figure(figsize=(17, 4), layout="constrained")
    figure.suptitle(f"{title}: {len(cycles):,} designs. Dotted lines are a factor of two.")
    first, *others = figure.subplots(1, 1 + len(RESOURCES))
    scatter(first, cycles, predicted, f"Cycles: median error {figures['median']:.1f}%")
    first.set_ylabel("predicted")
    for column, (axes, name) in enumerate(zip(others, RESOURCES, strict=True)):
        true, guessed = (
            100 * np.maximum(shares[:, column], SMALLEST_SHARE) for shares in (util, predicted_util)
        )
        scatter(axes, true, guessed, f"{name}, % of the device: RMSE {100 * figures[name]:.1f}")
    return figure


def tsne(kernels: Sequence[Embedded], title: str) -> Figure:
    """One seeded map, coloured twice: by kernel, and by the distance from the kernel's best."""
    vectors = np.concatenate([kernel.vectors for kernel in kernels])
    perplexity = min(PERPLEXITY, (len(vectors) - 1) / 3)
    points = TSNE(perplexity=perplexity, init="random", random_state=0).fit_transform(vectors)
    figure = Figure(figsize=(15, 7), layout="constrained")
    figure.suptitle(f"{title}: t-SNE of {len(vectors):,} designs' embeddings")
    by_kernel, by_speed = figure.subplots(1, 2)

    names = np.concatenate([[kernel.kernel] * len(kernel.cycles) for kernel in kernels])
    for index, name in enumerate(dict.fromkeys(names)):
        own = points[names == name]
        colour, marker = colormaps["tab20"](index % 20), MARKERS[index // 20 % len(MARKERS)]
        by_kernel.scatter(*own.T, s=14, color=colour, marker=marker, linewidths=0)
        central = own[np.abs(own - np.median(own, axis=0)).sum(axis=1).argmin()]
        by_kernel.annotate(name, tuple(central), fontsize=7, ha="center")
    by_kernel.set(title="By kernel", xticks=[], yticks=[])

    slowdown = np.concatenate([kernel.cycles / kernel.cycles.min() for kernel in kernels])
    scale = LogNorm(1, max(slowdown.max(), 2))
    dots = by_speed.scatter(*points.T, c=slowdown, s=12, norm=scale, linewidths=0)
    figure.colorbar(dots, label="true cycles over those of the kernel's fastest design here")
    by_speed.set(title="By speed", xticks=[], yticks=[])
    return figure


def save(figure: Figure, path: Path) -> None:
    figure.savefig(path, dpi=DOTS)
    print(f"wrote {path}")
