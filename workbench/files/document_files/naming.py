"""Tables that add labels, columns and links to files, which they name."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

from workbench.files.draft import Draft
from workbench.files.plan import Question, Use
from workbench.files.tables import headers
from workbench.files.tables.grid import unnamed_column
from workbench.files.tables.guessing import recognise
from workbench.files.tables.reading import is_links, is_taxonomy
from workbench.files.tables.table import Table

_OWN_TEXTS = "title headline abstract summary"
_BODIES = "text fulltext body content"
_FEWEST_BARE_NAMES = 5  # without their suffixes. Fewer may be ids, classes or any other values
_LONGEST_NAME = 500


def _endings(name: str) -> list[str]:
    """A path, and then what is left without each of its folders in turn."""
    parts = PurePosixPath(unicodedata.normalize("NFC", name).casefold().replace("\\", "/")).parts
    return ["/".join(parts[start:]) for start in range(len(parts))]


class FileNames:
    """Finds files by their paths or by any ending of those, in any case and with or without the suffix."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths: dict[str, set[str]] = defaultdict(set)
        self._aliases: dict[str, str] = {}
        self._folders: set[str] = set()
        self.count = 0
        for path in paths:
            self.count += 1
            self._folders.update(PurePosixPath(_endings(path)[0]).parent.parts)
            for ending in (*_endings(path), *_endings(path.removesuffix(PurePosixPath(path).suffix))):
                self._paths[ending].add(path)

    def candidates(self, name: str) -> set[str]:
        """A table may hold the longer path that a file has on its owner's disk."""
        endings = _endings(name) if len(name) <= _LONGEST_NAME else []
        for ending in endings:
            if found := self._paths.get(ending):
                return {path for path in found if _endings(path)[0] == ending} or found
            folder, _, rest = ending.partition("/")
            is_in_a_known_folder = folder in self._folders and "/" not in rest
            if is_in_a_known_folder:  # so a namesake in another folder will not do
                break
        return set()

    def path(self, name: str) -> str:
        """That of the one file with this name, or else the name."""
        found = self.candidates(name)
        return self._aliases.get(name) or (next(iter(found)) if len(found) == 1 else name)

    def add_aliases(self, names: list[str], files: list[str]) -> None:
        self._aliases |= {name: self.path(file) for name, file in zip(names, files, strict=True) if name}


class _Fit(NamedTuple):
    """How well a column names the files. The first field counts most."""

    with_suffixes: int
    is_headed_as_files: bool
    found: int
    is_headed_as_ids: bool
    has_a_heading: bool


def _naming_columns(table: Table, names: FileNames) -> dict[str, _Fit]:
    """Those in which most values name files, or which name most of the files and not by chance."""
    fits = {}
    for column, cells in table.columns.items():
        values = set(cells) - {""}
        found = [value for value in values if names.candidates(value)]
        with_suffixes = sum(PurePosixPath(value).suffix[1:].isalpha() for value in found)
        names_the_files = 2 * len(found) > names.count and (with_suffixes or len(found) >= _FEWEST_BARE_NAMES)
        are_mostly_names = 2 * len(found) > len(values)
        if are_mostly_names or names_the_files:
            fits[column] = _Fit(
                with_suffixes,
                is_headed_as_files=bool(headers.matching([column], headers.FILE_NAMES)),
                found=len(found),
                is_headed_as_ids=bool(headers.matching([column], f"{headers.IDS} name")),
                has_a_heading=column != unnamed_column(0),
            )
    return fits


def is_about_documents(table: Table, names: FileNames, draft: Draft) -> bool:
    """Whether it has a row for each document, rather than for each link or class."""
    if table.find(f"{headers.SURE_TEXTS} {headers.FILE_NAMES}"):
        return True
    naming = _naming_columns(table, names)
    has_two_ends = len(table.columns) == len(naming) == 2 and not table.find(headers.LABELS)
    lists_classes = is_taxonomy(table, draft) and set(naming) <= {table.find(headers.CHILDREN)}
    return bool(table.columns) and not (has_two_ends or lists_classes or is_links(table, draft))


def naming_column(table: Table, names: FileNames) -> str | None:
    """None for a table that holds the documents itself, as a bibliographic export does."""
    known = recognise(table)
    fits = _naming_columns(table, names)
    if not fits or (known and known.is_bibliography) or table.find(_BODIES):
        return None
    options = table.plan.options
    chosen = [options.id_column or "", *(name for name, use in options.columns.items() if use == Use.ID)]
    if answered := [column for column in table.all_named(chosen) if column in fits]:
        return answered[-1]
    best = [column for column, fit in fits.items() if fit == max(fits.values())]
    if len({tuple(map(names.path, table.columns[column])) for column in best}) > 1:
        raise Question(f"are the files’ names in {' or in '.join(best)}? Make it the id", "id_column", table.file)
    return best[0]


def attach(table: Table, column: str, names: FileNames, unread: set[str], draft: Draft) -> None:
    """Makes the column the table's ids. A row that has neither a file nor a text is dropped."""
    texts = headers.matching(table.columns, _OWN_TEXTS)
    table.stated |= {Use.ID: [column], Use.TEXT: texts, Use.NUMBER: []}
    cells = table.columns[column]
    if (own_ids := table.find(headers.IDS)) and own_ids != column and table.is_distinct(own_ids):
        names.add_aliases(table.columns[own_ids], cells)
    found = [names.candidates(cell) for cell in cells]
    missing = [cell or f"row {row}" for cell, row, own in zip(cells, table.rows, found, strict=True) if not own]
    ambiguous = [cell for cell, own in zip(cells, found, strict=True) if len(own) > 1]
    draft.report("rows that name none of the files", missing, table.file)
    draft.report("rows whose name fits several files. Write their folders and suffixes too", ambiguous, table.file)
    kept = [
        at
        for at, own in enumerate(found)
        if (len(own) == 1 and own.isdisjoint(unread)) or (cells[at] and any(table.columns[text][at] for text in texts))
    ]
    table.rows = [table.rows[at] for at in kept]
    table.columns = {name: [own[at] for at in kept] for name, own in table.columns.items()}


def resolve_names(names: FileNames, naming: set[str], draft: Draft) -> None:
    """Puts files' paths in place of their names: in the links, and in the records of the tables `naming` them."""
    for records in draft.records:
        if records.ids and records.file in naming:
            records.ids = list(map(names.path, records.ids))
    for links in draft.links:
        links.sources = list(map(names.path, links.sources))
        links.targets = list(map(names.path, links.targets))
