"""Documents grouped by the values of a column or, if it holds dates, by periods."""

import re
from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from workbench.arrays import Array
from workbench.corpus.documents import Documents
from workbench.corpus.domains import natural_order
from workbench.corpus.notation import DATES, Written
from workbench.errors import SettingError, unknown

_MOST_PERIODS = 40
_DATE = re.compile(r"[12][0-9]{3}(-[01][0-9](-[0-9]{2}.*)?)?")  # in its standard form, or a year


class Period(StrEnum):
    DAY = auto()
    MONTH = auto()
    YEAR = auto()


_LENGTHS = {Period.DAY: len("2019-03-04"), Period.MONTH: len("2019-03"), Period.YEAR: len("2019")}


def _in_periods(dates: list[str], period: Period) -> list[str]:
    return [cell[: _LENGTHS[period]] if _DATE.fullmatch(cell) else cell for cell in dates]


@dataclass(frozen=True, eq=False)
class Grouping:
    """The `rows` of each group, in the natural order of their values.

    If these are times, they go by one `period` among the `periods` that they are precise enough for.
    """

    column: str
    rows: dict[str, Array]
    period: Period | None
    periods: list[Period]

    @staticmethod
    def of(documents: Documents, column: str, period: Period | None = None) -> "Grouping":
        """By default, dates are grouped by the shortest period that gives few enough groups to draw."""
        cells = documents.cells(column) if isinstance(column, str) else None
        if cells is None:
            raise SettingError(unknown("column", str(column), documents.columns))
        values = Written(cells, DATES).standard_if_sure() if DATES.fills(cells) else list(cells)
        lengths = [len(value) for value in values if _DATE.fullmatch(value)]
        are_times = 2 * len(lengths) > sum(map(bool, values))
        periods = [own for own in Period if are_times and _LENGTHS[own] <= max(lengths)]
        if period not in periods:
            few_enough = (own for own in periods if len(set(_in_periods(values, own))) <= _MOST_PERIODS)
            period = next(few_enough, Period.YEAR) if periods else None
        values = _in_periods(values, period) if period else values
        rows = defaultdict(list)
        for row, value in enumerate(values):
            rows[value].append(row)
        return Grouping(
            column, {value: np.array(rows[value]) for value in sorted(rows, key=natural_order)}, period, periods
        )
