"""Exports that overlap: the records of one work get one id, and the first file's values stand."""

import re
from collections import Counter, defaultdict
from difflib import SequenceMatcher

from workbench.corpus.limits import MAX_CLASSES
from workbench.files.draft import Draft, Records
from workbench.files.ids import id_key
from workbench.files.literature.fields import doi_key
from workbench.files.literature.works import Work, works_of
from workbench.files.placing import RIVALS_COMPARED

COMMONEST_SUBJECTS = 100
_ALIKE = 0.75  # the share of their characters in which two spellings of one title agree
_TITLE_COMPARED = 150  # characters, since comparing takes quadratic time


def _differ(first: str, second: str) -> bool:
    return bool(first and second) and first.lower() != second.lower()


def _have_other_authors(first: Work, second: Work) -> bool:
    return bool(first.surnames and second.surnames and not first.surnames & second.surnames)


def _have_other_titles(first: Work, second: Work) -> bool:
    """Two databases may spell one title differently, as with "beta" and "β", but they agree on its numbers."""
    if not _differ(first.title_key, second.title_key):
        return False
    titles = (first.title_key[:_TITLE_COMPARED], second.title_key[:_TITLE_COMPARED])
    numbers = [re.findall(r"\d+", title) for title in titles]
    return numbers[0] != numbers[1] or SequenceMatcher(None, *titles).ratio() < _ALIKE


def _are_namesakes(first: Work, second: Work) -> bool:
    """Whether two records with one id are different works, as when each library numbers its own."""
    if first.doi and second.doi:
        return _differ(first.doi, second.doi)
    return _have_other_titles(first, second) or _have_other_authors(first, second)


def _could_be_one(first: Work, second: Work) -> bool:
    """Whether nothing tells apart two records of one title and year."""
    return not (_are_namesakes(first, second) or _have_other_authors(first, second) or _differ(first.page, second.page))


def _is_repeat(first: Work, second: Work) -> bool:
    """Whether two records of one file, which have one id, are one work."""
    has_other_title = _differ(first.title_key, second.title_key) and not (first.doi and second.doi)
    return _could_be_one(first, second) and not (has_other_title or _differ(first.year, second.year))


def _conflicts(first: Work, second: Work) -> list[str]:
    differences = {
        "title": _differ(first.title_key, second.title_key),
        "year": _differ(first.year, second.year),
        "DOI": _differ(first.doi, second.doi),
    }
    return [f"the {name} of {first.id}" for name, differs in differences.items() if differs]


class _Earlier:
    """The works of the files that have been merged so far."""

    def __init__(self) -> None:
        self.by_id: dict[str, Work] = {}
        self._by_doi: dict[str, Work] = {}
        self._by_title: dict[tuple[str, str], list[Work]] = defaultdict(list)

    def add(self, work: Work, own_id: str) -> None:
        self.by_id.setdefault(id_key(work.id), work)
        self.by_id.setdefault(id_key(own_id), work)
        if work.doi:
            self._by_doi.setdefault(doi_key(work.doi), work)
        if work.title_key:
            self._by_title[work.title_key, work.year].append(work)

    def with_id(self, work: Work) -> Work | None:
        same = self.by_id.get(id_key(work.id))
        return same if same and not _are_namesakes(same, work) else None

    def like(self, work: Work) -> list[Work]:
        """Those with this work's DOI, and then those with its title and year."""
        with_doi = self._by_doi.get(doi_key(work.doi))
        with_title = [
            other for other in self._by_title.get((work.title_key, work.year), ()) if _could_be_one(other, work)
        ]
        return [with_doi, *with_title] if with_doi else with_title


def _own_ids(part: Records) -> list[str]:
    """A record with no id is known by its DOI, if no other has it, or else by its place."""
    blank = [""] * len(part.rows)
    dois = part.columns.get("doi", blank)
    uses = Counter(dois)
    return [
        name or (doi if doi and uses[doi] == 1 else f"{part.file}:{row}")
        for name, doi, row in zip(part.ids or blank, dois, part.rows, strict=True)
    ]


