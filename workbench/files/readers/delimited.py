"""CSV and its kin, with any separator."""

import csv
import gc
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from workbench.errors import DataError
from workbench.files.draft import Draft
from workbench.files.plan import SEPARATORS, Plan, Role, Use
from workbench.files.sources import Source
from workbench.files.tables.grid import table_from_grid
from workbench.files.tables.headers import known_names
from workbench.files.tables.known import candidates
from workbench.files.tables.table import Row, Table

FORMAT = "CSV"
_HINT = re.compile(r'"?sep=([,;\t|])"?[,;]*(?=[\r\n])')  # the first line that Excel reads as a hint
_ORANGE_TYPE = re.compile(r"|[cdst]|continuous|discrete|string|text|time|\S+( \S+)+")
_ORANGE_USES = {"class": Use.LABELS, "c": Use.LABELS, "ignore": Use.IGNORED, "i": Use.IGNORED}
_ORANGE_FLAG = re.compile(r"((class|meta|ignore|weight|[cmiw]|\S+=\S+) *)*")
csv.field_size_limit(2**31 - 1)


def recognises(source: Source) -> bool:
    return bool(source.head)


def _rows(text: str, separator: str, file: str, quoting: bool = True) -> Iterator[Row]:
    lines = io.StringIO(text, newline="")
    quote = '"' if quoting else None
    number = 0
    try:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True, quotechar=quote)
        for number, cells in enumerate(reader, 1):
            yield number, cells
    except csv.Error:
        cause = 'a quotation mark is not closed, or has text after it. Within a quoted cell, write " as ""'
        raise DataError(cause, file, number + 1) from None


def _tab_rows(text: str, file: str) -> list[Row]:
    """Tab-separated files often leave quotes bare. If every line is a whole row, no quote may join two of them."""
    bare = list(_rows(text, "\t", file, quoting=False))
    try:
        quoted = list(_rows(text, "\t", file)) if '"' in text else bare
    except DataError:
        return bare
    widths = [len(cells) for _, cells in bare if cells]
    lines_are_rows = len(set(widths[1:])) == 1 and widths[1] >= widths[0]
    return bare if len(quoted) < len(bare) and lines_are_rows else quoted


def _fully_quoted_rows(text: str, separator: str) -> list[Row] | None:
    """The rows of a file that quotes every cell and leaves the quotes within them bare, as IEEE Xplore does."""
    lines = [(number, line.strip()) for number, line in enumerate(re.split(r"\r\n?|\n", text), 1) if line.strip()]
    if not all(line.startswith('"') and line.endswith('"') for _, line in lines):
        return None
    rows = [(number, line[1:-1].split(f'"{separator}"')) for number, line in lines]
    return rows if len({len(cells) for _, cells in rows}) == 1 else None


def _grid(text: str, separator: str, file: str, draft: Draft) -> list[Row]:
    if separator == "\t":
        return _tab_rows(text, file)
    try:
        return list(_rows(text, separator, file))
    except DataError:
        if not (rows := _fully_quoted_rows(text, separator)):
            raise
    draft.note("quotation marks within its cells are not doubled, so each line is read as one row", file)
    return rows


def _fitness(head: str, separator: str) -> tuple[bool, int, float]:
    """Whether a separator gives a known export's header, how many familiar names it gives, and how even its rows."""
    rows = []
    with suppress(DataError):
        for _, cells in _rows(head[:50_000], SEPARATORS[separator], ""):
            if cells:
                rows.append(cells)
    width, count = (Counter(map(len, rows)).most_common(1) or [(0, 0)])[0]
    is_list_of_pairs = width == 2 and count >= 0.9 * len(rows)
    if separator == "space" and not is_list_of_pairs:
        return False, -1, 0
    evenness = count / len(rows) if width > 1 else 0
    return any(map(candidates, rows[:20])), max(map(known_names, rows[:20]), default=0), evenness


def _separator(source: Source, hinted: str, plan: Plan, draft: Draft) -> str:
    """One that was given for all files leaves alone those that do not hold it."""
    given = plan.options.separator
    if given and (SEPARATORS[given] in source.head or not draft.is_shared("separator", plan.file)):
        return given
    for name, mark in SEPARATORS.items():
        if mark == hinted:
            return name
    return max(SEPARATORS, key=lambda name: _fitness(source.head, name))


def _orange_uses(grid: list[Row]) -> dict[Use, list[str]] | None:
    """The uses that Orange states, if the second and third rows are its types and flags."""
    if len(grid) < 3:
        return None
    names, types, flags = (cells for _, cells in grid[:3])
    has_a_type = set(types) & {"c", "d", "s", "continuous", "discrete", "string"}
    if not (has_a_type and all(map(_ORANGE_TYPE.fullmatch, types)) and all(map(_ORANGE_FLAG.fullmatch, flags))):
        return None
    uses: dict[Use, list[str]] = {}
    for name, flag in zip(names, flags, strict=False):
        if use := _ORANGE_USES.get(flag.partition(" ")[0]):
            uses.setdefault(use, []).append(name)
    return uses


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Rows hold no cycles, and searching millions of them for some takes as long as reading them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collector_paused()
def table_of(source: Source, draft: Draft) -> Table:
    plan = draft.plan(source.name, FORMAT)
    text = source.text()
    hint = _HINT.match(text)
    plan.separator = _separator(source, hint[1] if hint else "", plan, draft)
    grid = _grid(text[hint.end() :] if hint else text, SEPARATORS[plan.separator], source.name, draft)
    orange = _orange_uses(grid) if source.suffix == ".tab" else None
    if orange is not None:
        del grid[1:3]
        plan.role = Role.DOCUMENTS
    table = table_from_grid(plan, grid, draft)
    table.stated = {use: table.all_named(names) for use, names in (orange or {}).items()}
    return table


def read(source: Source, draft: Draft) -> None:
    draft.tables.append(table_of(source, draft))
