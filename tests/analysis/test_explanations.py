from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import workbench as wb
from tests.making import read
from workbench.analysis import explanation
from workbench.analysis.colouring import NOT_JUDGED, VisibleLabels
from workbench.analysis.layout import layout
from workbench.analysis.network import Network
from workbench.analysis.suggestions import suggest_rules, worth_labelling
from workbench.corpus.splits import draw_split
from workbench.corpus.statistics import components
from workbench.logic.printing import rule_text
from workbench.rules.evidence import violations
from workbench.rules.ruleset import active_penalties


def test_the_numbers_shown_reproduce_each_truth_and_add_up_to_the_gradient(papers_run):
    run, seen = papers_run, 0
    for document, index in [(row, explanation.class_to_explain(run, row)) for row in range(0, 1000, 90)]:
        for penalty in run.penalties:
            found, state = explanation.groundings(run, penalty, document, index), run.state(run.final)
            penalty.apply(state, run.weights[penalty.name])
            assert sum(grounding.pull for grounding in found) == pytest.approx(
                -state.gradient[document, index], abs=1e-7
            )
            for grounding in found:
                assert wb.truth(grounding.formula, grounding.atoms, grounding.norm) == pytest.approx(
                    grounding.truth, abs=1e-5
                )
            seen += len(found)
    assert seen > 50


def test_word_effects_add_up_to_the_score_less_one_bias(papers_run):
    biases = [
        papers_run.final.scores[row, 1] - sum(explanation.word_effects(papers_run, row, 1).values()) for row in range(6)
    ]
    assert np.ptp(biases) < 1e-4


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
    state, (a, b) = papers_run.state(papers_run.final), papers_run.corpus.documents.links.T
    gaps = np.abs(state.truth[a] - state.truth[b]).max(axis=1)
    worst = violations(papers_run.penalties[0], state)
    assert worst.truth[0] == pytest.approx(1 - gaps.max(), abs=1e-6) and len(worst.truth) == (gaps > 0.5).sum()


def test_test_labels_stay_out_of_sight_and_out_of_the_export(papers_run):
    run, visible = papers_run, VisibleLabels(papers_run.corpus, papers_run.split)
    assert set(visible.changes(run)[run.split.test]) == {NOT_JUDGED} and not visible.members[run.split.test].any()
    assert NOT_JUDGED not in replace(visible, revealed=True).changes(run)[run.split.test]
    graph = nx.parse_graphml("\n".join(nx.generate_graphml(Network(run.corpus, "Citations", 5).exported(visible, run))))
    assert [about["predicted"] for _, about in graph.nodes(data=True)] == run.predictions["labels"].tolist()
    assert not any(about.get("labels") for _, about in graph.nodes(data=True) if about["split"] == "test")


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
    rows = worth_labelling(papers_run)
    assert papers_run.split.test[rows].all() and np.abs(papers_run.final.scores[rows] - 0.5).min(axis=1).max() < 0.25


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
