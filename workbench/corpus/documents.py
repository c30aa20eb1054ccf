"""Everything about a corpus's documents except their labels, so it is safe to share between splits."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.corpus.text import Matrix, TextOptions
from workbench.ranges import changed

CITE = "Cite"
LINKED = "Linked"
SIMILAR = "Similar"
HAS_WORD = "HasWord"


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

    @cached_property
    def _numbers(self) -> dict[str, Array]:
        return {}

    def numbers(self, column: str) -> Array:
        """A column as numbers, with NaN wherever a cell is not one."""
        if column not in self._numbers:
            cells = np.array(self.cells(column), object)
            self._numbers[column] = np.asarray(pd.to_numeric(cells, errors="coerce"), float)
        return self._numbers[column]

    @property
    def relation_names(self) -> list[str]:
        """The relations that rules can name. `Similar` comes from the features, and the rest from `relation`."""
        return [CITE, LINKED, SIMILAR, *(name for name in self.relations if name != CITE)]

    @cached_property
    def _matrices(self) -> dict[str, Sparse]:
        size = (len(self), len(self))
        matrices = {
            name: sparse.csr_array((np.ones(len(pairs), np.float32), tuple(pairs.T)), shape=size)
            for name, pairs in {CITE: self.links, **self.relations}.items()
        }
        return {**matrices, LINKED: matrices[CITE].maximum(matrices[CITE].T).tocsr()}

    def relation(self, name: str) -> Sparse:
        """The 0/1 matrix of a relation that came with the corpus, or of `Linked`."""
        return self._matrices[name]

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
