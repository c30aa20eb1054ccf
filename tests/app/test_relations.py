"""The pages with a corpus that has facts."""

import io

import pandas as pd
import pytest

import workbench as wb
from tests.app.test_rule_form import use
from tests.making import read
from tests.training.test_relations import FIELD, LIBRARY
from workbench.analysis.relations import reasons
from workbench.app.studio.export import Download
from workbench.app.studio.rule_editor import Editing
from workbench.charts.relations import relation_graph
from workbench.logic.parser import parse_formula, parse_rule
from workbench.logic.rulebook import Rulebook
from workbench.rules.form import form_of
from workbench.samples.catalogue import sample_rules
from workbench.storage.rule_edits import rule_ids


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


def test_plain_documents_see_nothing_of_it(studio):
    view = studio.view()
    assert not view["is_relational"]
    assert view["relation"] is None


def test_documents_with_authors_list_either(project, studio):
    project.set_corpus(read(LIBRARY), FIELD, None)
    view = studio.view()
    assert view["relation"] is None
    (relation,) = view["relations"]
    assert (relation["candidates"], relation["labelled"]) == (3, 0)
    assert studio.view(relation=relation["name"], tuples="ranked")["relation"]["tuples"]["found"] == 3


def true_tuples(studio, name):
    table = pd.read_csv(io.BytesIO(studio.download(Download("tuples", relation=name))), encoding="utf-8-sig")
    return table, {tuple(ids) for *ids, _, predicted in table.itertuples(index=False) if predicted}


@pytest.mark.usefixtures("with_effects")
@pytest.mark.parametrize("sample", ["smokers", "atlas"])
def test_a_relational_rule_lists_the_tuples_that_it_changes_and_agrees_with_a_run(project, studio, sample):
    corpus, rules = wb.load(sample), sample_rules(sample)
    run = wb.train(corpus, rules, tune=False)
    name = run.corpus.learned[0].name
    project.set_corpus(corpus, "\n".join(line for line in rules.splitlines() if line.startswith("learn")), None)
    _, before = true_tuples(studio, name)
    studio.act("SaveText", text=rules, seen=project.read().rules)
    table, after = true_tuples(studio, name)
    view = studio.view("the end", limit=2000)
    assert {tuple(item["ids"]) for item in view["relation"]["tuples"]["items"]} == before ^ after != set()
    assert table["score"].tolist() == run.relations[name]["score"].tolist()
    assert view["relation"]["score"]["with_rules"] == run.metrics["relations"][name]["average_precision"]
    effects = [effect["changed"] for effect in view["figures"]["effects"] if effect]
    assert effects == [rule["changed"] for rule in run.metrics["rules"]]


def test_a_question_gets_its_rows_or_its_mistake(project, studio):
    project.set_corpus(wb.load("smokers"), sample_rules("smokers"), None)
    expected = wb.train(wb.load("smokers"), sample_rules("smokers"), tune=False).query("smokes(p)")
    rows = studio.view(listing="ask", formula="smokes(p)")["answer"]["rows"]
    assert [truth for _, truth in rows] == expected["truth"].tolist()[: len(rows)]
    assert "smokes" in studio.view(listing="ask", formula="smoks(p)")["answer"]["mistake"]


def test_the_live_result_includes_rules_on_learned_relations_as_a_saved_run_does(project, studio):
    corpus = read(LIBRARY)
    project.set_corpus(corpus, "", None)
    studio.live()
    studio.act("SaveText", text=FIELD, seen="")
    rule_id = studio.rule_ids()[1]
    run = wb.train(corpus, FIELD, tune=False)
    moved = abs(run.final.scores - run.without_rules.scores)[:, 0]
    assert moved.max() > 0.01
    view = studio.view("the end", document=f"d{moved.argmax()}", explained="A", listing="breaks", rule=rule_id)
    assert view["document"]["why"]["score"] == pytest.approx(run.final.scores[moved.argmax(), 0], abs=1e-5)
    assert view["figures"]["effects"][1] is not None


@pytest.mark.parametrize(
    ("text", "fits"),
    [
        ("forall a, b: friends(a, b) -> (smokes(a) <-> smokes(b))", True),
        ("forall p, a: friends(a, p) or a = p -> not smokes(p)", True),
        ('forall a: smokes(a) -> exists b: friends(a, b) and b != "ann"', True),
        ("forall p: smokes(p) <-> cancer(p)", True),
        ("forall a, b: friends(a, b) and (smokes(a) or cancer(a)) -> smokes(b)", True),
        ("forall a: smokes(a) -> exists[2] b: friends(a, b)", True),
        ("forall a, b: smokes(a) -> friends(a, b)", True),
        ("forall a: smokes(a) -> exists b, c: friends(a, b) and friends(b, c)", True),
        ("forall a: smokes(a) xor cancer(a)", False),
    ],
)
def test_rows_hold_a_formula_exactly_or_not_at_all(text, fits):
    formula = parse_formula(text)
    form = form_of(formula, ("friends", "smokes", "cancer"))
    assert (form.formula() if form else None) == (formula if fits else None)


def test_the_form_edits_a_rule_with_or_and_a_norm(project, visit):
    declarations = "learn smokes(p)\nlearn cancer(p)\n"
    text = "illness: forall p: smokes(p) -> cancer(p)"
    project.set_corpus(wb.load("smokers"), declarations + text, None)
    page = visit("studio")
    rule, facts = parse_rule(text), {"smokes": ("person",), "cancer": ("person",), "friends": ("person", "person")}
    rule_id = rule_ids(Rulebook.read(text))[0]
    page.session_state["editing"] = Editing(rule, rule_id, form_of(rule.formula, facts), rule.options, facts, [])
    use(page.run(), "Condition")
    [box for box in page.selectbox if box.label == "Condition"][-1].set_value("friends").run()
    for step in [("Join", "or"), ("x stands for", True), ("Norm", "product"), ("Save rule",)]:
        use(page, *step)
    assert project.read().rules.splitlines()[-1] == (
        "illness: forall p: smokes(p) -> (exists x: cancer(p) or friends(p, x)) with norm=product"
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
