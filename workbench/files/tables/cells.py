"""The ways in which people write values, lists and labels in a cell."""

import ast
import json
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

import numpy as np
import pandas as pd

from workbench.corpus.notation import DATES, NUMBERS, Written
from workbench.files.plan import NO_SEPARATOR, SEPARATORS

MARKS = {"1": 1, "1.0": 1, "true": 1, "yes": 1, "0": -1, "0.0": -1, "false": -1, "no": -1, "": 0}
_PLAIN_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_WITHIN_A_DOI = re.compile(r"(?i)(?<=\.0\.CO);(?=2)")
_HIDDEN_SEMICOLON = "\ufdd0"  # which Unicode keeps out of text
_ESCAPED = re.compile(r"'+[=+\-@\t\r]")
_ITEM_NAMES = ("uri", "id", "label", "name")
_UNPARSED = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)


def cell_text(value: object) -> str:
    """A typed value from a spreadsheet, JSON, Parquet or a DataFrame as the text that a CSV would hold."""
    if type(value) is str and value.isascii():  # by far the commonest
        return value
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if value is None or value is pd.NA or value is pd.NaT or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, list | tuple | dict):
        value = json.dumps(value, ensure_ascii=False, default=cell_text, skipkeys=True)
    return str(value).encode(errors="replace").decode()


def tidy(cell: str) -> str:
    """Without outer spaces, or the apostrophe that keeps a spreadsheet from taking text for a formula."""
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and _ESCAPED.match(cell) else cell


def _literal(cell: str) -> object:
    """The JSON or Python value that a cell spells, or None."""
    with suppress(*_UNPARSED):
        return json.loads(cell, parse_float=str)
    lacks_commas = re.search(r"""['"]\s+['"]""", cell)  # as NumPy prints an array; Python would join the strings
    if "\\" not in cell and not lacks_commas:
        with suppress(*_UNPARSED):
            return ast.literal_eval(cell)
    return None


def _item_name(item: object) -> str:
    if isinstance(item, dict):
        item = next((item[key] for key in _ITEM_NAMES if key in item), item)
    return cell_text(item)


def _bracketed(cell: str) -> list[str]:
    """The items of a list in square brackets."""
    if isinstance(items := _literal(cell), list):
        return [_item_name(item) for item in items]
    quoted = [single or double for single, double in re.findall(r"""'([^']*)'|"([^"]*)\"""", cell)]
    return quoted or re.split(r"[,;]|(?<=[0-9.])\s+(?=[0-9])", cell[1:-1])


def _braced(cell: str) -> list[str] | None:
    """The items of {"A": 1, "B": 0}, or of Label Studio's {"choices": ["A"]}."""
    value = _literal(cell)
    if not isinstance(value, dict):
        return None
    if isinstance(value.get("choices"), list):
        return [cell_text(choice) for choice in value["choices"]]
    marks = {cell_text(name): MARKS.get(cell_text(mark).casefold()) for name, mark in value.items()}
    return None if None in marks.values() else [name for name, mark in marks.items() if mark == 1]


def split_cell(cell: str, separator: str) -> list[str]:
    """The items of a list in a cell. `separator` is any text, a name in `SEPARATORS`, or `NO_SEPARATOR`."""
    if cell.startswith("[") and cell.endswith("]"):
        items = _bracketed(cell)
    elif cell.startswith("{") and (chosen := _braced(cell)) is not None:
        items = chosen
    elif "\n" in cell:
        items = [item for line in cell.split("\n") for item in split_cell(line.strip(), separator)]
    elif re.fullmatch(r"(<\w+:[^<>\s]+>[\s,;|]*)+", cell):
        items = re.findall(r"<([^<>]+)>", cell)
    elif separator == "space":
        items = re.sub(r"\s*/\s*", "/", cell).split()
    elif separator == NO_SEPARATOR:
        items = [cell]
    else:
        items = cell.split(SEPARATORS.get(separator, separator))
    return [item.strip() for item in items if item.strip()]


def id_separator(cells: Sequence[str]) -> str:
    """What separates a list of ids."""
    joined = _WITHIN_A_DOI.sub("", "\n".join(cells))
    return next((name for name in ("semicolon", "bar", "comma") if SEPARATORS[name] in joined), "space")


def split_ids(cell: str, separator: str) -> list[str]:
    """The ids in a list. An older DOI may end as in 2.0.CO;2, and stays whole."""
    items = split_cell(_WITHIN_A_DOI.sub(_HIDDEN_SEMICOLON, cell), separator)
    return [item.replace(_HIDDEN_SEMICOLON, ";") for item in items]


def holds_numbers(cells: Sequence[str]) -> bool:
    """Whether a column holds numbers, and nothing else but blanks and placeholders."""
    is_plain = len(cells) > 0 and all(map(_PLAIN_NUMBER.fullmatch, cells))  # a quick test, for thousands of columns
    return is_plain or (NUMBERS.fills(cells) and not non_numbers(cells))


def non_numbers(cells: Sequence[str]) -> list[str]:
    """The distinct cells that hold neither a number nor a placeholder."""
    return Written([cell for cell in dict.fromkeys(cells) if not is_plain_number(cell)], NUMBERS).others


def is_plain_number(cell: str) -> bool:
    return _PLAIN_NUMBER.fullmatch(cell) is not None


def is_marks(cells: Sequence[str]) -> bool:
    """Whether a column holds only yes, no or nothing."""
    return any(cells) and all(cell.casefold() in MARKS for cell in cells)


def is_prose(cells: Sequence[str]) -> bool:
    """Whether the cells average more than three words, and are no dates."""
    filled = [cell for cell in cells[:500] if cell]
    has_words = sum(cell.count(" ") + (not cell.isascii()) for cell in filled) > 2 * len(filled)
    return has_words and not DATES.fills(filled)
