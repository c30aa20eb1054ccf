"""T-norms that are typed as arithmetic."""

import numpy as np
import pytest

import workbench as wb
from workbench.errors import RuleError
from workbench.logic.arithmetic import parse_expression
from workbench.logic.axioms import TICKS, examine
from workbench.logic.norms import NORMS
from workbench.logic.parser import parse_rule
from workbench.logic.printing import rule_text


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1 - a - b", 0.25),
        ("a / b / 2", 1),
        ("-a^2", -0.25),
        ("2^3^2 * a**-1", 1024),
        ("min(1, a, b) + max(a, b)", 0.75),
        ("if(a + b > 1, 1, sqrt(b))", 0.5),
        ("abs(log(exp(b − a)))", 0.25),
        ("9^9^9^9", np.inf),
        ("-" * 199 + "a", -0.5),
    ],
)
def test_arithmetic(text, value):
    assert parse_expression(text)(np.full(2, 0.5), np.full(2, 0.25)).tolist() == pytest.approx([value] * 2)


@pytest.mark.parametrize(
    ("text", "words", "column"),
    [
        ("1 - ab", "write a*b", 5),
        ("2a", "missing before a", 2),
        ("a(1 - b)", "write a*(", 1),
        ("x * y", "x is neither", 1),
        ("min(a, b", "never closed", 9),
        ("", "ends too early", 1),
        ("sqrt(a, b)", "takes one", 1),
        ("open(a)", "no function open", 1),
        ("a.real", "cannot stand here", 2),
        ('a" # b', "cannot stand here", 2),
        ("a+" * 100 + "a", "200 characters", 1),
    ],
)
def test_a_mistake_is_pointed_at(text, words, column):
    with pytest.raises(RuleError) as caught:
        parse_expression(text)
    assert words in caught.value.message
    assert caught.value.column == column


@pytest.mark.parametrize(
    ("text", "broken"),
    [
        ("a*b", ""),
        ("a*b / (2 - a - b + a*b)", ""),
        ("if(a + b > 1, min(a, b), 0)", ""),
        ("max(0, 1 - sqrt((1-a)^2 + (1-b)^2))", ""),
        ("a + b - 1", "Range"),
        ("a*b / (a + b - a*b)", "Range"),
        ("max(a, b)", "Identity"),
        ("a", "Identity Commutativity"),
        ("(a + b) / 2", "Identity Associativity"),
        ("min(a, b) * (1 - (1-a) * (1-b) / 2)", "Associativity"),
        ("if(min(a, b) = 1, 1, 0) + if(max(a, b) < 1, 0.5, 0)", "Identity Monotonicity Associativity"),
    ],
)
def test_the_axioms_that_an_expression_breaks(text, broken):
    assert [verdict.axiom for verdict in examine(text) if not verdict.holds] == broken.split()


def test_a_broken_axiom_has_its_place_and_an_example():
    _, identity, commutativity, _, _ = examine("a * b^2")
    assert identity.example == "T(1, 0.5) = 0.25, not 0.5"
    a, b = np.meshgrid(TICKS, TICKS, indexing="ij")
    assert (commutativity.broken == ((a != b) & (a * b > 0))).all()


def test_a_typed_norm_lives_in_its_rule_and_nowhere_else():
    listed = list(NORMS)
    text = 'forall x: A(x) -> B(x) with norm="max(0, a + b - 1)", weight=2'
    assert rule_text(parse_rule(text)) == text
    assert list(NORMS) == listed
    with pytest.raises(RuleError, match=r"column 29: in the typed norm, write a\*b"):
        parse_rule('forall x: A(x) -> B(x) with norm="ab"')


def test_the_typed_product_trains_as_the_product_does_and_its_run_opens_again(toy, tmp_path):
    rule = "for C in classes: forall x, y: Cite(x, y) -> (C(x) <-> C(y)) with norm="
    typed, built_in, other = (
        wb.train(toy, rules=rule + norm, tune=False, iterations=8) for norm in ('"a*b"', "product", "minimum")
    )
    assert np.allclose(typed.final.scores, built_in.final.scores, atol=1e-3)
    assert not np.allclose(typed.final.scores, other.final.scores, atol=1e-2)
    wb.save_run(typed, tmp_path / "run")
    assert wb.load_run(tmp_path / "run").problem.penalties[0].rule.options.make_norm().title == "a*b"
