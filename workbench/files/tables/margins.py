"""The rows at the top and bottom of a table's body that are no data: further headers, and totals."""

import math
import re

from workbench.corpus.notation import NUMBERS
from workbench.files.draft import Draft
from workbench.files.tables import headers
from workbench.files.tables.headers import matching, plain
from workbench.files.tables.table import Row

_SUMMARY = re.compile(
    r"(?i)((grand|sub|overall) ?)?(totals?|sum|average|mean|count|gesamt|gesamtergebnis|summe|ergebnis|somme|totale|totaal"
    r"|suma|total général|total general)( ?\(.*\))? ?:?"
)
_MOST_SUMMARIES = 4
_ROWS_TO_TELL_BY = 200
_UNIT = re.compile(r"|[-–%]|\(\S{1,8}\)")
_FENCE = ["```"]  # which ends a table that was copied from a chat


def _column(rows: list[Row], index: int) -> list[str]:
    return [cells[index].strip() if index < len(cells) else "" for _, cells in rows]


def _are_units(header: list[str], cells: list[str], below: list[Row]) -> bool:
    """Such as (kg). One of them stands over numbers, or else the row has no id."""
    if not all(_UNIT.fullmatch(cell.strip()) for cell in cells):
        return False
    named = [index for index, cell in enumerate(cells) if "(" in cell]
    would_lack_an_id = any(matching([name], headers.IDS) for name in header)
    return not named or would_lack_an_id or any(NUMBERS.fills(_column(below, index)) for index in named)


def _is_further_header(header: list[str], cells: list[str], below: list[Row]) -> bool:
    """A row of units; Qualtrics's rows of questions and of its own ids; or SurveyMonkey's row of kinds of answer."""
    has_questions = any(plain(name) == plain(cell) == "responseid" for name, cell in zip(header, cells, strict=False))
    has_import_ids = cells[0].startswith('{"ImportId"')
    has_kinds = not cells[0].strip() and "Open-Ended Response" in cells
    return has_questions or has_import_ids or has_kinds or _are_units(header, cells, below)


def _is_sum_or_mean(cell: str, above: list[str]) -> bool:
    for mark, total in NUMBERS.values(cell).items():
        numbers = [float(value) for other in above if (value := NUMBERS.standard(other, mark))]
        summaries = (sum(numbers), sum(numbers) / len(numbers)) if len(numbers) > 1 else ()
        if any(math.isclose(summary, float(total), rel_tol=2e-3) for summary in summaries):
            return True
    return False


def _names_a_summary(cells: list[str]) -> bool:
    """Whether a row has a word such as Total, beside nothing but numbers."""
    words = [cell for cell in map(str.strip, cells) if cell and not NUMBERS.values(cell)]
    return len(words) == 1 and _SUMMARY.fullmatch(words[0]) is not None


def _is_summary(header: list[str], cells: list[str], above: list[Row]) -> bool:
    """Whether a row that `_names_a_summary` is one: it adds up a column, or leaves empty one that most others fill."""
    filled = {index: cell.strip() for index, cell in enumerate(cells) if cell.strip()}
    if max(filled) >= len(header):
        return False
    word = next(index for index, cell in filled.items() if not NUMBERS.values(cell))
    has_an_id = any(matching([header[index]], headers.IDS) for index in filled if index != word)
    stands_for_the_id = plain(header[word]).endswith("id")
    if (has_an_id and not stands_for_the_id) or filled[word] in _column(above, word):
        return False
    labels = [index for index in filled if index != word and matching([header[index]], headers.LABELS)]
    if any(_is_sum_or_mean(filled[index], _column(above, index)) for index in filled.keys() - {word, *labels}):
        return True
    could_be_a_document = labels or (len(filled) == 1 and matching([header[word]], headers.TEXTS))
    gaps = [
        _column(above, index)
        for index, name in enumerate(header)
        if index not in filled and not matching([name], headers.LABELS)
    ]
    return not could_be_a_document and any(2 * sum(map(bool, column)) > len(column) for column in gaps)


def without_margins(header: list[str], body: list[Row], file: str, draft: Draft) -> list[Row]:
    start = 0
    while start < len(body) and _is_further_header(header, body[start][1], body[start + 1 : start + _ROWS_TO_TELL_BY]):
        start += 1
    draft.report("further rows of the header, skipped", [f"row {number}" for number, _ in body[:start]], file)
    if body and body[-1][1] == _FENCE:
        body = body[:-1]
    end = len(body)
    while end > start + 1 and _names_a_summary(body[end - 1][1]) and len(body) - end < _MOST_SUMMARIES:
        end -= 1
    data = body[start:end]
    totals = [row for row in body[end:] if _is_summary(header, row[1], data)]
    draft.report("rows of totals, skipped", [f"row {number}" for number, _ in totals], file)
    return data + [row for row in body[end:] if row not in totals]
