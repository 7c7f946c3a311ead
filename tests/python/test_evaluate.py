"""evaluate.py, audit.py, fit_traits.py and the search in two levels, on a small data set whose
labels are the shipped model's own estimates. They need `make -C tools all library`."""

import contextlib
import gzip
import io
import json
import os
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools" / "train"))
import subprocess

import audit
import evaluate
from bridge import progsg
from bridge.converter import convert
from data import corpus
from data.labels import CAPACITY, RESOURCES, U200
from scoring import metrics

ROOT = Path(__file__).resolve().parents[2]
SHIPPED = ROOT / "weights" / "progsg-fast.bin"
SOURCE = """\
#pragma ACCEL kernel
void scale(double rows[96][128], double gain[96]) {
#pragma ACCEL parallel factor=auto{A}
    for (int r = 0; r < 96; r++) {
#pragma ACCEL parallel factor=auto{B}
        for (int c = 0; c < 128; c++) rows[r][c] = rows[r][c] / gain[r] + 1;
    }
}
"""
OPTIONS = {"default": 1, "options": "[x for x in [1,2,4,8]]"}
KEYS = [f"A-{a}.B-{b}" for a in (1, 2, 4, 8) for b in (1, 2, 4, 8)]
SLOWDOWNS = {"atax-made": 1, "bicg-made": 4}  # by their names, in folds 0 and 1


def record(estimate, slowdown):
    counts = dict(zip(RESOURCES, estimate[4:8], strict=True))
    used = {f"total-{name}": count for name, count in counts.items()}
    used |= {
        f"util-{n}": counts[n] / whole for n, whole in zip(counts, CAPACITY[U200], strict=True)
    }
    return {"perf": slowdown * estimate.cycles, "res_util": used}


def setUpModule():
    folder = unittest.enterModuleContext(tempfile.TemporaryDirectory())
    unittest.enterModuleContext(contextlib.chdir(folder))
    unittest.enterModuleContext(mock.patch.object(corpus, "CACHE", Path(folder, "cache")))
    space = progsg.Space(progsg.Kernel("scale.c", text=SOURCE))
    estimates = progsg.Estimator(progsg.Model(), space).predict(KEYS)
    config = {"design-space.definition": {"A": OPTIONS, "B": OPTIONS}}
    for kernel, slowdown in SLOWDOWNS.items():
        records = json.dumps({e.key: record(e, slowdown) for e in estimates})
        for name, data in (
            (f"sources/{kernel}_kernel.c", SOURCE.encode()),
            (f"configs/{kernel}_ds_config.json", json.dumps(config).encode()),
            (f"designs/v21/{kernel}.json.gz", gzip.compress(records.encode())),
        ):
            Path("data/hlsyn", name).parent.mkdir(parents=True, exist_ok=True)
            Path("data/hlsyn", name).write_bytes(data)

    checkpoint = SHIPPED.with_suffix(".safetensors")
    tensors = load_file(checkpoint)
    tensors["readout.bias"][0] += 1
    with safe_open(checkpoint, "np") as file:
        save_file(tensors, "slow.safetensors", file.metadata())
    convert("slow.safetensors", "slow.bin")


def printed(module, *words):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        arguments = module.read_arguments(["data", "--sets", "v21", *map(str, words)])
        getattr(module, module.__name__)(arguments)
    return out.getvalue()


def latencies(*words):
    rows = [line.split() for line in printed(evaluate, *words).splitlines() if line[:3] == "v21"]
    return {" ".join(row[1:-12]): float(row[-11]) for row in rows}


