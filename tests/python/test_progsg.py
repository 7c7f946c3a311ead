"""The Python module, on the shared library (`make -C tools library`) and the shipped weights."""

import ctypes
import gc
import json
import os
import pickle
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TOOLS = Path(__file__).resolve().parents[2] / "tools"
sys.path.insert(0, str(TOOLS / "python"))
import progsg  # noqa: E402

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

    def test_a_missing_library_says_how_to_build_it(self):
        result = subprocess.run(
            [sys.executable, "-c", "import progsg; progsg.Model()"],
            cwd=TOOLS / "python",
            env={**os.environ, "PROGSG_LIBRARY": "absent.so"},
            text=True,
            capture_output=True,
        )
        self.assertIn("no library at 'absent.so'; build it with", result.stderr)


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

    def test_closing_a_kernel_closes_its_space(self):
        with progsg.Kernel("scale.c", text=SCALE) as kernel:
            space = progsg.Space(kernel)
        self.assertRaisesRegex(progsg.Error, "Space is closed", space.key)
        self.assertRaisesRegex(progsg.Error, "Kernel is closed", progsg.Space, kernel)
        space.close()

    def test_collection_frees_borrowers_first(self):
        kernel = progsg.Kernel("scale.c", text=SCALE)
        kernel.cycle = space = progsg.Space(kernel)
        freed = []

        def watch(name, free):
            return lambda address: (address and freed.append(name), free(address))

        for name, owner in (("kernel", kernel._ownership), ("space", space._ownership)):
            owner.free_function = watch(name, owner.free_function)
        del kernel, space
        gc.collect()
        self.assertEqual(freed, ["space", "kernel"])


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
        loops = "".join(f"for (int i = 0; i < 64; i++) a[{n}][i] *= 3;\n" for n in range(8))
        kernel = progsg.Kernel("wide.c", text=f"void wide(float a[8][64]) {{\n{loops}}}")
        estimator = progsg.Estimator(progsg.Model(), progsg.Space(kernel, generate=True))
        self.assertEqual(estimator.explore(progress=lambda *_: True).stop, "cancelled")
        self.assertRaises(ZeroDivisionError, estimator.explore, progress=lambda *_: 1 / 0)


if __name__ == "__main__":
    unittest.main()
