"""From a draft to a corpus. Whatever is dropped or odd is counted in the corpus's warnings."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
from scipy import sparse

from workbench.arrays import Array
from workbench.corpus.documents import CITE, HAS_WORD, LINKED, SIMILAR, Documents
from workbench.corpus.model import UNKNOWN, YES, Corpus, label_matrix
from workbench.corpus.text import Matrix, TextOptions
from workbench.errors import DataError, LimitError
from workbench.files.classes import Classes
from workbench.files.draft import Draft, Links, Records
from workbench.files.plan import Question
from workbench.files.relations import with_facts
from workbench.files.tables.relational import stem_of

MAX_DOCUMENTS = 2_000_000
MAX_LABELS = 200_000_000  # documents × classes
FEW_DOCUMENTS = 6  # with fewer, a class for each is no surprise
_NO_DOCUMENTS = "no documents were found. A corpus needs a table of documents, or a LINQS .content file"


def check_documents(count: int, file: str) -> None:
    if count > MAX_DOCUMENTS:
        size = f"a corpus may have {MAX_DOCUMENTS:,} documents, and this has {count:,}"
        raise LimitError(f"{size}: train on a part of them, and predict the rest", file)


def _texts(part: Records) -> list[list[str]]:
    return [part.columns[name] for name in part.text]


def _distinct(draft: Draft) -> list[Records]:
    """Without files that repeat another one's documents and have no ids to tell by."""
    kept: list[Records] = []
    for part in draft.records:
        twins = [other for other in kept if part.text and not (other.ids or part.ids) and _texts(other) == _texts(part)]
        if twins:
            draft.note(f"skipped, as it holds the same documents as {twins[0].file}", part.file)
        else:
            kept.append(part)
    return kept


def _place_rows(part: Records, ids: Iterable[str], index: dict[str, int], draft: Draft) -> Array:
    """Each row's document, or -1. A repeated id adds its labels if the rest of its row is the same, or else is dropped."""
    first_rows: dict[str, int] = {}
    place = []
    merged = []
    dropped = []
    for at, name in enumerate(ids):
        if not name:
            raise DataError("the id is empty", part.file, part.rows[at])
        place.append(index.setdefault(name, len(index)))
        first = first_rows.setdefault(name, at)
        if first == at:
            continue
        if part.vectors is None and all(cells[at] == cells[first] for cells in part.columns.values()):
            merged.append(f"{name} in row {part.rows[at]}")
        else:
            dropped.append(f"{name} in row {part.rows[at]}")
            place[-1] = -1
    draft.report("repeated ids, merged into their first row", merged, part.file)
    draft.report("repeated ids with other content, dropped", dropped, part.file)
    return np.array(place, int)


def _place(parts: list[Records], draft: Draft) -> tuple[dict[str, int], list[Array]]:
    """Numbers the documents, and gives each row of each file its own. Files that share ids describe the same ones."""
    index: dict[str, int] = {}
    places = []
    for part in parts:
        prefix = f"{part.file}:" if len(parts) > 1 else ""
        row_numbers = (f"{prefix}{number + 1}" for number in range(len(part.rows)))
        places.append(_place_rows(part, part.ids or row_numbers, index, draft))
    return index, places


def _columns(parts: list[Records], places: list[Array], size: int, draft: Draft) -> dict[str, tuple[str, ...]]:
    columns: dict[str, Array] = {}
    for part, place in zip(parts, places, strict=True):
        rows = place[place >= 0]
        for name, cells in part.columns.items():
            column = columns.setdefault(name, np.full(size, "", object))
            new = np.array(cells, object)[place >= 0]
            old = column[rows]
            clashes = np.array(part.rows)[place >= 0][(old != "") & (new != "") & (old != new)]
            if len(clashes) and name in part.text:
                cause = f"an earlier file has this id with another {name}. If each file numbers its own rows, use row numbers as ids"
                raise Question(cause, "id_column", part.file, int(clashes[0]))
            draft.report(f"rows whose {name} differs from an earlier file's, which is kept", list(clashes), part.file)
            column[rows] = np.where(old == "", new, old)
    return {name: tuple(cells) for name, cells in columns.items()}


