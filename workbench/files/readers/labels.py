"""The labels of a table of documents: a column of names, or a column of 0 and 1 for each class."""

import re

import numpy as np

from workbench.errors import DataError
from workbench.files.draft import Draft, Preview, Records
from workbench.files.readers import headers
from workbench.files.readers.cells import MARKS, NO_LABEL, label_separator, split_cell
from workbench.files.readers.headers import matching, plain
from workbench.files.readers.table import Table, chosen_columns

MARK_PREFIX = "class:"  # a column with this prefix holds 1, 0 or nothing for one class, and is taken as written


def _is_marks(cells: list[str]) -> bool:
    return any(cells) and all(cell.casefold() in MARKS for cell in cells)


def label_columns(table: Table, free: list[str], draft: Draft) -> list[str]:
    if (chosen := chosen_columns(draft.options.label_columns, table, draft)) is not None:
        return chosen
    if prefixed := [name for name in free if name.startswith(MARK_PREFIX)]:
        return prefixed
    named = matching(free, headers.LABELS)
    likely = matching(named, "labels label classes class classname categories category topics topic subjects subject")
    if len(likely) > 1 and not plain(named[0]).startswith("label"):
        raise DataError(
            f"are the labels in {' or in '.join(likely)}? Name the label column (--label-column)", table.file
        )
    marks = [] if named else [name for name in free if _is_marks(table.columns[name])]
    draft.report("no column is called labels, so columns of 0 and 1 are taken as classes", marks, table.file)
    return named[:1] or marks


def _read_marks(table: Table, names: list[str], records: Records, draft: Draft) -> None:
    for name in names:
        for row, cell in zip(table.rows, table.columns[name], strict=True):
            if cell.casefold() not in MARKS:
                raise DataError(f"{name} holds “{cell[:40]}” where 1, 0 or nothing is expected", table.file, row)
    marks = np.array([[MARKS[cell.casefold()] for cell in table.columns[name]] for name in names], np.int8)
    if len(names) == 1 or names[0].startswith(MARK_PREFIX):
        records.marks = {name.removeprefix(MARK_PREFIX): row for name, row in zip(names, marks, strict=True)}
        return
    records.labels = [[names[at] for at in np.flatnonzero(row > 0)] for row in marks.T]
    records.marks = {name: np.zeros(len(table.rows), np.int8) for name in names}
    zeros = np.flatnonzero((marks <= 0).all(axis=0) & marks.any(axis=0))
    draft.report(
        "rows with 0 in every class, taken as unlabelled", [f"row {table.rows[at]}" for at in zeros], table.file
    )


def _named(lists: dict[str, list[str]], levels: str | None) -> dict[str, list[str]]:
    """Each cell's items as class paths. Lists of 0 and 1 that are all as long mark classes by their position."""
    lists = {cell: [re.sub(r"^(-?[0-9]+)\.0?$", r"\1", item) for item in items] for cell, items in lists.items()}
    lengths = {len(items) for items in lists.values() if items}
    if len(lengths) == 1 and lengths != {1} and all(set(items) <= {"0", "1"} for items in lists.values()):
        return {cell: [str(at) for at, item in enumerate(items) if item == "1"] for cell, items in lists.items()}
    if levels in (None, "", "/"):
        return lists
    # A slash that parts no levels becomes a division slash, which looks the same.
    return {
        cell: [item.replace("/", "∕").replace("/" if levels == "none" else str(levels), "/") for item in items]
        for cell, items in lists.items()
    }


def read_labels(table: Table, names: list[str], records: Records, draft: Draft, preview: Preview) -> None:
    ordinary = not matching(names, headers.LABELS)
    if ordinary and (names[0].startswith(MARK_PREFIX) or all(_is_marks(table.columns[name]) for name in names)):
        _read_marks(table, names, records, draft)
        return
    records.labels = [[] for _ in table.rows]
    for name in names:
        cells = table.columns[name]
        blanks = [
            f"{cell} in row {row}" for row, cell in zip(table.rows, cells, strict=True) if cell.casefold() in NO_LABEL
        ]
        draft.report("placeholders for a missing label, taken as unlabelled", blanks, table.file)
        cells = ["" if cell.casefold() in NO_LABEL else cell for cell in cells]
        separator = draft.options.label_separator or label_separator(cells, table.rows, table.file)
        preview.guesses["label separator"] = separator
        lists = _named(
            {cell: split_cell(cell, separator) for cell in dict.fromkeys(cells)}, draft.options.level_separator
        )
        found = {label for items in lists.values() for label in items}
        mixed = sorted(label for label in found if "," in label and set(split_cell(label, "comma")) <= found)
        draft.report(
            "labels that may be several classes, read as one", mixed if separator != "none" else (), table.file
        )
        for labels, cell in zip(records.labels, cells, strict=True):
            labels += lists[cell]
