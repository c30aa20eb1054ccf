"""JSON Lines, or a JSON list of objects: each object is a row. Some programs nest theirs, and these are flattened."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from workbench.errors import DataError
from workbench.files.draft import Draft
from workbench.files.plan import Plan, Use
from workbench.files.sources import Source
from workbench.files.tables.cells import cell_text
from workbench.files.tables.guessing import MARK_PREFIX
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


def _openalex(work: dict[str, Any]) -> dict[str, Any]:
    """In the columns of OpenAlex's CSV. The API gives an abstract as the positions of each word."""
    positions = work.pop("abstract_inverted_index", None) or {}
    words = sorted((at, word) for word, places in positions.items() for at in places)
    columns: dict[str, list[str]] = {"abstract": [" ".join(word for _, word in words)], "referenced_works": []}
    for key, value in work.items():
        for name, cell in _dotted(value, key):
            columns.setdefault(name, []).append(cell)
    return {name: "|".join(filter(None, cells)) for name, cells in columns.items()}


def _label_studio(task: dict[str, Any]) -> list[dict[str, Any]]:
    """A row for each annotation that was not cancelled, as in its CSV. One that is marked as the truth stands alone."""
    given = [annotation for annotation in task.get("annotations") or () if not annotation.get("was_cancelled")]
    annotations = [annotation for annotation in given if annotation.get("ground_truth")] or given or [{}]
    rows = []
    for number, annotation in enumerate(annotations):
        values = [result.get("value", {}) for result in annotation.get("result", ())]
        labels = [choice for value in values for choice in value.get("choices", ())]
        labels += ["/".join(path) for value in values for path in value.get("taxonomy", ())]
        rows.append({"id": task.get("id"), **task.get("data", {}), "labels": labels, "annotation_id": number})
    return rows


def _is_prodigy(row: dict[str, Any]) -> bool:
    return "_input_hash" in row and "answer" in row


def _prodigy_chosen(task: dict[str, Any]) -> list[str]:
    labels = task.get("accept") or ([task["label"]] if "label" in task else [])
    return list(map(cell_text, labels)) if task.get("answer") == "accept" else []


def _prodigy_refused(task: dict[str, Any], classes: Iterable[str]) -> list[str]:
    """A rejected label; or the options that an accepted choice leaves out, which are all `classes` if it lists none."""
    if "accept" not in task:
        return [cell_text(task["label"])] if "label" in task and task.get("answer") == "reject" else []
    options = [cell_text(option["id"]) for option in task.get("options", ())] or classes
    return [name for name in options if name not in _prodigy_chosen(task)] if task.get("answer") == "accept" else []


def _prodigy_id(task: dict[str, Any]) -> str:
    """The hash of the input is the same in every task on one text."""
    return cell_text(task.get("_input_hash", task.get("text")))


def _prodigy_marks(task: dict[str, Any], classes: Iterable[str], asked: set[str]) -> dict[str, int]:
    """As in a list of labels, accepting one class rules out the others, unless the text was `asked` about those too."""
    chosen = _prodigy_chosen(task)
    is_akin = {name for name in classes for own in chosen if own.startswith(f"{name}/") or name.startswith(f"{own}/")}
    ruled_out = [name for name in classes if chosen and name not in asked | is_akin]
    marks = dict.fromkeys((*ruled_out, *_prodigy_refused(task, classes)), 0) | dict.fromkeys(chosen, 1)
    return {MARK_PREFIX + name: mark for name, mark in marks.items()}


def _prodigy(tasks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A list of labels cannot say "not this class", so a file with such answers gets a column for each class."""
    asked: dict[str, set[str]] = defaultdict(set)
    for task in tasks:
        asked[_prodigy_id(task)].update(_prodigy_chosen(task), _prodigy_refused(task, ()))
    classes = sorted(set().union(*asked.values()))
    says_only_no = any(_prodigy_refused(task, classes) and not _prodigy_chosen(task) for task in tasks)
    rows = []
    for task in tasks:
        annotator = task.get("_annotator_id") or task.get("_session_id")
        row = {"id": _prodigy_id(task), "text": task.get("text"), "annotation_id": annotator}
        if says_only_no:
            row |= _prodigy_marks(task, classes, asked[_prodigy_id(task)])
        else:
            is_a_choice = "accept" in task  # a yes to one class is no vote against another
            row |= {"labels": _prodigy_chosen(task), "annotation_id": annotator if is_a_choice else None}
        rows.append(row)
    return rows


def _is_label_studio(row: dict[str, Any]) -> bool:
    return isinstance(row.get("annotations"), list) and isinstance(row.get("data"), dict)


def _is_openalex(row: dict[str, Any]) -> bool:
    return "openalex.org/W" in str(row.get("id")) or "abstract_inverted_index" in row or "referenced_works" in row


def _table(plan: Plan, objects: list[tuple[int, dict[str, Any]]]) -> Table:
    """With nested rows made flat."""
    if any(_is_prodigy(row) for _, row in objects):
        numbers, tasks = zip(*objects, strict=True)
        flat = list(zip(numbers, _prodigy(list(tasks)), strict=True))
    elif any(_is_label_studio(row) for _, row in objects):
        flat = [(number, row) for number, task in objects for row in _label_studio(task)]
    else:
        return Table.from_objects(
            plan, [(number, _openalex(row) if _is_openalex(row) else row) for number, row in objects]
        )
    table = Table.from_objects(plan, flat)
    table.stated[Use.IGNORED] = ["annotation_id"]
    return table


def read(source: Source, draft: Draft) -> None:
    plan = draft.plan(source.name, FORMAT)
    objects = _objects(source)
    for number, row in objects:
        if not isinstance(row, dict):
            raise DataError('each row must be an object, such as {"id": "1", "title": "…"}', source.name, number)
    with source.parsing(FORMAT):
        draft.tables.append(_table(plan, objects))
