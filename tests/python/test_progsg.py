"""The Python module, on the shared library (`make -C tools library`) and the shipped weights."""

import ctypes
import gc
import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools" / "python"))
import progsg

TOOLS = Path(__file__).resolve().parents[2] / "tools"
SCALE = """\
#pragma ACCEL kernel
void scale(float rows[96][128], float gain[96]) {
#pragma ACCEL pipeline auto{OUTER}
    for (int r = 0; r < 96; r++) {
#pragma ACCEL parallel factor=auto{INNER}
        for (int c = 0; c < 128; c++) rows[r][c] *= gain[r];
    }
}
"""


def scale_space():
    return progsg.Space(progsg.Kernel("scale.c", text=SCALE))


def wide_estimator():
    loops = "".join(f"for (int i = 0; i < 64; i++) a[{n}][i] *= 3;\n" for n in range(8))
    kernel = progsg.Kernel("wide.c", text=f"void wide(float a[8][64]) {{\n{loops}}}")
    return progsg.Estimator(progsg.Model(), progsg.Space(kernel, generate=True), threads=1)


def run_python(program, folder=TOOLS / "python", **environment):
    """In an interpreter of its own, without NumPy."""
    command = [sys.executable, "-S", "-c", f"import progsg\n{program}"]
    environment = {**os.environ, **environment}
    return subprocess.run(
        command, cwd=folder, env=environment, text=True, capture_output=True, timeout=60
    )


def loop_magnitudes(kernel):
    nodes = json.loads(kernel.graph())["nodes"]
    return [node["magnitude"] for node in nodes if node["word"].startswith("loop")]


class Layout(unittest.TestCase):
    def test_structures_match_the_header(self):
        structures = {
            "error": progsg._Error,
            "text": progsg._Text,
            "learned": progsg._Learned,
            "run": progsg._Run,
            "parse_options": progsg._ParseOptions,
            "model_options": progsg._ModelOptions,
            "space_options": progsg._SpaceOptions,
            "estimator_options": progsg._EstimatorOptions,
            "note": progsg._Note,
            "info": progsg._Info,
            "emit_options": progsg._EmitOptions,
            "part": progsg._Part,
            "token": progsg._Token,
            "embeddings": progsg._Embeddings,
            "progress": progsg._Progress,
            "explore_options": progsg._ExploreOptions,
            "shortlist": progsg._Shortlist,
        }
        claims = [f"sizeof(progsg_estimate) == {progsg._ESTIMATE.size}"]
        claims += [f"PROGSG_{name.upper()} == {i}" for i, name in enumerate(progsg._STATUSES)]
        claims += [f"PROGSG_STOP_{name.upper()} == {i}" for i, name in enumerate(progsg._STOPS)]
        claims += [f"PROGSG_FORM_{name.upper()} == {i}" for i, name in enumerate(progsg._FORMS)]
        for name, structure in structures.items():
            claims.append(f"sizeof(progsg_{name}) == {ctypes.sizeof(structure)}")
            for field, _ in structure._fields_:
                member = f"area.{field}" if field in progsg._RESOURCES else field
                offset = getattr(structure, field).offset
                claims.append(f"offsetof(progsg_{name}, {member}) == {offset}")
        program = "".join(f'_Static_assert({claim}, "{claim}");\n' for claim in claims)
        command = ["cc", "-fsyntax-only", "-include", TOOLS / "src" / "api.h", "-xc", "-"]
        result = subprocess.run(command, input=program, text=True, capture_output=True)
        self.assertEqual((result.returncode, result.stderr), (0, ""))


class Installation(unittest.TestCase):
    def test_a_missing_library_says_how_to_build_it(self):
        result = run_python("progsg.Model()", PROGSG_LIBRARY="absent.so")
        self.assertIn("no library at 'absent.so'; build it with", result.stderr)

    def test_a_library_of_another_version_is_refused(self):
        result = run_python("Later = progsg._structure(field=progsg.c_int); progsg.Model()")
        self.assertIn("is of another version", result.stderr)

    def test_the_installed_folder_works_anywhere(self):
        library = Path(progsg._library()._name)
        with tempfile.TemporaryDirectory() as name:
            words = f"BUILD={library.parent}", f"PREFIX={name}", "-o", library
            subprocess.run(["make", "-s", "-C", TOOLS, "install-python", *words], check=True)
            folder = shutil.move(Path(name, "lib", "progsg"), Path(name, "d\xe9j\xe0 vu"))
            result = run_python("progsg.Model()", folder, PROGSG_LIBRARY="")
        self.assertEqual((result.returncode, result.stderr), (0, ""))


