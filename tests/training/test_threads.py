"""A product over several threads rounds differently, and the optimiser magnifies the difference."""

import numpy as np
from threadpoolctl import threadpool_limits

import workbench as wb


def scores_with(threads):
    with threadpool_limits(threads):
        return wb.train(wb.load("cora81"), labelled=0.1, tune=False, iterations=2).final.scores


def test_a_run_is_the_same_with_any_number_of_threads(real_data):
    np.testing.assert_array_equal(scores_with(1), scores_with(2))
