import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import mannwhitneyu

from workbench.training.stopping import Reading, RecallTarget, first_stop


def reading_of(answers, documents):
    return Reading(tuple((np.flatnonzero(answers) + 1).tolist()), len(answers), documents - len(answers))


def published_p_value(answers, documents, recall):
    """Every sample that ends the reading, counted out with binomial coefficients."""
    found = sum(answers)
    values = []
    for size in range(1, len(answers) + 1):
        drawn = sum(answers[-size:])
        urn = documents - len(answers) + size
        members = math.floor(found / Fraction(recall) + 1) - (found - drawn)
        ways = sum(math.comb(members, k) * math.comb(max(urn - members, 0), size - k) for k in range(drawn + 1))
        values.append(ways / math.comb(urn, size))
    return min(values)


def biased_order(rng, documents, members, bias):
    """A member is `bias` times as likely to come next as another document."""
    is_member = np.arange(documents) < members
    return is_member[np.argsort(rng.exponential(size=documents) / np.where(is_member, bias, 1))]


@pytest.mark.parametrize("recall", ["0.8", "0.95", "1"])
def test_the_p_value_is_the_published_one(recall):
    rng = np.random.default_rng(0)
    for _ in range(20):
        answers = biased_order(rng, 120, rng.integers(1, 40), rng.choice([1, 10]))[: rng.integers(1, 100)].tolist()
        reading = reading_of(answers, 120)
        ours = reading.p_value(reading.too_many_missing(float(recall)))
        assert ours == pytest.approx(published_p_value(answers, 120, recall))


def test_an_order_beats_chance_where_the_rank_sum_test_says_so():
    rng = np.random.default_rng(1)
    for _ in range(40):
        answers = biased_order(rng, 80, 10, 2)
        places = np.arange(80)
        test = mannwhitneyu(places[answers], places[~answers], False, "less", method="asymptotic")
        assert reading_of(answers, 100).beats_chance(0.95) == (test.pvalue < 0.05)


def test_the_stop_the_forecast_and_the_bound_are_those_of_trying_each_in_turn():
    target = RecallTarget(0.8, 0.9)
    for seed in range(6):
        answers = biased_order(np.random.default_rng(seed), 70, 12, 12)
        stop = next(read for read in range(71) if reading_of(answers[:read], 70).may_stop(target))
        assert first_stop(reading_of(answers, 70).found_at, 70, target) == reading_of(answers[:stop], 70)
        early = reading_of(answers[:25], 70)
        dry = [*answers[:25], *[False] * 45]
        assert early.still_to_read(target) == next(
            more for more in range(46) if reading_of(dry[: 25 + more], 70).may_stop(target)
        )
        assert early.most_missing(0.9) == max(
            count for count in range(46) if not count or not early.rules_out(count, 0.9)
        )


@pytest.mark.parametrize("bias", [0.3, 1, 8])
def test_recall_at_the_stop_meets_the_target_also_in_an_order_that_is_no_better_than_chance(bias):
    rng = np.random.default_rng(2)
    orders = [reading_of(biased_order(rng, 150, 15, bias), 150).found_at for _ in range(60)]
    assert np.mean([first_stop(found_at, 150, RecallTarget()).found == 15 for found_at in orders]) >= 0.95


def test_a_reading_that_has_found_nothing_may_stop_only_at_the_end():
    assert first_stop((), 500, RecallTarget()).read == 500
