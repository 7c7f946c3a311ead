"""Estimates of a kernel's labelled designs: a blob's, the flow rules' or the nearest label's."""

import numpy as np

from bridge import exports, progsg
from data import splits
from data.labels import Array, Labels
from scoring import metrics
from scoring.metrics import Scored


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
    for space, keys in exports.spaces(labels, chosen):
        estimates += progsg.Estimator(model, space).predict(keys)
    costs = np.array([(e.cycles, e.lut, e.ff, e.dsp, e.bram) for e in estimates])
    result = scored(labels, chosen, costs, np.array([e.p_valid for e in estimates]))
    result.interval = np.array([(e.cycles_low, e.cycles_high) for e in estimates])
    return result


def by_rules(labels: Labels, chosen: Array) -> Scored:
    costs, refused = [], []
    for space, keys in exports.spaces(labels, chosen):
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
