"""A table of text cells, with the plan by which it is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import pandas as pd

from workbench.errors import DataError, LimitError
from workbench.files.plan import Plan, Use
from workbench.files.tables.cells import cell_text, tidy
from workbench.files.tables.headers import matching, plain
from workbench.files.tables.known import Known

MAX_CELLS = 200_000_000
HEAD_ROWS = 5

Row: TypeAlias = tuple[int, list[str]]  # its number in the file, and its cells


@dataclass(eq=False)
class Table:
    """Text cells by column, with each row's number in its file.

    `first` is the header row as written, if it may be data. `index` is the column that names the rows if no other
    does. `stated` are the uses that the format itself gives to columns, and `known` is the export that this is.
    `repeats` has the heading of each column that lost it to an earlier one.
    """

    plan: Plan
    columns: dict[str, list[str]]
    rows: list[int]
    first: list[str] | None = None
    index: str | None = None
    stated: dict[Use, list[str]] = field(default_factory=dict)
    known: Known | None = None
    repeats: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.plan.is_table = True
        self.show_head()

    def show_head(self) -> None:
        self.plan.head = {name: cells[:HEAD_ROWS] for name, cells in self.columns.items()}

    @property
    def file(self) -> str:
        return self.plan.file

    @staticmethod
    def from_objects(plan: Plan, objects: Sequence[tuple[int, Mapping[str, object]]]) -> "Table":
        """From numbered rows, each of which maps its columns to typed values."""
        names = dict.fromkeys(name for _, item in objects for name in item)
        check_cells(len(objects), len(names), plan.file)
        columns = {cell_text(name): [tidy(cell_text(item.get(name))) for _, item in objects] for name in names}
        return Table(plan, columns, [number for number, _ in objects])

    @staticmethod
    def from_frame(plan: Plan, frame: pd.DataFrame) -> "Table":
        """From a DataFrame without its index."""
        if frame.columns.has_duplicates:
            raise DataError(f"two columns are called {frame.columns[frame.columns.duplicated()][0]}", plan.file)
        columns = {cell_text(name): [tidy(cell_text(cell)) for cell in cells.tolist()] for name, cells in frame.items()}
        return Table(plan, columns, list(range(1, len(frame) + 1)))

    def find(self, synonyms: str) -> str | None:
        """The column with the best of these names."""
        return next(iter(matching(self.columns, synonyms)), None)

    def named(self, name: str) -> str | None:
        """The column that a user's `name` means."""
        if name in self.columns:
            return name
        return next((column for column in self.columns if plain(column) == plain(name)), None)

    def all_named(self, names: Sequence[str]) -> list[str]:
        """The columns that a user's `names` mean. Other files may have the rest."""
        return [column for name in names if (column := self.named(name))]

    def is_distinct(self, column: str) -> bool:
        """Whether every row has a value of its own."""
        return len(set(self.columns[column]) - {""}) == len(self.rows)

    def cells(self, use: Use) -> list[str]:
        """The first column that the plan gives this use, or else blanks."""
        columns = self.plan.using(use)
        return self.columns[columns[0]] if columns else [""] * len(self.rows)


def check_cells(rows: int, columns: int, file: str) -> None:
    if rows * columns > MAX_CELLS:
        size = f"a table may have {MAX_CELLS:,} cells, and this has {rows:,} rows of {columns:,}"
        raise LimitError(f"{size}: leave out some rows or columns", file)
