"""New documents beside a known corpus, so that their links can reach it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from workbench.arrays import Array
from workbench.corpus.documents import Documents
from workbench.corpus.model import Corpus
from workbench.corpus.text import Matrix
from workbench.errors import DataError
from workbench.features.words import Words
from workbench.files.assembly import relations_of, unlabelled_documents
from workbench.files.draft import Draft
from workbench.files.frames import Input
from workbench.files.plan import ReadOptions
from workbench.files.readers import read_into
from workbench.files.tables.headers import LABELS, matching, plain
from workbench.steps import Work


def _aligned_columns(new: Documents, known: Documents, draft: Draft) -> tuple[dict[str, tuple[str, ...]], list[str]]:
    """The new documents' cells in the known ones' columns, and the columns of features that they lack."""
    options = known.options
    given = {plain(name): cells for name, cells in new.columns.items()}
    columns = {name: given.get(plain(name), ("",) * len(new)) for name in known.columns}
    missing = [name for name in (*options.columns, *options.numbers) if plain(name) not in given]
    wanted = set(map(plain, options.columns))
    spare = [name for name in new.options.columns if plain(name) not in wanted]
    if spare and missing and missing[0] in options.columns:
        draft.note(f"{', '.join(spare)} is read in place of the run's {missing[0]}")
        columns[missing.pop(0)] = tuple(map(" ".join, zip(*(new.columns[name] for name in spare), strict=True)))
    elif options.columns or not known.vectors:
        draft.report("text columns that the run was not trained on, ignored", spare)
    draft.report("columns that the run was trained on and the new documents lack", missing)
    return columns, missing


def _own_vectors(new: Documents, kind: str) -> Matrix:
    """What the new documents have in place of ready-made vectors of this kind."""
    if new.vectors:
        return new.vectors
    if kind == "words":
        return Words(new).counts
    numbers = np.nan_to_num([new.numbers(name) for name in new.columns]).reshape(-1, len(new))
    return Matrix(sparse.csr_array(numbers.T), tuple(new.columns))


def _in_columns(given: Matrix, names: tuple[str, ...]) -> Matrix:
    """A matrix with these columns, of which those that it lacks are zero."""
    place = {name: at for at, name in enumerate(given.names)}
    zeros = sparse.csr_array((given.values.shape[0], 1))
    padded = sparse.hstack([given.values, zeros], format="csr", dtype=np.float32)
    return Matrix(padded[:, [place.get(name, len(place)) for name in names]], names)


def _aligned(new: Documents, known: Documents, draft: Draft) -> Documents:
    """The new documents with the known ones' columns and vectors."""
    options = known.options
    columns, missing = _aligned_columns(new, known, draft)
    vectors = _in_columns(_own_vectors(new, known.vector_kind), known.vectors.names) if known.vectors else None
    aligned = replace(known, ids=new.ids, columns=columns, relations={}, vectors=vectors)
    needs_features = options.columns or options.numbers or known.vectors
    has_features = any(aligned.texts) or (vectors and vectors.values.nnz) or set(options.numbers) - set(missing)
    if needs_features and not has_features:
        raise DataError("the new documents have none of the text or features that the run was trained on")
    return aligned


def _is_known(new: Documents, row: int, known: Documents) -> bool:
    """Whether a known document has this one's id and features."""
    other = known.index.get(new.ids[row])
    if other is None or new.texts[row] != known.texts[other]:
        return False
    if any(new.columns[name][row] != known.columns[name][other] for name in known.options.numbers):
        return False
    return not (new.vectors and known.vectors and (new.vectors.values[[row]] != known.vectors.values[[other]]).nnz)


def _union(first: Array, second: Array) -> Array:
    """The distinct rows of two (links, 2) arrays, in order."""
    pairs = np.vstack([first, second])
    _, rows = np.unique(pairs @ np.array([2**32, 1], np.int64), return_index=True)
    return np.asarray(pairs[rows])


def extended(known: Documents, added: Documents, relations: dict[str, Array]) -> Documents:
    vectors = None
    if known.vectors and added.vectors:
        vectors = Matrix(sparse.vstack([known.vectors.values, added.vectors.values], format="csr"), known.vectors.names)
    columns = {name: cells + added.columns[name] for name, cells in known.columns.items()}
    return replace(known, ids=known.ids + added.ids, columns=columns, relations=relations, vectors=vectors)


def join_new(corpus: Corpus, sources: Sequence[Input], options: ReadOptions) -> Work[tuple[Corpus, Array, list[str]]]:
    """The corpus with the new documents added, unlabelled; the row of each; and what was dropped or odd.

    A document with a known id and the same content is that document. If nothing is new, `corpus` itself comes back.
    """
    known = corpus.documents
    draft = Draft(replace(options, label_columns=()), known)
    yield from read_into(draft, sources)
    given = unlabelled_documents(draft)
    with_labels = [name for name in matching(given.columns, LABELS) if any(given.columns[name])]
    draft.report(
        "columns of labels, which are not read here. To learn from them, train on these documents", with_labels
    )
    new = _aligned(given, known, draft)
    added = new.take(np.flatnonzero([not _is_known(new, row, known) for row in range(len(new))]))
    index = {**known.index, **{name: len(known) + at for at, name in enumerate(added.ids)}}
    relations = dict(known.relations)
    for name, pairs in relations_of(draft, index).items():
        relations[name] = _union(relations.get(name, pairs), pairs)
    rows = np.array([index[name] for name in new.ids])
    has_new_links = sum(map(len, relations.values())) > sum(map(len, known.relations.values()))
    if not len(added) and not has_new_links:
        return corpus, rows, draft.warnings
    labels = np.pad(corpus.labels, ((0, len(added)), (0, 0)))
    return replace(corpus, documents=extended(known, added, relations), labels=labels), rows, draft.warnings
