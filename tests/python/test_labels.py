"""The splits, and the data sets' readers on made-up records."""

import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools" / "train"))
from data import gnosis, hlsyn, labels, sisyphus, splits


class Splits(unittest.TestCase):
    def test_designs_split_by_their_hash(self):
        # Keys whose `printf k:KEY | sha256sum`, first 8 digits modulo 100, is 69, 70, 84 and 85
        found = [splits.split_of("k", key) for key in ("A-127", "A-88", "A-289", "A-148")]
        self.assertEqual(found, [splits.TRAIN, splits.VALIDATION, splits.VALIDATION, splits.TEST])

    def test_folds_go_by_prefix(self):
        folds = {"syr2k": 0, "machsuite-gemm-blocked": 0, "2mm_MEDIUM": 1, "spmv-crs": 2}
        folds |= {"gemm-p-large": 3, "gemm_MEDIUM": 3, "rodinia-knn-1-tiling": splits.NO_FOLD}
        self.assertEqual({name: splits.fold_of(name) for name in folds}, folds)

    def test_the_vitis_hold_out(self):
        for name in ("rodinia_lud_1_tiling_0", "machsuite-md-knn", "rodinia-kmeans-3-unroll"):
            self.assertTrue(splits.is_held_out(name), name)
        for name in ("rodinia-knn-0-baseline", "rodinia_streamcluster_0_baseline_0"):
            self.assertFalse(splits.is_held_out(name), name)


def record(perf, count, util):
    used = {f"total-{name}": count for name in labels.RESOURCES}
    used |= {f"util-{name}": util for name in labels.RESOURCES}
    return {"perf": perf, "valid": False, "res_util": used}


def row(msec, *percents):
    names = [f"{name}_Utilization_percentage" for name in labels.RESOURCES]
    setting = {"Device": labels.ZU7EV, "Clock_Period_nsec": "5", "Latency_msec": msec}
    return setting | dict(zip(names, percents, strict=True))


class Readers(unittest.TestCase):
    def test_a_percent_is_an_interval_of_counts(self):
        self.assertEqual(labels.floored(0, 624), (0, 6, 0))
        self.assertEqual(labels.floored(1, 624), (7, 12, 0.01))
        self.assertEqual(labels.floored(2, 1000), (20, 29, 0.02))

    def test_only_perf_tells_whether_there_is_a_latency(self):
        self.assertEqual(hlsyn.design("v21", "k", "", record(100, 5000, 0.9)).cycles, 100)
        failed = hlsyn.design("v21", "k", "", record(99, 5000, 0.9))
        self.assertEqual((failed.cycles, failed.area), (0, labels.UNKNOWN))

    def test_what_a_zero_count_means(self):
        for name, high in {"v20": 68, "v21-llmdse": 0, "hlsyn-vitis": 0}.items():
            self.assertEqual(hlsyn.design(name, "k", "", record(500, 0, 0)).area[2], (0, high, 0))

    def test_vitis_fractions_are_of_the_whole_device(self):
        self.assertEqual(hlsyn.design("hlsyn-vitis", "k", "", record(500, 8640, 1)).area[3].util, 2)

    def test_gnosis_rows(self):
        done = gnosis.design("", 0, row("0.5", "101", "3", "0", "1"))
        self.assertEqual((done.cycles, done.area[3]), (100000, (7, 12, 0.01)))
        self.assertEqual(gnosis.design("", 0, row("0.0", *["101"] * 4)).area, labels.UNKNOWN)
        self.assertEqual(gnosis.design("", 0, row("1000000", *["1"] * 4)).cycles, 0)

    def test_gnosis_directives(self):
        for kind, directive, key in [
            ("loop", "NDIR", "PL2-NA.UL2-NA"),
            ("loop", "pipeline", "PL2-   .IL2-NA.UL2-NA"),
            ("loop", "pipeline_1", "PL2-   .IL2-1.UL2-NA"),
            ("loop", "unroll", "PL2-NA.UL2-complete"),
            ("loop", "unroll_16", "PL2-NA.UL2-16"),
            ("array", "complete_2", "TL2-complete.FL2-NA.DL2-2"),
            ("array", "block_8_1", "TL2-block.FL2-8.DL2-1"),
        ]:
            self.assertEqual(gnosis.key_part("L2", kind, directive), key)
        self.assertRaises(ValueError, gnosis.key_part, "L2", "array", "pipeline")

    def test_gnosis_pragmas_follow_their_label(self):
        text = gnosis.insert_after_label(b"L11: a;\r\nL1: b;\r\nc;\r\n", "L1", "#\n")
        self.assertEqual(text, b"L11: a;\r\nL1: b;\r\n#\nc;\r\n")

    def test_merlin_summary(self):
        report = "+--+\n| Kernel | Cycles | DSP |Detail|\n+--+\n|f (f.c:3)|70 (0.1ms)|0 (~0%)|- |\n"
        self.assertEqual(sisyphus.summary(report), {"Cycles": 70, "DSP": 0})


if __name__ == "__main__":
    unittest.main()
