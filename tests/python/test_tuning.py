"""Fine-tuning and its readers, on the shared library and progsg-convert (`make -C tools all
library`). rules-v1.bin is the default blob as it was released for version 1 of the flow rules."""

import contextlib
import enum
import gzip
import io
import json
import os
import pickle
import sys
import tempfile
import types
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
import torch
from safetensors.torch import save_file

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools" / "train"))
import finetune
from bridge import converter, progsg, results
from data import autodse, splits
from data.labels import Source
from learning import descent
from networks import blobs
from networks.config import Config
from networks.network import make_network, save_checkpoint

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
RELEASED = HERE / "rules-v1.bin"
BANK = ROOT / "examples" / "filter_bank.c"
SCALE = """\
#pragma ACCEL kernel
void scale(double rows[96][WIDTH], double gain[96]) {
#pragma ACCEL parallel factor=auto{A}
    for (int r = 0; r < 96; r++) {
#pragma ACCEL parallel factor=auto{B}
        for (int c = 0; c < WIDTH; c++) rows[r][c] = rows[r][c] * gain[r] + 1;
    }
}
"""
KEYS = [f"A-{a}.B-{b}" for a in (1, 2, 3, 4, 6, 8) for b in (1, 2, 4, 8, 16)]


def cycles(blob=None, path="scale.c", keys=KEYS, **settings):
    space = progsg.Space(progsg.Kernel(path, defines={"WIDTH": 128}), **settings)
    return np.array([e.cycles for e in progsg.Estimator(progsg.Model(blob), space).predict(keys)])


def convert(checkpoint, *options):
    return converter.convert(checkpoint, Path(checkpoint).with_suffix(".bin"), *options)


def tune(*words, output="tuned.safetensors"):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        words = [*map(str, words), "-D", "WIDTH=128", "-o", output]
        finetune.finetune(finetune.read_arguments(words))
    return printed.getvalue()


def write_runs(path="runs.json", factor=2, **settings):
    """A tool that takes `factor` times the cycles that the shipped model expects."""
    runs = zip(KEYS, factor * cycles(), strict=True)
    Path(path).write_text(json.dumps({key: {"perf": perf, **settings} for key, perf in runs}))


def store(stored, path):
    save_file({name: t.half() for name, t in stored.tensors.items()}, path, stored.metadata)


class Result:
    class RetCode(enum.Enum):
        PASS, EARLY_REJECT, TIMEOUT, DUPLICATED = 0, -3, -4, -5

    def __init__(self, code, perf=0.0, valid=False):
        self.ret_code, self.perf, self.valid = Result.RetCode[code], perf, valid
        self.res_util = {"total-LUT": 30000.0, "util-LUT": 0.02, "total-DSP": 0, "util-DSP": 0}


def database(entries, protocol=3):
    """Pickles the classes above under AutoDSE's names."""
    module = types.ModuleType("autodse_tool.result")
    module.Result = Result
    Result.__module__ = Result.RetCode.__module__ = module.__name__
    with mock.patch.dict(sys.modules, {"autodse_tool": module, module.__name__: module}):
        return pickle.dumps({k.encode(): pickle.dumps(v, protocol) for k, v in entries.items()})


ENTRIES = {
    "setup": {"tool_version": "Vitis-20.2"},
    "meta-expr-cnt-part0": 8,
    "lv1:A-1.B-2": Result("PASS", valid=True),
    "lv2:A-1.B-2": Result("PASS", 7000.0, True),
    "lv3:A-1.B-2": Result("PASS", 0.25, True),
    "lv1:A-2.B-1": Result("EARLY_REJECT"),
    "lv1:A-2.B-2": Result("PASS", valid=True),
    "lv2:A-2.B-4": Result("TIMEOUT"),
    "lv2:A-2.B-8": Result("DUPLICATED"),
}


class InFolder(unittest.TestCase):
    def setUp(self):
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))
        Path("scale.c").write_text(SCALE)

    def read(self, data, source=None, **given):
        Path("results").write_bytes(data)
        scale = Source(Path("scale.c"), SCALE.encode(), defines=(("WIDTH", "128"),))
        return results.read(source or scale, Path("results"), given)