def _part_namesakes(part: Records, works: list[Work], draft: Draft) -> None:
    """Renames each work whose id an earlier record of its file gives to another work."""
    with_id: dict[str, list[Work]] = defaultdict(list)
    renamed = []
    for work, row in zip(works, part.rows, strict=True):
        earlier = with_id[id_key(work.id)]
        if same := next((other for other in earlier[:RIVALS_COMPARED] if _is_repeat(other, work)), None):
            work.id = same.id
            continue
        if earlier:
            work.id = f"{work.id} (row {row})"
            renamed.append(work.id)
        earlier.append(work)
    draft.report("ids that an earlier record gives to another work, renamed", renamed, part.file)


def _give_ids(part: Records, works: list[Work], earlier: _Earlier, draft: Draft) -> None:
    """Renames each work after the earlier record of it. No two records of one file become one unless their ids are."""
    matches = {work.id: same for work in works if (same := earlier.with_id(work))}
    taken = {same.id for same in matches.values()}
    repeats = []
    conflicts = []
    renamed = []
    for work in works:
        same = matches.get(work.id) or next((other for other in earlier.like(work) if other.id not in taken), None)
        if same:
            matches[work.id] = same
            taken.add(same.id)
            repeats.append(work.title or work.id)
            conflicts += _conflicts(same, work)
            work.id = same.id
        elif id_key(work.id) in earlier.by_id:
            renamed.append(work.id)
            while id_key(work.id) in earlier.by_id:
                work.id = f"{work.id} ({part.file})"
    draft.report("records that an earlier file has too, merged", repeats, part.file)
    draft.report("conflicts with an earlier file, whose value is kept", conflicts, part.file)
    draft.report("ids that an earlier file gives to other works, renamed", renamed, part.file)


def _report_twins(part: Records, works: list[Work], draft: Draft) -> None:
    ids = defaultdict(set)
    for work in works:
        if work.doi:
            ids[doi_key(work.doi)].add(work.id)
    twins = [doi for doi, names in ids.items() if len(names) > 1]
    draft.report("DOIs that several of its records have, which are all kept", twins, part.file)


def _blank_repeats(parts: list[Records]) -> None:
    """Empties the cells that an earlier file has filled, so that a later one only fills gaps."""
    filled: dict[str, set[str]] = defaultdict(set)
    for part in parts:
        ids = part.ids or []
        for column, cells in part.columns.items():
            part.columns[column] = [
                "" if name in filled[column] else cell for name, cell in zip(ids, cells, strict=True)
            ]
            filled[column].update(name for name, cell in zip(ids, cells, strict=True) if cell)


def merge_exports(parts: list[Records], draft: Draft) -> tuple[list[Work], dict[str, str]]:
    """Sets the ids of each part. Returns every record's work, and the id that is kept for each id that is not."""
    earlier = _Earlier()
    all_works = []
    for part in parts:
        works = list(works_of(_own_ids(part), part.columns))
        _part_namesakes(part, works, draft)
        own_ids = [work.id for work in works]
        _report_twins(part, works, draft)
        if part is not parts[0]:
            _give_ids(part, works, earlier, draft)
        if len(parts) > 1:
            for work, own_id in zip(works, own_ids, strict=True):
                earlier.add(work, own_id)
        part.ids = [work.id for work in works]
        all_works += works
    if len(parts) > 1:
        _blank_repeats(parts)
    return all_works, {name: work.id for name, work in earlier.by_id.items()}


def limit_subjects(parts: list[Records], draft: Draft) -> None:
    """Keeps the commonest subjects of exports that have more than a corpus may, as MeSH headings often do."""
    labelled = [part for part in parts if part.labels and any(part.labels)]
    schemes = sorted({part.export.known_as for part in labelled if part.export})
    if len(schemes) > 1:
        draft.note(f"the classes come from {' and '.join(schemes)}. A record that only one has is outside the other's")
    counts = Counter(label.casefold() for part in labelled for labels in part.labels or () for label in labels)
    if len(counts) > MAX_CLASSES:
        kept = dict(counts.most_common(COMMONEST_SUBJECTS))
        draft.note(f"the records have {len(counts):,} subjects, and only the {len(kept)} commonest are classes")
        for part in labelled:
            part.labels = [[label for label in labels if label.casefold() in kept] for labels in part.labels or ()]
