import numpy as np
import pytest

from workbench.app.norms.advice import advice, best_first
from workbench.jobs.norm_scores import NormScore, NormScores, NormSurface, Pressure

NOTHING = np.zeros(0)


def penalty(norm, f1, is_worse=False, push=1.0):
    return NormScore(norm, f1, is_worse, 5 * bool(push), NOTHING, NormSurface(NOTHING, NOTHING, Pressure(push, 0)))


def definition(norm, tied):
    return NormScore(norm, None, False, 5, NOTHING, NormSurface(NOTHING, NOTHING, tied=tied))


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
    ],
)
def test_the_advice_never_keeps_a_norm_that_the_scores_speak_against(scores, told):
    assert told in advice(scores, "lukasiewicz")
