"""Which files are documents. A text file may also be a table, an export or a note about the data."""

import re
from collections.abc import Callable, Sequence
from enum import Enum, auto
from pathlib import PurePosixPath

from workbench.errors import WorkbenchError
from workbench.files.document_files.paths import folders_below_the_top, paths_of
from workbench.files.document_files.texts import FileKind, kind_of
from workbench.files.draft import Draft
from workbench.files.plan import DOCUMENT_FORMAT, ReadOptions, Role
from workbench.files.readers import delimited
from workbench.files.sources import Source
from workbench.files.tables.guessing import recognise
from workbench.files.tables.headers import FILE_NAMES, known_names, matching
from workbench.files.tables.table import Table

_FEWEST_TO_SET_THE_RULE = 5  # files of prose. Among so many, one that resembles data does so by chance
_FEWEST_ROWS = 3  # of a table that has no familiar header
_NAMES_OF_TABLES = re.compile(r"(?i)documents|taxonomy|classes|labels|links|edges|citations")
LEGAL_NOTES = "licen[cs]e|copying|notice|changelog"  # how their names begin
_README = re.compile(r"(?i)readme.*")
_LEGAL_NOTE = re.compile(rf"(?i)({LEGAL_NOTES})(-\w+)?(\.(txt|md))?")


class _Guess(Enum):
    """What a text file seems to be."""

    PROSE = auto()
    PERHAPS_DATA = auto()
    TABLE = auto()


def _as_a_table(source: Source, options: ReadOptions) -> Table | None:
    """None if the reader of tables refuses it."""
    try:
        return delimited.table_of(source, Draft(options, several_files=True))
    except WorkbenchError:
        return None


def _is_familiar(names: Sequence[str]) -> bool:
    return known_names(names) + len(matching(names, FILE_NAMES)) > 1


def _guess(source: Source, options: ReadOptions, has_data_format: Callable[[Source], bool]) -> _Guess:
    if not source.head:
        return _Guess.PROSE if source.suffix else _Guess.TABLE  # the first is named as empty, or as not text
    if has_data_format(source) or _NAMES_OF_TABLES.fullmatch(source.path.stem):
        return _Guess.PERHAPS_DATA
    table = _as_a_table(source, options)
    if table is None:
        has_a_header = _is_familiar(re.split("[,;\t|]", source.head.partition("\n")[0]))
        return _Guess.PERHAPS_DATA if has_a_header else _Guess.PROSE
    columns = list(table.columns.values())
    has_full_rows = len(columns) > 1 and 2 * sum(map(bool, columns[1])) > len(table.rows)
    if recognise(table) or (_is_familiar(list(table.columns)) and has_full_rows):
        return _Guess.TABLE
    holds_only_ids = all(re.fullmatch(r"[\w.:/-]*", cell) for cells in columns for cell in cells)
    is_a_list = holds_only_ids and (bool(table.rows) or "\t" in source.head)
    is_headed = not source.incidental and known_names(list(table.columns)) > 0
    is_a_grid = has_full_rows and len(table.rows) >= _FEWEST_ROWS and all(columns[-1])
    return _Guess.PERHAPS_DATA if is_a_list or is_headed or is_a_grid else _Guess.PROSE


def _is_said_to_be_data(source: Source, options: ReadOptions) -> bool:
    """Whether the user has named another format for it, or its role."""
    own = options.for_file(source.name)
    return own.format not in (None, DOCUMENT_FORMAT) or own.role_of(source.name) not in (None, Role.DOCUMENTS)


def _without_notes(files: list[Source]) -> list[Source]:
    """A licence is about the data where it lies at the top, and is a document inside a class's folder."""
    folders = folders_below_the_top([PurePosixPath(path) for path in paths_of(files)])
    return [
        source
        for source, own in zip(files, folders, strict=True)
        if not _README.fullmatch(source.path.name) and (own or not _LEGAL_NOTE.fullmatch(source.path.name))
    ]


def documents_among(
    files: Sequence[Source], options: ReadOptions, has_data_format: Callable[[Source], bool]
) -> list[Source]:
    """PDF, Word and Markdown files, and the text files that are prose. Where most are, so are all but clear tables."""
    candidates = _without_notes([own for own in files if kind_of(own) and not _is_said_to_be_data(own, options)])
    texts = [source for source in candidates if kind_of(source) is FileKind.TEXT]
    is_described_as_a_table = len(files) == 1 and options.for_file(files[0].name).describes_a_table
    guesses = {
        source: _Guess.TABLE if is_described_as_a_table else _guess(source, options, has_data_format)
        for source in texts
    }
    prose = list(guesses.values()).count(_Guess.PROSE)
    is_mostly_prose = prose >= max(_FEWEST_TO_SET_THE_RULE, len(texts) / 2)
    of_data = {_Guess.TABLE} if is_mostly_prose else {_Guess.TABLE, _Guess.PERHAPS_DATA}
    chosen = {source for source in candidates if guesses.get(source) not in of_data}
    return [source for source in files if source in chosen or options.for_file(source.name).format == DOCUMENT_FORMAT]
