import base64
import zlib

import numpy as np
import pytest

from workbench.app.hosting import pool
from workbench.charts.norm_picture import NormView, Picture, stops
from workbench.jobs.norm_scores import CompareNorms, CompareNormsOnExample
from workbench.logic.parser import parse_formula


def opened(visit, view):
    page = visit("norms")
    return page.button_group(key="view").set_value(view.value).run()


@pytest.mark.parametrize("formula", ["a or not a", "a -> b and c"])
def test_every_view_of_a_formula_opens(visit, formula):
    page = visit("norms")
    page.text_input(key="formula").set_value(formula)
    for view in [view for view in NormView if view is not NormView.SCORES]:
        page.button_group(key="view").set_value(view.value).run()
        assert not page.exception
        assert not page.error


@pytest.mark.parametrize(
    ("formula", "words"), [("a and", "a formula should follow"), (" or ".join(["(a and b)"] * 200), "too long")]
)
def test_a_formula_that_cannot_be_drawn(visit, formula, words):
    assert words in visit("norms").text_input(key="formula").set_value(formula).run().error[0].value


def test_a_quantified_formula_is_drawn_from_inside_and_says_so(visit):
    page = visit("norms").text_input(key="formula").set_value("forall x: A(x) -> B(x)").run()
    assert "inside the quantifier" in page.info[0].value
    assert list(page.dataframe[0].value.columns[:2]) == ["A(x)", "B(x)"]


def test_each_frame_of_a_morph_is_the_mean_of_the_two_norms():
    picture = Picture(NormView.MORPH, parse_formula("a and b"), ("product", "minimum"), ("a", "b"), (("morph", 0.3),))
    (frames,) = picture.frames()
    (change,) = frames.changes
    steps = np.frombuffer(zlib.decompress(base64.b64decode(change.data)), "<i2").reshape(-1, *change.shape)
    sent = steps.cumsum(axis=0) / 1000
    a, b = np.meshgrid(*[np.linspace(0, 1, 41)] * 2)
    share = stops("morph")[:, None, None]
    assert np.allclose(sent, (1 - share) * a * b + share * np.minimum(a, b), atol=6e-4)


def test_a_typed_norm_is_told_what_it_breaks(visit):
    page = opened(visit, NormView.OWN_NORM).text_input(key="tnorm").set_value("(a + b) / 2").run()
    assert any("breaks identity, associativity" in text.value for text in page.markdown)
    assert "multiply" in page.text_input(key="tnorm").set_value("ab").run().error[0].value


def scored(page, project):
    pool().latest(project, CompareNorms).ended.wait()
    return page.run()


def test_choosing_a_norm_sets_it_without_training_again_and_can_be_undone(project, visit):
    rules = "mine: forall x: Robots(x) -> not Language(x)\n"
    project.update(rules=rules)
    page = opened(visit, NormView.OWN_NORM)
    next(button for button in page.button if button.label == "Score it on your rules").click().run()
    job = pool().latest(project, CompareNorms)
    scored(page, project).button(key='use "a * b^2"').click().run()
    assert project.read().rules == 'mine: forall x: Robots(x) -> not Language(x) with norm="a * b^2"\n'
    assert pool().latest(project, CompareNorms) is job
    next(button for button in page.button if button.label == "Undo").click().run()
    assert project.read().rules == rules


def test_without_labels_the_norms_are_compared_by_what_they_move(project, visit, toy):
    project.set_corpus(toy.showing(np.zeros(len(toy), bool)))
    project.update(rules="mine: forall x: Robots(x) -> not Language(x)")
    assert "no label or keyword" in scored(opened(visit, NormView.SCORES), project).error[0].value.lower()
    project.update(rules='forall x: HasWord(x, "robot*") -> Robots(x)')
    words = [text.value for text in scored(opened(visit, NormView.SCORES), project).markdown]
    assert any(text.startswith("**No F1 yet") for text in words)
    assert sum(text.startswith("Moves") for text in words) == 10


def test_your_rules_opens_on_a_definition_and_else_on_a_rule_that_is_no_keyword(project, visit):
    keyword = 'word: forall x: HasWord(x, "robot*") -> Robots(x)\n'
    exclusion = "mine: forall x: Robots(x) -> not Language(x)\n"
    definition = "rest: forall x: Databases(x) <-> not Robots(x) and not Language(x)\n"
    for rules, first in [(keyword + exclusion, "mine"), (keyword + exclusion + definition, "rest")]:
        project.update(rules=rules)
        page = scored(opened(visit, NormView.SCORES), project)
        assert page.selectbox(key="rule").value == first
        assert not page.exception


def test_the_example_is_worked_out_once_for_all_visitors(workspace, visit):
    first = workspace.open(workspace.create("First"))
    page = opened(visit, NormView.SCORES)
    pool().latest(first, CompareNormsOnExample).ended.wait()
    shown = [text.value for text in page.run().markdown]
    second = workspace.open(workspace.create("Second"))
    assert [text.value for text in opened(visit, NormView.SCORES).markdown] == shown
    assert pool().latest(second, CompareNormsOnExample) is None
