"""Pre-training, training with the encoders in the step, and the ablation, on generated programs."""

import contextlib
import functools
import io
import math
import sys
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path
from unittest import mock

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools" / "train"))
import numpy as np
import torch
from safetensors.torch import load_file
from torch.utils._python_dispatch import TorchDispatchMode

import ablate
import pretrain
import train
from bridge import analyses, exports, weak
from commands import options, runs
from data import splits
from data.labels import TARGETS, Setting, Source
from learning import pretrainer
from learning.objectives import Answers
from learning.racks import Rack, strata
from learning.sampling import Bank
from networks.config import VARIANTS, Config
from networks.encoders import Encoder
from networks.inputs import Shelf

torch.set_num_threads(1)


@functools.cache
def examples():
    return pretrainer.generate(40, seed=0, workers=1)


@functools.cache
def groups():
    """Two kernels of each version, whose results are twice the flow rules' estimates."""
    made = []
    for index, name in enumerate(ablate.SETS * 2):
        group = weak.make_group(0, (index, Setting("merlin-2021.1")))
        totals = 2 * group.costs.sum(1)
        group.data_set, group.fold, group.cycles = name, index // 3, totals[:, 0]
        group.area_low = group.area_high = totals[:, 1:]
        group.split[:4] = splits.VALIDATION
        made.append(group)
    return made


def fitter(words):
    common = "--kernels 2 --sheets 1 --no-bfloat16 --encoder-rate 1 "
    arguments = options.parse(options.add_training, common + words)
    return runs.make_trainer(arguments, Bank(groups(), "cpu"), [])


class Analyses(unittest.TestCase):
    def table(self, body, task, names):
        """For each first node, the second nodes that it holds for. names has a letter for each
        statement, load, multiplication and array, in the graph's order."""
        text = f"void kernel(int s, int a[8], int b[8], int c[8]) {{ {body} }}"
        with exports.open_space(Source(Path("k.c"), text.encode()), Setting("vitis-2021.1")) as at:
            found = analyses.Analyses(exports.View(at).graph)
        kept = ("port", "entry", "test", "branch", "load", "mul", "store")
        letters = dict(zip(np.flatnonzero(np.isin(found.words, kept)), names, strict=True))
        first, second, holds = analyses.TASKS[task](found)
        return {
            letters[node]: "".join(letters.get(other, "") for other in second[row])
            for node, row in zip(first, holds, strict=True)
            if node in letters
        }

    # The entry E; loop I with load p, product m and store X; loop J with load q and store Y
    LOOPS = """for (int i = 0; i < 8; i++) b[i] = a[i] * s;
               for (int j = 0; j < 8; j++) c[j] = b[7 - j];"""
    NAMES = "abcEIJpmXqY"

    def test_reachability(self):
        wanted = {"E": "IJXY", "I": "IJXY", "X": "IJXY", "J": "JY", "Y": "JY"}
        self.assertEqual(self.table(self.LOOPS, "reachability", self.NAMES), wanted)

    def test_dominators(self):
        wanted = {"E": "EIJXY", "I": "IJXY", "X": "X", "J": "JY", "Y": "Y"}
        self.assertEqual(self.table(self.LOOPS, "dominators", self.NAMES), wanted)

    def test_dependence(self):
        found = self.table(self.LOOPS, "dependence", self.NAMES)
        wanted = {"p": "mXqY", "m": "XqY", "X": "qY", "J": "qY", "q": "Y", "Y": "", "E": ""}
        self.assertEqual({name: found[name] for name in wanted}, wanted)

    def test_liveness(self):
        wanted = {"E": "ab", "I": "abI", "X": "ab", "J": "bJ", "Y": "b"}
        self.assertEqual(self.table(self.LOOPS, "liveness", self.NAMES), wanted)

    def test_an_arm_goes_on_to_what_follows_it(self):
        body = "if (s) { for (int i = 0; i < 8; i++) a[i] = 1; b[0] = 2; } c[0] = 3;"
        names = "abcEBIXYZ"
        self.assertEqual(self.table(body, "reachability", names)["X"], "IXYZ")
        self.assertEqual(self.table(body, "dominators", names)["Y"], "Y")
        self.assertEqual(self.table(body, "dominators", names)["B"], "BIXYZ")


