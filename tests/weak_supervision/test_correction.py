"""Cuts, and the correction of votes by the corpus."""

import numpy as np
import pytest

from tests.making import read
from workbench.corpus.task import Task
from workbench.features.matrix import FeatureMatrix
from workbench.weak_supervision import constants
from workbench.weak_supervision.centroids import NearestCentroid, closeness_to_centroids
from workbench.weak_supervision.correction import corrected
from workbench.weak_supervision.cuts import cut


@pytest.mark.parametrize("seed", range(5))
def test_the_cut_is_the_best_of_all_thresholds(seed):
    rng = np.random.default_rng(seed)
    scores = np.sort(rng.normal(size=40) + 3 * (rng.random(40) < 0.3))
    share = rng.uniform(0.1, 0.9)

    def merit(below):
        within = below * scores[:below].var() + (40 - below) * scores[below:].var()
        log_odds_ratio = np.log((40 - below) / below) - np.log(share / (1 - share))
        return -np.log(within / (40 * scores.var())) - constants.SHARE_STRICTNESS * log_odds_ratio**2

    assert np.count_nonzero(scores < cut(scores, share)) == max(range(1, 40), key=merit)


def test_a_document_is_not_close_to_a_class_for_being_its_own_member():
    points = FeatureMatrix.of(np.eye(6, dtype=np.float32))
    members = np.repeat(np.eye(2), 3, axis=0)
    assert np.ptp(closeness_to_centroids(points, members)) > 0.5
    assert np.ptp(closeness_to_centroids(points, members, leaves_own_out=True)) == pytest.approx(0, abs=1e-6)


def correction_of(voted):
    """Of 200 documents, the even ones share some words and the odd ones others. They are `voted` into A or B."""
    rng = np.random.default_rng(0)
    texts = [" ".join(f"{'ab'[row % 2]}{word}" for word in rng.choice(12, 4)) for row in range(200)]
    corpus = read({"documents.csv": "text\n" + "\n".join(texts), "taxonomy.csv": "class\nA\nB\n"})
    tally = 0.2 * (2 * np.eye(2, dtype=np.float32)[voted] - 1)
    return corrected(corpus, Task.ONE, tally, np.full(2, 0.5), NearestCentroid(corpus, None))


def test_votes_that_mostly_follow_the_topics_are_safely_corrected():
    topics = np.arange(200) % 2
    correction = correction_of(np.where(np.arange(200) < 16, 1 - topics, topics))
    assert correction.safety == 1
    assert correction.weak_labels.argmax(axis=1).tolist() == topics.tolist()


def test_votes_that_cut_across_the_topics_are_left_alone():
    assert correction_of(np.arange(200) // 100).safety == 0
