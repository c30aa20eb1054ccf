"""The links among the records of exports: who cites whom, and who cites the same works."""

from collections import Counter
from itertools import chain

import numpy as np
from scipy import sparse

from workbench.corpus.documents import CITE
from workbench.files.draft import Draft, Links, Records
from workbench.files.literature.fields import DOI, doi_key, squeezed
from workbench.files.literature.merging import limit_subjects, merge_exports
from workbench.files.literature.works import Index, Match, works_of

SHARES_REFERENCES = "SharesReferences"
MIN_SHARED = 2
MAX_PARTNERS = 10
MAX_CITING = 200  # a work that more records cite says little about any two of them


def _resolve(parts: list[Records], index: Index, draft: Draft) -> int:
    """Adds each file's citations to the draft, and says in its plan how they were found. Returns their number."""
    distinct = dict.fromkeys(reference for part in parts for listed in part.references for reference in listed)
    resolved = {reference: found for reference in distinct if (found := index.resolve(reference))}
    rank = {match: at for at, match in enumerate(Match)}
    seen: set[tuple[str, str]] = set()
    for part in parts:
        links: dict[tuple[str, str], Match] = {}
        for citing, listed in zip(part.ids or (), part.references, strict=False):
            for cited, match in filter(None, map(resolved.get, listed)):
                link = (citing, cited)
                if citing != cited and link not in seen and (link not in links or rank[match] < rank[links[link]]):
                    links[link] = match
        seen.update(links)
        if links:
            draft.links.append(Links(part.file, [link[0] for link in links], [link[1] for link in links], CITE))
        if part.export and (total := sum(map(len, part.references))):
            ways = Counter(links.values())
            how = [f"{ways[match]:,} by {match}" for match in Match if ways[match]]
            part.export.details["citations"] = "; ".join([f"{len(links):,} among {total:,} references", *how])
    return len(seen)


def _reference_key(reference: str) -> str:
    doi = DOI.search(reference)
    return doi_key(doi[0]) if doi else squeezed(reference)


def _shared_references(parts: list[Records]) -> Links:
    """Joins each record, both ways, to those with which it shares the most references."""
    rows: dict[str, int] = {}
    columns: dict[str, int] = {}
    cells = {
        (rows.setdefault(name, len(rows)), columns.setdefault(_reference_key(reference), len(columns)))
        for part in parts
        for name, listed in zip(part.ids or (), part.references, strict=False)
        for reference in listed
    }
    cites = sparse.csr_array((np.ones(len(cells), np.int32), tuple(np.array(list(cells)).T)))
    cites = cites[:, np.flatnonzero(cites.sum(axis=0) <= MAX_CITING)]
    cited_by = cites.T.tocsr()
    pairs: set[tuple[int, int]] = set()
    for start in range(0, len(rows), 1_000):
        shared = cites[start : start + 1_000] @ cited_by
        for at, row in enumerate(range(start, start + shared.shape[0])):
            span = slice(shared.indptr[at], shared.indptr[at + 1])
            is_partner = (shared.data[span] >= MIN_SHARED) & (shared.indices[span] != row)
            partners = shared.indices[span][is_partner]
            closest = partners[np.lexsort((partners, -shared.data[span][is_partner]))[:MAX_PARTNERS]]
            pairs.update(pair for other in closest.tolist() for pair in ((row, other), (other, row)))
    ids = list(rows)
    ordered = sorted(pairs)
    return Links("", [ids[row] for row, _ in ordered], [ids[other] for _, other in ordered], SHARES_REFERENCES)


def read_literature(draft: Draft) -> None:
    """Merges the draft's exports, and links their records."""
    parts = [part for part in draft.records if part.export]
    if not parts:
        return
    works, aliases = merge_exports(parts, draft)
    limit_subjects(parts, draft)
    if not any(any(part.references) for part in parts):
        draft.note("the export lists no references, so it gives no citations")
        return
    outside = works_of(draft.known.ids, draft.known.columns) if draft.known else iter(())
    citations = _resolve(parts, Index(chain(outside, works), aliases), draft)
    if draft.options.shared_references:
        draft.links.append(_shared_references(parts))
    elif citations < len({work.id for work in works}) and not draft.known:
        offer = f"Turn on shared references to relate those that cite the same works, as {SHARES_REFERENCES}"
        draft.note(f"few of the records cite each other. {offer}")