def _vectors(parts: list[Records], places: list[Array], size: int) -> Matrix | None:
    given = [(part.vectors, place) for part, place in zip(parts, places, strict=True) if part.vectors]
    if not given:
        return None
    names = {name: at for at, name in enumerate(dict.fromkeys(name for vectors, _ in given for name in vectors.names))}
    total = sparse.csr_array((size, len(names)), dtype=np.float32)
    filled = np.zeros(size, bool)
    for vectors, place in given:
        cells = vectors.values.tocoo()
        kept = ((place >= 0) & ~filled[place])[cells.row]
        columns = np.array([names[name] for name in vectors.names], int)[cells.col[kept]]
        total += sparse.csr_array((cells.data[kept], (place[cells.row[kept]], columns)), total.shape, dtype=np.float32)
        filled[place[place >= 0]] = True
    return Matrix(total, tuple(names))


def _labels(parts: list[Records], places: list[Array], size: int, classes: Classes) -> Array:
    listed: list[list[int]] = [[] for _ in range(size)]
    for part, place in zip(parts, places, strict=True):
        for document, row, names in zip(place.tolist(), part.rows, part.labels or (), strict=False):
            if document >= 0:
                listed[document] += [classes.number(name, part.file, row) for name in names]
    labels = label_matrix(classes.taxonomy, listed)
    for part, place in zip(parts, places, strict=True):
        for name, marks in part.marks.items():
            known = (place >= 0) & (marks != UNKNOWN)
            labels[place[known], classes.number(name, part.file, 1)] = marks[known]
    return labels


def _relation_name(links: Links, draft: Draft) -> str:
    """Cite for files that say they hold citations, or for the only link file; otherwise the file's own name."""
    if links.relation:
        return links.relation
    stem = stem_of(links.file)
    if len(draft.links) == 1 or re.match(r"(?i)(cit(e|es|ations?)|links?|edges?|ref(erence)?s)(\b|[_\d])", stem):
        return CITE
    name = re.sub(r"\W+", "_", stem)
    return f"{name}_file" if name in (LINKED, SIMILAR, HAS_WORD, "") else name


def _links_name(draft: Draft) -> str:
    """The name of the one file that serves as Cite, by which rules may call it too. Empty if it is taken."""
    stems = {stem_of(links.file) for links in draft.links if _relation_name(links, draft) == CITE}
    taken = {CITE, LINKED, SIMILAR, HAS_WORD, *(facts.predicate for facts in draft.facts)}
    name = re.sub(r"\W+", "_", stems.pop()) if len(stems) == 1 else ""
    return "" if name in taken else name


def _document(name: str, index: Mapping[str, int]) -> int:
    """A data frame with a gap in a column of ids writes 2 as 2.0, in either file."""
    if name in index:
        return index[name]
    return index.get(name.removesuffix(".0") if name.endswith(".0") else f"{name}.0", -1)


def _new_pairs(links: Links, index: Mapping[str, int], known: Array, draft: Draft) -> Array:
    """A file's links as (links, 2) document numbers, without self-links and those that are missing or `known`."""
    ends = [[_document(name, index) for name in names] for names in (links.sources, links.targets)]
    pairs = np.array(ends, np.int32).T
    missing = (pairs < 0).any(axis=1)
    if len(pairs) and missing.all() and not draft.known:
        cause = f"no link joins two of the documents (the first is {links.sources[0]} → {links.targets[0]})"
        raise Question(f"{cause}. Is the id column the right one?", "id_column", links.file)
    loops = ~missing & (pairs[:, 0] == pairs[:, 1])
    codes = np.vstack([known, pairs]) @ np.array([2**32, 1], np.int64)
    is_first = np.zeros(len(codes), bool)
    is_first[np.unique(codes, return_index=True)[1]] = True
    repeats = ~missing & ~loops & ~is_first[len(known) :]
    for what, rows in (("links to missing documents", missing), ("self-links", loops), ("repeated links", repeats)):
        examples = [f"{links.sources[at]} → {links.targets[at]}" for at in np.flatnonzero(rows).tolist()]
        draft.report(f"{what}, dropped", examples, links.file)
    return np.asarray(pairs[~(missing | loops | repeats)])


