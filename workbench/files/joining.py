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
from workbench.files.draft import Draft, ReadOptions
from workbench.files.frames import Input
from workbench.files.readers import read_into
from workbench.files.readers.headers import plain


def _aligned(new: Documents, known: Documents, draft: Draft) -> Documents:
    """The new documents with the known ones' columns and vectors."""
    blank, options = ("",) * len(new), known.options
    given_columns, wanted = (
        {plain(name): cells for name, cells in new.columns.items()},
        set(map(plain, options.columns)),
    )
    columns = {name: given_columns.get(plain(name), blank) for name in known.columns}
    missing = [name for name in (*options.columns, *options.numbers) if plain(name) not in given_columns]
    spare = [name for name in new.options.columns if plain(name) not in wanted]
    if spare and missing and missing[0] in options.columns:
        draft.warnings.append(f"{', '.join(spare)} is read in place of the run's {missing[0]}")
        columns[missing.pop(0)] = tuple(map(" ".join, zip(*(new.columns[name] for name in spare), strict=True)))
    elif options.columns or not known.vectors:
        draft.report("text columns that the run was not trained on, ignored", spare)
    draft.report("columns that the run was trained on and the new documents lack", missing)
    vectors = None
    if known.vectors:
        given = new.vectors or (Words(new).counts if known.vector_kind == "words" else None)
        if given is None:
            given = Matrix(
                sparse.csr_array(np.nan_to_num([new.numbers(name) for name in new.columns]).reshape(-1, len(new)).T),
                tuple(new.columns),
            )
        place = {name: at for at, name in enumerate(given.names)}
        padded = sparse.hstack([given.values, sparse.csr_array((len(new), 1))], format="csr", dtype=np.float32)
        vectors = Matrix(padded[:, [place.get(name, len(place)) for name in known.vectors.names]], known.vectors.names)
    aligned = replace(known, ids=new.ids, columns=columns, relations={}, vectors=vectors)
    usable = any(aligned.texts) or (vectors and vectors.values.nnz) or set(options.numbers) - set(missing)
    if not usable and (options.columns or options.numbers or known.vectors):
        raise DataError("the new documents have none of the text or features that the run was trained on")
    return aligned


def _same(new: Documents, row: int, known: Documents) -> bool:
    other = known.index.get(new.ids[row])
    if (
        other is None
        or new.texts[row] != known.texts[other]
        or any(new.columns[n][row] != known.columns[n][other] for n in known.options.numbers)
    ):
        return False
    return not (new.vectors and known.vectors and (new.vectors.values[[row]] != known.vectors.values[[other]]).nnz)


def join_new(corpus: Corpus, sources: Sequence[Input], options: ReadOptions) -> tuple[Corpus, Array, list[str]]:
    """The corpus with the new documents added, unlabelled; the row of each; and what was dropped or odd.

    A document with a known id and the same content is that document. If nothing is new, `corpus` itself comes back.
    """
    known, draft = corpus.documents, Draft(replace(options, label_columns=()), frozenset(corpus.documents.ids))
    read_into(draft, sources)
    new = _aligned(unlabelled_documents(draft), known, draft)
    fresh = np.flatnonzero([not _same(new, row, known) for row in range(len(new))])
    added = new.take(fresh)
    index = {**known.index, **{name: len(known) + at for at, name in enumerate(added.ids)}}
    relations = dict(known.relations)
    for name, pairs in relations_of(draft, index).items():
        relations[name] = np.unique(np.vstack([relations.get(name, pairs), pairs]), axis=0)
    rows = np.array([index[name] for name in new.ids])
    if not len(fresh) and sum(map(len, relations.values())) == sum(map(len, known.relations.values())):
        return corpus, rows, draft.warnings
    vectors = (
        known.vectors
        and added.vectors
        and Matrix(sparse.vstack([known.vectors.values, added.vectors.values], format="csr"), known.vectors.names)
    )
    columns = {name: cells + added.columns[name] for name, cells in known.columns.items()}
    documents = replace(known, ids=known.ids + added.ids, columns=columns, relations=relations, vectors=vectors)
    return (
        replace(corpus, documents=documents, labels=np.pad(corpus.labels, ((0, len(fresh)), (0, 0)))),
        rows,
        draft.warnings,
    )
