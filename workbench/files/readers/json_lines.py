"""JSON Lines, or a JSON list of objects: each object is a row."""

import json
import re
from typing import Any

from workbench.errors import DataError
from workbench.files.draft import Draft
from workbench.files.readers.roles import read_tables
from workbench.files.readers.table import Table
from workbench.files.sources import Source

FORMAT = "JSON Lines"


def recognises(source: Source) -> bool:
    return re.match(r'(\[\s*)?\{\s*["}]', source.head) is not None


def parse_json(text: str, source: Source, first_row: int = 1) -> Any:
    """Decimals stay as written, so that an id such as 704.0010 keeps its zeros."""
    with source.parsing("JSON"):
        try:
            return json.loads(text, parse_float=str)
        except json.JSONDecodeError as error:
            raise DataError(
                f"this is not JSON: {error.msg.lower()} (column {error.colno})",
                source.name,
                first_row + error.lineno - 1,
            ) from None


def _table(source: Source) -> Table:
    if source.head.startswith("["):
        rows = list(enumerate(parse_json(source.text(), source), 1))
    else:
        rows = [(number, parse_json(line, source, number)) for number, line in source.lines()]
    for number, row in rows:
        if not isinstance(row, dict):
            raise DataError('each row must be an object, such as {"id": "1", "title": "…"}', source.name, number)
    with source.parsing("JSON"):
        return Table.from_objects(source.name, rows)


def read(sources: list[Source], draft: Draft) -> None:
    read_tables([(_table(source), draft.preview(source.name, FORMAT)) for source in sources], draft)
