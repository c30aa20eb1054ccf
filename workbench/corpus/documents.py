"""Everything about a corpus's documents except their labels, so it is safe to share between splits."""

import hashlib
import json
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.corpus import text
from workbench.corpus.similarity import feature_graph
from workbench.corpus.text import Matrix, TextOptions
from workbench.ranges import changed

CITE, LINKED, SIMILAR, HAS_WORD = "Cite", "Linked", "Similar", "HasWord"
NEIGHBOURS = 10
_REMEMBERED = 24

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Documents:
    """`relations` hold (source, target) rows of document numbers, each once and none from a document to itself.

    `vectors` are features that came ready-made. Their `vector_kind` says how to use them: `words` are weighted
    like words, `numbers` are standardised, and `coordinates` are used as they are.
    """

    ids: tuple[str, ...]
    columns: dict[str, tuple[str, ...]] = field(default_factory=dict)
    relations: dict[str, Array] = field(default_factory=dict)
    options: TextOptions = field(default_factory=TextOptions)
    vectors: Matrix | None = None
    vector_kind: str = "words"

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def _memory(self) -> dict[Hashable, Any]:
        return {}

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """A costly result about these documents, kept while they live and while it is among the latest used."""
        value: T = self._memory.pop(key) if key in self._memory else compute()
        self._memory[key] = value
        for old in list(self._memory)[:-_REMEMBERED]:
            self._memory.pop(old, None)
        return value

    @cached_property
    def fingerprint(self) -> str:
        names = self.vectors.names if self.vectors else ()
        digest = hashlib.sha256(
            json.dumps([self.ids, self.columns, list(self.relations), changed(self.options), names]).encode()
        )
        cells = self.vectors.values.sorted_indices() if self.vectors else None
        for array in (*self.relations.values(), *(() if cells is None else (cells.data, cells.indices, cells.indptr))):
            digest.update(np.ascontiguousarray(array, np.float64).tobytes())
        return digest.hexdigest()

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.ids)}

    @property
    def links(self) -> Array:
        return self.relations.get(CITE, np.empty((0, 2), np.int32))

    @cached_property
    def texts(self) -> list[str]:
        chosen = [self.columns[name] for name in self.options.columns]
        return [" ".join(cells).strip() for cells in zip(*chosen, strict=True)] if chosen else [""] * len(self)

    @cached_property
    def titles(self) -> list[str]:
        """A short caption for each document: its first text column, or else its id."""
        first = self.columns[self.options.columns[0]] if self.options.columns else self.ids
        return [" ".join(cell[:160].split()) or name for cell, name in zip(first, self.ids, strict=True)]

    def search(self, query: str) -> Array:
        """The documents whose id or text holds every word of the query, whatever the case."""
        words = query.casefold().split()
        rows = enumerate(zip(self.ids, self.texts, strict=True))
        return np.array(
            [row for row, (name, body) in rows if all(word in f"{name} {body}".casefold() for word in words)], int
        )

    def cells(self, column: str) -> tuple[str, ...] | None:
        """A column by its name in any case; `id` gives the ids."""
        loosely = {"id": self.ids, **{name.casefold(): cells for name, cells in self.columns.items()}}
        return self.columns.get(column) or loosely.get(column.casefold())

    def numbers(self, column: str) -> Array:
        """A column as numbers, with NaN wherever a cell is not one."""
        cells = self.cells(column)
        return self.remember(
            ("numbers", column), lambda: np.asarray(pd.to_numeric(np.array(cells, object), errors="coerce"), float)
        )

    @cached_property
    def words(self) -> Matrix:
        """The count of every word, whatever the text options leave out of the features."""
        given = [self.vectors] if self.vectors and self.vector_kind == "words" else []
        return text.side_by_side([text.count_words(self.texts), *given], len(self))

    def has_word(self, word: str) -> Array:
        """Which documents hold a word or a phrase, whatever its case."""
        found, tokens = self.words.rows_with(word), text.tokenise(word)
        if tokens:
            candidates = np.logical_and.reduce([self.words.rows_with(token) for token in tokens])
            for row in np.flatnonzero(candidates & ~found):
                found[row] = f" {' '.join(tokens)} " in f" {' '.join(text.tokenise(self.texts[row]))} "
        return found

    @cached_property
    def _numeric(self) -> list[Matrix]:
        blocks = []
        if self.options.numbers:
            values = np.column_stack([self.numbers(column) for column in self.options.numbers])
            blocks.append(text.standardised(values, self.options.numbers))
        if self.vectors and self.vector_kind == "numbers":
            blocks.append(text.standardised(self.vectors.values.toarray(), self.vectors.names))
        return [*blocks, self.vectors] if self.vectors and self.vector_kind == "coordinates" else blocks

    @property
    def numeric(self) -> bool:
        """Whether any feature is a measurement rather than a word."""
        return bool(self._numeric)

    @cached_property
    def features(self) -> Matrix:
        """tf-idf beside any numeric features. With neither, each document is a feature of its own."""
        pairs = [text.count_words(self.texts, pairs=True)] if self.options.word_pairs else []
        counts = text.useful(text.side_by_side([self.words, *pairs], len(self)), self.options)
        blocks = [text.tf_idf(counts), *self._numeric] if counts.names else self._numeric
        own = Matrix(sparse.eye_array(len(self), format="csr"), self.ids)
        return text.side_by_side(blocks or [own], len(self))

    @property
    def relation_names(self) -> list[str]:
        return [CITE, LINKED, SIMILAR, *(name for name in self.relations if name != CITE)]

    def similarity(self, k: int) -> Sparse:
        """The weighted k-nearest-neighbour graph of the features."""
        return self.remember((SIMILAR, k), lambda: feature_graph(self.features.values, k, cosine=not self.numeric))

    def relation(self, name: str) -> Sparse:
        """The 0/1 matrix of one of `relation_names`."""

        def build() -> Sparse:
            if name == SIMILAR:
                return (self.similarity(NEIGHBOURS) > 0).astype(np.float32)
            if name == LINKED:
                return self.relation(CITE).maximum(self.relation(CITE).T).tocsr()
            pairs = self.links if name == CITE else self.relations[name]
            return sparse.csr_array((np.ones(len(pairs), np.float32), tuple(pairs.T)), shape=(len(self), len(self)))

        return self.remember(name, build)

    def take(self, rows: Array) -> "Documents":
        """Some documents, with the links among them."""
        renumber = np.full(len(self), -1, np.int32)
        renumber[rows] = np.arange(len(rows))
        moved = {name: renumber[pairs] for name, pairs in self.relations.items()}
        return replace(
            self,
            ids=tuple(self.ids[row] for row in rows),
            columns={name: tuple(cells[row] for row in rows) for name, cells in self.columns.items()},
            relations={name: pairs[(pairs >= 0).all(axis=1)] for name, pairs in moved.items()},
            vectors=self.vectors and Matrix(self.vectors.values[rows], self.vectors.names),
        )
