"""The pages with a corpus that has facts."""

import pytest

import workbench as wb
from tests.making import read
from tests.training.test_relations import FIELD, LIBRARY
from workbench.analysis.relations import reasons
from workbench.charts.relations import relation_graph
from workbench.samples.catalogue import sample_rules


def with_run(project, corpus, rules):
    state = project.set_corpus(corpus, rules, None)
    project.add_run(wb.train(corpus, rules, tune=False), state)


@pytest.mark.parametrize("page", ["start", "data", "studio", "train", "norms", "projects"])
def test_every_page_opens_without_documents(project, visit, page):
    with_run(project, wb.load("smokers"), sample_rules("smokers"))
    assert not visit(page).error


def test_experiments_say_that_they_need_labelled_documents(project, visit):
    project.set_corpus(wb.load("smokers"), sample_rules("smokers"), None)
    assert "label" in visit("experiments").error[0].value


def test_plain_documents_see_nothing_of_it(visit):
    page = visit("studio")
    assert not page.button
    assert not page.segmented_control


def test_documents_with_authors_have_both_views(project, visit):
    with_run(project, read(LIBRARY), FIELD)
    page = visit("studio")
    page.segmented_control[0].set_value("Relations").run()
    assert [metric.value for metric in page.metric] == ["3", "0"]


def test_the_documents_view_leaves_out_rules_on_learned_relations(project, studio):
    project.set_corpus(read(LIBRARY), FIELD, None)
    assert studio.view()["status"]["has_model"]


@pytest.mark.parametrize("sample", ["smokers", "atlas"])
def test_the_graph_tells_given_from_predicted(sample):
    run = wb.train(wb.load(sample), sample_rules(sample))
    predicate = run.model.corpus.learned[0]
    truth = run.relations[predicate.name]["score"].to_numpy()
    traces = {trace.name: trace for trace in relation_graph(predicate, run.model.corpus, truth).data}
    points_for_each = 3 if sample == "atlas" else 1  # a link has two ends and a gap
    assert len(traces["given"].x) == points_for_each * (predicate.labels == 1).sum()
    assert len(traces["predicted"].x) == points_for_each * ((predicate.labels == 0) & (truth > 0.5)).sum()


def test_a_reason_is_the_rules_own_gradient():
    corpus = read({"facts": "near(a, b)\nfar(a, b)\nfar(b, a)"})
    run = wb.train(
        corpus, "learn r(x, y) where far(x, y)\nup: forall x, y: near(x, y) -> r(x, y) with forall=mean-square"
    )
    score = run.relations["r"]["score"][0]
    (reason,) = reasons(run, "r", 0)
    assert reason.push == pytest.approx(2 * (1 - score), abs=1e-4)
    assert reason.groundings == [("near(a, b) -> r(a, b)", pytest.approx(score, abs=1e-5))]
    assert not reasons(run, "r", 1)
