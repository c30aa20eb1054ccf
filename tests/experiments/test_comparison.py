import numpy as np
import pytest
from scipy import stats

from workbench.charts import report
from workbench.experiments.comparison import Comparison, Level, Measure
from workbench.experiments.running import Row
from workbench.experiments.significance import paired_p

AHEAD = [0.71, 0.80, 0.75, 0.78]
BEHIND = [0.69, 0.77, 0.73, 0.75]
ERRATIC = [0.75, 0.70, 0.79, 0.70]


def level_of(overlap=0.0, **f1):
    rows = [
        Row("", method, 0.1, repeat, "methods", repeat, precision=value, recall=value, f1=value)
        for method, values in f1.items()
        for repeat, value in enumerate(values)
    ]
    return Level(0.1, 25, overlap, rows)


def test_without_overlap_the_test_and_the_interval_are_students():
    means = level_of(sbr=AHEAD, svm=BEHIND).means
    assert means["svm"].p == pytest.approx(stats.ttest_rel(AHEAD, BEHIND).pvalue)
    assert means["sbr"].margin == pytest.approx(np.diff(stats.ttest_1samp(AHEAD, 0).confidence_interval())[0] / 2)


def test_bold_needs_a_significant_gain_over_every_other_method():
    two = level_of(sbr=AHEAD, svm=BEHIND)
    assert [mean.best for mean in two.means.values()] == [set(Measure), set()]
    assert r"\textbf{0.760}" in report.latex_table(Comparison("methods", ["sbr", "svm"], [two]))
    assert not any(mean.best for mean in level_of(sbr=AHEAD, svm=BEHIND, rg=ERRATIC).means.values())


def test_overlap_takes_away_a_gain_that_rests_on_the_same_documents():
    assert not level_of(0.75, sbr=AHEAD, svm=[0.70, 0.76, 0.73, 0.75]).means["sbr"].best
    assert level_of(0.0, sbr=AHEAD, svm=[0.70, 0.76, 0.73, 0.75]).means["sbr"].best


def test_two_equally_good_methods_on_overlapping_test_sets_differ_one_time_in_twenty():
    rng = np.random.default_rng(0)
    corrected = []
    uncorrected = []
    for _ in range(600):
        by_document = rng.normal(size=200)
        differences = np.array([rng.choice(by_document, 150, replace=False).mean() for _ in range(5)])
        corrected.append(paired_p(differences, 150 / 200) < 0.05)
        uncorrected.append(paired_p(differences, 0) < 0.05)
    assert np.mean(corrected) == pytest.approx(0.05, abs=0.025)
    assert np.mean(uncorrected) > 0.4


@pytest.mark.parametrize("repeats", [2, 3, 6])
def test_equal_differences_get_the_sign_test(repeats):
    differences = np.linspace(0.7, 0.8, repeats) - np.linspace(0.6, 0.7, repeats)
    assert paired_p(differences, 0.2) == pytest.approx(stats.binomtest(repeats, repeats).pvalue)


@pytest.mark.parametrize(("differences", "overlap"), [([], 0), ([0.1], 0), ([0.1, 0.2], 1)])
def test_nothing_can_be_told_from(differences, overlap):
    assert paired_p(np.array(differences), overlap) is None


def test_repeats_that_never_differ_have_a_p_of_one():
    assert paired_p(np.zeros(3), 0) == 1


def test_one_repeat_claims_no_test_and_no_interval():
    level = level_of(sbr=AHEAD[:1], svm=BEHIND[:1])
    comparison = Comparison("methods", ["sbr", "svm"], [level])
    assert (level.means["svm"].p, level.means["svm"].margin) == (None, None)
    assert "<td>-0.020</td><td>not tested</td>" in report.html_table(comparison)
    assert "-0.020 & not tested" in report.latex_table(comparison)
    assert "95%" not in report.caption(comparison)


def test_only_the_variants_with_two_repeats_are_tested():
    means = level_of(sbr=AHEAD[:2], svm=BEHIND[:2], rg=ERRATIC[:1]).means
    assert [mean.p for mean in means.values()] == [
        None,
        pytest.approx(stats.ttest_rel(AHEAD[:2], BEHIND[:2]).pvalue),
        None,
    ]
