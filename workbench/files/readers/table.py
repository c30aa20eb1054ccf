"""A table of text cells, from the rows of a sheet or from a list of objects."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from workbench.errors import DataError, unknown
from workbench.files.draft import Draft
from workbench.files.readers import headers
from workbench.files.readers.cells import cell_text, tidy
from workbench.files.readers.headers import matching, plain


@dataclass(eq=False)
class Table:
    """Text cells by column, with each row's number in its file. `first` is the header row as written, if it may be data."""

    file: str
    columns: dict[str, list[str]]
    rows: list[int]
    first: list[str] | None = None
    index: list[str] | None = None

    @staticmethod
    def from_grid(file: str, grid: Iterable[tuple[int, list[str]]], draft: Draft) -> "Table":
        """From numbered rows of cells, which may begin with titles and hold blank rows and repeats of the header."""
        filled = [(number, cells) for number, cells in grid if any(map(str.strip, cells))]
        if not filled:
            return Table(file, {}, [])
        at = headers.header_row([cells for _, cells in filled[:50]])
        draft.report("rows above the header, skipped", [f"row {number}" for number, _ in filled[:at]], file)
        header = filled[at][1]
        width = len(header)
        body = [
            (number, cells) for number, cells in filled[at + 1 :] if cells != header or not headers.known_names(header)
        ]
        for number, cells in body:
            if len(cells) > width and any(map(str.strip, cells[width:])):
                cause = f"this row has {len(cells)} cells and the header has {width}. Does a cell with a separator in it lack quotes?"
                raise DataError(cause, file, number)
        named = max(index for index, name in enumerate(header) if name.strip()) + 1
        draft.report(
            "rows with too few cells, filled with blanks", [f"row {n}" for n, cells in body if len(cells) < named], file
        )
        columns: dict[str, list[str]] = {}
        for index, name in enumerate(" ".join(tidy(cell).split()) for cell in header):
            cells = [tidy(row[index]) if index < len(row) else "" for _, row in body]
            if name in columns and headers.known_names([name]):
                raise DataError(f"two columns are called {name}", file, filled[at][0])
            if name or any(cells):
                columns[name if name and name not in columns else f"column {index + 1}"] = cells
        first = None if headers.known_names(header) else [tidy(cell) for cell in header if cell.strip()]
        return Table(file, columns, [number for number, _ in body], first)

    @staticmethod
    def from_objects(file: str, objects: Sequence[tuple[int, Mapping[str, object]]]) -> "Table":
        names = dict.fromkeys(name for _, item in objects for name in item)
        if len(names) * len(objects) > 200_000_000:
            raise DataError("the rows have too many different keys to be one table", file)
        columns = {cell_text(name): [tidy(cell_text(item.get(name))) for _, item in objects] for name in names}
        return Table(file, columns, [number for number, _ in objects])

    @staticmethod
    def from_frame(file: str, frame: pd.DataFrame) -> "Table":
        """From a DataFrame, whose index is kept as the ids if no column gives them."""
        if frame.columns.has_duplicates:
            raise DataError(f"two columns are called {frame.columns[frame.columns.duplicated()][0]}", file)
        if any(name is not None and name not in frame.columns for name in frame.index.names):
            index_name = frame.index.name
            frame = frame.reset_index()
            frame.index = frame[index_name] if index_name else frame.index
        columns = {cell_text(name): [tidy(cell_text(cell)) for cell in cells.tolist()] for name, cells in frame.items()}
        index = [cell_text(name) for name in frame.index] if frame.index.is_unique else None
        return Table(file, columns, list(range(1, len(frame) + 1)), index=index)

    def find(self, synonyms: str) -> str | None:
        return next(iter(matching(list(self.columns), synonyms)), None)

    def named(self, name: str) -> str | None:
        """The column that a user's `name` means."""
        return name if name in self.columns else next((c for c in self.columns if plain(c) == plain(name)), None)


def chosen_columns(names: Sequence[str] | None, table: Table, draft: Draft) -> list[str] | None:
    """The columns that the user named. A name that only another of the files has is no mistake."""
    for name in names or ():
        if not any(plain(name) == plain(column) for preview in draft.previews for column in preview.head):
            raise DataError(unknown("column", name, table.columns), table.file)
    return None if names is None else [column for name in names if (column := table.named(name))]
