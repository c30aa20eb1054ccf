"""From text in any script to words, and from word counts to tf-idf."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.ranges import Checked, number

# Scripts written without spaces: Thai and Lao, Myanmar, Khmer, kana, Han.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_ASCII_WORD = re.compile(r"[a-z0-9]+")


@dataclass(frozen=True)
class TextOptions(Checked):
    """How documents become features. `columns` are read as text, `numbers` as numeric features."""

    columns: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()
    stop_words: bool = True
    merge_plurals: bool = True
    word_pairs: bool = False
    min_frequency: int = number(1, 1, 10_000, "Leave out words that fewer documents than this contain.")


@cache
def _word_pattern() -> re.Pattern[str]:
    marks = "".join(chr(code) for code in range(0x300, 0x1F000) if unicodedata.category(chr(code))[0] == "M")
    return re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[{marks}])+)")


def tokenise(text: str) -> list[str]:
    """Case-folded words in order. A script without spaces gives its characters and their adjacent pairs."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    words = []
    for unspaced, word in _word_pattern().findall(
        unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i")
    ):
        words.append(word or unspaced[0])
        for a, b in pairwise(unspaced):
            words += [a + b, b]
    return words


@dataclass(frozen=True, eq=False)
class Matrix:
    """A sparse matrix with a row for each document and a name for each column."""

    values: Sparse
    names: tuple[str, ...]

    @cached_property
    def frequency(self) -> Array:
        """The number of documents with a value in each column."""
        return np.bincount(self.values.indices, minlength=len(self.names))

    @cached_property
    def _columns(self) -> tuple[dict[str, int], Sparse]:
        return {name.casefold(): index for index, name in enumerate(self.names)}, self.values.tocsc()

    def rows_with(self, name: str) -> Array:
        index, by_column = self._columns
        found = np.zeros(self.values.shape[0], bool)
        if (column := index.get(name.casefold())) is not None:
            found[by_column.indices[by_column.indptr[column] : by_column.indptr[column + 1]]] = True
        return found

    def keeping(self, columns: Array) -> "Matrix":
        kept = np.flatnonzero(columns)
        return Matrix(self.values[:, kept], tuple(self.names[index] for index in kept))


def side_by_side(matrices: Sequence[Matrix], rows: int) -> Matrix:
    values = sparse.hstack([sparse.csr_array((rows, 0)), *(matrix.values for matrix in matrices)], format="csr")
    return Matrix(sparse.csr_array(values, dtype=np.float32), tuple(name for m in matrices for name in m.names))


def count_words(texts: Sequence[str], pairs: bool = False) -> Matrix:
    """How often each word, or with `pairs` each two adjacent words, occurs in each text."""
    from sklearn.feature_extraction.text import CountVectorizer

    def terms(text: str) -> list[str]:
        return [f"{a} {b}" for a, b in pairwise(tokenise(text))] if pairs else tokenise(text)

    if not any(map(terms, texts)):
        return side_by_side([], len(texts))
    counter = CountVectorizer(analyzer=terms, dtype=np.float32)
    counts = sparse.csr_array(counter.fit_transform(texts))
    return Matrix(counts, tuple(counter.get_feature_names_out()))


def useful(counts: Matrix, options: TextOptions) -> Matrix:
    """Without rare words, English stop words and plurals, as far as the options ask."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    stop = ENGLISH_STOP_WORDS if options.stop_words else frozenset()
    content = np.array([stop.isdisjoint(name.split(" ")) for name in counts.names], bool)
    kept = singular(counts.keeping(content)) if options.merge_plurals else counts.keeping(content)
    return kept.keeping(kept.frequency >= options.min_frequency)


def singular(counts: Matrix) -> Matrix:
    """With a word that ends in s counted as the word without it, where the corpus has both."""
    index = {name: at for at, name in enumerate(counts.names)}
    into = np.array(
        [
            index.get(name[:-1], at) if len(name) > 3 and name.endswith("s") and not name.endswith("ss") else at
            for at, name in enumerate(counts.names)
        ],
        int,
    )
    merge = sparse.csr_array((np.ones(len(into), np.float32), (np.arange(len(into)), into)), (len(into), len(into)))
    return Matrix(counts.values @ merge, counts.names).keeping(into == np.arange(len(into)))


def tf_idf(counts: Matrix) -> Matrix:
    """Rows of unit length. Values that are not whole counts are taken to be weighted already."""
    from sklearn.feature_extraction.text import TfidfTransformer

    whole = bool(np.all(counts.values.data % 1 == 0))
    weighted = TfidfTransformer(use_idf=whole, sublinear_tf=whole).fit_transform(counts.values)
    return Matrix(sparse.csr_array(weighted, dtype=np.float32), counts.names)


def standardised(values: Array, names: tuple[str, ...]) -> Matrix:
    """Columns with mean 0 and equal spread, scaled so that a row has length 1 on average. Gaps become the mean."""
    present = np.isfinite(values)
    counts = np.maximum(present.sum(axis=0), 1)
    centred = np.where(present, values - np.where(present, values, 0).sum(axis=0) / counts, 0)
    spread = np.sqrt((centred**2).sum(axis=0) / counts * len(names))
    return Matrix(sparse.csr_array(centred / np.where(spread > 0, spread, 1), dtype=np.float32), names)
