"""What a corpus says about its features: the options for its text, and matrices that came ready-made."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.arrays import Array, Sparse
from workbench.corpus.language import ENGLISH, LANGUAGES
from workbench.ranges import Checked, choice, number

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"  # for English
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEFAULT_ENCODERS = (DEFAULT_ENCODER, MULTILINGUAL_ENCODER)


@dataclass(frozen=True)
class TextOptions(Checked):
    """How documents become features. `columns` are read as text, `numbers` as numeric features.

    A `language` of None is detected when it is needed.
    """

    columns: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()
    stop_words: bool = False  # whether they are dropped
    merge_plurals: bool = True
    word_pairs: bool = False
    min_frequency: int = number(1, 1, 10_000, "Leave out words that fewer documents than this contain.")
    stems: bool = True  # whether `merge_plurals` merges all forms with one stem. In format 1 it does not
    language: str | None = choice(None, tuple(LANGUAGES), "Decides the stems, the stop words and the encoder.")

    def hashed(self) -> dict[str, object]:
        """What a fingerprint holds: the options that differ from the defaults of format 1."""
        in_format_1 = TextOptions(stop_words=True, stems=False)
        return {name: value for name, value in vars(self).items() if value != getattr(in_format_1, name)}


@dataclass(frozen=True)
class EncoderId:
    """A sentence encoder, by its hub name or its folder. With no `name`, it is the one for the corpus's language.

    `revision` is a commit on the hub, and `digest` a hash of the encoder's files. Where one is empty, any will do.
    """

    name: str = ""
    revision: str = ""
    digest: str = ""

    def __str__(self) -> str:
        return f"{self.name} (revision {self.revision[:7]})" if self.revision else self.name

    def for_language(self, language: str) -> "EncoderId":
        """With its name."""
        return replace(self, name=self.name or (DEFAULT_ENCODER if language == ENGLISH else MULTILINGUAL_ENCODER))


@dataclass(frozen=True)
class Representation:
    """Whether text becomes `words`, `meaning` or `both`, and the encoder that embeds it."""

    features: str = "words"
    encoder: EncoderId = EncoderId()

    @property
    def has_embeddings(self) -> bool:
        return self.features != "words"


@dataclass(frozen=True, eq=False)
class Matrix:
    """A sparse matrix with a row for each document and a name for each column."""

    values: Sparse
    names: tuple[str, ...]

    @cached_property
    def frequency(self) -> Array:
        """The number of documents with a value in each column."""
        return np.bincount(self.values.indices, minlength=len(self.names))

    def keeping(self, columns: Array) -> "Matrix":
        """The columns that a mask marks."""
        kept = np.flatnonzero(columns)
        return Matrix(self.values[:, kept], tuple(self.names[index] for index in kept))
