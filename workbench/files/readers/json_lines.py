"""JSON Lines, or a JSON list of objects: each object is a row. Some programs nest theirs, and these are flattened."""

import json
import re
from collections.abc import Iterator
from typing import Any

from workbench.arrays import JsonObject
from workbench.errors import DataError
from workbench.files.draft import Draft
from workbench.files.plan import Plan, Use
from workbench.files.readers.annotation_tools import ANNOTATOR, answers_in
from workbench.files.sources import Source
from workbench.files.tables.cells import cell_text
from workbench.files.tables.table import Table

FORMAT = "JSON"
_ENVELOPES = ("results", "data", "items", "records", "documents")


def recognises(source: Source) -> bool:
    is_named_so = source.suffix in (".json", ".jsonl") and not source.incidental and bool(source.head)
    return is_named_so or re.match(r'(\[\s*)?\{\s*["}]', source.head) is not None


def parse_json(text: str, source: Source, first_row: int = 1) -> Any:
    """Decimals stay as written, so that an id such as 704.0010 keeps its zeros."""
    with source.parsing("JSON"):
        try:
            return json.loads(text, parse_float=str)
        except json.JSONDecodeError as error:
            cause = f"this is not JSON: {error.msg.lower()} (column {error.colno})"
            raise DataError(cause, source.name, first_row + error.lineno - 1) from None


def _page_of_rows(value: Any) -> list[Any] | None:
    """The rows within an API's answer, such as {"meta": …, "results": […]}."""
    if not isinstance(value, dict) or "id" in value:
        return None
    lists = (value[key] for key in _ENVELOPES if isinstance(value.get(key), list))
    return next((rows for rows in lists if all(isinstance(row, dict) for row in rows)), None)


def _objects(source: Source) -> list[tuple[int, Any]]:
    first_line = source.head.partition("\n")[0].rstrip()
    is_one_value = source.head.startswith("[") or re.fullmatch(r'\{(\s*"[^"]*"\s*:\s*[{\[])?', first_line)
    if is_one_value:
        value = parse_json(source.text(), source)
        is_metadata = source.incidental and isinstance(value, dict) and _page_of_rows(value) is None
        if is_metadata:
            return []
        values = list(enumerate(value if isinstance(value, list) else [value], 1))
    else:
        values = [(number, parse_json(line, source, number)) for number, line in source.lines()]
    if values and all(_page_of_rows(value) is not None for _, value in values):
        return list(enumerate((row for _, value in values for row in _page_of_rows(value) or ()), 1))
    return values


def _dotted(value: Any, name: str) -> Iterator[tuple[str, str]]:
    """Each plain value within `value`, under its path of keys."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _dotted(inner, f"{name}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from _dotted(inner, name)
    elif value is not None:
        yield name, cell_text(value)


def _openalex(work: JsonObject) -> JsonObject:
    """In the columns of OpenAlex's CSV. The API gives an abstract as the positions of each word."""
    positions = work.pop("abstract_inverted_index", None) or {}
    words = sorted((at, word) for word, places in positions.items() for at in places)
    columns: dict[str, list[str]] = {"abstract": [" ".join(word for _, word in words)], "referenced_works": []}
    for key, value in work.items():
        for name, cell in _dotted(value, key):
            columns.setdefault(name, []).append(cell)
    return {name: "|".join(filter(None, cells)) for name, cells in columns.items()}


def _is_openalex(row: JsonObject) -> bool:
    return "openalex.org/W" in str(row.get("id")) or "abstract_inverted_index" in row or "referenced_works" in row


def _table(plan: Plan, objects: list[tuple[int, JsonObject]]) -> Table:
    """With nested rows made flat."""
    if answers := answers_in(objects):
        table = Table.from_objects(plan, answers)
        table.stated[Use.IGNORED] = [ANNOTATOR]
        return table
    return Table.from_objects(plan, [(number, _openalex(row) if _is_openalex(row) else row) for number, row in objects])


def read(source: Source, draft: Draft) -> None:
    plan = draft.plan(source.name, FORMAT)
    objects = _objects(source)
    for number, row in objects:
        if not isinstance(row, dict):
            raise DataError('each row must be an object, such as {"id": "1", "title": "…"}', source.name, number)
    with source.parsing(FORMAT):
        draft.tables.append(_table(plan, objects))
