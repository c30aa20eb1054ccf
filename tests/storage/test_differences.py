"""Differences between JSON values, and the history of edits that is made of them."""

import random

import msgspec
import pytest

from workbench.logic.syntax import Name
from workbench.rules.keywords import keyword_rule
from workbench.storage import edits, rule_edits
from workbench.storage.differences import Difference, difference, patched
from workbench.storage.project import STATE_FILE
from workbench.storage.workspace import Workspace


def value(rng, depth):
    match rng.randrange(4 if depth else 2):
        case 0:
            return rng.choice([None, 0, 2, 0.5, "", "é"])
        case 1:
            return "\n".join(rng.choices(["", "a line of some length", "another line\r"], k=rng.randrange(9)))
        case 2:
            return [value(rng, depth - 1) for _ in range(rng.randrange(9))]
    return {key: value(rng, depth - 1) for key in rng.sample("abc", rng.randrange(2, 4))}


def edited(rng, old):
    """Much of it stays, though perhaps in another place."""
    match old:
        case dict():
            return {key: edited(rng, own) if rng.random() < 0.6 else own for key, own in old.items()}
        case list():
            return [*old[rng.randrange(3) :], value(rng, 1), *old[: rng.randrange(3)]]
        case str():
            return "\n".join(map(str, edited(rng, old.split("\n"))))
    return value(rng, 2)


@pytest.mark.parametrize("seed", range(4))
def test_a_difference_makes_the_old_value_into_the_new_after_a_trip_through_json(seed):
    rng = random.Random(seed)
    for _ in range(200):
        old = value(rng, 3)
        new = edited(rng, old)
        sent = msgspec.json.decode(msgspec.json.encode(difference(old, new)), type=Difference)
        assert patched(old, sent) == new


def test_scattered_changes_to_a_long_list_take_room_only_for_themselves():
    old = [f"the item with the number {number}" for number in range(5_000)]
    new = [item for number, item in enumerate(old) if number % 1_000 != 7]
    new[2_500] = "changed"
    assert len(msgspec.json.encode(difference({"items": old}, {"items": new}))) < 300


def test_fifty_edits_among_thousands_of_rules_add_little_and_are_all_undone(tmp_path):
    project = Workspace(tmp_path).current()
    project.update(rules="".join(f'forall x: HasWord(x, "w{number}") -> Vision(x)\n' for number in range(2_000)))
    size = (project.folder / STATE_FILE).stat().st_size
    texts = []
    for number in range(edits.UNDO_DEPTH):
        texts.append(project.read().rules)
        if number % 10:
            rule_edits.delete_rule(project, list(rule_edits.entries_by_id(texts[-1]))[30 * number], "Deleted")
        else:
            rule_edits.add_rules(project, [keyword_rule(f"new{number}", Name("Vision"))], "Added")
    last = project.read()
    assert (project.folder / STATE_FILE).stat().st_size < size + 400 * edits.UNDO_DEPTH
    assert [state.rules for state in edits.earlier_states(last)] == texts[::-1]
    for _ in range(3):
        edits.undo(project, project.read().undo[-1].id)
    assert project.read().rules == texts[-3]
    for _ in range(3):
        edits.redo(project, project.read().redo[-1].id)
    assert project.read().rules == last.rules
