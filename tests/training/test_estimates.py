"""Honest scores from few labels, and the labels that a user takes away."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit
from sklearn.metrics import precision_recall_fscore_support

import workbench as wb
from tests.making import read
from workbench.corpus.taxonomy import Taxonomy
from workbench.learning.method import Candidate
from workbench.learning.model import Outcome
from workbench.learning.settings import Settings
from workbench.training.class_scores import class_scores
from workbench.training.estimates import Calibration, f1_interval, margins
from workbench.training.familiarity import unfamiliar
from workbench.training.search import _best, _Result


def two_classes(right):
    """Predictions of the first class for all, and labels that make those of a mask right."""
    return np.tile([True, False], (len(right), 1)), np.where(right[:, None], [1, -1], [-1, 1])


@pytest.mark.parametrize("hits", [0, 21, 30])
def test_with_one_class_a_document_the_interval_is_wilsons(hits):
    expected = stats.binomtest(hits, 30).proportion_ci(method="wilson")
    assert f1_interval(*two_classes(np.arange(30) < hits), cross_validated=False) == pytest.approx(expected, abs=1e-4)


def test_calibration_recovers_a_known_curve():
    rng = np.random.default_rng(0)
    gaps = rng.random(5000)
    predicted, labels = two_classes(rng.random(5000) < expit(4 * gaps - 1))
    held_out = Outcome(np.arange(5000), np.outer(gaps, [1, 0]), predicted, np.ones(5000, bool))
    calibration = Calibration.fit(held_out, labels, Taxonomy.from_paths("AB"))
    assert calibration.confidence(gaps) == pytest.approx(expit(4 * gaps - 1), abs=0.03)


def test_the_search_leaves_its_first_candidate_only_on_paired_evidence():
    def result(weight, right):
        return _Result(Candidate(Settings(), (weight,)), np.array([right, ~right, ~right], int))

    documents = np.arange(100)
    first = result(1, documents < 70)
    lucky = result(2, (documents >= 15) & (documents < 87))  # fixes 17, and breaks 15
    better = result(3, documents < 76)  # fixes 6, and breaks none
    assert _best([first, lucky]) is first
    assert _best([first, lucky, better]) is better


def test_with_a_thousand_labels_the_search_takes_any_gain():
    documents = np.arange(1_000)
    first, slightly_better = (
        _Result(Candidate(Settings(), (weight,)), np.array([right, ~right, ~right], int))
        for weight, right in [(1, documents < 700), (2, (documents >= 15) & (documents < 717))]
    )
    assert _best([first, slightly_better]) is slightly_better


def test_few_labels_all_train_and_each_is_scored_once(papers):
    run = wb.train(papers.take(np.arange(200)).showing(np.arange(200) < 30), iterations=10)
    low, high = run.metrics["micro_f1_interval"]
    assert run.model.corpus.labelled.sum() == run.metrics["labels_used"] == 30
    assert sorted(run.scored.rows) == list(range(30))
    assert low < run.metrics["micro_f1"] < high


def test_validation_labels_count_as_used(toy):
    run = wb.train(toy, labelled=0.3)
    assert run.metrics["labels_used"] == run.split.train.sum() + run.split.validation.sum()


def test_wrong_given_labels_are_kept_and_disputed(papers):
    shown = np.arange(1000) % 3 == 0
    spoilt = np.flatnonzero(shown & (papers.labels[:, papers.taxonomy.find("Learning")] > 0))[:10]
    labels = papers.showing(shown).labels
    labels[spoilt] = -1
    labels[np.ix_(spoilt, papers.taxonomy.lineage(papers.taxonomy.find("Security")))] = 1
    run = wb.train(replace(papers, labels=labels), tune=False)
    is_disputed = run.labels["id"].isin(run.disputed["id"])
    assert set(run.labels["labels"][spoilt]) == {"Systems;Systems/Security"}
    assert is_disputed[spoilt].mean() >= 0.5
    assert is_disputed[shown].mean() < 0.12
    assert run.labels["confidence"].notna().equals(run.labels["source"] == "predicted")


def test_a_study_hands_out_its_test_labels_as_given(papers_run):
    assert set(papers_run.labels["source"][papers_run.split.test]) == {"given"}


def test_a_margin_depends_on_its_own_document_alone():
    scores = np.array([[0.4, 0.1], [0.2, 0.1], [0.9, 0.7]])
    outcome = Outcome(np.arange(3), scores, np.array([[1, 0], [0, 0], [1, 1]], bool), np.ones(3, bool))
    assert margins(outcome, Taxonomy.from_paths("AB")) == pytest.approx([0.3, 0.6, 0.4])


def test_each_class_has_scikit_learns_rates_and_scipys_intervals():
    rng = np.random.default_rng(0)
    truth, predicted = rng.random((2, 60, 3)) < 0.4
    for column, own in enumerate(class_scores(predicted, np.where(truth, 1, -1), cross_validated=False)):
        precision, recall, _, _ = precision_recall_fscore_support(
            truth[:, column], predicted[:, column], average="binary"
        )
        assert (own.precision, own.recall, own.support) == pytest.approx((precision, recall, truth[:, column].sum()))
        for interval, trials in ((own.precision_interval, predicted), (own.recall_interval, truth)):
            expected = stats.binomtest(own.found, trials[:, column].sum()).proportion_ci(method="wilson")
            assert interval == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("found", "support", "concern"),
    [(5, 5, None), (4, 4, "unchecked"), (0, 0, "unchecked"), (5, 10, "lost"), (0, 1, "lost")],
)
def test_a_class_is_lost_or_unchecked(found, support, concern):
    rows = np.arange(20)[:, None]
    (own,) = class_scores(rows < found, np.where(rows < support, 1, -1), cross_validated=True)
    assert own.concern == concern


def test_what_cannot_be_known_is_null(toy):
    unlabelled = wb.train(toy.showing(np.zeros(len(toy), bool)), "toy.rules").metrics["classes"]["Robots"]
    assert [unlabelled[name] for name in ("support", "precision", "recall")] == [None] * 3
    (never_predicted,) = class_scores(np.zeros((2, 1), bool), np.array([[1], [-1]]), cross_validated=False)
    assert (never_predicted.precision, never_predicted.recall) == (None, 0)


def test_neither_an_empty_text_nor_a_lone_label_hides_what_is_unfamiliar():
    rows = ["red apple,A", "red pear,A", ",A", "blue sky,B", "blue sea,", "tax law,"]
    view = read({"documents.csv": "text,labels\n" + "\n".join(rows)})
    assert unfamiliar(view, view.documents)[3:].tolist() == [False, False, True]