class Readers(InFolder):
    def test_a_database_gives_its_runs_and_its_tool(self):
        for data in (database(ENTRIES), database(ENTRIES, 5), gzip.compress(database(ENTRIES))):
            labels = self.read(data)
            found = dict(zip(labels.keys, labels.cycles, strict=True))
            self.assertEqual(found, {"A-1.B-2": 7000, "A-2.B-1": 0, "A-2.B-4": 0})
            self.assertEqual(labels.setting.target, "merlin-2020.2")
            self.assertEqual(labels.area_high[0].tolist(), [30000, np.inf, 68, np.inf])

    def test_a_database_runs_nothing(self):
        class Maker:
            def __reduce__(self):
                return os.mkdir, ("made",)

        for data in (
            pickle.dumps(Maker()),
            database({"lv2:A-1": Maker()}),
            database({"x": Maker()}),
        ):
            with self.assertRaisesRegex(ValueError, r"asks for \w+\.mkdir"):
                self.read(data)
        with self.assertRaisesRegex(ValueError, "instruction EMPTY_SET"):
            self.read(database({"x": set()}, 4))
        self.assertFalse(Path("made").exists())

    def test_a_damaged_database_is_an_error_or_is_read(self):
        data, draw = database(ENTRIES), np.random.default_rng(0)
        for size in range(1, len(data), 7):
            with self.assertRaisesRegex(ValueError, "damaged or cut short"):
                autodse.read(data[:size])
        for at, byte in zip(draw.integers(len(data), size=500), draw.bytes(500), strict=True):
            with contextlib.suppress(ValueError):
                self.assertIsInstance(
                    autodse.read(data[:at] + bytes([byte]) + data[at + 1 :]), dict
                )

    def test_imported_runs_bring_their_settings(self):
        kernel, report = progsg.Kernel(BANK), ROOT / "tests" / "runs" / "csynth.xml"
        for generate in (False, True):
            space = progsg.Space(kernel, generate=generate, target="vitis-2023.2")
            data = json.dumps(space.record({}, "", report)).encode()
            labels = self.read(data, Source(BANK, BANK.read_bytes()))
            self.assertEqual((labels.keys, labels.cycles[0]), ([space.key()], 73))
            self.assertEqual(labels.area_high[0].tolist(), [2302, 1201, 5, 0])
            setting = labels.setting
            self.assertEqual((setting.target, setting.no_auto), ("vitis-2023.2", generate))
        with self.assertRaisesRegex(ValueError, "this run had --clock 4.00, not 5.00"):
            self.read(data, Source(BANK, BANK.read_bytes()), clock_ns=5)

    def test_bad_results_are_named(self):
        for data, message in (
            (b"perf,lut\n1,2\n", "neither JSON nor an AutoDSE database"),
            (b"[]", "one JSON object"),
            (b"{}", "holds no result"),
            (b'{"C-1": {"perf": 500}}', "not a design of this kernel"),
            (b'{"A-1.B-1": {"perf": "fast"}}', "must be a number"),
            (gzip.compress(b"{}")[:-5], "ended before"),
        ):
            with self.assertRaisesRegex(ValueError, f"^results.*{message}"):
                self.read(data)

    def test_a_design_given_twice_stays_on_one_side(self):
        write_runs()
        groups = [self.read(Path("runs.json").read_bytes()) for _ in range(2)]
        results.hold_back(groups, 0.2)
        self.assertEqual(groups[0].split.tolist(), groups[1].split.tolist())
        self.assertEqual(np.sum(groups[0].split == splits.TEST), 6)

    def test_a_version_takes_the_nearest_rules(self):
        nearest = {"vitis-2022.2": "vitis-2021.1", "vitis-2023.2": "vitis-2025.1"}
        nearest |= {"merlin-2017.4": "merlin-2018.3", "merlin-2024.1": "merlin-2021.1"}
        self.assertEqual({name: results.tool_of(name) for name in nearest}, nearest)


class Blobs(InFolder):
    def test_a_blob_is_read_without_loss(self):
        for blob in (finetune.SHIPPED, RELEASED):
            store(blobs.read(blob), "again.safetensors")
            self.assertEqual(convert("again.safetensors").read_bytes(), blob.read_bytes())
        as_floats = blobs.read(convert("again.safetensors", "--float")).tensors
        for name, tensor in blobs.read(RELEASED).tensors.items():
            self.assertTrue(torch.equal(as_floats[name], tensor.half().float()), name)

    def test_the_format_sample_is_read_but_is_no_network(self):
        sample = HERE.parent / "blob-v1.bin"
        self.assertEqual(set(blobs.read(sample).tensors), {"bias", "layers.0.up.weight"})
        with self.assertRaisesRegex(ValueError, "holds no network to tune"):
            blobs.load(sample)

    def test_features_and_words_are_bound_by_name(self):
        for names, name, side in (
            ("features", "input.weight", 1),
            ("token_words", "encoder.token_words", 0),
            ("relations", "layers.0.relations", 0),
        ):
            stored = blobs.read(finetune.SHIPPED)
            wanted = blobs.bind(stored)[0].state_dict()[name].clone()
            wanted.select(side, 0).zero_()
            _, *kept = stored.metadata[names].splitlines()
            stored.metadata[names] = "\n".join([*reversed(kept), "retired"])
            stored.tensors[name] = stored.tensors[name].flip(side)
            self.assertTrue(torch.equal(blobs.bind(stored)[0].state_dict()[name], wanted), name)

    def test_a_blob_without_encoders_keeps_its_estimates(self):
        store(blobs.read(finetune.SHIPPED), "bare.safetensors")
        tune("--weights", convert("bare.safetensors", "--no-encoders"))
        np.testing.assert_allclose(cycles(convert("tuned.safetensors")), cycles("bare.bin"), 1e-6)

    def test_other_files_are_refused(self):
        Path("short.bin").write_bytes(RELEASED.read_bytes()[:5000])
        with self.assertRaisesRegex(progsg.Error, "damaged"):
            blobs.load(Path("short.bin"))
        with self.assertRaisesRegex(ValueError, "neither a blob nor a whole checkpoint"):
            blobs.load(Path("scale.c"))


