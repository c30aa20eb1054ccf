"""Which files are documents. A text file may also be a table, an export or a note about the data."""

import re
from collections.abc import Callable, Sequence

from workbench.files.document_files.texts import FileKind, kind_of
from workbench.files.plan import DOCUMENT_FORMAT, ReadOptions, Role
from workbench.files.sources import Source
from workbench.files.tables.headers import FILE_NAMES, known_names, matching

_FEWEST_TO_SET_THE_RULE = 5  # files of prose. Among so many, one that resembles data does so by chance
_LINES_SEEN = 20
_IDS = re.compile(r"[\w.:/-]{1,80}(\s+[\w.:/-]{1,80})?")  # a line of a list, or a link


def _has_a_header(source: Source) -> bool:
    cells = re.split("[,;\t|]", source.head.partition("\n")[0])
    return known_names(cells) + len(matching(cells, FILE_NAMES)) > 1


def _has_columns(source: Source) -> bool:
    """Whether its lines are ids or all have as many cells, or it is one column under a familiar name."""
    lines = [line.strip(" ") for line in source.head.split("\n", _LINES_SEEN)[:_LINES_SEEN] if line.strip()]
    if lines and all(_IDS.fullmatch(line.strip()) for line in lines):
        return True
    if len(lines) < 2:
        return False
    cell_counts = [{len(re.findall(separator, line)) for line in lines} for separator in ("\t", r"[,;|](?! )")]
    is_one_column = not source.incidental and lines[0].islower() and known_names(lines[:1]) > 0
    return is_one_column or any(len(counts) == 1 and counts != {0} for counts in cell_counts)


def _is_said_to_be_data(source: Source, options: ReadOptions) -> bool:
    """Whether the user has named another format for it, or its role."""
    own = options.for_file(source.name)
    return own.format not in (None, DOCUMENT_FORMAT) or own.role_of(source.name) not in (None, Role.DOCUMENTS)


def documents_among(
    files: Sequence[Source], options: ReadOptions, has_data_format: Callable[[Source], bool]
) -> list[Source]:
    """PDF, Word and Markdown files, and the text files that are prose. Where most are, so are all without a header."""
    candidates = [source for source in files if kind_of(source) and not _is_said_to_be_data(source, options)]
    texts = [source for source in candidates if kind_of(source) is FileKind.TEXT]
    tables = {source for source in texts if _has_a_header(source) or not (source.head or source.suffix)}
    doubtful = {source for source in texts if has_data_format(source) or _has_columns(source)} - tables
    prose = len(texts) - len(tables) - len(doubtful)
    is_mostly_prose = prose >= max(_FEWEST_TO_SET_THE_RULE, len(doubtful))
    is_described_as_a_table = len(files) == 1 and options.for_file(files[0].name).describes_a_table
    data = set(texts) if is_described_as_a_table else tables if is_mostly_prose else tables | doubtful
    chosen = set(candidates) - data
    return [source for source in files if source in chosen or options.for_file(source.name).format == DOCUMENT_FORMAT]
