"""Joins two edits that were made to the same rule text at the same time, rule by rule.

Where both changed one rule, one version stays in use and the other is kept above it as a comment, until the user chooses.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import product

from workbench.errors import RuleError
from workbench.logic.parser import LABEL
from workbench.logic.rulebook import Entry, Rulebook

_HEADING = "# Conflict: an edit that was made at the same time has this instead.\n"
_DELETION = "# Conflict: an edit that was made at the same time deletes this rule.\n"
_MOST_COMPARED = 10_000  # pairs of rules. Beyond that, rules count as deleted and added, which loses neither
_QUOTE = "#| "
_CONFLICT = re.compile(rf"(?m)^(?:{re.escape(_DELETION)}|{re.escape(_HEADING)}((?:{re.escape(_QUOTE)}.*\n)+))")
_NAME = re.compile(rf'\s*({LABEL}|"[^"]*")\s*:')


def other_version(entry: Entry) -> str | None:
    """The version of a rule that is in conflict with the one in use. It is empty for a deletion, and None if there is none."""
    found = _CONFLICT.search(entry.lead)
    if found is None:
        return None
    return "\n".join(line.removeprefix(_QUOTE) for line in (found[1] or "").splitlines())


def resolved(book: Rulebook, place: int, take_other: bool) -> Rulebook:
    """With one of the two versions of a rule, and without the note of their conflict."""
    entry = book.entries[place]
    other = other_version(entry)
    if other is None:
        return book
    chosen = Entry(_CONFLICT.sub("", entry.lead, count=1), (take_other and other) or entry.source, entry.line)
    book = replace(book, entries=(*book.entries[:place], chosen, *book.entries[place + 1 :]))
    return book.removed(place) if take_other and not other else book


def _in_conflict(entry: Entry, other: Entry | None) -> Entry:
    note = _HEADING + "".join(f"{_QUOTE}{line}\n" for line in other.source.split("\n")) if other else _DELETION
    return replace(entry, lead=entry.lead + note)


def _source(entry: Entry) -> str:
    return entry.source.strip()


def _name(entry: Entry) -> str | None:
    """Also of a rule with a mistake."""
    found = _NAME.match(entry.source)
    return found[1] if found else None


def _formula(entry: Entry) -> Hashable:
    with suppress(RuleError):
        return entry.rule.formula
    return None


def _unnamed_by_gap(book: Rulebook, matched: set[int]) -> dict[int, list[int]]:
    """The places of the unmatched rules that have no name, by the number of matched rules before them."""
    gaps = defaultdict(list)
    before = 0
    for place, entry in enumerate(book.entries):
        before += place in matched
        if place not in matched and _name(entry) is None:
            gaps[before].append(place)
    return gaps


def _most_alike(base: Rulebook, old_places: list[int], edited: Rulebook, places: list[int]) -> dict[int, int]:
    """From `places` to `old_places`, with the most similar rules paired first."""
    if len(old_places) * len(places) > _MOST_COMPARED:
        return {}

    def likeness(pair: tuple[int, int]) -> float:
        return SequenceMatcher(
            None, edited.entries[pair[0]].source.split(), base.entries[pair[1]].source.split()
        ).ratio()

    origins: dict[int, int] = {}
    for place, origin in sorted(product(places, old_places), key=likeness, reverse=True):
        if place not in origins and origin not in origins.values():
            origins[place] = origin
    return origins


def _origins(base: Rulebook, edited: Rulebook) -> dict[int, int]:
    """From each place in `edited` to the place in `base` of the rule that it is a version of. New rules have none."""
    origins: dict[int, int] = {}

    def match(old_keys: dict[int, Hashable], new_keys: dict[int, Hashable]) -> None:
        waiting = defaultdict(list)
        for place, key in old_keys.items():
            waiting[key].append(place)
        for place, key in new_keys.items():
            if key is not None and waiting[key]:
                origins[place] = waiting[key].pop(0)

    def unmatched(book: Rulebook, matched: set[int], key: Callable[[Entry], Hashable]) -> dict[int, Hashable]:
        return {place: key(entry) for place, entry in enumerate(book.entries) if place not in matched}

    for key in (_source, _name, _formula):
        match(unmatched(base, set(origins.values()), key), unmatched(edited, set(origins), key))
    old_gaps = _unnamed_by_gap(base, set(origins.values()))
    for gap, places in _unnamed_by_gap(edited, set(origins)).items():
        origins |= _most_alike(base, old_gaps[gap], edited, places)
    return origins


def _merged_comments(base: str, ours: str, theirs: str) -> str:
    if ours == base:
        return theirs
    known = {*base.splitlines(), *ours.splitlines()}
    return ours + "".join(f"{line}\n" for line in theirs.splitlines() if line not in known)


def _merged_entry(base: Entry, ours: Entry, theirs: Entry) -> Entry:
    entry = replace(ours, lead=_merged_comments(base.lead, ours.lead, theirs.lead))
    if _source(theirs) in (_source(base), _source(ours)):
        return entry
    if _source(ours) == _source(base):
        return replace(entry, source=theirs.source)
    return _in_conflict(entry, theirs)


def merged(base: str, ours: str, theirs: str) -> str:
    """The rules with both edits to `base`. In a conflict, our version is the one in use, unless it is a deletion."""
    if theirs in (base, ours):
        return ours
    old, our_book, their_book = map(Rulebook.read, (base, ours, theirs))
    our_origins = _origins(old, our_book)
    their_origins = _origins(old, their_book)
    their_versions = {origin: their_book.entries[place] for place, origin in their_origins.items()}
    old_lines = {"", *base.splitlines()}

    def deleted_by_the_other(entry: Entry, origin: int) -> list[Entry]:
        is_untouched = _source(entry) == _source(old.entries[origin]) and old_lines >= set(entry.lead.splitlines())
        return [] if is_untouched else [_in_conflict(entry, None)]

    entries = []
    for place, entry in enumerate(our_book.entries):
        origin = our_origins.get(place)
        if origin is None:
            entries.append(entry)
        elif origin in their_versions:
            entries.append(_merged_entry(old.entries[origin], entry, their_versions[origin]))
        else:
            entries += deleted_by_the_other(entry, origin)
    kept_by_us = set(our_origins.values())
    our_sources = set(map(_source, our_book.entries))
    for place, entry in enumerate(their_book.entries):
        origin = their_origins.get(place)
        if origin is None and _source(entry) not in our_sources:
            entries.append(entry)
        elif origin is not None and origin not in kept_by_us:
            entries += deleted_by_the_other(entry, origin)
    flush_left = [replace(entry, source=entry.source.lstrip()) for entry in entries]  # or one would continue another
    return Rulebook(tuple(flush_left), _merged_comments(old.tail, our_book.tail, their_book.tail)).text
