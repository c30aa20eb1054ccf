"""Documents as embeddings."""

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


def unit_rows(vectors: Array) -> Array:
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
        return unit_rows((self.vectors(documents.texts) - self.centre) * has_text[:, None])
