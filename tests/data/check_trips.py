"""Checks that every kernel is analysed, and that trip counts agree with GNOSIS's kernel_info.txt
and with Merlin's reports on the Sisyphus designs.

check_trips.py DATA
"""

import re
import sys
from pathlib import Path

import checks

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools" / "train"))
from bridge import exports, progsg
from data import corpus, gnosis

# Where kernel_info.txt is wrong: (application, label) to the true count and the reason
STEP = "it gives the bound, and ignores the step"
START = "it ignores that the counter starts at 1"
TRIANGLE = "it gives the block size, but the loop is in the strict lower triangle"
ERRATA = {
    ("machsuite-gemm-blocked", "L1"): (8, STEP),
    ("machsuite-gemm-blocked", "L2"): (8, STEP),
    ("machsuite-sort-radix", "L2"): (15, START),
    ("machsuite-sort-radix", "L3"): (127, START),
    ("machsuite-sort-radix", "L11"): (16, STEP),
    **{("machsuite-stencil3d", label): (30, START) for label in ("L3", "L5", "L6", "L7", "L8")},
    ("machsuite-stencil3d", "L9"): (14, START),
    ("rodinia-backprop-0-baseline-back", "L1"): (16, START),
    ("rodinia-backprop-0-baseline-forward", "L4"): (16, START),
    ("rodinia-backprop-0-baseline-forward", "L5"): (129, STEP),
    ("rodinia-backprop-1-tiling-back", "L7"): (16, STEP),
    ("rodinia-knn-3-unroll", "L2"): (256, STEP),
    ("rodinia_lud_1_tiling_0", "L9"): (15, TRIANGLE),
    ("rodinia_lud_1_tiling_0", "L10"): (15, TRIANGLE),
    ("rodinia_lud_1_tiling_0", "L46"): (15, STEP),
    ("rodinia_streamcluster_1_tiling_0", "L14"): (4, STEP),
    ("rodinia_streamcluster_2_pipeline_1", "L14"): (4, STEP),
    ("rodinia_streamcluster_3_doublebuffer_0", "L18"): (5, STEP),
    ("spcl_example_01", "L1"): (1023998, START),
}


def loops(source, setting):
    """The trip counts of the loops on each line; a callee's has one for each call."""
    with exports.open_space(source, setting) as space:
        regions = exports.View(space).regions
    found = {}
    for region in regions[regions["is_loop"] == 1]:
        found.setdefault(int(region["line"]), set()).add(int(region["trips"]))
    return found


def gnosis_claims(data, group, source):
    for label, info in gnosis.label_info(data, group.kernel).items():
        if info[0] != "loop":
            continue
        start = re.search(rb"\b%s:" % label.encode(), source.text).start()
        trips, reason = ERRATA.get((group.kernel, label), (int(info[1]), ""))
        if reason:
            print(f"       {group.kernel} {label} runs {trips} times, not {info[1]}: {reason}")
        yield source.text.count(b"\n", 0, start) + 1, trips


def merlin_claims(source):
    report = (source.path.parent / "merlin.rpt").read_text()
    for line, trips in re.findall(r"loop \w+ \(\S+:(\d+)\) *\| *(\d+)", report):
        yield int(line), int(trips)


def main(data):
    seen, compared = set(), {"gnosis": 0, "sisyphus": 0}
    for group in corpus.load(data):
        for source in (source for source in group.sources if source.path not in seen):
            seen.add(source.path)
            try:
                found = loops(source, group.setting)
            except progsg.Error as error:
                yield False, str(error)
                continue
            claims = ()
            if group.data_set == "gnosis":
                claims = gnosis_claims(data, group, source)
            elif group.data_set == "sisyphus":
                claims = merlin_claims(source)
            for line, trips in claims:
                compared[group.data_set] += 1
                if found.get(line) != {trips}:
                    yield False, f"{source.path}:{line}: {found.get(line)} trips, not {trips}"
    yield all(compared.values()), f"{len(seen)} files; loops compared: {compared}"


if __name__ == "__main__":
    checks.run(main, __doc__)
