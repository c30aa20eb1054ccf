import subprocess
import sys

import numpy as np
import pytest

import workbench as wb
from workbench.logic.landscape import Landscape
from workbench.logic.norms import NORMS, make_norm
from workbench.logic.parser import parse_formula

RULE = "near: for C in classes: forall x, y: Cite(x, y) and C(x) -> C(y) with norm={}"


@pytest.fixture(autouse=True)
def forget_added_norms():
    before = set(NORMS)
    yield
    for name in set(NORMS) - before:
        del NORMS[name]


def hamacher(a, b):
    return a * b / (0.5 + 0.5 * (a + b - a * b))


@pytest.mark.parametrize("implies", ["material", "residuum"])
@pytest.mark.parametrize(
    ("function", "twin"),
    [(np.multiply, "product"), (hamacher, "hamacher"), (lambda a, b: np.maximum(a + b - 1, 0), "lukasiewicz")],
)
def test_derived_values_and_slopes_are_those_of_the_closed_forms(function, twin, implies):
    wb.add_norm("mine", function)
    values = dict(zip("abc", np.random.default_rng(0).uniform(0.02, 0.98, (3, 300)), strict=True))
    formula = parse_formula("(a or c) and b -> not c")
    truth, slopes = Landscape(formula, make_norm("mine", implies=implies)).at(values)
    exact_truth, exact_slopes = Landscape(formula, make_norm(twin, implies=implies)).at(values)
    assert truth == pytest.approx(exact_truth, abs=1e-8)
    assert np.array(list(slopes.values())) == pytest.approx(np.array(list(exact_slopes.values())), abs=1e-4)


def test_slopes_at_the_edges_are_one_sided():
    wb.add_norm("mine", np.multiply)
    _, slopes = Landscape(parse_formula("a and b"), make_norm("mine")).at({"a": [0, 1], "b": 0.5})
    assert slopes["a"] == pytest.approx([0.5, 0.5])


def test_it_trains_like_its_built_in_twin(toy):
    wb.add_norm("mine", hamacher)
    mine, twin, none = (
        wb.train(toy, rules, labelled=0.3, tune=False, kernel="linear").final.scores
        for rules in (RULE.format("mine"), RULE.format("hamacher"), "none")
    )
    assert np.abs(mine - twin).max() < 0.01 < np.abs(mine - none).max()


def test_adding_it_again_replaces_it():
    wb.add_norm("mine", np.multiply)
    wb.add_norm("mine", np.minimum)
    assert wb.truth("a and b", {"a": 0.5, "b": 0.4}, norm="mine") == pytest.approx(0.4)


@pytest.mark.parametrize(
    ("name", "function", "words"),
    [
        ("product", np.multiply, "built-in"),
        ("my norm", np.multiply, "name is a word"),
        ("mine", lambda a, b: min(a, b), "np.minimum"),
        ("mine", lambda a, b: 0.5, "for each pair"),
        ("mine", lambda a, b: a * b / (a + b - a * b), r"mine\(0, 0\) is nan"),
        ("mine", np.maximum, "agree with “and”"),
        ("mine", lambda a, b: a * b * np.cos(np.pi * a) ** 2, "must not fall"),
    ],
)
def test_what_is_no_norm_is_refused(name, function, words):
    with pytest.raises(wb.WorkbenchError, match=words):
        wb.add_norm(name, function)


def test_a_saved_run_opens_only_once_the_norm_is_added_again(toy, tmp_path):
    wb.add_norm("mine", hamacher)
    run = wb.train(toy, RULE.format("mine"), labelled=0.3, tune=False)
    wb.save_run(run, tmp_path)
    command = [sys.executable, "-m", "workbench", "predict", tmp_path, "toy", "--out", tmp_path / "new.csv"]
    assert 'add_norm("mine", function)' in subprocess.run(command, capture_output=True, text=True).stderr
    assert 'wb.add_norm("mine", function)' in (tmp_path / "reproduce.py").read_text()
    assert wb.load_run(tmp_path).predictions.equals(run.predictions)
    wb.add_norm("mine", lambda a, b: a * b)
    with pytest.raises(wb.WorkbenchError, match="another function"):
        wb.load_run(tmp_path)


def test_the_study_of_norms_includes_it_but_cannot_be_stored(toy, tmp_path):
    wb.add_norm("mine", hamacher)
    asked = {"study": "norms", "shares": [0.3], "repeats": 1, "tune": False}
    assert "mine" in set(wb.experiment(toy, RULE.format("product"), **asked).table["method"])
    with pytest.raises(wb.WorkbenchError, match="neither resumed nor sent away"):
        wb.experiment(toy, RULE.format("product"), out=tmp_path, **asked)
