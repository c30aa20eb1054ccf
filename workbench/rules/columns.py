"""A rule's test on columns, such as `x.year > 1995`: whether it compares numbers, dates or text, and the cells as such."""

import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from workbench.arrays import Array
from workbench.corpus.domains import Domain
from workbench.corpus.notation import DATES, NUMBERS, POINT, Notation, Written, counted_date
from workbench.errors import RuleError, unknown
from workbench.logic.syntax import Column, Compare, Name

_OPERATORS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_STANDARD_DATE = re.compile(r"[0-9]{4}(-[0-9]{2}(-[0-9]{2})?)?([ T][0-9]{2}:[0-9]{2}(:[0-9]{2})?|$)")
_MIDNIGHT = "0000-01-01 00:00:00"


def _settled(column: Column, cells: Sequence[str], notation: Notation) -> list[str]:
    """The cells in their standard form. One that could be either of two values is asked about."""
    written = Written(cells, notation)
    has_plain_numbers = notation is NUMBERS and not any("," in cell for cell in written.ambiguous)
    if written.ambiguous and not has_plain_numbers:
        flag = notation.option.replace("_", "-")
        choice = f"“{notation.control}” in the import plan (--{flag}) set to {' or '.join(notation.conventions)}"
        question = f"in {column.name.text}, {notation.question(written.ambiguous[0])}"
        raise RuleError(f"{question} Read the files again with {choice}", *column.name.at)
    return written.standard(POINT)


def _sortable(date: str) -> str:
    """A date in its standard form, without what would upset its order as text. Empty for anything else."""
    found = _STANDARD_DATE.match(date)
    return found[0].replace("T", " ") if found else ""


def _dates_named(text: str) -> set[str]:
    """What a quoted constant can be as a date. It may be a year or a month alone."""
    return {date for value in DATES.values(text).values() or [text] if (date := _sortable(value))}


@dataclass(frozen=True, eq=False)
class ColumnTest:
    """`domains` has the domain of each variable. An empty cell, or one of another kind, fails every test."""

    test: Compare
    domains: Mapping[str, Domain]

    @property
    def _columns(self) -> list[Column]:
        return [side for side in (self.test.left, self.test.right) if isinstance(side, Column)]

    @property
    def _is_ordering(self) -> bool:
        return self.test.operator not in ("=", "!=")

    def _cells(self, column: Column) -> Sequence[str]:
        domain = self.domains[column.variable.text]
        cells = domain.cells(column.name.text)
        if cells is None:
            raise RuleError(unknown("column", column.name.text, domain.columns), *column.name.at)
        return cells

    def _holds_dates(self, column: Column) -> bool:
        return DATES.fills(counted_date(cell) or cell for cell in self._cells(column))

    def _compares_dates(self) -> bool:
        right = self.test.right
        if isinstance(right, Column):
            return self._is_ordering and all(DATES.fills(self._cells(column)) for column in self._columns)
        if not isinstance(right, Name) or not (dates := _dates_named(right.text)):
            return False
        cells = self._cells(self._columns[0])
        if right.text.isdigit():  # a year only beside dates
            return DATES.fills(cells)
        if self._is_ordering:
            return True
        is_equal_as_text = len(dates) > 1 and right.text in cells
        return self._holds_dates(self._columns[0]) and not is_equal_as_text

    @cached_property
    def notation(self) -> Notation | None:
        """None if the test compares text."""
        right = self.test.right
        if isinstance(right, float):
            return NUMBERS
        if self._compares_dates():
            return DATES
        if isinstance(right, Column) and all(NUMBERS.fills(self._cells(column)) for column in self._columns):
            return NUMBERS
        return None

    def _numbers(self, column: Column) -> Array:
        cells = self._cells(column)
        if any("," in cell for cell in cells):
            return np.asarray(pd.to_numeric(np.array(_settled(column, cells, NUMBERS), object), errors="coerce"), float)
        return self.domains[column.variable.text].numbers(column.name.text)

    def _dates(self, column: Column) -> list[str]:
        """As exact as the constant is, so that any time of a day equals that day. A year alone is its first day."""
        cells = [counted_date(cell) or cell for cell in self._cells(column)]
        dates = [_sortable(cell) for cell in _settled(column, cells, DATES)]
        right = self.test.right
        length = len(self._date(right)) if isinstance(right, Name) else len(_MIDNIGHT)
        return [date and (date + _MIDNIGHT[len(date) :])[:length] for date in dates]

    @staticmethod
    def _date(constant: Name) -> str:
        date, *others = _dates_named(constant.text)
        if others:
            raise RuleError(f"{DATES.question(constant.text)} Write it in that form", *constant.at)
        return date

    def _values(self, column: Column) -> tuple[Array, Array]:
        """A value for each thing, and whether it has one."""
        if self.notation is NUMBERS:
            numbers = self._numbers(column)
            return numbers, ~np.isnan(numbers)
        if self.notation is DATES:
            texts = np.array(self._dates(column), object)
        else:
            texts = np.array([cell.strip().casefold() for cell in self._cells(column)], object)
        return texts, texts != ""

    def _constant(self, side: Name | float) -> str | float:
        if not isinstance(side, Name):
            return side
        if self.notation is DATES:
            return self._date(side)
        cells = set(self._cells(self._columns[0]))
        rewritten = [form for form in NUMBERS.values(side.text).values() if form in cells]  # as the reader does 1,200
        return (side.text if side.text in cells or not rewritten else rewritten[0]).casefold()

    def _check_kind(self, column: Column) -> None:
        cells = self._cells(column)
        _, has_value = self._values(column)
        if self.notation is NUMBERS and not has_value.any():
            example = 'dates, such as "2020-01-31"' if DATES.fills(cells) else '"text"'
            raise RuleError(f"{column.name.text} holds no numbers: compare it with quoted {example}", *column.name.at)
        is_mostly_read = 2 * has_value.sum() > sum(map(bool, cells))
        if self.notation is DATES and not (is_mostly_read or self._holds_dates(column)):
            cause = f"{column.name.text} holds no dates in a known form, such as 2020-01-31, 31/01/2020 or 31 Jan 2020"
            raise RuleError(cause, *column.name.at)

    def check(self) -> None:
        """Raises a RuleError for a column that is missing, holds no values of the right kind, or is ambiguous."""
        for column in self._columns:
            self._check_kind(column)

    def holds(self, bindings: Mapping[str, Array]) -> Array:
        """Whether the test holds in each row, where `bindings` has each variable's things: (rows,)."""
        present = np.array(True)
        sides: list[Array | str | float] = []
        for side in (self.test.left, self.test.right):
            if isinstance(side, Column):
                things = bindings[side.variable.text]
                values, has_value = self._values(side)
                present = present & has_value[things]
                sides.append(values[things])
            else:
                sides.append(self._constant(side))
        return np.asarray(_OPERATORS[self.test.operator](*sides) & present)

    @property
    def orders_text(self) -> bool:
        return self._is_ordering and self.notation is None

    def unfit_cells(self) -> list[str]:
        """The cells of the first column that are filled, and yet hold no value of the test's kind."""
        column = self._columns[0]
        _, has_value = self._values(column)
        return [cell for cell, is_fit in zip(self._cells(column), has_value, strict=True) if cell and not is_fit]
