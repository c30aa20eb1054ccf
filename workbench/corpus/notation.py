"""Numbers and dates as people write them, and their standard forms: 1200.75 and 2019-03-04.

A cell such as 1,234 or 04/03/2019 has a different value under each of two conventions. Other cells may show which holds.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import islice

POINT = "point"
COMMA = "comma"
DAY_FIRST = "day-first"
MONTH_FIRST = "month-first"
CURRENCIES = "$€£¥₹"

SHEET_ERRORS = frozenset({"#n/a", "#ref!", "#value!", "#name?", "#div/0!", "#num!", "#null!", "#spill!"})
PLACEHOLDERS = SHEET_ERRORS | {"n/a", "null", "nan", "<na>", "?", "-"}
_NO_VALUE = PLACEHOLDERS | {"", "na"}
_CELLS_TO_TELL_BY = 200


def _number_pattern(decimal_mark: str, thousands_mark: str) -> re.Pattern[str]:
    """Digits are grouped in threes or, as in India, in twos before the last three."""
    grouped = rf"[1-9][0-9]{{0,2}}(?P<gap>[{thousands_mark}'’ \xa0\u202f\u2009])(?:[0-9]{{3}}(?P=gap))*[0-9]{{3}}"
    indian = rf"[1-9][0-9]?(?:[{thousands_mark}][0-9]{{2}})+[{thousands_mark}][0-9]{{3}}"
    return re.compile(
        rf"(?P<sign>[-+−]?)(?:[{CURRENCIES}]\s?(?P<late_sign>[-−]?))?(?=[{decimal_mark}]?[0-9])"
        rf"(?P<whole>{grouped}|{indian}|[0-9]*)(?P<fraction>[{decimal_mark}][0-9]*)?"
        rf"(?:(?P<exponent>[eE][-+]?[0-9]+)|\s?(?P<unit>[{CURRENCIES}%]))?"
    )


_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－＋％", "0123456789.,-+%")
_NUMBERS = {POINT: _number_pattern(".", ","), COMMA: _number_pattern(",", ".")}


def _number(cell: str, decimal_mark: str) -> str | None:
    """A currency's sign is left out, and a percentage becomes a fraction, as a spreadsheet holds them."""
    number = _NUMBERS[decimal_mark].fullmatch(cell if cell.isascii() else cell.translate(_FULL_WIDTH))
    if not number:
        return None
    sign = (number["sign"] or number["late_sign"] or "").replace("−", "-")
    whole = number["whole"] if number["whole"].isdigit() else re.sub("[^0-9]", "", number["whole"])
    plain = sign + whole + (number["fraction"] or "").replace(",", ".") + (number["exponent"] or "")
    return f"{Decimal(plain).scaleb(-2):f}" if number["unit"] == "%" else plain


_TIME = re.compile(
    r"(?i)(?:T|,? +(?:at )?)(?P<hour>[0-9]{1,2})(?P<rest>:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?)"
    r" ?(?P<half>[ap]m)? ?(?P<zone>Z|UTC|GMT|[-+][0-9]{2}(?::?[0-9]{2})?)?$"
)
_ALL_DIGITS = re.compile(
    r"[0-9]{4}([-/.])[0-9]{1,2}\1[0-9]{1,2}"
    r"|[0-9]{1,2}([-/.]) ?[0-9]{1,2}\2 ?[0-9]{4}"
    r"|[0-9]{1,2}/[0-9]{1,2}/[0-9]{2}|[0-9]{2}\.[0-9]{2}\.[0-9]{2}"
)
_NAMES_A_MONTH = re.compile(r"(?i)(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)")
_FILLER = re.compile(r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=[0-9])(st|nd|rd|th)\b|\bof\b|(?<=\bsep)t\b")
_DIGIT_FORMATS = {DAY_FIRST: ("%Y %m %d", "%d %m %Y", "%d %m %y"), MONTH_FIRST: ("%Y %m %d", "%m %d %Y", "%m %d %y")}
_NAME_FORMATS = tuple(
    form.replace("%b", month)
    for form in ("%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y", "%b %Y", "%Y %b")
    for month in ("%b", "%B")
)
_LONGEST_DATE = 60
_LAST_SHORT_YEAR = 2049  # so 55 is 1955