class Kernels(unittest.TestCase):
    def test_options_and_includes_reach_the_parser(self):
        text = (
            '#include "cell.h"\nvoid f(cell *a, int n) { for (int i = 0; i < n * K; i++) a[i]++; }'
        )
        with tempfile.TemporaryDirectory() as name:
            path, headers = Path(name, "my k\xe9rnel.c"), Path(name, "headers")
            headers.mkdir()
            (headers / "cell.h").write_text("typedef short cell;")
            path.write_text(text)
            options = {"include_dirs": [headers], "defines": {"K": 5}, "params": {"n": 51}}
            self.assertEqual(loop_magnitudes(progsg.Kernel(path, **options)), [0.5])
            self.assertEqual(loop_magnitudes(progsg.Kernel("k.c", text=text, **options)), [0.5])

    def test_defines_mean_what_they_do_in_python(self):
        text = "#if A && !B && C\nvoid f(int *a) { *a = 1; }\n#endif"
        kernel = progsg.Kernel("k.c", text=text, defines={"A": True, "B": np.False_, "C": None})
        self.assertEqual(progsg.Space(kernel).info()["top"], "f")

    def test_a_header_that_cannot_be_read_is_not_passed_over(self):
        with tempfile.TemporaryDirectory() as name:
            Path(name, "round.h").symlink_to("round.h")
            with self.assertRaisesRegex(progsg.Error, "cannot read .*round.h"):
                progsg.Kernel(Path(name, "k.c"), text=f'#include "round.h"\n{SCALE}')

    def test_graph_formats(self):
        kernel = progsg.Kernel("scale.c", text=SCALE)
        self.assertEqual(json.loads(kernel.graph())["tokens"].count("for"), 2)
        self.assertTrue(kernel.graph(dot=True).startswith("digraph"))

    def test_errors_carry_their_place(self):
        with self.assertRaises(progsg.Error) as caught:
            progsg.Kernel("bad.c", text="void f(int *p) {\n  *p = ;\n}")
        error = pickle.loads(pickle.dumps(caught.exception))
        self.assertEqual((error.status, error.file, error.line), ("bad_source", "bad.c", 2))
        self.assertTrue(str(error).startswith("bad.c:2:8: "), error)

    def test_bad_input(self):
        self.assertRaisesRegex(progsg.Error, "no such file", progsg.Kernel, "absent.c")
        self.assertRaisesRegex(progsg.Error, "zero byte", progsg.Kernel, "a\0b")
        self.assertRaisesRegex(progsg.Error, "cannot be", progsg.Kernel, "a", assume_trips=2**64)
        self.assertRaises(TypeError, progsg.Kernel, "a", include_dirs="headers")
        self.assertRaisesRegex(progsg.Error, "OTHER", scale_space().key, "OTHER-2")

    def test_keys(self):
        space = scale_space()
        self.assertEqual(space.key(), "INNER-1.OUTER-off")
        self.assertEqual(space.key({"OUTER": "", "INNER": 8}), "INNER-8.OUTER-NA")

    def test_emit(self):
        text = scale_space().emit("INNER-8.OUTER-flatten")
        self.assertEqual(
            text.decode(), SCALE.replace("auto{INNER}", "8").replace("auto{OUTER}", "flatten")
        )
        self.assertRaisesRegex(progsg.Error, "Vitis", scale_space().emit, form="script")

    def test_info_lists_assumptions(self):
        text = "void f(int a[9]) {\n while (a[0]) a[0] /= 3; }"
        info = progsg.Space(progsg.Kernel("f.c", text=text, assume_trips=7), device="zu7ev").info()
        self.assertEqual((info["top"], info["flow"], info["capacity"]["dsp"]), ("f", "vitis", 1728))
        self.assertEqual(
            [(note["is_assumption"], note["line"]) for note in info["notes"]], [(1, 2)]
        )


