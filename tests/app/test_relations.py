"""The pages with a corpus that has facts."""

import pytest

import workbench as wb
from tests.app.test_keeping_work import find
from tests.making import read
from tests.training.test_relations import FIELD, LIBRARY
from workbench.analysis.relations import reasons
from workbench.app.studio.relations.conditions import if_then_of
from workbench.charts.relations import relation_graph
from workbench.logic.parser import parse_formula
from workbench.logic.syntax import Operator
from workbench.samples.catalogue import sample_rules


def with_run(project, corpus, rules):
    state = project.set_corpus(corpus, rules, None)
    project.add_run(wb.train(corpus, rules, tune=False), state)


@pytest.mark.parametrize("page", ["start", "data", "studio", "train", "norms", "projects"])
def test_every_page_opens_without_documents(project, visit, page):
    with_run(project, wb.load("smokers"), sample_rules("smokers"))
    assert not visit(page).error


def test_the_history_scores_a_run_by_its_relations(project, visit):
    corpus = wb.load("atlas")
    with_run(project, corpus, sample_rules("atlas"))
    ((name, scores),) = project.run(project.runs()[-1]).metrics["relations"].items()
    history = visit("train").dataframe[-1].value
    assert history.loc[0, f"{name}: average precision"] == scores["average_precision"]
    assert "micro-F1" not in history


def test_experiments_say_that_they_need_labelled_documents(project, visit):
    project.set_corpus(wb.load("smokers"), sample_rules("smokers"), None)
    assert "label" in visit("experiments").error[0].value


def test_plain_documents_see_nothing_of_it(visit):
    page = visit("studio")
    assert not page.main.button
    assert not page.segmented_control


def test_documents_with_authors_have_both_views(project, visit):
    with_run(project, read(LIBRARY), FIELD)
    page = visit("studio")
    page.segmented_control[0].set_value("Relations").run()
    assert [metric.value for metric in page.metric] == ["3", "0"]


def test_the_live_result_includes_rules_on_learned_relations_as_a_saved_run_does(project, studio):
    corpus = read(LIBRARY)
    project.set_corpus(corpus, "", None)
    studio.scene("score")
    studio.act("save_text", text=FIELD, seen="")
    rule_id = studio.rule_ids()[1]
    run = wb.train(corpus, FIELD, tune=False)
    moved = abs(run.final.scores - run.without_rules.scores)[:, 0]
    assert moved.max() > 0.01
    view = studio.view("the end", document=f"d{moved.argmax()}", explained="A", listing="breaks", rule=rule_id)
    assert view["document"]["why"]["score"] == pytest.approx(run.final.scores[moved.argmax(), 0], abs=1e-5)
    assert view["rules"][1]["effect"] is not None


@pytest.mark.parametrize(
    ("text", "fits"),
    [
        ("forall a, b: friends(a, b) -> (smokes(a) <-> smokes(b))", True),
        ("forall p, a: friends(a, p) or a = p -> not smokes(p)", True),
        ('forall a: smokes(a) -> exists b: friends(a, b) and b != "ann"', True),
        ("forall p: smokes(p) <-> cancer(p)", True),
        ("forall a, b: friends(a, b) and (smokes(a) or cancer(a)) -> smokes(b)", False),
        ("forall a: smokes(a) -> exists[2] b: friends(a, b)", False),
        ("forall a, b: smokes(a) -> friends(a, b)", False),  # in rows, b would mean "for some"
    ],
)
def test_rows_hold_a_formula_exactly_or_not_at_all(text, fits):
    formula = parse_formula(text)
    rows = if_then_of(formula)
    assert (rows.body() if rows else None) == (formula.body if fits else None)


def test_the_form_edits_a_rule_with_or_and_a_norm(project, visit):
    project.set_corpus(wb.load("smokers"), sample_rules("smokers"), None)
    page = visit("studio")
    find(page.button[::-1], "Edit").click().run()
    find(page.checkbox, "And the other way round").uncheck()
    find(page.selectbox, "Then 2").set_value("friends").run()
    find(page.segmented_control, "Then: join with").set_value(Operator.OR)
    find(page.selectbox, "Norm").set_value("product").run()
    find(page.button, "Save rule").click().run()
    assert project.read().rules.splitlines()[-1] == (
        "illness: forall p: smokes(p) -> (exists x: cancer(p) or friends(p, x)) "
        "with norm=product, forall=mean-square, weight=0.3"
    )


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
    assert reason.groundings == [('near("a", "b") -> r("a", "b")', pytest.approx(score, abs=1e-5))]
    assert not reasons(run, "r", 1)
