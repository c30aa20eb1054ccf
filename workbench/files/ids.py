"""Ids that have several spellings, such as DOIs."""

import re
from collections.abc import Mapping
from functools import cached_property
from urllib.parse import unquote

_DOI = re.compile(r"(?i)(?:doi:? ?|(?P<address>(?:https?://)?(?:dx\.|www\.)?doi\.org/))?(?P<doi>10\.[0-9]{4,9}/\S+)")
_OPENALEX = "https://openalex.org/"


def id_key(name: str) -> str:
    """The same for each spelling of an id. A DOI has no case, and it or an OpenAlex id may be written as an address."""
    if "/" not in name:
        return name
    if found := _DOI.fullmatch(name):
        return (unquote(found["doi"]) if found["address"] else found["doi"]).lower()
    return name.removeprefix(_OPENALEX)


class Finder:
    """Finds documents by any spelling of their ids. `index` has the number of each id."""

    def __init__(self, index: Mapping[str, int]) -> None:
        self._index = index

    @cached_property
    def _by_key(self) -> dict[str, int]:
        return {id_key(name): number for name, number in self._index.items()}

    def number(self, name: str) -> int:
        """-1 if there is none. A data frame with a gap in a column of ids writes 2 as 2.0, in either file."""
        if name in self._index:
            return self._index[name]
        as_a_frame_writes = name.removesuffix(".0") if name.endswith(".0") else f"{name}.0"
        return self._index.get(as_a_frame_writes, self._by_key.get(id_key(name), -1))
