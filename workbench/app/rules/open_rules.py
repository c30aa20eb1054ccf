"""The rules as one tab knows them, and its edits to them."""

import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from workbench.app.session import Snapshot
from workbench.errors import StorageError
from workbench.logic.printing import rule_text
from workbench.logic.rule import Rule
from workbench.logic.rulebook import Rulebook
from workbench.storage.project import Project


def _new_id() -> str:
    return uuid.uuid4().hex[:12]


class OpenRules:
    """`text` is what this tab last showed or saved, and `ids` names each of its rules.

    Several edits can arrive before the page is drawn again. Each starts from `text`, so they apply in order, while a
    change made in another tab still raises a StorageError. Each names its rule by id, so it never reaches another one.
    """

    def __init__(self, project: Project) -> None:
        self.project = project
        self.text = ""
        self.ids: list[str] = []
        self._lock = threading.RLock()  # a tab's next run can start before its last one has stopped

    def follow(self, text: str) -> None:
        """Takes `text` as what the tab shows. If it is news, every rule gets a new id."""
        with self._lock:
            if text != self.text:
                self.ids = [_new_id() for _ in Rulebook.read(text).entries]
                self.text = text

    def rule(self, rule_id: str) -> Rule | None:
        """None if it has gone. Raises a RuleError if it does not parse."""
        with self._editing() as book:
            return book.entries[self.ids.index(rule_id)].rule if rule_id in self.ids else None

    def set_text(self, text: str) -> None:
        with self._editing():
            Rulebook.read(text)  # refuses a text with too many rules
            self.project.set_rules(text, self.text)
            self.follow(text)

    def undo(self) -> None:
        with self._editing():
            if earlier := self.project.read().undo:
                self.project.set_rules(earlier[-1], self.text, undoing=True)
                self.follow(earlier[-1])

    def add(self, rule: Rule, comment: str = "") -> str:
        """Adds the rule, unless exactly that rule is there already. Returns its id."""
        with self._editing() as book:
            source = rule_text(rule)
            for rule_id, entry in zip(self.ids, book.entries, strict=True):
                if entry.source.strip() == source:
                    return rule_id
            self._save(book.added(rule, comment), [*self.ids, _new_id()])
            return self.ids[-1]

    def replace(self, rule_id: str, rule: Rule) -> None:
        """A rule that is replaced by its equal keeps its text as it was written."""
        with self._editing() as book:
            if rule_id not in self.ids:
                raise StorageError("the rule was changed elsewhere, so this edit was not applied")
            if rule != self.rule(rule_id):
                self._save(book.replaced(self.ids.index(rule_id), rule), self.ids)

    def set_options(self, rule_id: str, **options: Any) -> None:
        with self._editing():
            if rule := self.rule(rule_id):
                self.replace(rule_id, rule.with_options(**options))

    def duplicate(self, rule_id: str) -> None:
        with self._editing() as book:
            if rule_id in self.ids:
                index = self.ids.index(rule_id)
                self._save(book.duplicated(index), [*self.ids[: index + 1], _new_id(), *self.ids[index + 1 :]])

    def delete(self, rule_id: str) -> None:
        with self._editing() as book:
            if rule_id in self.ids:
                self._save(book.removed(self.ids.index(rule_id)), [other for other in self.ids if other != rule_id])

    @contextmanager
    def _editing(self) -> Iterator[Rulebook]:
        with self._lock:
            yield Rulebook.read(self.text)

    def _save(self, book: Rulebook, ids: list[str]) -> None:
        self.project.set_rules(book.text, self.text)
        if len(ids) == len(book.entries):
            self.text = book.text
            self.ids = ids
        else:  # unevenly indented rules can join up when one between them goes
            self.follow(book.text)


def open_rules(snapshot: Snapshot) -> OpenRules:
    """This tab's rules, brought up to date for a page that is about to show those of `snapshot`."""
    rules: OpenRules | None = st.session_state.get("open rules")
    if rules is None or rules.project != snapshot.project:
        rules = OpenRules(snapshot.project)
        st.session_state["open rules"] = rules
    rules.follow(snapshot.state.rules)
    return rules
