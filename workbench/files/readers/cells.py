"""The ways in which people write values, lists and labels in a cell."""

import ast
import json
import math
import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime

import numpy as np
import pandas as pd

from workbench.errors import DataError
from workbench.files.draft import SEPARATORS

MARKS = {"1": 1, "1.0": 1, "true": 1, "yes": 1, "0": -1, "0.0": -1, "false": -1, "no": -1, "": 0}
NO_LABEL = frozenset({"n/a", "#n/a", "null", "nan", "?", "-"})
_ESCAPED = re.compile(r"'+[=+\-@\t\r]")


def cell_text(value: object) -> str:
    """A typed value from a spreadsheet, JSON or Parquet as the text that a CSV would hold."""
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
        return json.dumps(value, ensure_ascii=False, default=cell_text)
    return str(value).encode(errors="replace").decode()


def tidy(cell: str) -> str:
    """Without outer spaces, or the apostrophe that keeps a spreadsheet from taking text for a formula."""
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and _ESCAPED.match(cell) else cell


def _bracketed(cell: str) -> list[str]:
    """The items of a JSON or Python list. An item that is an object gives its uri, id, label or name."""
    for parse in (lambda text: json.loads(text, parse_float=str), ast.literal_eval):
        try:
            items = parse(cell) if "\\" not in cell or parse is not ast.literal_eval else None
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        if isinstance(items, list) and not re.search(r"""['"]\s+['"]""", cell):
            keys = ("uri", "id", "label", "name")
            return [cell_text(next((i[k] for k in keys if k in i), i) if isinstance(i, dict) else i) for i in items]
    return [a or b for a, b in re.findall(r"""'([^']*)'|"([^"]*)\"""", cell)] or re.split(
        r"[,;]|(?<=[0-9.])\s+(?=[0-9])", cell[1:-1]
    )


def split_cell(cell: str, separator: str) -> list[str]:
    """The items of a list in a cell. `separator` names one of `SEPARATORS`, or is `none`."""
    if cell.startswith("[") and cell.endswith("]"):
        items = _bracketed(cell)
    elif (
        cell.startswith('{"')
        and (flags := re.findall(r'"([^"]+)":\s*"?(\w+)', cell))
        and all(flag in MARKS for _, flag in flags)
    ):
        items = [name for name, flag in flags if MARKS[flag] > 0]
    elif "\n" in cell:
        items = [item for line in cell.split("\n") for item in split_cell(line.strip(), separator)]
    elif re.fullmatch(r"(<\w+:[^<>\s]+>[\s,;|]*)+", cell):
        items = re.findall(r"<([^<>]+)>", cell)
    elif separator == "space":
        items = re.sub(r"\s*/\s*", "/", cell).split()
    else:
        items = cell.split(SEPARATORS[separator]) if separator in SEPARATORS else [cell]
    return [item.strip() for item in items if item.strip()]


def id_separator(cells: Sequence[str]) -> str:
    """What separates a list of ids."""
    return next(
        (name for name in ("semicolon", "bar", "comma") if any(SEPARATORS[name] in cell for cell in cells)), "space"
    )


def label_separator(cells: Sequence[str], rows: Sequence[int], file: str) -> str:
    """What separates labels. Commas and spaces also occur within names, so they need evidence that the pieces are labels."""
    distinct = {
        cell.casefold(): row for cell, row in zip(cells[::-1], rows[::-1], strict=True) if cell and cell[0] not in "[<{"
    }
    for name in ("semicolon", "bar"):
        if any(SEPARATORS[name] in cell for cell in distinct):
            return name
    for name in ("comma", "space"):
        lists = {tuple(split_cell(cell, name)): (cell, row) for cell, row in distinct.items()}
        joined = [items for items in lists if len(items) > 1]
        uses = Counter(item for items in lists for item in set(items))
        alone = any((item,) in lists for items in joined for item in items)
        if name == "comma":
            likely = [items for items in joined if any(uses[item] > 1 for item in items)]
        else:
            likely = [
                items for items in joined if all((item,) in lists or re.search(r"\w[._:/-]+\w", item) for item in items)
            ]
        recombined = len(lists) > 1.5 * len(uses)
        tight = name == "comma" and not any(", " in cell for cell in distinct)  # within a name, a space follows a comma
        if joined and (
            (len(likely) > 0.6 * len(joined) and (alone or tight or name == "space")) or (recombined and alone)
        ):
            return name
        if len(likely) > 0.25 * len(joined) or recombined:
            row = lists[(likely or joined)[0]][1]
            question = (
                f"is “{cells[list(rows).index(row)]}” one label or several? Set the label separator to {name} or none"
            )
            raise DataError(f"{question} (--label-separator)", file, row)
    return "none"


def as_numbers(cells: list[str]) -> list[str] | None:
    """The cells with decimal points, if all that are filled hold numbers. 1,234 alone could be either, and is left."""
    filled = [cell for cell in cells if cell.casefold() not in ("", "na", "n/a", "nan", "null", "?", "-")]
    if not filled or not all(
        re.fullmatch(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]+)?", cell) for cell in filled
    ):
        return None
    commas = [cell for cell in filled if "," in cell]
    if commas and all(re.fullmatch(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}", cell) for cell in commas):
        return None
    return [cell.replace(",", ".") for cell in cells] if commas else cells
