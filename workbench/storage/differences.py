"""The difference between two JSON values, for the history of edits and for the Studio's views.

`assets/studio/differences.js` applies one in the browser. Unlike difflib's, the work here is linear whatever the input.
"""

from typing import Any, TypeAlias

import msgspec
from msgspec import Struct


class Whole(Struct, tag=True):
    value: Any


class Fields(Struct, tag=True):
    """Of an object that has kept its keys: the fields that differ."""

    changed: dict[str, "Difference"]


class Piece(Struct, array_like=True):
    """The old items from `start` up to `end`, and then some new ones."""

    start: int
    end: int
    added: list[Any]


class Pieces(Struct, tag=True):
    """Of a list, or of a text as the list of its lines."""

    pieces: list[Piece]


Difference: TypeAlias = Whole | Fields | Pieces


def _pieces(old: list[Any], new: list[Any]) -> Pieces:
    known = list(map(msgspec.json.encode, old))
    first_place = {item: place for place, item in reversed(list(enumerate(known)))}
    pieces = [Piece(0, 0, [])]
    for item, encoded in zip(new, map(msgspec.json.encode, new), strict=True):
        last = pieces[-1]
        goes_on = not last.added and known[last.end : last.end + 1] == [encoded]
        if goes_on:
            last.end += 1
        elif encoded in first_place:
            pieces.append(Piece(first_place[encoded], first_place[encoded] + 1, []))
        else:
            last.added.append(item)
    return Pieces(pieces)


def difference(old: Any, new: Any) -> Difference:
    """What makes `old` into `new`."""
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        return Fields({key: difference(old[key], new[key]) for key in new if old[key] != new[key]})
    ways: list[Difference] = [Whole(new)]
    if isinstance(old, list) and isinstance(new, list):
        ways.append(_pieces(old, new))
    if isinstance(old, str) and isinstance(new, str):
        ways.append(_pieces(old.split("\n"), new.split("\n")))
    return min(ways, key=lambda way: len(msgspec.json.encode(way)))


def patched(old: Any, change: Difference) -> Any:
    match change:
        case Whole(value):
            return value
        case Fields(changed):
            return old | {key: patched(old[key], own) for key, own in changed.items()}
        case Pieces() if isinstance(old, str):
            return "\n".join(patched(old.split("\n"), change))
    return [item for piece in change.pieces for item in (*old[piece.start : piece.end], *piece.added)]