def relations_of(draft: Draft, index: Mapping[str, int]) -> dict[str, Array]:
    """The draft's links among the documents that `index` numbers."""
    relations: dict[str, Array] = {}
    for links in draft.links:
        name = _relation_name(links, draft)
        known = relations.get(name, np.empty((0, 2), np.int32))
        relations[name] = np.vstack([known, _new_pairs(links, index, known, draft)])
    if CITE not in relations and not all(links.relation for links in draft.links):
        draft.note(f"no link file is named citations, so Cite is empty. Rules can name {', '.join(relations)}")
    return relations


def _vector_kind(vectors: Matrix | None) -> str:
    """Counts and sparse weights are words; anything signed, or dense and fractional, is measurements."""
    if vectors is None:
        return "words"
    values = vectors.values
    dense = values.nnz > 0.5 * np.prod(values.shape)
    if (values.data >= 0).all() and (not dense or (values.data == 1).all()):
        return "words"
    return "numbers" if np.prod(values.shape) <= MAX_LABELS else "coordinates"


def _documents(draft: Draft, parts: list[Records], index: dict[str, int], places: list[Array]) -> Documents:
    """The documents that `_place` has numbered, without their links."""
    text = tuple(dict.fromkeys(column for part in parts for column in part.text))
    numbers = tuple(dict.fromkeys(column for part in parts for column in part.numbers))
    vectors = _vectors(parts, places, len(index))
    columns = _columns(parts, places, len(index), draft)
    return Documents(tuple(index), columns, {}, TextOptions(text, numbers), vectors, _vector_kind(vectors))


def unlabelled_documents(draft: Draft) -> Documents:
    """A draft's documents alone, without links or labels."""
    parts = _distinct(draft)
    index, places = _place(parts, draft)
    if not index:
        raise DataError(_NO_DOCUMENTS)
    return _documents(draft, parts, index, places)


def _report_doubts(corpus: Corpus, parts: list[Records], draft: Draft) -> None:
    """Notes what is legal, and may not be what the user meant."""
    documents = corpus.documents
    if documents.options.columns:
        empty = [name for name, text in zip(documents.ids, documents.texts, strict=True) if not text]
        draft.report("documents with empty text", empty)
    has_example = (corpus.labels == YES).any(axis=0)
    labelled = int(corpus.labelled.sum())
    if labelled:
        draft.report(
            "classes with no example", [corpus.taxonomy.short_names[at] for at in np.flatnonzero(~has_example)]
        )
    in_use = int(has_example[corpus.taxonomy.members("leaves")].sum())
    if 2 * in_use > labelled >= FEW_DOCUMENTS:
        draft.note(f"{labelled:,} labelled documents have {in_use:,} classes. Is the label column the right one?")
    if not len(corpus.taxonomy):
        draft.note(
            "no classes were found. If a column holds labels, name it. Otherwise name the classes in the Studio, or in taxonomy.csv"
        )
    if not (documents.options.columns or documents.options.numbers or documents.vectors):
        draft.note("no text or features were found, so only links can carry the labels")
    if any(map(len, documents.relations.values())) and not any(part.ids for part in parts):
        draft.note("the documents have no id column, so links are matched to row numbers, counted from 1")


def assemble(draft: Draft, name: str) -> Corpus:
    parts = _distinct(draft)
    index, places = _place(parts, draft)
    if not index and not draft.facts:
        raise DataError(_NO_DOCUMENTS, name)
    size = len(index)
    check_documents(size, name)
    classes = Classes(draft)
    if size * len(classes.taxonomy) > MAX_LABELS:
        raise LimitError(
            f"{size:,} documents × {len(classes.taxonomy):,} classes is past the limit of {MAX_LABELS:,}: "
            "split the corpus, or merge classes",
            name,
        )
    documents = replace(_documents(draft, parts, index, places), relations=relations_of(draft, index))
    corpus = Corpus(name, documents, classes.taxonomy, _labels(parts, places, size, classes))
    corpus = with_facts(replace(corpus, links_name=_links_name(draft)), draft)
    if size:
        _report_doubts(corpus, parts, draft)
    return replace(corpus, warnings=tuple(draft.warnings), readings=tuple(map(str, draft.plans)))