class Estimates(unittest.TestCase):
    def setUp(self):
        self.estimator = progsg.Estimator(progsg.Model(), scale_space())

    def test_a_batch_equals_its_designs_one_by_one(self):
        designs = [{"INNER": factor} for factor in (1, 4, 16)]
        batch = self.estimator.predict(designs)
        with ThreadPoolExecutor(3) as pool:
            self.assertEqual(
                list(pool.map(lambda d: self.estimator.predict([d])[0], designs)), batch
            )
        self.assertEqual(batch[1].key, "INNER-4")
        self.assertLess(batch[2].cycles, batch[0].cycles)
        self.assertTrue(all(e.cycles_low <= e.cycles <= e.cycles_high for e in batch))
        self.assertEqual(self.estimator.predict([]), [])
        self.assertRaises(TypeError, self.estimator.predict, "INNER-4")

    def test_a_long_list_keeps_its_order(self):
        designs = ["INNER-1", "INNER-2", "INNER-4"]
        with mock.patch.object(progsg, "_BATCH", 2):
            found = self.estimator.predict(designs * 3)
        self.assertEqual(found, self.estimator.predict(designs) * 3)

    def test_numpy_values_are_taken_as_pythons_are(self):
        estimator = self.estimator
        for designs in (
            np.array(["INNER-4"]),
            [{"INNER": np.int64(4)}],
            [{"INNER": np.float32(4)}],
        ):
            self.assertEqual(estimator.predict(designs), estimator.predict(["INNER-4"]))
        found = estimator.explore(keep=np.int8(2), exhaustive=np.True_, max_evaluations=1e3)
        self.assertEqual(found, estimator.explore(keep=2, exhaustive=True, max_evaluations=1000))
        estimator.learn({estimator.space.key(): {"perf": np.int64(5000)}})
        self.assertEqual(estimator.predict()[0].cycles, 5000)

    def test_no_number_is_changed_in_silence(self):
        for options in (
            {"keep": np.int64(2**32 + 1)},
            {"keep": 2.5},
            {"seed": -1},
            {"max_seconds": np.nan},
            {"budget": {"lut": np.nan}},
            {"rerank": self.estimator, "candidates": 2**32},
        ):
            self.assertRaisesRegex(progsg.Error, "cannot be", self.estimator.explore, **options)

    def test_wrong_types_never_reach_the_library(self):
        estimator, space, model = self.estimator, self.estimator.space, progsg.Model()
        for mistake in (
            lambda: progsg.Estimator(space, model),
            lambda: progsg.Estimator(model, space.kernel),
            lambda: progsg.Space(model),
            lambda: progsg.Space("scale.c"),
            lambda: progsg.Kernel(None),
            lambda: progsg.Kernel("k.c", text=[SCALE]),
            lambda: progsg.Kernel("k.c", defines=["N=1"]),
            lambda: estimator.predict([4]),
            lambda: estimator.explore(rerank=model),
            lambda: estimator.explore(keep="3"),
            lambda: estimator.explore(budget={"lut": None}),
        ):
            self.assertRaisesRegex(TypeError, "expected", mistake)

    def test_explain(self):
        parts = self.estimator.explain("INNER-4")
        loops = [(p["line"], p["trips"], p["unroll"]) for p in parts if p["kind"] == "loop"]
        self.assertEqual(loops, [(4, 96, 1), (6, 128, 4)])
        self.assertAlmostEqual(
            parts[0]["cycles"] / self.estimator.predict(["INNER-4"])[0].cycles, 1
        )

    def test_explore(self):
        found = self.estimator.explore(exhaustive=True, keep=2, lock={"OUTER": "off"})
        self.assertEqual((found.stop, found.nearest), ("complete", None))
        self.assertTrue(found.designs and all("OUTER-off" in e.key for e in found.designs))
        self.assertEqual(self.estimator.predict(e.key for e in found.designs), found.designs)

    def test_learn(self):
        space = progsg.Space(progsg.Kernel(TOOLS.parent / "examples" / "beamform.c"))
        estimator, runs = progsg.Estimator(progsg.Model(), space), TOOLS.parent / "tests" / "runs"
        measured = space.record(runs / "beamform.json", {"__PARA__L2": 2}, runs / "merlin.rpt")
        measured = space.record(measured, {"__PARA__L2": 4}, None)
        self.assertEqual(estimator.learn(measured), {"designs": 6, "failed": 2, "fitted": 6})
        ran, failed = estimator.predict([{"__PARA__L2": 2}, {"__PARA__L2": 4}])
        self.assertEqual((ran.cycles, ran.lut, ran.measured), (123456, 23001, "finished"))
        self.assertEqual((failed.p_valid, failed.measured), (0, "failed"))
        found = estimator.explore(among=[ran.key, {"__PARA__L2": 8}], bold=True)
        self.assertEqual([e.key for e in found.designs], [space.key({"__PARA__L2": 8})])
        self.assertEqual(found.measured.key, space.key(ran.key))
        self.assertRaisesRegex(progsg.Error, "'X-1'", estimator.learn, {"X-1": {"perf": 0}})

    def test_a_budget_of_zero_allows_none(self):
        found = self.estimator.explore(budget={"lut": 0})
        self.assertEqual(found.designs, [])
        self.assertGreater(found.nearest.lut, 0)
        self.assertRaisesRegex(progsg.Error, "uram", self.estimator.explore, budget={"uram": 1})

    def test_progress_can_cancel_or_raise(self):
        estimator = wide_estimator()
        self.assertEqual(estimator.explore(progress=lambda *_: True).stop, "cancelled")
        self.assertRaises(ZeroDivisionError, estimator.explore, progress=lambda *_: 1 / 0)

    def test_progress_cannot_use_the_estimator_that_searches(self):
        estimator = wide_estimator()
        for use in (estimator.predict, estimator.explore):
            with self.assertRaisesRegex(progsg.Error, "its own search"):
                estimator.explore(progress=lambda *_, use=use: use())

    def test_an_interrupt_ends_a_search(self):
        estimator, signals = wide_estimator(), [signal.SIGINT]
        self.addCleanup(
            signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler)
        )
        with self.assertRaises(KeyboardInterrupt):
            estimator.explore(
                exhaustive=True, progress=lambda *_: signals and os.kill(os.getpid(), signals.pop())
            )
        self.assertGreater(estimator.predict()[0].cycles, 0)

    def test_a_forked_process_does_not_wait_for_its_parents_threads(self):
        result = run_python(
            "import os, signal\n"
            f"space = progsg.Space(progsg.Kernel('scale.c', text={SCALE!r}))\n"
            "estimator = progsg.Estimator(progsg.Model(), space, threads=2)\n"
            "before = estimator.predict([''] * 50)\n"
            "if not os.fork():\n"
            "    signal.alarm(30)\n"
            "    progsg.Estimator(progsg.Model(), space, threads=2).explore()\n"
            "    os._exit(estimator.predict([''] * 50) != before)\n"
            "print(os.wait()[1])"
        )
        self.assertEqual(result.stdout, "0\n", result.stderr)


