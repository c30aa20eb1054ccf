"""What identifies a published work, and an index that finds the one that a reference names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import accumulate

from workbench.files.ids import id_key
from workbench.files.literature.fields import DOI, doi_key, first_author, squeezed, surname

_FIELDS = ("doi", "authors", "year", "volume", "page", "title")
_YEAR = re.compile(r"\(([12][0-9]{3})[a-z]?\)")
_BARE_YEAR = re.compile(r" (1[6-9][0-9]{2}|20[0-9]{2})\b")
_PAGE = re.compile(r" (?:pp?\. ?|[Pp](?=[A-Za-z]?[0-9])|ARTN )(\w+)")
_PUNCTUATION = re.compile(r"[,.:;?!()\[\]\"“”]")


class Match(StrEnum):
    """How a reference was resolved, surest first."""

    ID = "id"
    DOI = "DOI"
    PLACE = "author, year, volume and page"
    TITLE = "title and year"


@dataclass(eq=False)
class Work:
    id: str
    doi: str
    authors: str
    year: str
    volume: str
    page: str
    title: str

    @cached_property
    def title_key(self) -> str:
        return squeezed(self.title)

    @property
    def surnames(self) -> set[str]:
        return first_author(self.authors)


def works_of(ids: Sequence[str], columns: Mapping[str, Sequence[str]]) -> Iterator[Work]:
    """From columns under our names, of which any may be missing."""
    blank = [""] * len(ids)
    return map(Work, ids, *(columns.get(name, blank) for name in _FIELDS))


def _only(works: list[Work]) -> str | None:
    """The id of the works, if they are all one."""
    is_one = len(works) == 1 or len({work.id for work in works}) == 1
    return works[0].id if is_one else None


def _placed(reference: str, works: list[Work]) -> list[Work]:
    """The works that begin on a reference's page, in a volume that it names before the page."""
    page = _PAGE.search(reference)
    if not page:
        return []
    on_page = [work for work in works if work.volume and work.page.lower() == page[1].lower()]
    if not on_page:
        return []
    numbers = re.findall(r"\bv?([\w-]+)", reference[: page.start()].lower())
    return [work for work in on_page if work.volume.lower() in numbers]


def _titled(reference: str, works: list[Work]) -> list[Work]:
    """The works whose whole title stands in a reference between punctuation marks. The longest such title wins."""
    letters = squeezed(reference)
    contained = [work for work in works if work.title_key and work.title_key in letters]
    if not contained:
        return []
    breaks = {0, *accumulate(len(squeezed(part)) for part in _PUNCTUATION.split(reference))}
    whole = [
        work
        for work in contained
        if any(letters.startswith(work.title_key, at) and at + len(work.title_key) in breaks for at in breaks)
    ]
    longest = max((len(work.title_key) for work in whole), default=0)
    return [work for work in whole if len(work.title_key) == longest]


class Index:
    """The works that references may name. `aliases` maps the ids of merged records to the ids that were kept."""

    def __init__(self, works: Iterable[Work], aliases: Mapping[str, str]) -> None:
        self._ids = {id_key(name): kept for name, kept in aliases.items()}
        self._by_doi: dict[str, list[Work]] = defaultdict(list)
        self._by_author: dict[tuple[str, str], list[Work]] = defaultdict(list)
        for work in works:
            self._ids[id_key(work.id)] = work.id
            if work.doi:
                self._by_doi[doi_key(work.doi)].append(work)
            for name in work.surnames if work.year else ():
                self._by_author[name, work.year].append(work)

    def resolve(self, reference: str) -> tuple[str, Match] | None:
        """The work that a reference names, and how it was found. One that fits several works names none."""
        if named := self._ids.get(id_key(reference)):
            return named, Match.ID
        for doi in DOI.findall(reference):
            if (with_doi := self._by_doi.get(doi_key(doi))) and (found := _only(with_doi)):
                return found, Match.DOI
        year = _YEAR.search(reference) or _BARE_YEAR.search(reference)
        works = self._by_author.get((surname(reference.partition(",")[0]), year[1])) if year else None
        if not works:
            return None
        if found := _only(_placed(reference, works)):
            return found, Match.PLACE
        if found := _only(_titled(reference, works)):
            return found, Match.TITLE
        return None
