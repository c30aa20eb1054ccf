from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

import workbench as wb
from workbench.features import approximate, kept_neighbours, space
from workbench.features.matrix import FeatureMatrix
from workbench.features.space import space_of
from workbench.steps import finish

RNG = np.random.default_rng(0)
TOPICS = RNG.dirichlet(np.full(900, 0.02), 30)
WORDS = sparse.csr_array(normalize([RNG.multinomial(40, TOPICS[row % 30]) for row in range(1001)]), dtype=np.float32)
EMBEDDINGS = normalize(WORDS @ RNG.normal(size=(900, 16))).astype(np.float32)
KINDS = {
    "words": (FeatureMatrix.of(WORDS), False),
    "meaning": (FeatureMatrix.of(EMBEDDINGS), False),
    "both": (FeatureMatrix.of(0.6 * WORDS, 0.8 * EMBEDDINGS), False),
    "numbers": (FeatureMatrix.of(RNG.normal(size=(1001, 3)).astype(np.float32)), True),
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_approximate_search_finds_nine_in_ten_of_scikit_learns_neighbours_on_any_cores(kind, monkeypatch):
    points, by_distance = KINDS[kind]
    if points.dense_part.shape[1]:
        pytest.importorskip("usearch")
    distances, expected = NearestNeighbors(n_neighbors=10).fit(sparse.csr_array(points.joined())).kneighbors()
    found = finish(approximate.approximate_nearest(points, 30, by_distance))
    is_found = (found.others[:, :10, None] == expected[:, None, :]).any(axis=1)
    assert is_found.mean() > 0.9
    true_similarities = 1 / (1 + distances**2) if by_distance else 1 - distances**2 / 2
    whole_rows = is_found.all(axis=1)
    assert found.similarities[whole_rows, :10] == pytest.approx(true_similarities[whole_rows], abs=1e-4)
    monkeypatch.setattr(approximate, "cores", lambda: 1)
    assert np.array_equal(finish(approximate.approximate_nearest(points, 30, by_distance)).others, found.others)


@pytest.fixture
def afresh(papers, monkeypatch):
    """Gives the sample's documents as another process would find them, and counts them as many."""
    monkeypatch.setattr(space, "MAX_FOR_EXACT", 100)
    return lambda **changes: replace(papers, documents=replace(papers.documents, **changes))


def steps_to_find(corpus, k):
    return len(list(space_of(corpus).find_nearest(k)))


def test_one_search_serves_other_processes_and_other_k_but_not_other_features(afresh, papers):
    first, second = afresh(), afresh()
    assert steps_to_find(first, 10) > 0
    assert steps_to_find(second, 5) == 0
    assert (space_of(first).neighbours(5) != space_of(second).neighbours(5)).nnz == 0
    assert steps_to_find(afresh(options=replace(papers.documents.options, word_pairs=True)), 10) > 0


def test_a_damaged_file_is_found_again_and_old_ones_make_room(afresh, home, monkeypatch):
    steps_to_find(afresh(), 10)
    (file,) = (home / "cache/neighbours").iterdir()
    file.write_bytes(file.read_bytes()[:100])
    assert steps_to_find(afresh(), 10) > 0
    monkeypatch.setattr(kept_neighbours, "MAX_KEPT_MB", 0)
    steps_to_find(afresh(), 40)
    assert not file.exists()
    assert steps_to_find(afresh(), 40) == 0


def test_training_shows_the_search_only_for_rules_that_need_it(afresh):
    def messages(rules):
        seen = []
        wb.train(afresh(relations={}), rules, labelled=0.1, tune=False, progress=lambda step: seen.append(step.message))
        return " ".join(seen)

    assert "Finding similar documents" not in messages("none")
    assert "Finding similar documents" in messages("recommended")
