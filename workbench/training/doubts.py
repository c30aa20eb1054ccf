"""What a run cannot know: documents that nothing speaks of, and labels or words that cannot teach."""

import numpy as np

from workbench.corpus.model import NO, YES
from workbench.features.space import space_of
from workbench.learning.model import Model


def _examples(names: list[str]) -> str:
    return ", ".join(names[:3]) + (", …" if len(names) > 3 else "")


def no_evidence_note(ids: list[str]) -> list[str]:
    """A note on the documents with these ids, if there are any."""
    if not ids:
        return []
    cause = "no known word or link ties them to a label or a rule, so their scores are only the classes' shares"
    return [f"documents with no evidence: {len(ids):,} ({_examples(ids)}). For these, {cause}"]


def doubts(model: Model) -> tuple[str, ...]:
    """Warnings about what the model was trained on."""
    view = model.corpus
    found = []
    one_sided = (view.labels == YES).any(axis=0) & ~(view.labels == NO).any(axis=0)
    if names := [view.taxonomy.short_names[index] for index in view.taxonomy.members("leaves") if one_sided[index]]:
        found.append(
            f"no labelled document is outside {_examples(names)}, so the labels cannot teach what is not in it, or score that. "
            "Label a few documents that are not"
        )
    if model.features.only_identities and space_of(view).words.counts.names:
        found.append(
            "no word is left to learn from, as all are stop words or too rare. To keep them, change the text options "
            "(--keep-stop-words, --min-frequency)"
        )
    unreached = [view.documents.ids[row] for row in np.flatnonzero(~model.outcome.evidence)]
    return (*found, *no_evidence_note(unreached))
