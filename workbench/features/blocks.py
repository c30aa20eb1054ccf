"""Features, as blocks that are fitted to a corpus once and can then transform any documents."""

from abc import ABC, abstractmethod
from collections.abc import Container, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.corpus.documents import Documents
from workbench.corpus.text import Matrix, TextOptions
from workbench.features.matrix import FeatureMatrix
from workbench.features.morphology import droppable_words, stems
from workbench.features.tokens import tokenise
from workbench.features.words import Words

KEYWORD_WEIGHT = 0.2  # small, so that a machine still learns the words that go with a keyword


@dataclass(frozen=True, eq=False)
class FeatureBlock(ABC):
    """Some features, with a name for each. They are multiplied by `weight` where they join the other blocks.

    A block's fields are plain values and arrays, so that it can be saved as it is.
    """

    names: tuple[str, ...]
    weight: float

    @abstractmethod
    def transform(self, documents: Documents, words: Words) -> Array | Sparse:
        """(documents, names), for documents with the columns of those that the block was fitted to."""


class Merging(StrEnum):
    """Which forms of a word count as one."""

    NONE = "none"
    PLURALS = "plurals"
    STEMS = "stems"

    @staticmethod
    def of(options: TextOptions) -> "Merging":
        if not options.merge_plurals:
            return Merging.NONE
        return Merging.STEMS if options.stems else Merging.PLURALS


def _singular(term: str, vocabulary: Container[str]) -> str:
    """The term without its final s, if the vocabulary has that."""
    is_plural = len(term) > 3 and term.endswith("s") and not term.endswith("ss")
    return term[:-1] if is_plural and term[:-1] in vocabulary else term


def _gathered(counts: Matrix, forms: list[str | None], column_of: dict[str, int]) -> Sparse:
    """Counts by column, given the form that each term counts as. A form that has no column is dropped."""
    columns = np.array([column_of.get(form or "", -1) for form in forms], np.int32)
    terms = np.flatnonzero(columns >= 0).astype(np.int32)
    gather = sparse.csr_array((np.ones(len(terms), np.float32), (terms, columns[terms])), (len(forms), len(column_of)))
    return counts.values @ gather


def _forms(
    terms: Sequence[str], vocabulary: Sequence[str], stop_words: frozenset[str], merging: Merging, language: str
) -> list[str | None]:
    """The word of the vocabulary that each term counts as, or else the term itself. None if it holds a stop word.

    Of several words with one stem, the first stands for all.
    """
    if merging == Merging.STEMS:
        word_with_stem = dict(reversed(list(zip(stems(vocabulary, language), vocabulary, strict=True))))
        forms = [word_with_stem.get(stem, term) for term, stem in zip(terms, stems(terms, language), strict=True)]
    else:
        singulars = set(vocabulary) if merging == Merging.PLURALS else set()
        forms = [_singular(term, singulars) for term in terms]
    return [form if stop_words.isdisjoint(term.split(" ")) else None for term, form in zip(terms, forms, strict=True)]


@dataclass(frozen=True, eq=False)
class WordBlock(FeatureBlock):
    """Sublinear tf-idf, in rows of unit length. `idf` is None for vectors that came weighted already."""

    stop_words: tuple[str, ...]
    merging: Merging
    idf: Array | None
    language: str

    @staticmethod
    def fit(terms: Matrix, options: TextOptions, language: str, droppable: frozenset[str] | None = None) -> "WordBlock":
        stop_words = (droppable or droppable_words(language)) if options.stop_words else frozenset()
        merging = Merging.of(options)
        commonest_first = [terms.names[index] for index in np.argsort(-terms.frequency, kind="stable")]
        vocabulary = [term for term in commonest_first if stop_words.isdisjoint(term.split(" "))]
        forms = _forms(terms.names, vocabulary, stop_words, merging, language)
        names = tuple(dict.fromkeys(term for term, form in zip(terms.names, forms, strict=True) if term == form))
        counts = Matrix(_gathered(terms, forms, {name: at for at, name in enumerate(names)}), names)
        counts = counts.keeping(counts.frequency >= options.min_frequency)
        are_counts = np.all(counts.values.data % 1 == 0)
        idf = (1 + np.log((1 + counts.values.shape[0]) / (1 + counts.frequency))).astype(np.float32)
        return WordBlock(counts.names, 1.0, tuple(sorted(stop_words)), merging, idf if are_counts else None, language)

    @cached_property
    def _column_of(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.names)}

    def transform(self, documents: Documents, words: Words) -> Sparse:
        forms = _forms(words.terms.names, self.names, frozenset(self.stop_words), self.merging, self.language)
        values = _gathered(words.terms, forms, self._column_of).sorted_indices()
        if self.idf is not None:
            values.data = (1 + np.log(np.maximum(values.data, 1))) * self.idf[values.indices]
        lengths = np.sqrt(values.astype(np.float64).power(2).sum(axis=1))
        values.data = (values.data / np.repeat(lengths, np.diff(values.indptr))).astype(np.float32)
        return values


