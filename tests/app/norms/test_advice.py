import numpy as np
import pytest

from workbench.analysis.norm_surfaces import NormSurface, Pressure
from workbench.app.norms.advice import advice, best_first
from workbench.jobs.norm_scores import NormScore, NormScores

NOTHING = np.zeros(0)


def penalty(norm, f1, is_worse=False, push=1.0):
    return NormScore(norm, f1, is_worse, 5 * bool(push), NOTHING, NormSurface(NOTHING, NOTHING, Pressure(push, 0)))


def definition(norm, tied, f1=None, is_worse=False):
    return NormScore(norm, f1, is_worse, 5, NOTHING, NormSurface(NOTHING, NOTHING, tied=tied))


def found(without, *scores, is_worse=False):
    no_rule = NormScore("", without, is_worse, 0, NOTHING, None)
    return NormScores("a", ["a"], 1, 100, 0 if without is None else 50, False, [no_rule, *scores])


def test_a_norm_that_does_nothing_comes_last_whatever_its_score():
    scores = found(0.8, penalty("lukasiewicz", 0.8, push=0), penalty("minimum", 0.7), penalty("product", 0.75))
    assert [score.norm for score in best_first(scores)] == ["product", "minimum", "lukasiewicz"]


@pytest.mark.parametrize(
    ("scores", "told"),
    [
        (found(0.8, penalty("lukasiewicz", 0.77), penalty("product", 0.79)), "No norm does better than leaving"),
        (found(0.8, penalty("lukasiewicz", 0.8, push=0), penalty("product", 0.6, True)), "does harm"),
        (found(0.8, penalty("lukasiewicz", 0.8, push=0), penalty("product", 0.81)), "Choose Product.** Under Łuk"),
        (found(0.8, penalty("lukasiewicz", 0.7, True), penalty("product", 0.85)), "Choose Product.** Łuk"),
        (found(0.8, penalty("lukasiewicz", 0.79), penalty("product", 0.81)), "No clear winner.** Product leads"),
        (found(0.6, penalty("lukasiewicz", 0.8), penalty("product", 0.81), is_worse=True), "Keep Łukasiewicz"),
        (found(None, definition("lukasiewicz", 90), definition("product", 1)), "Choose Product.** Under Łuk"),
        (found(None, definition("lukasiewicz", 2), definition("product", 1)), "No F1 yet"),
        (found(None, penalty("lukasiewicz", None, push=0), penalty("product", None)), "flat and does nothing"),
        (found(0.8, penalty("lukasiewicz", 0.4, True), penalty("product", 0.8)), "clearly behind the best"),
        (found(0.9, definition("lukasiewicz", 90, 0.5, True), definition("product", 1, 0.4, True)), "does harm"),
        (
            found(
                0.1, definition("lukasiewicz", 90, 0.7), definition("minimum", 1, 0.7), definition("product", 1, 0.69)
            ),
            "Choose Product",
        ),
    ],
)
def test_the_advice_never_keeps_a_norm_that_the_scores_speak_against(scores, told):
    assert told in advice(scores, "lukasiewicz")


def test_the_one_norm_that_gives_an_order_is_kept_though_a_tying_one_has_a_better_f1():
    scores = found(0.5, definition("lukasiewicz", 90, 0.9), definition("product", 1, 0.7, True), is_worse=True)
    assert advice(scores, "product").startswith("**Keep Product")
