"""Checks that search does not feed on the model's errors.

    audit.py DATA                                   every kernel of Merlin 2021.1
    audit.py DATA --weights new.bin --folds 0 1 2   only the kernels of these folds
    audit.py DATA --kernels 'gemm*' --parts         with the loops and arrays of each claim

It runs the default search in each kernel's published space, and compares the best design found with
the best labelled one that fits. For a claim of over twice as fast it prints the evidence: the flow
rules' own estimate, their lower bound, the network's correction, the chance of validity, the area,
and the labelled designs with the closest pragmas.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from bridge import exports, progsg
from commands import script
from data import corpus, hlsyn, splits
from data.labels import RESOURCES, Array, Labels
from scoring import metrics

CLAIM = 2.0  # a predicted speed-up over the best labelled design that needs evidence
SHOWN_SHARE = 0.05  # of a design's cycles, for a part to be listed


@dataclass
class Known:
    """All the labels of one kernel under one target, from however many data sets."""

    keys: list[str]
    cycles: Array  # 0 without a latency
    util: Array
    status: list[str]

    def describe(self, index: int) -> str:
        if not self.cycles[index]:
            return f"no latency ({self.status[index] or 'failed'})"
        return f"{self.cycles[index]:,.0f} cycles, {shares(self.util[index])}"


def pool(groups: Sequence[Labels], space: progsg.Space) -> Known:
    return Known(
        [space.key(key) for labels in groups for key in labels.keys],
        np.concatenate([labels.cycles for labels in groups]),
        np.concatenate([labels.util for labels in groups]),
        [status for labels in groups for status in labels.status],
    )


def shares(util: Array) -> str:
    return " ".join(f"{name} {share:.0%}" for name, share in zip(RESOURCES, util, strict=True))


def changes(key: str, base: str) -> str:
    """The part of a full key that differs from another."""
    pairs = zip(key.split("."), base.split("."), strict=True)
    return ".".join(pair for pair, other in pairs if pair != other) or "none"


def evidence(estimator: progsg.Estimator, key: str) -> str:
    (estimate,) = estimator.predict([key])
    view = exports.View(estimator.space)
    plans = view.plan([key])
    rules, least = float(plans.costs[0, :, 0].sum()), float(plans.least[0, 0])
    area = np.array([estimate.lut, estimate.ff, estimate.dsp, estimate.bram]) / view.capacity
    return (
        f"model {estimate.cycles:,.0f} = rules {rules:,.0f} x {estimate.cycles / rules:.2f}, "
        f"bound {least:,.0f}, p_valid {estimate.p_valid:.2f}, {shares(area)}"
        f"{', extrapolated' * estimate.extrapolated}{', refused' * bool(plans.refused[0])}"
    )


def parts(estimator: progsg.Estimator, key: str) -> Iterator[str]:
    """The loops and arrays that take much of the time, and the loops that are unrolled."""
    whole, *others = estimator.explain(key)
    for part in others:
        if part["cycles"] < SHOWN_SHARE * whole["cycles"] and part["unroll"] <= 1:
            continue
        names = ("trips", "unroll", "tile", "interval", "banks", "bus_bits")
        figures = "".join(f" {name} {part[name]:g}" for name in names if part[name] > 1)
        what = " ".join(filter(None, (part["kind"], part["name"], part["style"], part["limit"])))
        yield f"{'  ' * part['depth']}line {part['line']} {what}{figures}: {part['cycles']:,.0f}"


def claim(
    estimator: progsg.Estimator, found: str, known: Known, best: int, with_parts: bool
) -> Iterator[str]:
    vectors = metrics.pragma_vectors([found, *known.keys])
    timed = np.flatnonzero(known.cycles)
    nearest = int(metrics.nearest(vectors[:1], vectors[1:])[0])
    nearest_timed = int(timed[metrics.nearest(vectors[:1], vectors[1:][timed])[0]])
    yield f"found: {changes(found, estimator.space.key())}"
    yield f"  {evidence(estimator, found)}"
    yield from parts(estimator, found) if with_parts else ()
    titles = {nearest: "nearest", nearest_timed: "nearest with a latency", best: "best labelled"}
    for index, title in titles.items():
        yield f"{title}: {known.describe(index)}; differs in {changes(known.keys[index], found)}"
        yield f"  {evidence(estimator, known.keys[index])}"


def audit_kernel(
    model: progsg.Model, groups: Sequence[Labels], config: Path, with_parts: bool
) -> float:
    """Prints the kernel's lines. Returns the predicted speed-up, or NaN if there is none."""
    first = groups[0]
    with exports.open_space(first.sources[0], first.setting) as plain:
        space = progsg.Space(plain.kernel, config=config, **asdict(first.setting))
        estimator = progsg.Estimator(model, space)
        known = pool(groups, space)
        fitting = np.flatnonzero((known.cycles > 0) & (known.util.max(axis=1) < metrics.FIT))
        designs = estimator.explore().designs
        if not designs or not len(fitting):
            print(f"{first.kernel:<22}no {'labelled' if designs else 'found'} design fits")
            return np.nan
        best = int(fitting[known.cycles[fitting].argmin()])
        gain = float(known.cycles[best] / designs[0].cycles)
        print(
            f"{first.kernel:<22}{designs[0].cycles:>14,.0f}{known.cycles[best]:>14,.0f}{gain:9.2f}"
        )
        if gain > CLAIM:
            for line in claim(estimator, designs[0].key, known, best, with_parts):
                print("    " + line, flush=True)
        return gain


def read_arguments(words: Sequence[str] | None = None) -> argparse.Namespace:
    parser = script.make_parser(__doc__)
    add = parser.add_argument
    add("--weights", type=Path, metavar="BLOB", help="default: the shipped one")
    merlin = [name for name in hlsyn.SETTINGS if name != hlsyn.VITIS]
    add("--sets", nargs="+", choices=merlin, default=["v21", "v21-llmdse"], help="of one target")
    script.add_kernels(parser)
    folds = range(splits.NO_FOLD, len(splits.FOLDS))
    add("--folds", nargs="+", type=int, choices=folds, default=folds, help="-1: those in no fold")
    add("--parts", action="store_true", help="list the loops and arrays of each claim")
    return parser.parse_args(words)


def audit(arguments: argparse.Namespace) -> None:
    if len({hlsyn.SETTINGS[name] for name in arguments.sets}) > 1:
        raise ValueError("the sets are for different targets; audit one target at a time")
    model = progsg.Model(arguments.weights)
    kernels: dict[str, list[Labels]] = {}
    for labels in corpus.load(arguments.data, arguments.sets, arguments.kernels):
        if labels.fold in arguments.folds:
            kernels.setdefault(labels.kernel, []).append(labels)
    print(f"{'':<22}{'found':>14}{'labelled':>14}{'speed-up':>9}")
    gains = np.array(
        [
            audit_kernel(model, groups, hlsyn.config(arguments.data, kernel), arguments.parts)
            for kernel, groups in kernels.items()
        ]
    )
    print(
        f"{len(gains)} kernels; geometric mean {np.exp(metrics.mean(np.log(gains))):.2f}; "
        f"{np.sum(gains > CLAIM)} claims of over twice as fast"
    )


if __name__ == "__main__":
    script.run(audit, read_arguments())
