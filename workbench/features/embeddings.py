"""Documents and topics as embeddings, and how far a document is about a topic."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.corpus.documents import Documents
from workbench.corpus.text import EncoderId
from workbench.features.blocks import FeatureBlock
from workbench.features.encoder import load_encoder
from workbench.features.words import Words
from workbench.steps import finish

WORDS_BESIDE_EMBEDDINGS = 0.5  # the two blocks' weights, which keep a row at about unit length
EMBEDDINGS_BESIDE_WORDS = 0.85
_CLEAR_QUANTILE = 0.75  # of the documents' margins: from there, a document is wholly about its nearest topic


def _unit_rows(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6), np.float32)


@dataclass(frozen=True, eq=False)
class EmbeddingBlock(FeatureBlock):
    """Sentence vectors, less the `centre` of the corpus and at unit length. An empty text has none."""

    encoder: EncoderId
    centre: Array

    @staticmethod
    def fit(documents: Documents, encoder: EncoderId) -> "EmbeddingBlock":
        vectors = finish(load_encoder(encoder).embed([text for text in documents.texts if text] or [""]))
        names = tuple(f"meaning {dimension}" for dimension in range(vectors.shape[1]))
        return EmbeddingBlock(names, 1.0, encoder, vectors.mean(axis=0))

    def vectors(self, texts: Sequence[str]) -> Array:
        """As the encoder gives them: (texts, dimensions)."""
        return finish(load_encoder(self.encoder).embed(texts))

    def transform(self, documents: Documents, words: Words) -> Array:
        has_text = np.array([bool(text) for text in documents.texts])
        return _unit_rows((self.vectors(documents.texts) - self.centre) * has_text[:, None])


def about_topic(block: EmbeddingBlock, directions: Array, topic: str) -> Array:
    """How far each document is about one topic, in [0, 1], given the documents' `directions` under the block.

    It rises from 0 at one standard deviation above the corpus's mean closeness to the topic, to 1 at three.
    """
    closeness = directions @ _unit_rows(block.vectors([topic]) - block.centre)[0]
    standard_scores = (closeness - closeness.mean()) / max(float(closeness.std()), 1e-6)
    return np.asarray(np.clip((standard_scores - 1) / 2, 0, 1))


def about_rivals(block: EmbeddingBlock, directions: Array, topics: Sequence[str]) -> Array:
    """How far each document is about each of several rival topics, in [0, 1]: (documents, topics).

    A document is about its nearest topic only, and the more so the wider its margin over the next.
    """
    if len(topics) == 1:
        return about_topic(block, directions, topics[0])[:, None]
    vectors = block.vectors(topics)
    closeness = directions @ _unit_rows(vectors - vectors.mean(axis=0)).T
    runner_up = np.partition(closeness, -2, axis=1)[:, [-2]]
    margins = np.maximum(closeness - runner_up, 0)
    clear_margin = max(float(np.quantile(margins.max(axis=1), _CLEAR_QUANTILE)), 1e-6)
    return np.asarray(np.minimum(margins / clear_margin, 1))