class Lifetimes(unittest.TestCase):
    def setUp(self):
        gc.collect()
        self.freed, free = [], progsg._free

        def watch(name, *arguments):
            self.freed.append(name.split("_")[1])
            free(name, *arguments)

        self.enterContext(mock.patch.object(progsg, "_free", watch))

    def test_closing_a_kernel_closes_its_space(self):
        with progsg.Kernel("scale.c", text=SCALE) as kernel:
            space = progsg.Space(kernel)
        self.assertRaisesRegex(progsg.Error, "Space is closed", space.key)
        self.assertRaisesRegex(progsg.Error, "Kernel is closed", progsg.Space, kernel)
        space.close()
        self.assertEqual(self.freed, ["space", "kernel"])

    def test_collection_frees_borrowers_first(self):
        kernel = progsg.Kernel("scale.c", text=SCALE)
        kernel.cycle = progsg.Space(kernel)
        del kernel
        gc.collect()
        self.assertEqual(self.freed, ["space", "kernel"])

    def test_closing_frees_nothing_that_a_call_uses(self):
        estimator, during = wide_estimator(), []

        def close(*_):
            estimator.space.kernel.close()
            during.extend(self.freed)

        with self.assertRaisesRegex(progsg.Error, "is closed"):
            estimator.explore(max_evaluations=100, progress=close)
        self.assertEqual(during, [])
        gc.collect()
        self.assertEqual(self.freed, ["shortlist", "estimator", "space", "kernel"])


if __name__ == "__main__":
    unittest.main()
