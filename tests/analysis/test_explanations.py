from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import workbench as wb
from tests.making import active_penalties, read
from workbench.analysis import explanation
from workbench.analysis.labelling import worth_labelling
from workbench.analysis.layout import layout
from workbench.analysis.network import Network, exported, spread_out
from workbench.analysis.suggestions import suggest_rules
from workbench.analysis.visible import VisibleLabels
from workbench.corpus.splits import draw_split
from workbench.corpus.statistics import components
from workbench.learning.settings import Settings
from workbench.logic.printing import rule_text
from workbench.rules.evidence import violations
from workbench.rules.ruleset import RuleSet
from workbench.samples.catalogue import sample_rules
from workbench.steps import finish
from workbench.training import result
from workbench.training.changes import verdict_on
from workbench.training.setup import set_up


def test_the_numbers_shown_reproduce_each_truth_and_add_up_to_the_gradient(papers_run):
    fitted = papers_run
    seen = 0
    for document in range(0, 1000, 90):
        index = explanation.class_to_explain(fitted, document)
        for place, penalty in enumerate(papers_run.problem.penalties):
            found = explanation.groundings(fitted, place, document, index)
            interpretation = fitted.interpretation()
            penalty.apply(interpretation, papers_run.weights[penalty.name])
            gradient = interpretation.gradient[document, index]
            assert sum(grounding.gradient for grounding in found) == pytest.approx(gradient, abs=1e-7)
            for grounding in found:
                truth = wb.truth(grounding.formula, grounding.atoms, grounding.norm)
                assert truth == pytest.approx(grounding.truth, abs=1e-5)
            seen += len(found)
    assert seen > 50


@pytest.mark.parametrize(
    ("kernel", "features", "labels"),
    [
        ("linear", "words", 100),
        ("graph", "words", 100),
        ("graph", "words", 0),
        ("rbf", "words", 100),
        ("graph", "both", 30),
    ],
)
def test_the_parts_of_an_explanation_sum_to_the_score_and_to_its_change(papers, request, kernel, features, labels):
    if features == "both":
        request.getfixturevalue("encoder")
    settings = Settings(kernel=kernel, features=features)
    corpus = papers.take(np.arange(300)).showing(np.arange(300) < labels)
    setup = finish(set_up(corpus, draw_split(corpus, None, 0), RuleSet.read(sample_rules("papers")), settings))
    fitted = finish(result.fitted(setup))
    baseline = finish(result.without_rules(fitted))
    changes = fitted.model.outcome.scores - baseline.model.outcome.scores
    assert np.abs(changes).max() > 0.1
    for document in range(0, 300, 7):
        index = int(np.abs(changes[document]).argmax())
        parts = explanation.score_parts(fitted, baseline, document, index)
        score = fitted.model.outcome.scores[document, index]
        assert sum(part.with_rules for part in parts) == pytest.approx(score, abs=1e-4)
        assert sum(part.change for part in parts) == pytest.approx(changes[document, index], abs=1e-4)


def test_an_override_names_a_hard_rule(papers_run):
    overridden = (papers_run.final.scores > 0.5) != papers_run.final.predicted
    for document, index in np.argwhere(overridden)[:20]:
        assert (
            {"the class tree", "taxonomy", "one_field", "one_topic"}
            >= set(explanation.overriding_rules(papers_run, document, index))
            != set()
        )
    assert explanation.overriding_rules(papers_run, *np.argwhere(~overridden)[0]) == []


def test_the_worst_violation_is_the_link_that_disagrees_most(papers_run):
    state, (a, b) = papers_run.interpretation(papers_run.final), papers_run.corpus.documents.links.T
    gaps = np.abs(state.truth[a] - state.truth[b]).max(axis=1)
    worst = violations(papers_run.problem.penalties[0], state)
    assert worst[0].truth == pytest.approx(1 - gaps.max(), abs=1e-6) and len(worst) == (gaps > 0.5).sum()


def test_test_labels_stay_out_of_sight_and_in_the_export(papers_run):
    run = papers_run
    visible = VisibleLabels(run.corpus, run.split)
    assert not visible.judged[run.split.test].any()
    assert not visible.members[run.split.test].any()
    assert replace(visible, revealed=True).judged[run.split.test].all()
    edges = Network(run.corpus, "Citations", 5).edges
    graph = nx.parse_graphml(
        "\n".join(nx.generate_graphml(exported(visible, edges, {"predicted": run.final.predicted})))
    )
    assert [about["predicted"] for _, about in graph.nodes(data=True)] == run.predictions["labels"].tolist()
    assert [about["labels"] for _, about in graph.nodes(data=True)] == run.labels["labels"].tolist()


