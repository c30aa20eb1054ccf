"""The JSON exports of Label Studio and Prodigy, as flat rows with one annotator's answer in each."""

from collections import defaultdict
from collections.abc import Iterable

from workbench.arrays import JsonObject
from workbench.files.tables.cells import cell_text
from workbench.files.tables.guessing import MARK_PREFIX

ANNOTATOR = "annotation_id"


def _label_studio(task: JsonObject) -> list[JsonObject]:
    """A row for each annotation that was not cancelled, as in its CSV. One that is marked as the truth stands alone."""
    given = [annotation for annotation in task.get("annotations") or () if not annotation.get("was_cancelled")]
    annotations = [annotation for annotation in given if annotation.get("ground_truth")] or given or [{}]
    rows = []
    for number, annotation in enumerate(annotations):
        values = [result.get("value", {}) for result in annotation.get("result", ())]
        labels = [choice for value in values for choice in value.get("choices", ())]
        labels += ["/".join(path) for value in values for path in value.get("taxonomy", ())]
        rows.append({"id": task.get("id"), **task.get("data", {}), "labels": labels, ANNOTATOR: number})
    return rows


def _is_prodigy(row: JsonObject) -> bool:
    return "_input_hash" in row and "answer" in row


def _prodigy_chosen(task: JsonObject) -> list[str]:
    labels = task.get("accept") or ([task["label"]] if "label" in task else [])
    return list(map(cell_text, labels)) if task.get("answer") == "accept" else []


def _prodigy_refused(task: JsonObject, classes: Iterable[str]) -> list[str]:
    """A rejected label; or the options that an accepted choice leaves out, which are all `classes` if it lists none."""
    if "accept" not in task:
        return [cell_text(task["label"])] if "label" in task and task.get("answer") == "reject" else []
    options = [cell_text(option["id"]) for option in task.get("options", ())] or classes
    return [name for name in options if name not in _prodigy_chosen(task)] if task.get("answer") == "accept" else []


def _prodigy_id(task: JsonObject) -> str:
    """The hash of the input is the same in every task on one text."""
    return cell_text(task.get("_input_hash", task.get("text")))


def _prodigy_marks(task: JsonObject, classes: Iterable[str], asked: set[str]) -> dict[str, int]:
    """As in a list of labels, accepting one class rules out the others, unless the text was `asked` about those too."""
    chosen = _prodigy_chosen(task)
    relatives = {name for name in classes for own in chosen if own.startswith(f"{name}/") or name.startswith(f"{own}/")}
    ruled_out = [name for name in classes if chosen and name not in asked | relatives]
    marks = dict.fromkeys((*ruled_out, *_prodigy_refused(task, classes)), 0) | dict.fromkeys(chosen, 1)
    return {MARK_PREFIX + name: mark for name, mark in marks.items()}


def _prodigy(tasks: list[JsonObject]) -> list[JsonObject]:
    """A list of labels cannot say "not this class", so a file with such answers gets a column for each class."""
    asked: dict[str, set[str]] = defaultdict(set)
    for task in tasks:
        asked[_prodigy_id(task)].update(_prodigy_chosen(task), _prodigy_refused(task, ()))
    classes = sorted(set().union(*asked.values()))
    says_only_no = any(_prodigy_refused(task, classes) and not _prodigy_chosen(task) for task in tasks)
    rows = []
    for task in tasks:
        annotator = task.get("_annotator_id") or task.get("_session_id")
        row = {"id": _prodigy_id(task), "text": task.get("text"), ANNOTATOR: annotator}
        if says_only_no:
            row |= _prodigy_marks(task, classes, asked[_prodigy_id(task)])
        else:
            is_a_choice = "accept" in task  # a yes to one class is no vote against another
            row |= {"labels": _prodigy_chosen(task), ANNOTATOR: annotator if is_a_choice else None}
        rows.append(row)
    return rows


def _is_label_studio(row: JsonObject) -> bool:
    return isinstance(row.get("annotations"), list) and isinstance(row.get("data"), dict)


def answers_in(objects: list[tuple[int, JsonObject]]) -> list[tuple[int, JsonObject]]:
    """Each with the number of its row in the file. There are none unless one of these tools wrote the objects."""
    if any(_is_prodigy(task) for _, task in objects):
        numbers, tasks = zip(*objects, strict=True)
        return list(zip(numbers, _prodigy(list(tasks)), strict=True))
    if any(_is_label_studio(task) for _, task in objects):
        return [(number, row) for number, task in objects for row in _label_studio(task)]
    return []