@lru_cache(maxsize=2**16)
def _day(text: str, order: str) -> str | None:
    """As year-month-day, or as year-month if it names no day."""
    if _ALL_DIGITS.fullmatch(text):
        formats: Sequence[str] = _DIGIT_FORMATS[order]
    elif _NAMES_A_MONTH.search(text):
        formats = _NAME_FORMATS
    else:
        return None
    parts = " ".join(re.findall(r"[0-9]+|[^\W\d]+", _FILLER.sub("", text)))
    for form in formats:
        with suppress(ValueError):
            day = datetime.strptime(parts, form).date()
            if "%y" in form and day.year > _LAST_SHORT_YEAR:
                day = day.replace(year=day.year - 100)
            return day.isoformat() if "%d" in form else day.isoformat().removesuffix("-01")
    return None


def _date(cell: str, order: str) -> str | None:
    """A time follows on the 24-hour clock, in the zone in which it was written."""
    if len(cell) > _LONGEST_DATE:
        return None
    time = _TIME.search(cell)
    day = _day(cell[: time.start()] if time else cell, order)
    if not (day and time):
        return day
    hour = int(time["hour"])
    if time["half"]:
        hour = hour % 12 + (12 if time["half"].lower() == "pm" else 0)
    joint = "T" if time[0].startswith("T") else " "
    return f"{day}{joint}{hour:02}{time['rest']}{time['zone'] or ''}"


_SERIAL_ZERO = date(1899, 12, 30)


def counted_date(cell: str) -> str | None:
    """The date that a number stands for: 20190304, or a spreadsheet's count of days such as 43528."""
    if serial := re.fullmatch(r"([1-7][0-9]{4})(\.[0-9]*)?", cell):
        return (_SERIAL_ZERO + timedelta(days=int(serial[1]))).isoformat()
    digits = re.fullmatch(r"([12][0-9]{3})([0-9]{2})([0-9]{2})", cell)
    return _day("-".join(digits.groups()), DAY_FIRST) if digits else None


@dataclass(frozen=True)
class Notation:
    """One kind of value. `standard` gives a cell's standard form under one of the `conventions`, or None.

    `option` is the option of the import plan that chooses between them, and `control` is its name in the app.
    """

    name: str
    standard: Callable[[str, str], str | None]
    conventions: tuple[str, str]
    option: str
    control: str

    def values(self, cell: str) -> dict[str, str]:
        """The standard form of a cell under each convention that it fits."""
        return {convention: value for convention in self.conventions if (value := self.standard(cell, convention))}

    def fills(self, cells: Iterable[str]) -> bool:
        """Whether most of a column's first values are of this kind."""
        filled = Counter(islice((cell for cell in cells if cell.casefold() not in _NO_VALUE), _CELLS_TO_TELL_BY))
        return 2 * sum(count for cell, count in filled.items() if self._fits(cell)) > filled.total()

    def _fits(self, cell: str) -> bool:
        return any(self.standard(cell, convention) for convention in self.conventions)

    def question(self, cell: str) -> str:
        return f"is {cell} {' or '.join(self.values(cell).values())}?"


NUMBERS = Notation("numbers", _number, (POINT, COMMA), "decimal_mark", "Decimal mark")
DATES = Notation("dates", _date, (DAY_FIRST, MONTH_FIRST), "date_order", "Date order")


@dataclass(frozen=True, eq=False)
class Written:
    """A column's cells, taken as values in one notation."""

    cells: Sequence[str]
    notation: Notation

    @cached_property
    def _values(self) -> dict[str, dict[str, str]]:
        return {cell: self.notation.values(cell) for cell in dict.fromkeys(self.cells)}

    @cached_property
    def shown(self) -> set[str]:
        """Each convention that is the only one to fit some cell."""
        return {next(iter(values)) for values in self._values.values() if len(values) == 1}

    @cached_property
    def two_valued(self) -> list[str]:
        return [cell for cell, values in self._values.items() if len(set(values.values())) > 1]

    @property
    def ambiguous(self) -> list[str]:
        """The cells with two values, unless the others show one convention."""
        return [] if len(self.shown) == 1 else self.two_valued

    @property
    def others(self) -> list[str]:
        """The cells that hold something else, other than a placeholder."""
        return [cell for cell, values in self._values.items() if not values and cell.casefold() not in _NO_VALUE]

    def standard(self, convention: str | None = None) -> list[str]:
        """The cells, with each value in its standard form. `convention` settles those that are `ambiguous`."""
        chosen = next(iter(self.shown)) if len(self.shown) == 1 else convention or ""
        forms = {cell: values.get(chosen) or next(iter(values.values()), cell) for cell, values in self._values.items()}
        return [forms[cell] for cell in self.cells]

    def standard_if_sure(self) -> list[str]:
        """The same, but a cell that is `ambiguous` stays as it is."""
        return list(self.cells) if self.ambiguous else self.standard()
