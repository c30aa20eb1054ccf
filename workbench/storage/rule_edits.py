"""Edits to single rules. Each names its rule by an id that comes from the rule's text, never by its place."""

import hashlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from workbench.errors import RuleError, StorageError
from workbench.logic.rule import Rule
from workbench.logic.rulebook import Entry, Rulebook
from workbench.storage.edits import edit
from workbench.storage.project import Project
from workbench.storage.rule_merging import resolved
from workbench.storage.state import ProjectState


def rule_ids(book: Rulebook) -> list[str]:
    """An id for each entry. It changes with the entry's text, and with the number of entries that have the same."""
    totals = Counter(entry.source for entry in book.entries)
    seen: Counter[str] = Counter()
    ids = []
    for entry in book.entries:
        seen[entry.source] += 1
        digest = hashlib.sha256(entry.source.encode(errors="replace")).hexdigest()[:12]
        ids.append(f"{digest}-{seen[entry.source]}-{totals[entry.source]}")
    return ids


@lru_cache(maxsize=16)
def entries_by_id(text: str) -> Mapping[str, Entry]:
    book = Rulebook.read(text)
    return dict(zip(rule_ids(book), book.entries, strict=True))


def parsed(entry: Entry) -> Rule | None:
    """None for an entry with a mistake."""
    try:
        return entry.rule
    except RuleError:
        return None


def rules_in(book: Rulebook) -> list[Rule]:
    """Those that parse, whether on or off."""
    return [rule for entry in book.entries if (rule := parsed(entry))]


def with_free_names(rules: Sequence[Rule], book: Rulebook) -> list[Rule]:
    """Each rule under its own name or, if the book or an earlier one has that, a numbered one."""
    taken = {other.name for other in rules_in(book)}
    numbers: Counter[str] = Counter()
    named = []
    for rule in rules:
        name = rule.name
        while name and name in taken:
            numbers[rule.name] += 1
            name = f"{rule.name}_{numbers[rule.name] + 1}"
        taken.add(name)
        named.append(replace(rule, name=name))
    return named


def with_free_name(rule: Rule, book: Rulebook) -> Rule:
    return with_free_names([rule], book)[0]


def place_of(rule_id: str, book: Rulebook) -> int:
    ids = rule_ids(book)
    if rule_id not in ids:
        raise StorageError("this rule was changed or deleted meanwhile, perhaps in another tab, so nothing was done")
    return ids.index(rule_id)


def _edit_book(project: Project, about: str, change: Callable[[Rulebook], Rulebook]) -> Rulebook:
    def change_rules(old: ProjectState) -> ProjectState:
        book = Rulebook.read(old.rules)
        changed = change(book)
        return old if changed is book else replace(old, rules=changed.text)

    return Rulebook.read(edit(project, about, change_rules).rules)


def add_rules(project: Project, rules: Sequence[Rule], about: str, comment: str = "") -> str:
    """Adds each rule that is not there already, under whatever name. Returns the id of the last."""
    by_content = {replace(rule, name=""): rule for rule in rules}
    place = 0

    def change(book: Rulebook) -> Rulebook:
        nonlocal place
        present = [rule and replace(rule, name="") for rule in map(parsed, book.entries)]
        known = set(present)
        new = [content for content in by_content if content not in known]
        place = [*present, *new].index(replace(rules[-1], name=""))
        named = with_free_names([by_content[content] for content in new], book)
        return book.added(*named, comment=comment) if new else book

    book = _edit_book(project, about, change)
    return rule_ids(book)[place]


def change_rule(project: Project, rule_id: str, change: Callable[[Rule], Rule], about: str) -> str:
    """Returns the rule's new id. A rule that is replaced by its equal keeps its text as it was written."""
    place = 0

    def change_book(book: Rulebook) -> Rulebook:
        nonlocal place
        place = place_of(rule_id, book)
        old = book.entries[place].rule
        new = change(old)
        return book if new == old else book.replaced(place, new)

    book = _edit_book(project, about, change_book)
    return rule_ids(book)[place]


def duplicate_rule(project: Project, rule_id: str, about: str) -> str:
    """Returns the id of the copy, which has a name of its own."""
    place = 0

    def change(book: Rulebook) -> Rulebook:
        nonlocal place
        place = place_of(rule_id, book)
        return book.duplicated(place).replaced(place + 1, with_free_name(book.entries[place].rule, book))

    book = _edit_book(project, about, change)
    return rule_ids(book)[place + 1]


def delete_rule(project: Project, rule_id: str, about: str) -> None:
    _edit_book(project, about, lambda book: book.removed(place_of(rule_id, book)))


def resolve_conflict(project: Project, rule_id: str, take_other: bool) -> None:
    """Keeps the version of a rule that is in use, or takes the one that is in conflict with it."""
    _edit_book(project, "Chose between two versions", lambda book: resolved(book, place_of(rule_id, book), take_other))
