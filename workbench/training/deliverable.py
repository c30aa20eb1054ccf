"""What a user takes away: every document's labels with their source, and the given labels that deserve a second look."""

from enum import StrEnum

import numpy as np
import pandas as pd

from workbench.arrays import Array
from workbench.corpus.model import YES, Corpus
from workbench.corpus.taxonomy import NONE, Taxonomy
from workbench.learning.model import Outcome


class LabelSource(StrEnum):
    GIVEN = "given"
    PREDICTED = "predicted"
    NO_EVIDENCE = "no evidence"


def joined_paths(taxonomy: Taxonomy, members: Array) -> list[str]:
    """Each row of a mask (documents, classes) as full paths joined by `;`."""
    return [";".join(taxonomy.paths[index] for index in np.flatnonzero(row)) for row in members]


def written_labels(taxonomy: Taxonomy, members: Array, is_decided: Array) -> list[str]:
    """As `joined_paths`, but a document that `is_decided` and has no class is written as such."""
    joined = zip(joined_paths(taxonomy, members), is_decided, strict=True)
    return [NONE if decided and not paths else paths for paths, decided in joined]


def labels_table(given: Corpus, predicted: Array, evidence: Array, confidence: Array | None) -> pd.DataFrame:
    """The rows of `labels.csv`. A given label is never overruled, and a document with no evidence gets none.

    The arrays cover every document. Only predicted rows have a confidence.
    """
    is_predicted = evidence & ~given.labelled
    members = np.where(is_predicted[:, None], predicted, given.labels == YES)
    sources = np.select(
        [given.labelled, is_predicted], [LabelSource.GIVEN, LabelSource.PREDICTED], LabelSource.NO_EVIDENCE
    )
    return pd.DataFrame(
        {
            "id": given.documents.ids,
            "title": given.documents.titles,
            "labels": written_labels(given.taxonomy, members, is_predicted | given.in_no_class),
            "source": sources,
            "confidence": np.where(is_predicted, np.nan if confidence is None else confidence.round(3), np.nan),
        }
    )


def disputed_table(corpus: Corpus, disputed: Outcome) -> pd.DataFrame:
    """The rows of `disputed.csv`: each document's given labels, and what the model says instead."""
    taxonomy = corpus.taxonomy
    rows = disputed.rows
    return pd.DataFrame(
        {
            "id": [corpus.documents.ids[row] for row in rows],
            "title": [corpus.documents.titles[row] for row in rows],
            "given": written_labels(taxonomy, corpus.labels[rows] == YES, corpus.in_no_class[rows]),
            "predicted": written_labels(taxonomy, disputed.predicted, disputed.evidence),
        }
    )
