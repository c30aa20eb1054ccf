"""A table of documents: which columns hold the id, the labels, the text, numeric features and references."""

from collections.abc import Sequence

import numpy as np

from workbench.corpus.draft import Draft, Links, Preview, Records
from workbench.corpus.readers import headers
from workbench.corpus.readers.cells import MARKS, as_numbers, id_separator, label_separator, split_cell
from workbench.corpus.readers.headers import matching, plain
from workbench.corpus.readers.table import Table
from workbench.errors import DataError, unknown

MARK_PREFIX = "class:"  # a column with this prefix holds 1, 0 or nothing for one class, and is taken as written
_NO_LABEL = frozenset({"n/a", "#n/a", "null", "nan", "?", "-"})


def _chosen(names: Sequence[str] | None, table: Table, draft: Draft) -> list[str] | None:
    """The columns that the user named. A name that only another of the files has is no mistake."""
    for name in names or ():
        if not any(plain(name) == plain(column) for preview in draft.previews for column in preview.head):
            raise DataError(unknown("column", name, table.columns), table.file)
    return None if names is None else [column for name in names if (column := table.named(name))]


def _id_column(table: Table, draft: Draft) -> str | None:
    if draft.options.id_column == "":
        return None
    if chosen := _chosen([draft.options.id_column] if draft.options.id_column else None, table, draft):
        return chosen[0]
    fallback = (name for name in table.columns if plain(name).endswith("id") or name == "column 1")
    unique = (name for name in fallback if len(set(table.columns[name])) == len(table.rows))
    return table.find(headers.IDS) or next(unique, None)


def _is_marks(cells: list[str]) -> bool:
    return any(cells) and all(cell.casefold() in MARKS for cell in cells)


def _label_columns(table: Table, free: list[str], draft: Draft) -> list[str]:
    if (chosen := _chosen(draft.options.label_columns, table, draft)) is not None:
        return chosen
    if prefixed := [name for name in free if name.startswith(MARK_PREFIX)]:
        return prefixed
    named = matching(free, headers.LABELS)
    likely = matching(named, "labels label classes class classname categories category topics topic subjects subject")
    if len(likely) > 1 and not plain(named[0]).startswith("label"):
        raise DataError(
            f"are the labels in {' or in '.join(likely)}? Name the label column (--label-column)", table.file
        )
    return named[:1] or [name for name in free if _is_marks(table.columns[name])]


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


def _read_labels(table: Table, names: list[str], records: Records, draft: Draft, preview: Preview) -> None:
    ordinary = not matching(names, headers.LABELS)
    if ordinary and (names[0].startswith(MARK_PREFIX) or all(_is_marks(table.columns[name]) for name in names)):
        _read_marks(table, names, records, draft)
        return
    records.labels = [[] for _ in table.rows]
    for name in names:
        cells = table.columns[name]
        blanks = [
            f"{cell} in row {row}" for row, cell in zip(table.rows, cells, strict=True) if cell.casefold() in _NO_LABEL
        ]
        draft.report("placeholders for a missing label, taken as unlabelled", blanks, table.file)
        cells = ["" if cell.casefold() in _NO_LABEL else cell for cell in cells]
        separator = draft.options.label_separator or label_separator(cells, table.rows, table.file)
        preview.guesses["label separator"] = separator
        lists = {cell: split_cell(cell, separator) for cell in set(cells)}
        for labels, cell in zip(records.labels, cells, strict=True):
            labels += lists[cell]


def _read_references(table: Table, ids: list[str], free: list[str], draft: Draft) -> list[str]:
    """Columns that list other documents. One that names none of them, such as a count of citations, is not one."""
    used, known = [], draft.known_ids.union(ids)
    for name in matching(free, f"{headers.REFERENCES} {headers.CITED_BY}"):
        cells = table.columns[name]
        separator = id_separator(cells)
        lists = [[cell] if cell in known else split_cell(cell, separator) for cell in cells]
        pairs = [(source, target) for source, targets in zip(ids, lists, strict=True) for target in targets]
        counts = plain(name) != "references" and all(cell.isdigit() for cell in cells) and "0" in cells
        if not counts and any(target in known for _, target in pairs):
            ends = list(zip(*pairs, strict=True))[:: -1 if matching([name], headers.CITED_BY) else 1]
            draft.links.append(Links(table.file, ends[0], ends[1], citations=True))
            used.append(name)
        elif pairs:
            draft.warnings.append(f"{table.file}: {name} gives no links, as it does not list ids of these documents")
    return used


def _is_prose(cells: list[str]) -> bool:
    filled = [cell for cell in cells[:500] if cell]
    return sum(cell.count(" ") + (not cell.isascii()) for cell in filled) > 2 * len(filled)


def _restates(cells: list[str], labels: list[list[str]] | None) -> bool:
    """Whether a column is the labels again under other names, which as a feature would give the answers away."""
    pairs = [(cell, tuple(names)) for cell, names in zip(cells, labels or (), strict=False) if names]
    return (
        len(pairs) / 2 >= len(set(pairs)) == len({cell for cell, _ in pairs}) == len({names for _, names in pairs}) > 1
    )


def read_records(table: Table, draft: Draft, preview: Preview, numeric_features: bool = True) -> None:
    """Numeric columns are features by default only when there is no text, and only with `numeric_features`."""
    key = _id_column(table, draft)
    records = Records(table.file, table.rows, table.columns[key] if key else None)
    free = [name for name in table.columns if name != key]
    if labels := _label_columns(table, free, draft):
        _read_labels(table, labels, records, draft, preview)
    references = _read_references(table, records.ids, free, draft) if records.ids else []
    free = [name for name in free if name not in labels + references]
    numeric = {name: cells for name in free if (cells := as_numbers(table.columns[name]))}
    text = _chosen(draft.options.text_columns, table, draft)
    if text is None:
        text = matching(free, headers.TEXTS.replace(" name ", " ")) or [
            name for name in free if _is_prose(table.columns[name])
        ]
    numbers = _chosen(draft.options.number_columns, table, draft)
    for name in set(numbers or ()) - numeric.keys():
        row = next(
            (r for r, cell in zip(table.rows, table.columns[name], strict=True) if cell and not as_numbers([cell])),
            None,
        )
        raise DataError(f"{name} is not a column of plain numbers", table.file, row)
    if numbers is None:
        numbers = [name for name in numeric if name != "column 1"] if numeric_features and not text else []
        echoes = [name for name in numbers if _restates(numeric[name], records.labels)]
        draft.report("columns that restate the labels, not used as features", echoes, table.file)
        numbers = [name for name in numbers if name not in echoes]
        if numbers:
            draft.report(
                "columns that are not all numbers, not used as features",
                [n for n in free if n not in numeric],
                table.file,
            )
    if clash := set(text) & set(labels):
        raise DataError(
            f"{clash.pop()} cannot be both the labels and the text: that would give the answers away", table.file
        )
    spelled = {name: name.casefold() if matching([name], headers.TEXTS) else name for name in (*text, *free)}
    records.columns = {spelled[name]: numeric.get(name, table.columns[name]) for name in spelled}
    records.text, records.numbers = tuple(spelled[name] for name in text), tuple(spelled[name] for name in numbers)
    uses = {"id": [key or "row numbers"], "labels": labels, "text": text, "numbers": numbers, "references": references}
    preview.guesses.update({use: ", ".join(names) for use, names in uses.items() if names})
    draft.records.append(records)