@dataclass(frozen=True, eq=False)
class KeywordBlock(FeatureBlock):
    """Whether a document holds each of the rules' keywords, so that no stop list, stem or symbol can hide one."""

    values: Array  # (keywords,): of each one's feature, where it is found

    def transform(self, documents: Documents, words: Words) -> Sparse:
        holders = [np.flatnonzero(words.holding(keyword)) for keyword in self.names]
        # Wider indices would spread to all the features, and slow every product.
        rows = np.concatenate(holders, dtype=np.int32)
        ends = np.cumsum([0, *map(len, holders)], dtype=np.int32)
        cells = (np.repeat(self.values, list(map(len, holders))), rows, ends)
        return sparse.csc_array(cells, shape=(len(documents), len(holders))).tocsr()


def _measurements(documents: Documents, columns: tuple[str, ...]) -> Array:
    """The named numeric columns or, if none is named, the ready-made vectors. A gap is NaN."""
    if columns:
        return np.column_stack([documents.numbers(column) for column in columns])
    assert documents.vectors
    return np.asarray(documents.vectors.values.toarray())


@dataclass(frozen=True, eq=False)
class NumberBlock(FeatureBlock):
    """Measurements with mean 0 and equal spread, scaled so that a row has length 1 on average. A gap becomes the mean.

    They come from `columns` or, if that is empty, from the documents' ready-made vectors.
    """

    columns: tuple[str, ...]
    mean: Array
    scale: Array

    @staticmethod
    def fit(documents: Documents, names: tuple[str, ...], columns: tuple[str, ...]) -> "NumberBlock":
        values = np.ma.masked_invalid(_measurements(documents, columns))
        spread = values.std(axis=0).filled(0) * np.sqrt(len(names))
        return NumberBlock(names, 1.0, columns, values.mean(axis=0).filled(0), np.where(spread > 0, spread, 1))

    def transform(self, documents: Documents, words: Words) -> Array:
        values = _measurements(documents, self.columns)
        return np.where(np.isfinite(values), (values - self.mean) / self.scale, 0).astype(np.float32)


@dataclass(frozen=True, eq=False)
class CoordinateBlock(FeatureBlock):
    """The documents' ready-made vectors, as they are."""

    dense: bool

    def transform(self, documents: Documents, words: Words) -> Array | Sparse:
        assert documents.vectors
        return documents.vectors.values.toarray() if self.dense else documents.vectors.values


@dataclass(frozen=True, eq=False)
class IdentityBlock(FeatureBlock):
    """A feature for each document, named by its id, so that links can carry labels where nothing else can."""

    def transform(self, documents: Documents, words: Words) -> Sparse:
        own = Matrix(sparse.eye_array(len(documents), format="csr", dtype=np.float32), documents.ids)
        return _gathered(own, list(documents.ids), {name: column for column, name in enumerate(self.names)})


@dataclass(frozen=True, eq=False)
class Features:
    """Fitted blocks, with the sparse ones first."""

    blocks: tuple[FeatureBlock, ...]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(name for block in self.blocks for name in block.names)

    @property
    def numeric(self) -> bool:
        """Whether any feature is a measurement, so that documents are compared by distance rather than by angle."""
        return any(isinstance(block, NumberBlock | CoordinateBlock) for block in self.blocks)

    @property
    def only_identities(self) -> bool:
        """Whether nothing was found to describe the documents by."""
        return any(isinstance(block, IdentityBlock) for block in self.blocks)

    @property
    def keywords(self) -> tuple[str, ...]:
        """Those that have features of their own, which come first."""
        return self.blocks[0].names if isinstance(self.blocks[0], KeywordBlock) else ()

    def with_keywords(self, keywords: tuple[str, ...]) -> "Features":
        """A keyword with a dropped stop word has no other feature to lean on, so it gets a full one."""
        dropped = {word for block in self.blocks if isinstance(block, WordBlock) for word in block.stop_words}
        values = [KEYWORD_WEIGHT if dropped.isdisjoint(tokenise(keyword)) else 1 for keyword in keywords]
        return Features((KeywordBlock(keywords, 1.0, np.array(values, np.float32)), *self.blocks)) if keywords else self

    def without_keywords(self) -> "Features":
        return Features(self.blocks[1:]) if self.keywords else self

    def transform(self, documents: Documents, words: Words | None = None) -> FeatureMatrix:
        """A row for each document. Pass their `words` if those are counted already."""
        words = words or Words(documents)
        return FeatureMatrix.of(*(block.transform(documents, words) * block.weight for block in self.blocks))


def fit_features(documents: Documents, words: Words) -> Features:
    """tf-idf beside any numeric features. With neither, each document is a feature of its own."""
    options = documents.options
    vectors = documents.vectors
    blocks: list[FeatureBlock] = [WordBlock.fit(words.terms, options, documents.language)]
    if vectors and documents.vector_kind == "coordinates":
        mostly_filled = vectors.values.nnz > 0.5 * len(documents) * len(vectors.names)
        blocks.append(CoordinateBlock(vectors.names, 1.0, mostly_filled))
    if options.numbers:
        blocks.append(NumberBlock.fit(documents, options.numbers, options.numbers))
    if vectors and documents.vector_kind == "numbers":
        blocks.append(NumberBlock.fit(documents, vectors.names, ()))
    filled = tuple(block for block in blocks if block.names)
    return Features(filled or (IdentityBlock(documents.ids, 1.0),))
