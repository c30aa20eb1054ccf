"""From a draft to a corpus. Whatever is dropped or odd is counted in the corpus's warnings."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy import sparse

from workbench.arrays import Array
from workbench.corpus.documents import CITE, LINKED, SIMILAR, Documents
from workbench.corpus.limits import MAX_LABELS, check_documents, check_size
from workbench.corpus.model import YES, Corpus
from workbench.corpus.text import Matrix, TextOptions
from workbench.errors import DataError
from workbench.files.classes import Classes
from workbench.files.draft import Draft, Links, Records
from workbench.files.ids import Finder
from workbench.files.labelling import labels_of
from workbench.files.placing import place_rows
from workbench.files.plan import Question, Role
from workbench.files.relations import with_facts
from workbench.files.tables.relational import stem_of
from workbench.logic.syntax import HAS_WORD

FEW_DOCUMENTS = 6  # with fewer, a class for each is no surprise
_CAUSES_SHOWN = 4


def _why_no_documents(draft: Draft) -> str:
    """Says what became of each file."""
    causes = [
        *(
            f"{links.file} holds only links, which must come together with the file of their documents"
            for links in draft.links
        ),
        *(
            f"{plan.file} holds only classes, which must come together with their documents"
            for plan in draft.plans
            if plan.role == Role.TAXONOMY
        ),
        *(f"{part.file} has no rows" for part in draft.records),
        *(f"{file} was skipped, as {reason}" for file, reason in draft.skipped.items()),
    ]
    if not causes:
        return "no documents were found. A corpus needs a table of documents, or files of text, Markdown, PDF or Word"
    more = [f"and {len(causes) - _CAUSES_SHOWN:,} more"] if len(causes) > _CAUSES_SHOWN else []
    return f"no documents were found: {'; '.join(causes[:_CAUSES_SHOWN] + more)}"


def _columns(parts: list[Records], places: list[Array], size: int, draft: Draft) -> dict[str, tuple[str, ...]]:
    """Of several rows that describe one document, the first to fill a column gives its value."""
    columns: dict[str, Array] = {}
    for part, place in zip(parts, places, strict=True):
        for name, cells in part.columns.items():
            column = columns.setdefault(name, np.full(size, "", object))
            new = np.array(cells, object)
            is_filled = new != ""
            was_filled = column[place] != ""
            gaps = np.flatnonzero(is_filled & ~was_filled)
            documents, firsts = np.unique(place[gaps], return_index=True)
            column[documents] = new[gaps[firsts]]
            differs = is_filled & (column[place] != new)
            overwritten = np.flatnonzero(differs & was_filled)
            if name in part.text and len(overwritten):
                cause = f"an earlier file has this id with another {name}. If each file numbers its own rows, use row numbers as ids"
                raise Question(cause, "id_column", part.file, part.rows[overwritten[0]])
            if not part.annotators:
                clashes = [part.rows[at] for at in np.flatnonzero(differs).tolist()]
                draft.report(f"rows whose {name} differs from an earlier row's, which is kept", clashes, part.file)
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
        is_first = np.zeros(len(place), bool)
        is_first[np.unique(place, return_index=True)[1]] = True
        kept = (is_first & ~filled[place])[cells.row]
        columns = np.array([names[name] for name in vectors.names], int)[cells.col[kept]]
        total += sparse.csr_array((cells.data[kept], (place[cells.row[kept]], columns)), total.shape, dtype=np.float32)
        filled[place] = True
    return Matrix(total, tuple(names))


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


def _new_pairs(links: Links, finder: Finder, known: Array, draft: Draft) -> Array:
    """A file's links as (links, 2) document numbers, without self-links and those that are missing or `known`."""
    ends = [[finder.number(name) for name in names] for names in (links.sources, links.targets)]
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
    finder = Finder(index)
    for links in draft.links:
        name = _relation_name(links, draft)
        known = relations.get(name, np.empty((0, 2), np.int32))
        relations[name] = np.vstack([known, _new_pairs(links, finder, known, draft)])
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
    """The documents that `place_rows` has numbered, without their links."""
    text = tuple(dict.fromkeys(column for part in parts for column in part.text))
    numbers = tuple(dict.fromkeys(column for part in parts for column in part.numbers))
    vectors = _vectors(parts, places, len(index))
    columns = _columns(parts, places, len(index), draft)
    return Documents(tuple(index), columns, {}, TextOptions(text, numbers), vectors, _vector_kind(vectors))


def unlabelled_documents(draft: Draft) -> Documents:
    """A draft's documents alone, without links or labels."""
    parts = draft.records
    index, places = place_rows(parts, draft)
    if not index:
        raise DataError(_why_no_documents(draft))
    return _documents(draft, parts, index, places)


def _report_warnings(corpus: Corpus, parts: list[Records], draft: Draft) -> None:
    """Notes what is legal, and may not be what the user meant."""
    documents = corpus.documents
    if documents.options.columns:
        empty = [name for name, text in zip(documents.ids, documents.texts, strict=True) if not text]
        draft.report("documents with empty text", empty)
        copies = np.flatnonzero(documents.originals != np.arange(len(documents)))
        draft.report(
            "repeats of an earlier text, which stay with it in every split", [documents.ids[at] for at in copies]
        )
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
        if draft.ids_with_gaps:
            raise Question(
                f"the links need ids, and {draft.ids_with_gaps[0]} has gaps. Fill them in, or choose other ids",
                "id_column",
                parts[0].file,
            )
        draft.note("the documents have no id column, so links are matched to row numbers, counted from 1")


def assemble(draft: Draft, name: str) -> Corpus:
    parts = draft.records
    index, places = place_rows(parts, draft)
    if not index and not draft.facts:
        raise DataError(_why_no_documents(draft))
    size = len(index)
    check_documents(size, name)
    classes = Classes(draft)
    check_size(size, classes.taxonomy, name)
    documents = replace(_documents(draft, parts, index, places), relations=relations_of(draft, index))
    corpus = Corpus(name, documents, classes.taxonomy, labels_of(parts, places, documents.ids, classes, draft))
    corpus = with_facts(replace(corpus, links_name=_links_name(draft)), draft)
    if size:
        _report_warnings(corpus, parts, draft)
    return replace(corpus, warnings=tuple(draft.warnings), readings=tuple(map(str, draft.plans)))
