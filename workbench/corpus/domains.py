"""A domain: the things that a variable can range over."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from workbench.arrays import Array
from workbench.corpus.notation import NUMBERS, Written

DOCUMENT = "document"


def natural_order(text: str) -> tuple[str, str]:
    """A key that sorts whatever the case, with 2 before 10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), text.casefold()), text


def search_ranks(ids: Iterable[str], query: str) -> Array:
    """A sort key for search results: 0 for the id that was typed, 1 for that id in another case, and 2 for the rest."""
    typed = query.strip()
    return np.array([(name != typed) + (name.casefold() != typed.casefold()) for name in ids], int)


@dataclass(frozen=True, eq=False)
class Domain:
    """Named things, with a cell in each column for each. Everywhere else, a thing is its place in `ids`."""

    ids: tuple[str, ...]
    columns: dict[str, tuple[str, ...]] = field(default_factory=dict)
    name: str = field(default=DOCUMENT, kw_only=True)

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.ids)}

    def ids_of(self, things: Array) -> Array:
        return np.asarray(np.array(self.ids, object)[things])

    def cells(self, column: str) -> tuple[str, ...] | None:
        """A column by its name in any case; `id` gives the ids."""
        loosely = {"id": self.ids, **{name.casefold(): cells for name, cells in self.columns.items()}}
        return self.columns.get(column) or loosely.get(column.casefold())

    @cached_property
    def _numbers(self) -> dict[str, Array]:
        return {}

    def numbers(self, column: str) -> Array:
        """A column as numbers, with NaN wherever a cell is not one: (things,)."""
        if column not in self._numbers:
            cells = np.array(self.cells(column), object)
            numbers = np.array(pd.to_numeric(cells, errors="coerce"), float)
            is_other = np.isnan(numbers)
            standard = Written(cells[is_other].tolist(), NUMBERS).standard_if_sure()
            numbers[is_other] = pd.to_numeric(np.array(standard, object), errors="coerce")
            self._numbers[column] = numbers
        return self._numbers[column]