def test_a_planted_rule_that_holds_nine_times_in_ten_is_suggested(papers):
    rng, vision = np.random.default_rng(0), papers.labels[:, papers.taxonomy.find("Vision")] > 0
    planted = {
        *rng.choice(np.flatnonzero(vision), 54, replace=False),
        *rng.choice(np.flatnonzero(~vision), 6, replace=False),
    }
    titles = tuple(
        f"{title} zyzzyva" if row in planted else title for row, title in enumerate(papers.documents.columns["title"])
    )
    corpus = replace(papers, documents=replace(papers.documents, columns={"title": titles}))
    view, wanted = corpus.showing(draw_split(corpus, 0.2, 0).train), 'forall x: HasWord(x, "zyzzyva") -> Vision(x)'
    assert wanted in [rule_text(found.rule) for found in suggest_rules(view, [])]
    assert wanted not in [rule_text(found.rule) for found in suggest_rules(view, active_penalties(wanted, view))]


def test_shuffled_labels_give_next_to_no_suggestions(papers):
    shuffled = (replace(papers, labels=np.random.default_rng(seed).permutation(papers.labels)) for seed in range(20))
    assert (
        sum(
            len(suggest_rules(corpus.showing(np.arange(1000) < (100, 500)[at % 2]), []))
            for at, corpus in enumerate(shuffled)
        )
        <= 2
    )


def test_rules_between_classes_and_along_citations_are_suggested():
    rows = "".join(f"{i},{['A;B', 'B', 'D', 'E;D'][i % 4]}\n" for i in range(80))
    corpus = read(
        {
            "d.csv": "id,labels\n" + rows,
            "citations.csv": "source,target\n"
            + "".join(f"{i},{i + 3}\n{i + 1},{i + 4}\n{i + 2},{i + 1}\n" for i in range(0, 76, 4)),
        }
    )
    found = {rule_text(item.rule).partition(" with")[0] for item in suggest_rules(corpus, [])}
    assert {"forall x: A(x) -> B(x)", "forall x: B(x) -> not D(x)", "forall x, y: Cite(x, y) and A(x) -> E(y)"} <= found


def test_documents_worth_labelling_are_unsure_and_outside_training(papers_run):
    rows = worth_labelling(papers_run.model, papers_run.split.test, most=8)
    assert papers_run.split.test[rows].all()
    lead = np.diff(np.sort(papers_run.final.scores[:, papers_run.corpus.taxonomy.members("leaves")])[:, -2:])
    assert lead[rows].max() < np.median(lead)


@pytest.mark.parametrize(
    ("fixed", "broken", "verdict"),
    [
        (0, 0, "unclear"),
        (2, 0, "unclear"),
        (6, 1, "unclear"),
        (1, 6, "probably_hurts"),
        (6, 0, "helps"),
        (1, 9, "hurts"),
    ],
)
def test_a_verdict_follows_the_sign_test(fixed, broken, verdict):
    assert verdict_on(fixed, broken) == verdict


def test_the_layout_keeps_communities_together_and_packs_components_apart():
    blocks = nx.planted_partition_graph(4, 100, 0.08, 0.002, seed=0)
    graph = nx.to_scipy_sparse_array(
        nx.disjoint_union_all([blocks, *(nx.path_graph(1 + size % 6) for size in range(120))])
    )
    points, component = layout(graph), components(graph)
    distance = np.linalg.norm(points[:, None] - points, axis=2) + 1e9 * np.eye(len(points))
    assert (distance[:400, :400].argmin(axis=1) // 100 == np.arange(400) // 100).mean() > 0.9
    assert distance[component[:, None] != component].min() > 0.3
    assert np.ptp(points, axis=0).prod() < 6 * len(points)


@pytest.mark.parametrize("size", [5, 8])
def test_a_chain_is_drawn_straight_and_evenly_spaced(size):
    points = layout(nx.to_scipy_sparse_array(nx.path_graph(size)))
    shortest_step = np.linalg.norm(np.diff(points, axis=0), axis=1).min()
    assert np.linalg.norm(points[-1] - points[0]) == pytest.approx((size - 1) * shortest_step, rel=0.05)


def test_a_part_that_the_whole_map_crowds_is_spread_out_by_its_own_links():
    path = {"citations": np.array([[0, 1], [1, 2], [2, 3], [3, 4]])}
    spread = spread_out(np.zeros((5, 2)), path, np.array([True, True, True, True, False]))
    steps = np.linalg.norm(np.diff(spread[:4], axis=0), axis=1)
    assert np.linalg.norm(spread[3] - spread[0]) == pytest.approx(3 * steps.min(), rel=0.1)
    assert steps.min() > 0
