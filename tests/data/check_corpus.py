"""Checks the labels and metrics against the figures published with the data, and that the library
builds the graph of every kernel and plans every design.

check_corpus.py DATA
"""

import csv
import re
import sys
from pathlib import Path

import checks
import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools" / "train"))
from bridge import dataset, exports, progsg
from data import corpus, gnosis, splits
from data.labels import RESOURCES
from scoring import metrics

# Kernels, and designs with a latency
PUBLISHED = {
    "v18": (37, 9439),
    "v20": (29, 5027),
    "v21": (39, 6303),
    "v21-llmdse": (18, 4124),
    "hlsyn-vitis": (42, 4858),
    "sisyphus": (11, 141),
    "gnosis": (40, 92901),
}


def counts(groups):
    for name, published in PUBLISHED.items():
        own = [group for group in groups if group.data_set == name]
        found = len({group.kernel for group in own}), sum(int(g.has_latency.sum()) for g in own)
        yield found == published, f"{name}: {found[0]} kernels, {found[1]} designs with a latency"


def harp_figures(data, groups):
    """HARP's predictions cover exactly the test designs, and have known errors."""
    rows = csv.DictReader((data / "peers" / "harp-v21-llmdse.csv").read_text().splitlines())
    columns = ["cycles", *(f"util-{name}" for name in RESOURCES)]
    harp = {(row["kernel"], row["key"]): [float(row[name]) for name in columns] for row in rows}
    kernels = []
    for group in (group for group in groups if group.data_set == "v21-llmdse"):
        test = np.flatnonzero(group.split == splits.TEST)
        guess = np.array([harp.pop((group.kernel, group.keys[i])) for i in test]).reshape(-1, 5)
        true = group.has_latency[test], group.cycles[test], group.util[test]
        kernels.append(metrics.Scored(*true, guess[:, 0], guess[:, 1:], np.ones(len(test))))
    figures = metrics.summarise(kernels)
    found = f"latency RMSE {figures['latency']:.3f}, total {figures['total']:.2f}"
    yield not harp and found == "latency RMSE 0.679, total 2.35", f"HARP on v21-llmdse: {found}"


def builds(groups):
    broken = []
    for labels in groups:
        try:
            group = dataset.build(labels)
        except progsg.Error as error:
            broken.append(f"{labels.data_set} {labels.name}: {error}")
            continue
        arrays = group.fixed, group.features, group.costs, group.least, group.graph.node_magnitude
        if not all(np.isfinite(array).all() for array in arrays) or group.costs.min() < 0:
            broken.append(f"{labels.data_set} {labels.name}: a cost or feature is out of range")
    yield from ((False, message) for message in broken)
    yield not broken, f"{len(groups) - len(broken)} of {len(groups)} groups build"


def gnosis_binding(data, groups):
    """Each directive governs the loop that has its label, with or without a brace on that line."""
    total = 0
    for group in {group.kernel: group for group in groups if group.data_set == "gnosis"}.values():
        text = group.sources[0].text.decode("latin-1")
        with exports.open_space(group.sources[0], group.setting) as space:
            view = exports.View(space)
            for label in gnosis.label_columns(data, group.kernel):
                if f"auto{{U{label}}}" not in text:
                    continue
                line = text.count("\n", 0, re.search(rf"\b{label}:", text).start()) + 1
                one, other = (view.pragmas(f"U{label}-{factor}") for factor in (2, 4))
                labelled = (view.regions["line"] == line) & (view.regions["is_loop"] == 1)
                total += labelled.any()
                if not np.array_equal(np.any(one != other, axis=1), labelled):
                    yield False, f"gnosis {group.kernel}: {label} governs another loop"
    yield total > 0, f"gnosis: the directives of {total} labelled loops compared"


def main(data):
    groups = corpus.load(data)
    yield from counts(groups)
    yield from harp_figures(data, groups)
    yield from builds(groups)
    yield from gnosis_binding(data, groups)


if __name__ == "__main__":
    checks.run(main, __doc__)
