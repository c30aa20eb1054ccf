"""Rules that the Studio suggested while it had labels to learn from.

An experiment draws its own splits, so it would test such a rule on the very labels that it was mined from. The project
knows one by its formula, and the comment above it follows it through edits and into a rule file.
"""

from dataclasses import replace

from workbench.logic.parser import parse_rule
from workbench.logic.rulebook import Rulebook
from workbench.storage.project import Project
from workbench.storage.rule_edits import parsed
from workbench.storage.state import ProjectState

_FROM_LABELS = "Suggested: "
_WITHOUT_LABELS = "Suggested without labels: "


def note_suggestion(project: Project, rule: str, reason: str) -> str:
    """Notes that a suggested rule is being accepted, and returns the comment to put above it."""
    if not project.view(project.read()).labelled.any():
        return f"{_WITHOUT_LABELS}{reason}."
    project.change(lambda old: replace(old, mined=tuple(dict.fromkeys((*old.mined, rule)))))
    return f"{_FROM_LABELS}{reason}."


def without_mined(state: ProjectState) -> tuple[str, int]:
    """The text of the other rules, and how many it leaves out."""
    book = Rulebook.read(state.rules)
    formulas = [parse_rule(rule).formula for rule in state.mined]
    kept = []
    for entry in book.entries:
        rule = parsed(entry) if formulas else None
        if _FROM_LABELS not in entry.comment and not (rule and rule.formula in formulas):
            kept.append(entry)
    left_out = len(book.entries) - len(kept)
    return Rulebook(tuple(kept), book.tail).text if left_out else state.rules, left_out