class Tuning(InFolder):
    def test_it_learns_the_results_and_keeps_other_kernels(self):
        write_runs()
        printed = tune("scale.c", "runs.json", "--steps", 80)
        self.assertIn("24 results train, 6 are held back", printed)
        before, after = (row.split() for row in printed.split("\nbefore")[1].splitlines()[:2])
        self.assertAlmostEqual(float(before[1]), 0.5, delta=0.03)
        self.assertLess(float(after[2]), 0.15)
        blob = convert("tuned.safetensors")
        self.assertAlmostEqual(np.median(cycles(blob) / cycles()), 2, delta=0.3)
        self.assertAlmostEqual(
            cycles(blob, BANK, [""])[0] / cycles(None, BANK, [""])[0], 1, delta=0.2
        )

    def test_a_new_version_takes_the_place_of_the_nearest(self):
        write_runs(target="merlin-2021.1", device="U250")
        tune("scale.c", "runs.json", "--target", "merlin-2023.2", "--steps", 2)
        blob = convert("tuned.safetensors")
        for target in ("merlin-2023.2", "merlin-2020.2"):
            self.assertTrue((cycles(blob, target=target) > 0).all())
        with self.assertRaisesRegex(progsg.Error, "not trained for merlin-2021.1"):
            cycles(blob)
        write_runs("later.json", target="merlin-2024.1")
        with self.assertRaisesRegex(ValueError, "cannot serve both"):
            tune("scale.c", "runs.json", "later.json")

    def test_the_released_blob_is_upgraded_and_loads(self):
        write_runs(factor=1)
        for files in ([], ["scale.c", "runs.json"]):
            tune("--weights", RELEASED, "--steps", 16, *files)
            ratios = cycles(convert("tuned.safetensors")) / cycles()
            self.assertLess(np.median(abs(np.log(ratios))), 1)

    def test_other_rules_are_refused_until_the_upgrade(self):
        stored = blobs.read(finetune.SHIPPED)
        stored.metadata["rules_version"] = "999"
        stored.tensors["readout.bias"][0, 0] += 0.7
        store(stored, "old.safetensors")
        with self.assertRaisesRegex(progsg.Error, "version 999 of the flow rules.*finetune.py"):
            progsg.Model(convert("old.safetensors"))
        self.assertIn("Upgrading from version 999", tune("--weights", "old.bin", "--steps", 60))
        ratios = cycles(convert("tuned.safetensors")) / cycles()
        self.assertAlmostEqual(np.median(ratios), 1, delta=0.3)

    def test_the_paper_form_is_tuned_too(self):
        write_runs()
        torch.manual_seed(0)
        config = Config.for_library(("merlin-2021.1",), pragmas=True, decoders=True)
        save_checkpoint(make_network(config), Path("paper.safetensors"))
        with (
            mock.patch.object(finetune, "PROBES", 1),
            mock.patch.object(descent, "STEPS_A_TURN", 1),
        ):
            printed = tune(
                "scale.c", "runs.json", "--weights", convert("paper.safetensors"), "--steps", 4
            )
        before, after = (row.split() for row in printed.split("\nbefore")[1].splitlines()[:2])
        self.assertLess(float(after[2]), float(before[1]) - 0.01)

    def test_mistakes_lose_nothing(self):
        write_runs()
        store(blobs.read(finetune.SHIPPED), "start.safetensors")
        for words, output, message in (
            (["scale.c", "runs.json"], "scale.c", "name it scale.safetensors"),
            (["--weights", "start.safetensors"], "./start.safetensors", "is an input"),
            (["runs.json", "scale.c"], "new.safetensors", "source .* before runs.json"),
            (["scale.c"], "new.safetensors", "name the results of scale.c"),
            ([], "absent/new.safetensors", "no folder"),
        ):
            with self.assertRaisesRegex(ValueError, message):
                tune(*words, output=output)
        self.assertEqual(sorted(os.listdir()), ["runs.json", "scale.c", "start.safetensors"])


if __name__ == "__main__":
    unittest.main()
