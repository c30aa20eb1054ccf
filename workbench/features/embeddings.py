"""Documents as embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy import sparse

from workbench.arrays import Array
from workbench.corpus.documents import Documents
from workbench.corpus.text import EncoderId
from workbench.features.blocks import FeatureBlock
from workbench.features.encoder import load_encoder
from workbench.features.encoder_runtimes import Prompt
from workbench.features.passages import passages_of
from workbench.features.words import Words
from workbench.steps import Work, finish

WORDS_BESIDE_EMBEDDINGS = 0.5  # the two blocks' weights, which keep a row at about unit length
EMBEDDINGS_BESIDE_WORDS = 0.85


def unit_rows(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6), np.float32)


def _mean_of_passages(encoder: EncoderId, texts: Sequence[str], boilerplate: Array | None) -> Work[Array]:
    """(texts, dimensions), at unit length. A passage counts by its length."""
    passages = [[text] if boilerplate is None else passages_of(text, boilerplate) or [""] for text in texts]
    in_a_row = list(chain.from_iterable(passages))
    vectors = yield from load_encoder(encoder).embed(in_a_row)
    lengths = np.array([max(len(passage), 1) for passage in in_a_row], np.float32)
    weights = sparse.csr_array((lengths, np.arange(len(lengths)), np.cumsum([0, *map(len, passages)])))
    return unit_rows(weights @ vectors)


@dataclass(frozen=True, eq=False)
class EmbeddingBlock(FeatureBlock):
    """The mean of a text's passages, less the `centre` of the corpus and at unit length. An empty text has none.

    `boilerplate` is what the passages leave out. It is None in a run of format 2, which reads only a text's start.
    """

    encoder: EncoderId
    centre: Array
    boilerplate: Array | None

    @staticmethod
    def fit(documents: Documents, encoder: EncoderId, boilerplate: Array) -> "Work[EmbeddingBlock]":
        vectors = yield from _mean_of_passages(encoder, [text for text in documents.texts if text] or [""], boilerplate)
        names = tuple(f"meaning {dimension}" for dimension in range(vectors.shape[1]))
        return EmbeddingBlock(names, 1.0, encoder, vectors.mean(axis=0), boilerplate)

    def vectors(self, texts: Sequence[str], prompt: Prompt) -> Array:
        """Of short texts, as the encoder gives them: (texts, dimensions)."""
        return finish(load_encoder(self.encoder).embed(texts, prompt))

    def transform(self, documents: Documents, words: Words) -> Array:
        has_text = np.array([bool(text) for text in documents.texts])
        vectors = finish(_mean_of_passages(self.encoder, documents.texts, self.boilerplate))
        return unit_rows((vectors - self.centre) * has_text[:, None])
