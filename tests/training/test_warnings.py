"""A run says what it cannot know, and blames only what is to blame."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import workbench as wb
from workbench.analysis.checks import Reviewer
from workbench.corpus.statistics import agreement
from workbench.errors import RuleError
from workbench.logic.parser import parse_rule
from workbench.training.setup import problem_of

CASES = Path(__file__).parent.parent / "cases"


def labels_by_id(run):
    return dict(zip(run.predictions["id"], run.predictions["labels"], strict=True))


def test_labels_that_are_all_one_class_get_a_warning_and_no_score():
    run = wb.train(wb.load(CASES / "positive-only.csv"))
    assert run.metrics["micro_f1"] is None
    assert "no labelled document is outside Fruit" in run.metrics["warnings"][0]


@pytest.mark.parametrize("method", ["sbr", "lp"])
def test_documents_that_no_label_reaches_have_no_evidence(method):
    run = wb.train(wb.load(CASES / "unreached"), method=method)
    scores = run.predictions.set_index("id").loc[["c", "d", "e"], ["score:A", "score:B"]]
    assert (scores == 0.5).all(axis=None)
    assert "no evidence: 3 (c, d, e)" in run.metrics["warnings"][0]
    assert labels_by_id(run)["g"] == "B"


def test_where_many_labels_stop_at_a_parent_predictions_may_too():
    labels = labels_by_id(wb.train(wb.load(CASES / "parent-only")))
    assert labels["p"] == "AI"
    assert labels["d0"] == "AI;AI/Theory"


def test_with_only_stop_words_it_says_how_to_keep_them():
    run = wb.train(wb.load(CASES / "stop-words-only.csv", stop_words=True))
    assert "no word is left" in run.metrics["warnings"][0]
    assert "--keep-stop-words" in run.metrics["warnings"][0]


def test_a_contradiction_names_the_labelled_document():
    reviews = Reviewer(wb.load(CASES / "contradiction")).review((CASES / "contradiction.rules").read_text())
    messages = [finding.message for finding in reviews[1].findings]
    assert "It contradicts p: that leaves no way to be in A, which is the label of d0." in messages


def test_a_second_arrow_asks_for_a_formula():
    with pytest.raises(RuleError, match="a formula is expected after ->"):
        parse_rule((CASES / "double-arrow.rules").read_text())


def test_a_hard_rule_is_not_blamed_for_its_name(toy):
    text = (
        "a: forall x: Robots(x) with hard\nb: forall x: not Robots(x) with hard\none: forall x: Databases(x) with hard"
    )
    blamed = [r.name for r in Reviewer(toy).review(text) if any(f.level == "error" for f in r.findings)]
    assert blamed == ["a", "b"]


def test_a_rule_named_smoothness_has_a_curve_of_its_own(toy):
    run = wb.train(toy, "smoothness: forall x: Robots(x)", labelled=0.3, tune=False)
    assert list(run.curve[-1].terms) == ["label loss", "smoothness", "smoothness (rule)"]


def test_the_same_run_twice_has_the_same_curve():
    corpus = wb.load("toy")
    first = wb.train(corpus, labelled=0.3, tune=False)
    second = wb.train(corpus, labelled=0.3, tune=False)
    assert second.curve == first.curve


def test_new_documents_get_a_note_for_all_that_is_dropped_or_unknown(papers_run, tmp_path):
    rows = "id,title,abstract\nn1,Neural networks,More\nn1,Routing,More\nn2,Zzz qqq,More\n"
    (tmp_path / "new.csv").write_text(rows)
    notes = "\n".join(wb.predict(papers_run, tmp_path / "new.csv").attrs["notes"])
    assert "repeated ids with other content, kept under new ids: 1" in notes
    assert "not trained on, ignored: 1 (abstract)" in notes
    assert "no evidence: 1 (n2)" in notes


def six_labelled_links(corpus, agreeing):
    """A view of about 100 labels, of which exactly six pairs are linked and `agreeing` of those share their class."""
    topic = corpus.most_specific(corpus.labels > 0).argmax(axis=1)
    links = corpus.documents.links
    neighbours = corpus.documents.relation("Linked")
    same = topic[links[:, 0]] == topic[links[:, 1]]
    shown = np.zeros(len(corpus), bool)
    singles = np.random.default_rng(0).permutation(len(corpus))[:, None]
    for groups, wanted in ((links[same], agreeing), (links[~same], 6 - agreeing), (singles, 88)):
        for group in groups:
            if wanted and not (shown + neighbours @ shown)[group].any():
                shown[group] = True
                wanted -= 1
    return corpus.showing(shown)


def test_six_unlucky_pairs_do_not_outweigh_the_words_on_all_links(papers):
    view = six_labelled_links(papers, agreeing=1)
    assert agreement(view, view.documents.relation("Linked")).misleading
    assert wb.train(view, tune=False).candidate.settings.kernel == "graph"


def test_links_between_classes_mislead_even_with_few_labels(papers):
    topic = papers.most_specific(papers.labels > 0).argmax(axis=1)
    pairs = np.unique(np.random.default_rng(0).integers(1000, size=(3000, 2)), axis=0)
    documents = replace(papers.documents, relations={"Cite": pairs[topic[pairs[:, 0]] != topic[pairs[:, 1]]]})
    assert problem_of(replace(papers, documents=documents).showing(np.arange(1000) < 40)).supervision.links_mislead
