"""Everything about a corpus's documents except their labels, so it is safe to share between splits."""

import hashlib
import json
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.corpus.domains import Domain
from workbench.corpus.language import detected_language
from workbench.corpus.text import Matrix, TextOptions

CITE = "Cite"
LINKED = "Linked"
SIMILAR = "Similar"
_CAPTION = 160  # characters
_FILE_NAME = re.compile(r"(?i)(?<![^/])[^/]+\.(txt|md|pdf|docx)$")


@dataclass(frozen=True, eq=False)
class Documents(Domain):
    """The domain whose things have text, links and classes.

    `relations` hold (source, target) rows of document numbers, each once and none from a document to itself.

    `vectors` are features that came ready-made. Their `vector_kind` says how to use them: `words` are weighted
    like words, `numbers` are standardised, and `coordinates` are used as they are.
    """

    relations: dict[str, Array] = field(default_factory=dict)
    options: TextOptions = field(default_factory=TextOptions)
    vectors: Matrix | None = None
    vector_kind: str = "words"

    @cached_property
    def fingerprint(self) -> str:
        """Saved runs find their documents by this, so what it hashes belongs to the saved format."""
        names: tuple[str, ...] = ()
        arrays = list(self.relations.values())
        if self.vectors:
            names = self.vectors.names
            cells = self.vectors.values.sorted_indices()
            arrays += [cells.data, cells.indices, cells.indptr]
        described = [self.ids, self.columns, list(self.relations), self.options.hashed(), names]
        digest = hashlib.sha256(json.dumps(described).encode())
        for array in arrays:
            digest.update(np.ascontiguousarray(array, np.float64).tobytes())
        return digest.hexdigest()

    @property
    def links(self) -> Array:
        return self.relations.get(CITE, np.empty((0, 2), np.int32))

    @cached_property
    def texts(self) -> list[str]:
        chosen = [self.columns[name] for name in self.options.columns]
        return [" ".join(cells).strip() for cells in zip(*chosen, strict=True)] if chosen else [""] * len(self)

    @cached_property
    def characters(self) -> int:
        """Of all the texts."""
        return sum(len(cell) for name in self.options.columns for cell in self.columns[name])

    @cached_property
    def language(self) -> str:
        return self.options.language or detected_language(self.texts)

    @cached_property
    def is_blank(self) -> Array:
        """A mask of the documents that have no text, where others have some, and no numbers to stand in for it."""
        has_text = np.array(list(map(bool, self.texts)), bool)
        return np.asarray(~has_text & (has_text.any() and not self.vectors and not self.options.numbers))

    @cached_property
    def originals(self) -> Array:
        """For each document, the first that has the same numbers and the same text, but for case and spacing."""
        numbers = [self.columns[name] for name in self.options.numbers]
        first: dict[tuple[object, ...], int] = {}
        texts = (" ".join(unicodedata.normalize("NFKC", text).casefold().split()) for text in self.texts)
        keys = zip(texts, *numbers, strict=True)
        return np.array([first.setdefault(key, row) if key[0] else row for row, key in enumerate(keys)], int)

    @cached_property
    def titles(self) -> list[str]:
        """A short caption for each document: the start of its first text column, or else its id.

        A file's name comes before it, and so does the id of a long text that opens as another does.
        """
        first = self.columns[self.options.columns[0]] if self.options.columns else self.ids
        openings = [" ".join(cell[:_CAPTION].split()) for cell in first]
        long_ones = Counter(opening for opening, cell in zip(openings, first, strict=True) if len(cell) > _CAPTION)
        titles = []
        for name, opening in zip(self.ids, openings, strict=True):
            file = _FILE_NAME.search(name) if self.options.columns == ("text",) else None
            if not opening:
                titles.append(name)
            elif file:
                titles.append(f"{file[0]}: {opening}")
            elif long_ones[opening] > 1:
                titles.append(f"{name}: {opening}")
            else:
                titles.append(opening)
        return titles

    def search(self, query: str) -> Array:
        """The documents whose id or text holds every word of the query, whatever the case."""
        words = query.casefold().split()
        searched = (f"{name} {text}".casefold() for name, text in zip(self.ids, self.texts, strict=True))
        return np.flatnonzero([all(word in text for word in words) for text in searched])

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

    @property
    def all_links(self) -> Sparse:
        """Every relation that came with the corpus, as one graph."""
        return sum(map(self.relation, self.relations), sparse.csr_array((len(self), len(self))))

    def renumbering(self, rows: Array) -> Array:
        """Each document's place among `rows`, or -1: (documents,)."""
        numbers = np.full(len(self), -1, np.int32)
        numbers[rows] = np.arange(len(rows))
        return numbers

    def take(self, rows: Array) -> "Documents":
        """Some documents, with the links among them."""
        renumber = self.renumbering(rows)
        moved = {name: renumber[pairs] for name, pairs in self.relations.items()}
        return replace(
            self,
            ids=tuple(self.ids[row] for row in rows),
            columns={name: tuple(cells[row] for row in rows) for name, cells in self.columns.items()},
            relations={name: pairs[(pairs >= 0).all(axis=1)] for name, pairs in moved.items()},
            vectors=self.vectors and Matrix(self.vectors.values[rows], self.vectors.names),
        )