class Batches(unittest.TestCase):
    def test_strata_keep_the_chances(self):
        chances = np.arange(40.0) % 5
        tickets = strata([example.graph for example in examples()], chances, 4)
        found = np.bincount(tickets.ravel(), minlength=40) / tickets.size
        np.testing.assert_allclose(found, chances / chances.sum(), atol=2e-4)
        self.assertFalse(found[chances == 0].any())

    def test_the_filling_changes_no_program(self):
        graphs, slots = [e.graph for e in examples()], [e.slots for e in examples()]
        tickets, designs = strata(graphs, np.ones(40), 3)[None], torch.tensor([[0, 5]] * 3)
        for variant in VARIANTS:
            config = Config.for_library(TARGETS, variant=variant, pragmas=True)
            rack, encoder = Rack(config, graphs, slots, "cpu", tickets, 2), Encoder(config)
            drawn = rack.draw(torch.Generator().manual_seed(1))
            shelf = Shelf(config, graphs, slots)
            wanted = encoder(shelf.batch(drawn.numpy().repeat(2), designs.ravel().numpy()))
            found = encoder(rack.gather(drawn, designs).inputs)
            torch.testing.assert_close(found[: len(wanted)], wanted, atol=1e-4, rtol=0)

    def test_each_design_on_a_sheet_has_its_own_context(self):
        run = fitter("--pragmas --sheets 2")
        batch, network = run.draw(), run.network
        group = run.bank.groups[batch.groups[1]]
        shelf = Shelf(network.config, [group.graph], [exports.design_slots(group)])
        wanted = network.encoder(shelf.batch([0, 0], batch.designs[1, 10:12].numpy()))
        found = run.context(batch)[1, 1, : len(wanted)]
        torch.testing.assert_close(found, wanted, atol=1e-4, rtol=0)

    def test_a_gpu_could_replay_the_steps(self):
        class Trace(TorchDispatchMode):
            def __torch_dispatch__(self, function, types, args=(), kwargs=None):
                result = function(*args, **(kwargs or {}))
                calls.append((function.overloadpacket.__name__, getattr(result, "shape", None)))
                return result

        arguments = options.parse(options.add_pretraining, "--kernels 2 --pragmas --variant morph3")
        stages = runs.pretraining_stages(arguments, examples())
        for run in (*stages, fitter("--pragmas --decoders"), fitter("--learn-encoders")):
            traces = []
            for _ in range(2):
                traces.append(calls := [])
                with Trace(), torch.device("meta"):  # where a tensor of no stated device would go
                    sum(run.losses().values()).backward()
            self.assertEqual(*traces)
            waiting = {"_local_scalar_dense", "nonzero", "lift_fresh", "masked_select"}
            self.assertFalse(waiting & {name for name, _ in calls})


