"""How far a document is about a topic, by their embeddings. Documents' `directions` are their rows under the `block`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array, Sparse
from workbench.corpus.text import Matrix
from workbench.features.embeddings import EmbeddingBlock, unit_rows
from workbench.features.encoder_runtimes import Prompt
from workbench.features.words import Words

_CLEAR_QUANTILE = 0.75  # of the documents' margins: from there, a document is wholly about its nearest topic
_MOST_WORDS = 5_000  # that are embedded one by one, which takes a few seconds once
_NAME_WEIGHT = 0.5  # beside a description, which counts for 1
_SHORT = 15  # distinct words. The closest word says less of a longer document


class Topic(NamedTuple):
    name: str
    description: str


def _directions_of(block: EmbeddingBlock, texts: Sequence[str]) -> Array:
    """What sets each text apart from the others or, if it is alone, from the corpus."""
    vectors = block.vectors(texts, Prompt.QUERY)
    return unit_rows(vectors - (vectors.mean(axis=0) if len(texts) > 1 else block.centre))


def _above_the_usual(excess: Array) -> Array:
    """It rises from 0 at one standard deviation to 1 at three."""
    return np.asarray(np.clip((excess / max(float(excess.std()), 1e-6) - 1) / 2, 0, 1))


def about_rivals(block: EmbeddingBlock, directions: Array, topics: Sequence[Topic]) -> Array:
    """A document is about its nearest topic only, and the more so the wider its margin over the next."""
    closeness = directions @ _directions_of(block, [topic.description for topic in topics]).T
    if len(topics) == 1:
        return _above_the_usual(closeness - closeness.mean())
    runner_up = np.partition(closeness, -2, axis=1)[:, [-2]]
    margins = np.maximum(closeness - runner_up, 0)
    clear_margin = max(float(np.quantile(margins.max(axis=1), _CLEAR_QUANTILE)), 1e-6)
    return np.asarray(np.minimum(margins / clear_margin, 1))


def commonest_words(words: Words) -> Matrix:
    counts = words.counts
    return counts.keeping(np.argsort(np.argsort(-counts.frequency, kind="stable")) < _MOST_WORDS)


def partly_about(
    block: EmbeddingBlock, directions: Array, holding: Sparse, word_directions: Array, topics: Sequence[Topic]
) -> Array:
    """Each topic is scored by itself, by the closeness of the whole document plus that of its closest word.

    `holding` (documents, words) has the words of each document. Single words are compared, so the topic's name counts too.
    """
    names, descriptions = (_directions_of(block, texts) for texts in zip(*topics, strict=True))
    topic_directions = unit_rows(descriptions + _NAME_WEIGHT * names)
    closeness = directions @ topic_directions.T
    lengths = np.diff(holding.indptr)
    has_words = lengths > 0
    if has_words.any():
        weight = min(_SHORT / float(np.median(lengths[has_words])), 1)
        for column, of_words in zip(closeness.T, topic_directions @ word_directions.T, strict=True):
            column[has_words] += weight * np.maximum.reduceat(of_words[holding.indices], holding.indptr[:-1][has_words])
    return _above_the_usual(closeness - np.median(closeness, axis=0))