class Evaluation(unittest.TestCase):
    def test_each_fold_is_scored_by_its_own_blob(self):
        alone = latencies("--weights", "slow.bin", "--folds", 1)["model"]
        both = latencies("--weights", "slow.bin", SHIPPED, "--folds", 1, 0)
        self.assertLess(alone, 0.9)
        self.assertEqual((both["model, fold 0"], both["model, fold 1"]), (0, alone))
        self.assertAlmostEqual(both["model"], alone / 2**0.5, delta=0.002)

    def test_blobs_must_match_the_folds(self):
        with self.assertRaises(SystemExit), contextlib.redirect_stderr(io.StringIO()) as errors:
            printed(evaluate, "--weights", SHIPPED, SHIPPED, "--folds", 0, 1, 2)
        self.assertIn("one for each of --folds", errors.getvalue())

    def test_the_second_level_has_a_row_only_when_asked_for(self):
        self.assertNotIn("reranked", latencies("--folds", 0))
        found = latencies("--folds", 0, "--rerank", "slow.bin")
        self.assertEqual(
            found["reranked"], latencies("--folds", 0, "--weights", "slow.bin")["model"]
        )
        self.assertEqual(found["model"], 0)

    def test_a_perfect_ranker_cannot_choose_what_was_not_passed_on(self):
        cycles, util, valid = np.arange(1.0, 31), np.zeros((30, 4)), np.ones(30, bool)
        backwards = metrics.Scored(valid, cycles, util, cycles[::-1], util, np.ones(30))
        perfect = metrics.Scored(valid, cycles, util, cycles, util, np.ones(30))
        for count, regret in ((1000, 1), (25, 6), (3, 28)):
            perfect.is_candidate = backwards.candidates(count)
            self.assertAlmostEqual(metrics.summarise([perfect])["regret"], regret)

    def test_plots_are_drawn_for_each_model(self):
        printed(evaluate, "--weights", SHIPPED, "slow.bin", "--folds", 0, 1, "--plots", "plots")
        names = ["v21-fold-0-tsne.png", "v21-fold-1-tsne.png", "v21-predicted.png"]
        self.assertEqual(sorted(os.listdir("plots")), names)
        for name in names:
            self.assertEqual(Path("plots", name).read_bytes()[:4], b"\x89PNG")


class Traits(unittest.TestCase):
    def test_fitting_builds_the_rules_and_lowers_their_error(self):
        """It replaces the library, and so needs an interpreter of its own."""
        program = (
            "import fit_traits as f; f.corpus.CACHE = f.Path('cache'); "
            "f.fit_traits(f.read_arguments('data --sets v21 --traits burst_cycles'.split()))"
        )
        environment = {**os.environ, "PYTHONPATH": str(ROOT / "tools" / "train")}
        lines = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
        errors = [float(line.split()[0]) for line in lines.splitlines()]
        self.assertLess(errors[-1], errors[0])


class Search(unittest.TestCase):
    def test_the_audit_shows_evidence_for_large_claims_alone(self):
        self.assertIn("0 claims", printed(audit, "--folds", 0))
        text = printed(audit, "--parts")
        self.assertRegex(text, r"atax-made .*\nbicg-made .*\n    found: .*\n.*= rules .* bound")
        self.assertIn("best labelled", text)
        self.assertIn("1 claims", text)

    def test_python_reranks(self):
        kernel = progsg.Kernel("scale.c", text=SOURCE)
        space = progsg.Space(kernel)
        fast, slow = (progsg.Estimator(progsg.Model(blob), space) for blob in (None, "slow.bin"))
        picked = {design.key for design in fast.explore(keep=3).designs}
        ranked = fast.explore(rerank=slow, candidates=3).designs
        self.assertTrue(ranked and {design.key for design in ranked} <= picked)
        self.assertEqual(ranked, slow.predict([design.key for design in ranked]))
        self.assertTrue(fast.explore(rerank=fast).designs)
        with self.assertRaisesRegex(progsg.Error, "one space"):
            fast.explore(rerank=progsg.Estimator(progsg.Model(), progsg.Space(kernel)))
        with self.assertRaisesRegex(progsg.Error, "needs rerank"):
            fast.explore(candidates=3)


if __name__ == "__main__":
    unittest.main()
