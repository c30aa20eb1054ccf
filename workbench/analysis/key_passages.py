"""The passages of a long document that speak most for a class."""

from dataclasses import replace

import numpy as np

from workbench.corpus.documents import Documents
from workbench.features.keywords import spans as matches
from workbench.features.passages import Span, is_long, passage_spans
from workbench.features.space import space_of
from workbench.files.joining import extended
from workbench.learning.machines import NewDocuments
from workbench.learning.model import Model

_MOST = 3
_EXCERPT = 160  # characters


def _as_documents(documents: Documents, row: int, spans: list[Span]) -> Documents:
    """Copies of a document, each with one of its passages for its text."""
    copies = documents.take(np.full(len(spans), row))
    first, *others = documents.options.columns
    texts = {first: tuple(documents.texts[row][start:end] for start, end in spans)}
    return replace(copies, columns=copies.columns | texts | dict.fromkeys(others, ("",) * len(spans)))


def key_passages(model: Model, row: int, index: int) -> list[Span]:
    """Best first. The model scores each passage as if it were a document, and its lead over the others counts by its length."""
    documents = model.corpus.documents
    text = documents.texts[row]
    if not is_long(text):
        return []
    spans = list(passage_spans(text, space_of(model.corpus).boilerplate))
    joined = extended(documents, _as_documents(documents, row, spans), documents.relations)
    scores = model.machine.score(NewDocuments(model.corpus, joined, model.features))[:, index]
    lengths = np.array([end - start for start, end in spans])
    leads = (scores - np.average(scores, weights=lengths)) * lengths
    return [spans[at] for at in np.argsort(-leads, kind="stable")[:_MOST] if leads[at] > 0 or len(spans) == 1]


def excerpt(model: Model, row: int, span: Span) -> str:
    """From the word before the passage's first keyword, or else from its start."""
    passage = model.corpus.documents.texts[row][span.start : span.end]
    words = space_of(model.corpus).words
    held = (keyword for keyword in model.features.keywords if words.holding(keyword)[row])
    first = min((start for keyword in held for start, _ in matches(keyword, passage, [passage])), default=0)
    start = passage.rfind(" ", 0, max(first - 1, 0)) + 1
    return "…" * (start > 0) + " ".join(passage[start:].split())[:_EXCERPT]
