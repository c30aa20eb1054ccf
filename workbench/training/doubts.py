"""What a run cannot know: documents that nothing speaks of, and labels or words that cannot teach."""

import numpy as np
from scipy import sparse

from workbench.arrays import Array
from workbench.corpus.model import NO, UNKNOWN, YES, Corpus
from workbench.corpus.statistics import reached
from workbench.rules.penalty import Penalty


def class_shares(labels: Array) -> Array:
    """Each class's share of the documents whose label in it is known: (classes,)."""
    known = (labels != UNKNOWN).sum(axis=0)
    return np.asarray((labels == YES).sum(axis=0) / np.maximum(known, 1))


def has_evidence(view: Corpus, penalties: list[Penalty]) -> Array:
    """A mask of the documents that a chain of shared words and links joins to a label, or to a rule's match."""
    documents = view.documents
    if documents.numeric:
        return np.ones(len(view), bool)
    sources = view.labelled.copy()
    for penalty in penalties:
        for _, block in penalty.blocks:
            if block.guards and len(block.table.documents) == 1:
                sources[next(iter(block.table.documents.values()))] = True
    words = documents.features.values
    links = sum(map(documents.relation, documents.relations), sparse.csr_array((len(view), len(view))))
    no_edges = sparse.csr_array((words.shape[1], len(view) + words.shape[1]))
    graph = sparse.vstack([sparse.hstack([links, words]), no_edges], format="csr")
    return reached(graph, np.flatnonzero(sources))[: len(view)]


def _examples(names: list[str]) -> str:
    return ", ".join(names[:3]) + (", …" if len(names) > 3 else "")


def no_evidence_note(ids: list[str]) -> list[str]:
    """A note on the documents with these ids, if there are any."""
    if not ids:
        return []
    cause = "no known word or link ties them to a label or a rule, so their scores are only the classes' shares"
    return [f"documents with no evidence: {len(ids):,} ({_examples(ids)}). For these, {cause}"]


def doubts(view: Corpus, evidence: Array) -> list[str]:
    """Warnings about a run on `view`, which holds the training labels. `evidence` is from `has_evidence`."""
    documents = view.documents
    found = []
    one_sided = (view.labels == YES).any(axis=0) & ~(view.labels == NO).any(axis=0)
    if names := [view.taxonomy.short_names[index] for index in view.taxonomy.members("leaves") if one_sided[index]]:
        found.append(
            f"no labelled document is outside {_examples(names)}, so the labels cannot teach what is not in it, or score that. "
            "Label a few documents that are not"
        )
    if documents.words.names and documents.features.names == documents.ids:
        found.append(
            "no word is left to learn from, as all are stop words or too rare. To keep them, change the text options "
            "(--keep-stop-words, --min-frequency)"
        )
    return found + no_evidence_note([documents.ids[row] for row in np.flatnonzero(~evidence)])
