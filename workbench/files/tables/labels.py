"""The labels of a table of documents: a column of names, a column for each level, or one of 0 and 1 for each class."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from workbench.corpus.notation import PLACEHOLDERS
from workbench.errors import DataError
from workbench.files.draft import Draft, Records
from workbench.files.plan import NO_SEPARATOR, SEPARATORS, Question, Use
from workbench.files.tables import headers
from workbench.files.tables.cells import MARKS, is_marks, split_cell
from workbench.files.tables.guessing import MARK_PREFIX, known_fields
from workbench.files.tables.headers import matching
from workbench.files.tables.table import Table

LOOKS_MISSING = PLACEHOLDERS | {"na", "-1", "none", "unknown", "unlabelled", "unlabeled", "missing", "tbd", "todo"}
_CODE = re.compile(r"\w[._:/-]+\w")  # such as cs.AI or hep-th


def _lists_of_labels(pieces: set[tuple[str, ...]], separator: str) -> list[tuple[str, ...]]:
    """Of the distinct cells in their `pieces`, those with several that look like labels in their own right."""
    joined = [cell for cell in pieces if len(cell) > 1]
    uses = Counter(piece for cell in pieces for piece in set(cell))
    some_stand_alone = any((piece,) in pieces for cell in joined for piece in cell)
    all_recur = all(uses[piece] > 1 for cell in joined for piece in cell)
    recombine = len(pieces if all_recur else joined) > len(uses)  # more combinations than pieces to make them of
    if recombine and (some_stand_alone or separator != "#"):
        return joined
    if separator == "comma":
        return [cell for cell in joined if any(uses[piece] > 1 for piece in cell)]
    allows_codes = separator == "space"
    return [cell for cell in joined if all((p,) in pieces or (allows_codes and _CODE.search(p)) for p in cell)]


def label_separator(cells: Sequence[str], rows: Sequence[int], file: str, draft: Draft) -> str:
    """What separates labels. Commas, spaces and # also occur within names, so the cells that hold one take a vote.

    A cell votes for it if its pieces occur elsewhere as labels. If the vote is tied, or no piece is ever a whole cell
    and nothing else marks the pieces as labels, the user is asked.
    """
    place = {cell.casefold(): at for at, cell in reversed(list(enumerate(cells))) if cell and cell[0] not in "[<{"}
    for separator in ("semicolon", "bar"):
        if any(SEPARATORS[separator] in cell for cell in place):
            return separator
    for separator in ("comma", "#", "space"):
        pieces = {tuple(split_cell(cell, separator)): at for cell, at in place.items()}
        lists = sorted(_lists_of_labels(set(pieces), separator), key=pieces.__getitem__)
        names = sum(len(cell) > 1 for cell in pieces) - len(lists)
        if not lists or len(lists) < names:
            examples = [cells[pieces[cell]] for cell in lists]
            draft.report(f"labels read as one class, unless the label separator is {separator}", examples, file)
            continue
        some_stand_alone = any((piece,) in pieces for cell in lists for piece in cell)
        has_codes = separator == "space" and any(_CODE.search(piece) for cell in lists for piece in cell)
        is_tight = separator == "comma" and not any(", " in cell for cell in place)  # in a name, a space follows
        if len(lists) > names and (some_stand_alone or has_codes or is_tight):
            return separator
        at = pieces[lists[0]]
        question = f"is “{cells[at]}” one label or several? Set the label separator to {separator} or none"
        raise Question(question, "label_separator", file, rows[at])
    return NO_SEPARATOR


def whole_number(label: str) -> str:
    """1.0, as a column with gaps is saved, becomes 1."""
    return re.sub(r"^(-?[0-9]+)\.0?$", r"\1", label)


def guess_unlabelled(counts: Counter[str], file: str) -> tuple[str, ...]:
    """The values that stand for no label, from the number of cells that hold each."""
    missing = [value for value in counts if value.casefold() in PLACEHOLDERS]
    others = set(counts) - {"", "NA", "-1", *missing}
    are_codes = all(len(value) <= 4 and value.isupper() for value in others)  # NA beside EU is North America
    if "NA" in counts and not are_codes:
        missing.append("NA")
    count_from_zero = "0" in others and all(value.isdigit() for value in others)
    if "-1" in counts and count_from_zero and others != {"0"}:
        if others != {"0", "1"}:
            missing.append("-1")
        elif counts["-1"] > counts["0"] + counts["1"]:
            question = "is -1 a class beside 0 and 1, or does it mean no label? Give -1, or nothing, as unlabelled"
            raise Question(question, "unlabelled", file)
    return tuple(missing)


def _without_missing(table: Table, columns: list[str], draft: Draft) -> list[list[str]]:
    """The cells of each column, with those that mean no label made empty."""
    plan = table.plan
    written = Counter(cell for name in columns for cell in table.columns[name])
    counts: Counter[str] = Counter()
    for cell, count in written.items():
        counts[whole_number(cell)] += count
    given = plan.options.unlabelled
    plan.unlabelled = tuple(filter(None, given or ()))
    if given is None:
        plan.unlabelled = guess_unlabelled(counts, table.file)
    missing = {whole_number(value).casefold() for value in plan.unlabelled}
    blanks = {cell for cell in written if whole_number(cell).casefold() in missing}
    places = [
        f"{cell} in row {row}"
        for name in columns
        for row, cell in zip(table.rows, table.columns[name], strict=True)
        if cell in blanks
    ]
    draft.report("placeholders for a missing label, taken as unlabelled", places, table.file)
    is_binary = {value.lstrip("+") for value in counts} <= {"", "-1", "1"}
    doubtful = [value for value in counts if value.casefold() in LOOKS_MISSING - missing]
    if given is None and not is_binary:
        draft.report("classes that may mean no label. If one does, give it as unlabelled", doubtful, table.file)
    return [["" if cell in blanks else cell for cell in table.columns[name]] for name in columns]


def _read_marks(table: Table, names: list[str], records: Records, draft: Draft) -> None:
    for name in names:
        for row, cell in zip(table.rows, table.columns[name], strict=True):
            if cell.casefold() not in MARKS:
                raise DataError(f"{name} holds “{cell[:40]}” where 1, 0 or nothing is expected", table.file, row)
    marks = np.array([[MARKS[cell.casefold()] for cell in table.columns[name]] for name in names], np.int8)
    table.plan.level_separator = table.plan.options.level_separator or "/"
    paths = [_path(name.removeprefix(MARK_PREFIX), table.plan.level_separator, draft) for name in names]
    if len(names) == 1 or names[0].startswith(MARK_PREFIX):
        records.marks = dict(zip(paths, marks, strict=True))
        return
    records.labels = [[paths[at] for at in np.flatnonzero(row > 0)] for row in marks.T]
    records.marks = {path: np.zeros(len(table.rows), np.int8) for path in paths}
    zeros = np.flatnonzero((marks <= 0).all(axis=0) & marks.any(axis=0))
    rows = [f"row {table.rows[at]}" for at in zeros]
    draft.report("rows with 0 in every class, taken as unlabelled", rows, table.file)


def _path(label: str, level_separator: str, draft: Draft) -> str:
    return draft.path([label] if level_separator == NO_SEPARATOR else label.split(level_separator))


def _paths(cells: Iterable[str], separator: str, level_separator: str, draft: Draft) -> dict[str, list[str]]:
    """The classes of each distinct cell. Lists of 0 and 1 that are all as long mark classes by their position."""
    lists = {cell: [whole_number(item) for item in split_cell(cell, separator)] for cell in dict.fromkeys(cells)}
    lengths = {len(items) for items in lists.values() if items}
    if len(lengths) == 1 and lengths != {1} and all(set(items) <= {"0", "1"} for items in lists.values()):
        return {cell: [str(at) for at, item in enumerate(items) if item == "1"] for cell, items in lists.items()}
    return {cell: [_path(item, level_separator, draft) for item in items] for cell, items in lists.items()}


def _read_names(table: Table, names: list[str], labels: list[list[str]], draft: Draft) -> None:
    plan = table.plan
    vendors = table.known if set(names) <= set(known_fields(table).values()) else None
    plan.level_separator = plan.options.level_separator or (vendors.level_separator if vendors else "/")
    given = plan.options.label_separator or (vendors and vendors.label_separator)
    for cells in _without_missing(table, names, draft):
        plan.label_separator = given or label_separator(cells, table.rows, table.file, draft)
        paths = _paths(cells, plan.label_separator, plan.level_separator, draft)
        if plan.label_separator != NO_SEPARATOR and not vendors:
            found = {label for items in paths.values() for label in items}
            mixed = sorted(label for label in found if "," in label and set(split_cell(label, "comma")) <= found)
            draft.report("labels that may be several classes, read as one", mixed, table.file)
        for listed, cell in zip(labels, cells, strict=True):
            listed += paths[cell]


def read_labels(table: Table, records: Records, draft: Draft) -> None:
    names = table.plan.using(Use.LABELS)
    levels = table.plan.using(Use.LEVEL)
    if names and not matching(names, f"{headers.LABELS} modularityclass partition"):
        is_stated = names[0].startswith(MARK_PREFIX)
        if is_stated or all(is_marks(table.columns[name]) for name in names):
            _read_marks(table, names, records, draft)
            return
    if not (names or levels):
        return
    records.labels = [[] for _ in table.rows]
    if names:
        _read_names(table, names, records.labels, draft)
    if levels:
        for listed, *steps in zip(records.labels, *_without_missing(table, levels, draft), strict=True):
            if any(steps):
                listed.append(draft.path([step for step in steps if step]))
