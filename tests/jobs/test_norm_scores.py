import pytest
from sklearn.metrics import f1_score

from workbench.jobs.norm_scores import CompareNorms, CompareNormsOnExample
from workbench.learning.settings import Settings
from workbench.steps import finish
from workbench.storage.workspace import Workspace
from workbench.training.trainer import train

RULE = "for C in classes: forall x, y: Cite(x, y) -> (C(x) <-> C(y)) with weight=2"
SETTINGS = Settings(tune=False, kernel="linear", iterations=15)


def compared(home, corpus):
    project = Workspace(home / "projects").current()
    project.set_corpus(corpus, labelled=0.2)
    state = project.update(rules=RULE, settings=SETTINGS)
    return project.data(state), finish(CompareNorms(state, 0, ["product", "pgauss"]).run(project))


def test_each_score_is_that_of_a_run_under_that_norm_on_the_validation_labels(home, papers):
    (corpus, split), found = compared(home, papers)
    for score, rules in zip(found.scores, ["", f"{RULE}, norm=product", f"{RULE}, norm=pgauss"], strict=True):
        run = finish(train(corpus, split, rules, SETTINGS))
        rows = split.validation
        assert score.f1 == pytest.approx(f1_score(corpus.labels[rows] > 0, run.final.predicted[rows], average="micro"))
    assert len({score.f1 for score in found.scores}) == 3
    assert found.judged == split.validation.sum()
    assert found.scores[1].surface.truth[20][20] == pytest.approx(0.75**2, abs=1e-3)


def test_a_definition_has_ties_in_place_of_a_push(home):
    project = Workspace(home / "projects").create("review", "sleep")
    norms = ["lukasiewicz", "product"]
    found = finish(CompareNorms(project.read(), 0, norms).run(project))
    example = finish(CompareNormsOnExample(norms).run(project))
    blank_records = 4
    for own in (found, example):
        _, lukasiewicz, product = own.scores
        assert lukasiewicz.tied > 0.8 * own.documents
        assert product.tied == blank_records
        assert product.surface.pressure is None
        assert product.surface.dot_truths == pytest.approx(product.dots.prod(axis=0), abs=2e-3)
