"""From text in any script to words, their counts, and the documents that hold them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.corpus.documents import Documents
from workbench.corpus.text import Matrix

# Scripts written without spaces: Thai and Lao, Myanmar, Khmer, kana, Han.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_ASCII_WORD = re.compile(r"[a-z0-9]+")


@cache
def _word_pattern() -> re.Pattern[str]:
    marks = "".join(chr(code) for code in range(0x300, 0x1F000) if unicodedata.category(chr(code))[0] == "M")
    return re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[{marks}])+)")


def tokenise(text: str) -> list[str]:
    """Case-folded words in order. A script without spaces gives its characters and their adjacent pairs."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    folded = unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i")
    words = []
    for unspaced, word in _word_pattern().findall(folded):
        words.append(word or unspaced[0])
        for first, second in pairwise(unspaced):
            words += [first + second, second]
    return words


def english_stop_words() -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return frozenset(ENGLISH_STOP_WORDS)


def count_terms(documents: Iterable[list[str]]) -> Matrix:
    """How often each term occurs in each list of terms: (documents, terms), with the terms in alphabetical order."""
    column_of: dict[str, int] = {}
    columns: list[int] = []
    row_ends = [0]
    for terms in documents:
        columns += [column_of.setdefault(term, len(column_of)) for term in terms]
        row_ends.append(len(columns))
    names = sorted(column_of)
    rank = np.argsort([column_of[name] for name in names]).astype(np.int32)
    cells = (np.ones(len(columns), np.float32), rank[columns], np.array(row_ends, np.int32))
    counts = sparse.csr_array(cells, shape=(len(row_ends) - 1, len(names)))
    counts.sum_duplicates()
    return Matrix(counts, tuple(names))


def side_by_side(matrices: Sequence[Matrix]) -> Matrix:
    """The columns of one or more matrices over the same documents."""
    values = sparse.hstack([matrix.values for matrix in matrices], format="csr", dtype=np.float32)
    return Matrix(values, tuple(name for matrix in matrices for name in matrix.names))


class Words:
    """The words of some documents, whatever the text options leave out of the features."""

    def __init__(self, documents: Documents) -> None:
        self._documents = documents

    @cached_property
    def counts(self) -> Matrix:
        """The count of every word in the texts, beside any word vectors that came ready-made."""
        documents = self._documents
        in_texts = count_terms(map(tokenise, documents.texts))
        if documents.vectors and documents.vector_kind == "words":
            return side_by_side([in_texts, documents.vectors])
        return in_texts

    @cached_property
    def terms(self) -> Matrix:
        """What features are made from: `counts` and, if the text options ask, the counts of adjacent pairs."""
        if not self._documents.options.word_pairs:
            return self.counts
        pairs = ([" ".join(pair) for pair in pairwise(tokenise(text))] for text in self._documents.texts)
        return side_by_side([self.counts, count_terms(pairs)])

    @cached_property
    def content(self) -> Matrix:
        """`counts` without English stop words."""
        stop_words = english_stop_words()
        return self.counts.keeping(np.array([name not in stop_words for name in self.counts.names], bool))

    @cached_property
    def commonest(self) -> list[str]:
        """The content words, commonest first."""
        return [self.content.names[index] for index in np.argsort(-self.content.frequency, kind="stable")]

    def holding(self, phrase: str) -> Array:
        """A mask of the documents that hold a word or a phrase, whatever its case. A final * stands for any ending."""
        found = self._with_word(phrase.casefold())
        tokens = tokenise(phrase)
        if not tokens:
            return found
        is_prefix = phrase.rstrip().endswith("*")
        last = self._with_prefix(tokens[-1]) if is_prefix else self._with_word(tokens[-1])
        candidates = np.logical_and.reduce([last, *map(self._with_word, tokens[:-1])])
        if len(tokens) == 1:
            return np.asarray(found | candidates)
        wanted = f" {' '.join(tokens)}" + ("" if is_prefix else " ")
        for row in np.flatnonzero(candidates & ~found):
            found[row] = wanted in f" {' '.join(tokenise(self._documents.texts[row]))} "
        return found

    @cached_property
    def _column_of(self) -> dict[str, int]:
        return {name.casefold(): index for index, name in enumerate(self.counts.names)}

    @cached_property
    def _by_column(self) -> Sparse:
        return self.counts.values.tocsc()

    def _with_word(self, word: str) -> Array:
        return self._with_any([self._column_of[word]] if word in self._column_of else [])

    def _with_prefix(self, prefix: str) -> Array:
        return self._with_any([column for word, column in self._column_of.items() if word.startswith(prefix)])

    def _with_any(self, columns: list[int]) -> Array:
        found = np.zeros(len(self._documents), bool)
        found[self._by_column[:, columns].indices] = True
        return found
