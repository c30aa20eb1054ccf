import numpy as np
import pytest

from tests.making import active_penalties, small_corpus
from workbench.rules.grounding import Interpretation
from workbench.rules.linear import LinearRules

LINEAR = """
forall x: HasWord(x, "red") -> A(x)
forall x: HasWord(x, "blue") -> not E(x) with norm=product
for C in leaves: forall x: x.year > 1992 <-> C(x)
forall x: HasWord(x, "absent") -> A(x)
"""
NOT_LINEAR = """
forall x: HasWord(x, "red") -> A(x) with norm=pgauss
forall x: HasWord(x, "red") -> A(x) with forall=mean-square
forall x: HasWord(x, "red") -> A(x) or E(x)
forall x, y: Cite(x, y) -> A(x)
"""


def test_the_fast_path_gives_the_general_violations_and_gradient():
    penalties = active_penalties(LINEAR, small_corpus())
    weights = [0.5, 2.0, 1.0, 1.0]
    truth = np.random.default_rng(0).random((7, 4))
    state = Interpretation(truth, truth)
    expected = [weight * penalty.apply(state, weight) for penalty, weight in zip(penalties, weights, strict=True)]
    together = LinearRules([penalty.linear for penalty in penalties], weights, truth.shape)
    assert together.violations(truth) == pytest.approx(expected)
    assert together.gradient == pytest.approx(state.gradient)


def test_other_rules_keep_the_general_path():
    assert [penalty.linear for penalty in active_penalties(NOT_LINEAR, small_corpus())] == [None] * 4
