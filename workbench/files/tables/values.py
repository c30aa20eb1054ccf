"""Puts a table's numbers and dates into their standard forms. What is ambiguous is asked about once something uses it."""

import re
from collections.abc import Sequence

from workbench.corpus.notation import COMMA, CURRENCIES, DATES, NUMBERS, POINT, Notation, Written
from workbench.files.draft import Draft
from workbench.files.plan import Question, Use
from workbench.files.tables.table import Table

_PLAIN_NUMBERS = re.compile(r"[-+0-9.eE\n]*")
_SHOWS_A_DECIMAL_POINT = re.compile(r"(?m)\.(?![0-9]{3}\b)|^[-+]?0?\.")
_THREE_PAIRS = re.compile(r"[0-9]{2}\.[0-9]{2}\.[0-9]{2}")
_TWO_POINTS = re.compile(r"\.[0-9]*\.")


def _is_standard(cells: Sequence[str]) -> bool:
    """A quick test for the commonest columns of numbers, of which a table may have thousands."""
    joined = "\n".join(cells)
    if not _PLAIN_NUMBERS.fullmatch(joined) or re.search("[0-9]-", joined) or _TWO_POINTS.search(joined):
        return False
    return "." not in joined or _SHOWS_A_DECIMAL_POINT.search(joined) is not None


def _written(cells: Sequence[str]) -> Written | None:
    """None for other columns, and for sums in several currencies, whose signs would be lost."""
    notation = next((notation for notation in (NUMBERS, DATES) if notation.fills(cells)), None)
    if notation is NUMBERS and len(set(CURRENCIES) & set("".join(cells))) > 1:
        return None
    return Written(cells, notation) if notation else None


def _shown_by_table(table: Table, names: Sequence[str], notation: Notation) -> str | None:
    """The convention that these columns show, if they agree."""
    columns = (Written(table.columns[name], notation) for name in names if notation.fills(table.columns[name]))
    shown = {convention for column in columns for convention in column.shown}
    return shown.pop() if len(shown) == 1 else None


def _passes_for_standard(column: Written) -> bool:
    """Whether a column would be taken for plain numbers if it were left as it is, as 1.200 would."""
    return column.notation is NUMBERS and not any("," in cell for cell in column.cells)


class _Conventions:
    """Settles a table's ambiguous columns: by the user's option, or else by its other columns."""

    def __init__(self, table: Table, names: Sequence[str]) -> None:
        self._table = table
        self._names = names
        self._shown: dict[Notation, str | None] = {}

    def of(self, column: Written) -> str | None:
        plan = self._table.plan
        notation = column.notation
        if given := getattr(plan.options, notation.option):
            return str(given)
        may_have_decimal_commas = plan.separator in ("semicolon", "tab")
        if _passes_for_standard(column) and not may_have_decimal_commas:
            return POINT
        if notation is NUMBERS and not plan.separator:  # typed numbers show nothing of how the others were written
            return None
        if notation not in self._shown:
            self._shown[notation] = _shown_by_table(self._table, self._names, notation)
        if _passes_for_standard(column) and plan.separator == "tab":  # where 1,2 may as well be a list
            return None if self._shown[notation] == COMMA else POINT
        return self._shown[notation]


def _ask(table: Table, name: str, column: Written, draft: Draft) -> None:
    """A rule that tests the column asks in its turn. Features, and numbers that would seem plain to it, cannot wait."""
    notation = column.notation
    cell = column.ambiguous[0]
    row = table.rows[column.cells.index(cell)]
    question = f"in {name}, {notation.question(cell)}"
    advice = f"the {notation.control.lower()} to {' or '.join(notation.conventions)}"
    if table.plan.use_of(name) is Use.NUMBER or _passes_for_standard(column):
        raise Question(f"{question} Set {advice}", notation.option, table.file, row)
    flag = notation.option.replace("_", "-")
    draft.note(f"{question} If a rule is to test it, set {advice} (--{flag})", f"{table.file}, row {row}")


def _needs_standard_form(table: Table, name: str, column: Written) -> bool:
    """Rules read a cell by value as it stands, unless it has two values. So other cells stay as the user wrote them.

    So do those like 10.11.12, which may be no dates at all, until the user gives their order.
    """
    if table.plan.use_of(name) is Use.NUMBER or getattr(table.plan.options, column.notation.option):
        return True
    may_be_versions = column.notation is DATES and all(_THREE_PAIRS.fullmatch(cell) for cell in column.two_valued)
    return bool(column.two_valued) and not may_be_versions


def standard_columns(table: Table, names: Sequence[str], draft: Draft) -> dict[str, list[str]]:
    """These columns' cells. The plan says what was rewritten, and which conventions the user can choose."""
    plan = table.plan
    conventions = _Conventions(table, names)
    columns = {name: table.columns[name] for name in names}
    rewritten = []
    for name, cells in columns.items():
        if _is_standard(cells) or not (column := _written(cells)):
            continue
        if not _needs_standard_form(table, name, column):
            continue
        convention = conventions.of(column) if column.ambiguous else None
        if column.ambiguous:
            plan.conventions[column.notation.option] = convention or ""
        if column.ambiguous and not convention:
            _ask(table, name, column, draft)
            continue
        columns[name] = column.standard(convention)
        changes = [(old, new) for old, new in zip(cells, columns[name], strict=True) if old != new]
        if changes:
            old, new = max(changes, key=lambda change: len(change[0]))
            rewritten.append(f"{old} as {new} in {name}")
    if rewritten:
        plan.details["values read"] = ", ".join(rewritten[:5])
    return columns
