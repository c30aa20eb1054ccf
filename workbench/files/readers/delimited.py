"""CSV and its kin, with any separator and encoding."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from workbench.errors import DataError
from workbench.files.draft import SEPARATORS, Draft, Preview
from workbench.files.readers.headers import known_names
from workbench.files.readers.roles import read_tables
from workbench.files.readers.table import Table
from workbench.files.sources import Source

FORMAT = "CSV"
_HINT = re.compile(r'"?sep=([,;\t|])"?[,;]*(?=[\r\n])')  # the first line that Excel reads as a hint
csv.field_size_limit(2**31 - 1)


def recognises(source: Source) -> bool:
    return bool(source.head)


def _rows(text: str, separator: str, file: str, quoting: bool = True) -> Iterator[tuple[int, list[str]]]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(
        lines, delimiter=separator, skipinitialspace=True, strict=True, quotechar='"' if quoting else None
    )
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            yield number, cells
    except csv.Error:
        cause = 'a quotation mark is not closed, or has text after it. Within a quoted cell, write " as ""'
        raise DataError(cause, file, number + 1) from None


def _tab_rows(text: str, file: str) -> list[tuple[int, list[str]]]:
    """Tab-separated files often leave quotes bare. If every line is a whole row, no quote may join two of them."""
    bare = list(_rows(text, "\t", file, quoting=False))
    try:
        quoted = list(_rows(text, "\t", file))
    except DataError:
        return bare
    return bare if len(quoted) < len(bare) and len({len(cells) for _, cells in bare if cells}) == 1 else quoted


def _separator(head: str) -> str:
    """The one that gives the most familiar column names, and then the most even rows."""

    def fitness(name: str) -> tuple[int, float]:
        rows = []
        with suppress(DataError):
            for _, cells in _rows(head[:50_000], SEPARATORS[name], ""):
                rows += [cells] if cells else []
        width, count = (Counter(map(len, rows)).most_common(1) or [(0, 0)])[0]
        if name == "space" and (width != 2 or count < 0.9 * len(rows)):
            return -1, 0
        return max(map(known_names, rows[:20]), default=0), count / len(rows) if width > 1 else 0

    return max(SEPARATORS, key=fitness)


def table_of(source: Source, draft: Draft) -> tuple[Table, Preview]:
    text = source.text()
    hint = _HINT.match(text)
    hinted = hint and next(name for name, mark in SEPARATORS.items() if mark == hint[1])
    separator = draft.options.separator or hinted or _separator(source.head)
    preview = draft.preview(source.name, FORMAT)
    preview.guesses.update(separator=separator, encoding=source.encoding.removesuffix("-sig"))
    if not source.encoding.startswith("utf"):
        draft.warnings.append(f"{source.name}: not UTF-8, so read as {source.encoding}. Check the accented letters")
    text = text[hint.end() :] if hint else text
    rows = _tab_rows(text, source.name) if separator == "tab" else _rows(text, SEPARATORS[separator], source.name)
    return Table.from_grid(source.name, rows, draft), preview


def read(sources: list[Source], draft: Draft) -> None:
    read_tables([table_of(source, draft) for source in sources], draft)
