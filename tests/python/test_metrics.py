"""The metrics, on arrays small enough to work by hand."""

import math
import sys
import unittest
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools" / "train"))
from scoring import metrics


def util(*luts):
    return np.array([[lut, 0, 0, 0] for lut in luts], float).reshape(-1, 4)


class Metrics(unittest.TestCase):
    def test_a_factor_of_four_is_one_unit_of_latency(self):
        self.assertEqual(metrics.latency_rmse(np.array([100, 400]), np.array([400, 100])), 1)
        self.assertEqual(metrics.latency_rmse(np.ones(4), np.array([1, 1, 1, 4])), 0.5)

    def test_median_error_is_relative_to_the_truth(self):
        error = metrics.median_error(np.array([100, 100, 100]), np.array([50, 110, 400]))
        self.assertEqual(error, 50)

    def test_tau(self):
        rising = np.arange(10.0)
        self.assertEqual(metrics.tau(rising, rising**2), 1)
        self.assertEqual(metrics.tau(rising, -rising), -1)
        self.assertAlmostEqual(metrics.tau(rising, rising[[1, 0, *range(2, 10)]]), 43 / 45)
        self.assertAlmostEqual(metrics.tau(rising, rising // 2), 40 / math.sqrt(45 * 40))
        self.assertEqual(metrics.tau(rising, np.ones(10)), 0)
        self.assertTrue(math.isnan(metrics.tau(rising[:9], rising[:9])))
        self.assertTrue(math.isnan(metrics.tau(np.ones(10), rising)))

    def test_regret_looks_at_the_first_ten(self):
        cycles, small = np.arange(100.0, 1300, 100), util(*[0.1] * 12)
        self.assertEqual(metrics.regret(cycles, small, cycles, small), 1)
        self.assertEqual(metrics.regret(cycles, small, -cycles, small), 3)

    def test_regret_ranks_what_is_predicted_to_fit_first(self):
        cycles, small = np.arange(100.0, 1300, 100), util(*[0.1] * 12)
        first_is_large = util(0.8, *[0.1] * 11)
        self.assertEqual(metrics.regret(cycles, small, cycles, first_is_large), 2)
        self.assertEqual(metrics.regret(cycles, first_is_large, cycles, small), 1)

    def test_regret_when_nothing_on_the_shortlist_fits(self):
        cycles, small = np.arange(100.0, 1300, 100), util(*[0.1] * 12)
        self.assertEqual(metrics.regret(cycles, util(*[2] * 10, 0, 0), cycles, small), 12 / 11)
        self.assertTrue(math.isnan(metrics.regret(cycles, small + 1, cycles, small)))

    def test_auc(self):
        positive = np.array([True, True, False, False])
        self.assertEqual(metrics.auc(positive, np.array([0.9, 0.8, 0.2, 0.1])), 1)
        self.assertEqual(metrics.auc(positive, np.array([0.9, 0.2, 0.2, 0.3])), 0.625)
        self.assertTrue(math.isnan(metrics.auc(positive[:2], np.ones(2))))

    def test_a_twin_matches_in_every_result(self):
        twins = metrics.has_twin(np.array([[5, 1], [5, 2]]), np.array([[5, 1], [6, 2]]))
        self.assertEqual(twins.tolist(), [True, False])

    def test_nearest_measures_factors_by_their_ratio(self):
        points = metrics.pragma_vectors(
            ["A-1.P-off", "A-16.P-off", "A-16.P-NA", "A-8.P-off", "A-32.P-NA"]
        )
        self.assertEqual(metrics.nearest(points[3:], points[:3]).tolist(), [1, 2])

    def test_summary_pools_errors_over_designs_with_a_latency(self):
        kernel = metrics.Scored(
            has_latency=np.array([True, True, False]),
            cycles=np.array([100.0, 200, 0]),
            util=util(0.1, 0.2, 0),
            predicted=np.array([400.0, 800, 7]),
            predicted_util=util(0.35, 0.45, 9),
            p_valid=np.array([0.9, 0.1, 0.5]),
            interval=np.array([[90.0, 500], [700, 900], [0, 9]]),
        )
        figures = metrics.summarise([kernel, kernel[np.zeros(3, bool)]])
        wanted = {"designs": 2, "latency": 1, "LUT": 0.25, "total": 1.25, "median": 300}
        for name, value in {**wanted, "regret": 1, "auc": 0.5, "coverage": 50}.items():
            self.assertAlmostEqual(figures[name], value, msg=name)
        self.assertTrue(math.isnan(figures["tau"]))


if __name__ == "__main__":
    unittest.main()
