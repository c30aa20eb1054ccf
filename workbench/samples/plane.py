"""Synthetic points in the plane, in two classes A and B, as a corpus."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from workbench.arrays import Array
from workbench.corpus.documents import Documents
from workbench.corpus.model import NO, YES, Corpus
from workbench.corpus.taxonomy import Taxonomy
from workbench.corpus.text import Matrix

POINTS = 200


def _exclusive(points: Array, second: Array) -> tuple[Array, Array]:
    return points, np.column_stack([second == 0, second == 1])


def _disc(rng: np.random.Generator, width: float, height: float) -> Array:
    points = np.sqrt(rng.random(POINTS)) * np.exp(2j * np.pi * rng.random(POINTS))
    return np.column_stack([width * points.real, height * points.imag])


def _moons(rng: np.random.Generator) -> tuple[Array, Array]:
    from sklearn.datasets import make_moons

    points, second = make_moons(POINTS, shuffle=False)
    return _exclusive(points - [0.5, 0.25], second)


def _rings(rng: np.random.Generator) -> tuple[Array, Array]:
    from sklearn.datasets import make_circles

    return _exclusive(*make_circles((130, POINTS - 130), shuffle=False, factor=0.4))


def _blobs(rng: np.random.Generator) -> tuple[Array, Array]:
    second = np.arange(POINTS) % 2
    return _exclusive(_disc(rng, 0.5, 0.9) + np.outer(2 * second - 1, [0.75, 0]), second)


def _nested(rng: np.random.Generator) -> tuple[Array, Array]:
    points = _disc(rng, 1.5, 1.0)
    return points, np.column_stack([np.hypot(*(points - [-0.4, 0]).T) < 0.5, np.hypot(*(points - [-0.25, 0]).T) < 0.9])


def _overlapping(rng: np.random.Generator) -> tuple[Array, Array]:
    points = _disc(rng, 1.5, 1.0)
    return points, np.column_stack([points[:, 0] < 0.4, points[:, 0] > -0.4])


SHAPES: dict[str, Callable[[np.random.Generator], tuple[Array, Array]]] = {
    "moons": _moons,
    "rings": _rings,
    "blobs": _blobs,
    "nested": _nested,
    "overlapping": _overlapping,
}


def _corpus(name: str, points: Array, labels: Array) -> Corpus:
    vectors = Matrix(sparse.csr_array(points.astype(np.float32)), ("x", "y"))
    documents = Documents(tuple(map(str, range(len(points)))), vectors=vectors, vector_kind="coordinates")
    return Corpus(name, documents, Taxonomy.from_paths("AB"), labels.astype(np.int8), synthetic=True)


def plane_corpus(shape: str, noise: float, seed: int) -> Corpus:
    rng = np.random.default_rng(seed)
    points, members = SHAPES[shape](rng)
    return _corpus(shape, points + rng.normal(0, noise, points.shape), np.where(members, YES, NO))


def with_points(corpus: Corpus, points: Array, labels: Array) -> Corpus:
    """A corpus of the plane with more points (points, 2), and their labels (points, classes)."""
    assert corpus.documents.vectors
    every_point = np.vstack([corpus.documents.vectors.values.toarray(), points])
    return _corpus(corpus.name, every_point, np.vstack([corpus.labels, labels]))


def draw_labelled(corpus: Corpus, each: int, seed: int) -> Array:
    """A mask of `each` random points from every combination of classes that occurs."""
    kind = np.unique(corpus.labels, axis=0, return_inverse=True)[1].ravel()
    order, chosen = np.random.default_rng([seed, 1]).permutation(len(corpus)), np.zeros(len(corpus), bool)
    for at in np.unique(kind):
        chosen[order[kind[order] == at][:each]] = True
    return chosen
