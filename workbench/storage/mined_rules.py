"""Rules that the Studio suggested while it had labels to learn from. A comment above each says so.

An experiment draws its own splits, so it would test such a rule on the very labels that it was mined from.
"""

from workbench.logic.rulebook import Entry, Rulebook

_FROM_LABELS = "Suggested: "
_WITHOUT_LABELS = "Suggested without labels: "


def suggestion_comment(reason: str, has_labels: bool) -> str:
    return f"{_FROM_LABELS if has_labels else _WITHOUT_LABELS}{reason}."


def _is_mined(entry: Entry) -> bool:
    return _FROM_LABELS in entry.comment


def count_mined(rules: str) -> int:
    return sum(map(_is_mined, Rulebook.read(rules).entries))


def without_mined(rules: str) -> str:
    book = Rulebook.read(rules)
    kept = tuple(entry for entry in book.entries if not _is_mined(entry))
    return rules if kept == book.entries else Rulebook(kept, book.tail).text