class Learning(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.printed = self.enterContext(contextlib.redirect_stdout(io.StringIO()))

    def pretrain(self, words):
        path = self.folder / "encoders.safetensors"
        common = f"{path} --programs 40 --kernels 2 "
        pretrain.pretrain(pretrain.read_arguments((common + words).split()))
        return path

    def test_focal_loss_and_f1(self):
        logits = torch.tensor([[1.0, 3.0], [1.0, 3.0], [9.0, 1.0]]).log()
        answers = Answers(logits, torch.tensor([1, 0, 1]), torch.tensor([True, True, False]))
        wanted = -(0.25**2 * math.log(0.75) + 0.75**2 * math.log(0.25)) / 2
        self.assertAlmostEqual(float(answers.loss(focus=2)), wanted, places=6)
        self.assertAlmostEqual(answers.score(is_f1=True), 2 / 3, places=6)
        self.assertEqual(answers.score(is_f1=False), 0.5)

    def test_pretraining_learns_the_analyses(self):
        self.pretrain("--steps 100 --variant gnn-dse")
        scores = self.printed.getvalue().rpartition("held out: ")[2]
        self.assertGreater(float(scores.partition("liveness F1 ")[2][:5]), 0.7, scores)

    def test_morph_keeps_its_graph_encoder(self):
        path = self.pretrain("--steps 2")
        before = load_file(path)
        self.pretrain(f"--steps 16 --variant morph3 --encoders {path}")
        run = fitter(f"--decoders --variant morph3 --encoders {path}")
        run.advance(0.5, 2)
        for after in (load_file(path), run.network.state_dict()):
            for name, is_kept in (("joint.1.graph.edges", True), ("positions", False)):
                name = f"encoder.{name}"
                self.assertEqual(before[name].equal(after[name].half()), is_kept, name)

    def test_the_paper_form_learns_with_all_its_losses(self):
        path = self.pretrain("--steps 2")
        run = fitter(f"--pragmas --decoders --sets v21 --rate 0.01 --encoders {path}")
        first = run.losses()
        run.advance(0.1, 15)
        last = run.losses()
        for name in ("cycles", "guide"):
            self.assertLess(last[name], 0.7 * first[name], name)
        self.assertLessEqual({"fine", "coarse"}, set(last))
        run.finish()
        self.assertFalse([name for name in run.network.state_dict() if "heads" in name])

    def test_versions_take_turns(self):
        run = fitter("--learn-encoders --lesson-share 0 --in-turn --sets v20=3 v18=1")
        for progress, name, within in ((0.375, "v20", 0.5), (0.75, "v18", 0.0)):
            self.assertEqual(run.encoding.follow(progress, run.wait), within)
            self.assertEqual({run.bank.groups[at].data_set for at in run.draw().groups}, {name})

    def train(self, words):
        common = f"- {self.folder}/new.safetensors --sets v21 --kernels 2 --programs 2 "
        with mock.patch("bridge.dataset.load", return_value=list(groups())):
            train.train(train.read_arguments((common + words).split()))

    def test_cross_validation_equals_holding_out(self):
        self.train("--steps 2 --no-bfloat16 --cross-validate")
        whole, fold = (load_file(self.folder / f"new{n}.safetensors") for n in ("", ".fold1"))
        self.assertEqual(len(list(self.folder.iterdir())), 5)
        self.train("--steps 2 --no-bfloat16 --holdout 1")
        torch.testing.assert_close(fold, load_file(self.folder / "new.safetensors"), atol=0, rtol=0)
        self.assertFalse(fold["readout.weight"].equal(whole["readout.weight"]))

    def test_senseless_options_are_refused(self):
        for words in ("--steps -1", "--minutes -1", "--minutes nan", "--steps 1 --threads 0"):
            with self.assertRaises(SystemExit), contextlib.redirect_stderr(io.StringIO()):
                self.train(words)
        for words, message in (
            ("--kernels 0", "--kernels cannot be 0"),
            ("--rate nan", "--rate cannot be nan"),
            ("--disguise-share 2", "--disguise-share cannot be 2"),
            ("--lesson-share 1", "no measured kernel"),
            ("--heads 0", "at least one head"),
            (f"--encoders {__file__}", "is no checkpoint"),
        ):
            with self.assertRaisesRegex(ValueError, message):
                self.train(f"--steps 1 {words}")
        self.assertFalse(list(self.folder.iterdir()))

    def test_a_row_fails_alone_and_is_resumed(self):
        def run(rows, *more):
            words = f"- {self.folder} --steps 4 --kernels 1 --rows *fusion".split()
            with (
                mock.patch("bridge.dataset.load", return_value=groups()),
                mock.patch("ablate.all_rows", return_value=rows),
                contextlib.redirect_stderr(io.StringIO()),
            ):
                return ablate.ablate(ablate.read_arguments([*words, *more]))

        rows = [replace(row, is_pretrained=False) for row in ablate.all_rows() if row.fusion]
        self.assertFalse(run([replace(rows[0], options="--sets gnosis"), rows[1]]))
        self.assertIn("weighted fusion | failed |", self.printed.getvalue())
        with self.assertRaisesRegex(ValueError, "--resume"):
            run(rows)
        with self.assertRaisesRegex(ValueError, "other options"):
            run(rows, "--resume", "--kernels", "3")
        self.assertTrue(run([rows[0], replace(rows[1], options="--sets gnosis")], "--resume"))
        self.assertIn("weighted fusion | 4 |", self.printed.getvalue())


if __name__ == "__main__":
    unittest.main()
