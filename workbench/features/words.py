"""The words of some documents: their counts, and the documents that hold a keyword."""

import fnmatch
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache, partial
from itertools import pairwise

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.corpus.documents import Documents
from workbench.corpus.text import Matrix
from workbench.features.keywords import is_in, is_one_token, needed_tokens
from workbench.features.morphology import stop_words_of
from workbench.features.tokens import IGNORED, tokenise

_REMEMBERED_CELLS = 50_000_000  # keywords × documents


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


class _Index:
    """Finds keywords in some texts. `columns` are side by side, and `counts` has the tokens of each row."""

    def __init__(self, columns: Sequence[Sequence[str]], counts: Matrix) -> None:
        self._columns = columns
        self._column_of = {token: column for column, token in enumerate(counts.names)}
        self._by_token: Sparse = counts.values.tocsc()

    def _with_token(self, token: str) -> Array:
        has_wildcard = "*" in token or "?" in token
        known = fnmatch.filter(self._column_of, token) if has_wildcard else self._column_of.keys() & {token}
        found = np.zeros(self._by_token.shape[0], bool)
        found[self._by_token[:, [self._column_of[own] for own in known]].indices] = True
        return found

    def holding(self, keyword: str) -> Array:
        found = np.ones(self._by_token.shape[0], bool)
        for token in needed_tokens(keyword):
            found &= self._with_token(token)
        if not is_one_token(keyword):
            rows = np.flatnonzero(found).tolist()
            found[rows] = [is_in(keyword, [own[row] for own in self._columns]) for row in rows]
        return found


class Words:
    """The words of some documents, whatever the text options leave out of the features."""

    def __init__(self, documents: Documents, ignored: str = IGNORED) -> None:
        self._tokenise = partial(tokenise, ignored=ignored)
        self._documents = documents
        self._ready_made = documents.vectors if documents.vector_kind == "words" else None
        self.holding = lru_cache(_REMEMBERED_CELLS // max(len(documents), 1))(self._holding)

    @cached_property
    def _in_texts(self) -> Matrix:
        return count_terms(map(self._tokenise, self._documents.texts))

    @cached_property
    def counts(self) -> Matrix:
        """The count of every word in the texts, beside any word vectors that came ready-made."""
        return side_by_side([self._in_texts, self._ready_made]) if self._ready_made else self._in_texts

    @cached_property
    def terms(self) -> Matrix:
        """What features are made from: `counts` and, if the text options ask, the counts of adjacent pairs."""
        if not self._documents.options.word_pairs:
            return self.counts
        pairs = ([" ".join(pair) for pair in pairwise(self._tokenise(text))] for text in self._documents.texts)
        return side_by_side([self.counts, count_terms(pairs)])

    @cached_property
    def content(self) -> Matrix:
        """`counts` without stop words."""
        stop_words = stop_words_of(self._documents.language)
        return self.counts.keeping(np.array([name not in stop_words for name in self.counts.names], bool))

    @cached_property
    def commonest(self) -> list[str]:
        """The content words, commonest first."""
        return [self.content.names[index] for index in np.argsort(-self.content.frequency, kind="stable")]

    @cached_property
    def _text_index(self) -> _Index:
        documents = self._documents
        return _Index([documents.columns[name] for name in documents.options.columns], self._in_texts)

    @cached_property
    def _ready_made_index(self) -> _Index:
        """Each ready-made word is a text of its own."""
        assert self._ready_made
        return _Index([self._ready_made.names], count_terms(map(tokenise, self._ready_made.names)))

    def _holding(self, keyword: str) -> Array:
        """A mask of the documents that hold a keyword. It is shared, so it cannot be written to."""
        found = self._text_index.holding(keyword)
        if self._ready_made:
            found |= abs(self._ready_made.values) @ self._ready_made_index.holding(keyword) > 0
        found.flags.writeable = False
        return found
