"""The study of labels, and its answer."""

from dataclasses import replace

import pytest

import workbench as wb
from workbench.errors import SettingError
from workbench.experiments.comparison import Comparison, Level
from workbench.experiments.experiment import plan
from workbench.experiments.running import Row
from workbench.experiments.studies import Curve, Design
from workbench.experiments.worth import answer
from workbench.learning.settings import Settings
from workbench.samples.synthetic import generate

CORPUS = generate(120, seed=2)
WORDS = 'forall x: HasWord(x, "neural") -> Learning(x)'
QUICK = {"study": "labels", "repeats": 1, "cores": 1, "tune": False, "iterations": 10}
ALONE = {10: 0.4, 30: 0.6, 150: 0.8}


def study(curves):
    counts = sorted({count for curve in curves.values() for count in curve})
    levels = []
    for count in counts:
        rows = [Row("", name, 0, 0, "labels", 0, f1=curve[count]) for name, curve in curves.items() if count in curve]
        levels.append(Level(None, count, 0, rows))
    return Comparison("labels", list(curves), levels)


@pytest.mark.parametrize(
    ("with_rules", "said"),
    [
        ({0: 0.7}, "about 70 labels (F1 0.700 from no labels)"),  # midway between 30 + 10 and 150 + 10 lies 70 + 10
        ({0: 0.6}, "about 30 labels (F1 0.600 from no labels)"),
        ({0: 0.9}, "more than 150 labels (F1 0.900 from no labels)"),
        ({0: 0.3}, "at most 10 labels (F1 0.300 from no labels)"),
        ({0: 0.0, 10: 0.6}, "about 20 labels (F1 0.600 from 10 labels)"),
        ({0: 0.0, 10: 0.4}, "no labels (F1 0.400 from 10 labels)"),
        ({30: 0.5}, "no labels (F1 0.500 from 30 labels)"),
    ],
)
def test_the_answer(with_rules, said):
    assert answer(study({Curve.RULES: with_rules, Curve.LABELS_ALONE: ALONE})) == f"Your rules are worth {said}."


def test_the_answer_with_meaning():
    curves = {
        Curve.RULES: {0: 0.7},
        Curve.LABELS_ALONE: ALONE,
        Curve.RULES_AND_EMBEDDINGS: {0: 0.8},
        Curve.EMBEDDINGS: {0: 0.7, 10: 0.8},
    }
    assert answer(study(curves)).endswith(", and about 10 labels on top of meaning (F1 0.800 from no labels).")


def test_no_answer_until_both_curves_have_a_point():
    assert answer(study({Curve.RULES: {0: 0.7}})) == ""


def test_a_run_sees_just_the_labels_that_are_counted():
    own = {name: [CORPUS.taxonomy.paths[0]] for name in CORPUS.documents.ids[:5]}
    tasks = plan(Design("labels", counts=(0, 7, 30, 90), repeats=2, sample=100, own_labels=own), CORPUS)
    assert {task.count for task in tasks} == {0, 7, 30}
    for task in tasks:
        _, split = task.data(CORPUS)
        assert task.view(CORPUS).labelled.sum() == task.count
        assert split.test.sum() == 100 - task.count


@pytest.mark.parametrize("counts", [(), (500,), (-1,), (0.5,)])
def test_counts_that_cannot_run_are_refused(counts):
    with pytest.raises(SettingError, match="labels"):
        plan(Design("labels", counts=counts), CORPUS)


def test_rules_give_a_classifier_from_no_labels(tmp_path):
    findings = wb.experiment(CORPUS, ["recommended", WORDS], counts=[0, 20], out=tmp_path, **QUICK)
    table = findings.table
    assert list(zip(table["method"], table["labels_used"], strict=True)) == [
        (Curve.RULES, 0),
        (Curve.RULES, 20),
        (Curve.LABELS_ALONE, 20),
    ]
    assert table["f1"][0] > 0
    assert wb.plot_experiment(findings).layout.xaxis.ticktext == ("0", "20")
    assert "from no labels" in findings.answer
    assert findings.answer in (tmp_path / "report.html").read_text("utf-8")


def test_rules_with_nothing_to_start_from_score_0_and_are_worth_nothing():
    findings = wb.experiment(CORPUS, "recommended", counts=[0, 20], **QUICK)
    assert findings.table["f1"][0] == 0
    assert findings.answer.startswith("Your rules are worth no labels")


def test_meaning_adds_two_curves_and_stays_out_of_the_others():
    design = Design("labels", ("recommended", 'topic: forall x: About(x, "robots") -> Learning(x)'), counts=(10,))
    tasks = plan(replace(design, settings=Settings(features="both"), repeats=1), CORPUS)
    texts = {task.variant.label: task.variant.rules_for(task.view(CORPUS)).text for task in tasks}
    assert {label: text.count("About(") for label, text in texts.items()} == {
        Curve.RULES: 0,
        Curve.LABELS_ALONE: 0,
        Curve.RULES_AND_EMBEDDINGS: 2,
        Curve.EMBEDDINGS: 1,
    }


def test_class_names_give_a_first_point_with_meaning(toy, encoder):
    table = wb.experiment(toy, counts=[0], features="both", **QUICK).table.set_index("method")
    assert table["f1"][Curve.EMBEDDINGS] > 0.5


def test_without_an_encoder_no_curve_passes_for_one_with_meaning(tmp_path):
    with pytest.raises(wb.WorkbenchError, match=r"meaning needs|holds no encoder"):
        wb.experiment(CORPUS, counts=[10], features="both", encoder=tmp_path, **QUICK)
