"""The screening of documents for one class: what was decided and why, what is left, and whether reading may stop."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from functools import cached_property

import numpy as np
import pandas as pd

from workbench.arrays import Array
from workbench.corpus.model import NO, UNKNOWN, YES, Corpus
from workbench.corpus.splits import AUDIT, READ, TEST, UNUSED, Split
from workbench.corpus.taxonomy import Taxonomy
from workbench.training.ranking import likeliest_first
from workbench.training.stopping import Reading, RecallTarget

NO_REASON = "another reason"


class Answer(StrEnum):
    YES = auto()
    NO = auto()
    SKIP = auto()


@dataclass(frozen=True)
class Decision:
    """`turn` is its place in the reading, or None if the user sought the document out.

    `reason` says of some criteria, by their paths, whether the document is in them. It teaches them only if it
    `is_chosen` by the user, since a model learns nothing from its own suggestion.
    """

    answer: Answer
    turn: int | None
    reason: dict[str, bool] = field(default_factory=dict)
    is_chosen: bool = False


Decisions = dict[str, dict[str, Decision]]  # by the path of the class, and then by the document's id


def _state(labels: Array, taxonomy: Taxonomy, index: int, is_member: bool) -> None:
    """Writes into one document's labels that it is in a class and its ancestors, or not in it nor its subclasses."""
    if is_member:
        labels[taxonomy.lineage(index)] = YES
        return
    labels[index] = NO
    for child in taxonomy.children[index]:
        _state(labels, taxonomy, child, is_member)


def with_decisions(corpus: Corpus, split: Split, decisions: Decisions) -> tuple[Corpus, Split]:
    """Each decision as a label of its class alone. It takes the place of a label that was hidden.

    A document of the audit stays there, since the audit would be no random draw without it.
    """
    if not decisions:
        return corpus, split
    taxonomy = corpus.taxonomy
    labels = corpus.labels.copy()
    roles = split.roles.copy()
    for path, by_document in decisions.items():
        index = taxonomy.paths.index(path)
        for name, decision in by_document.items():
            if decision.answer is Answer.SKIP:
                continue
            row = corpus.documents.index[name]
            if roles[row] in (UNUSED, TEST):
                labels[row] = UNKNOWN
            if roles[row] != AUDIT:
                roles[row] = READ
            for criterion, is_met in decision.reason.items() if decision.is_chosen else ():
                _state(labels[row], taxonomy, taxonomy.paths.index(criterion), is_met)
            _state(labels[row], taxonomy, index, decision.answer is Answer.YES)
    return replace(corpus, labels=labels), Split(roles)


def reason_in_words(reason: Mapping[str, bool], taxonomy: Taxonomy) -> str:
    names = {path: taxonomy.short_names[taxonomy.paths.index(path)].replace("_", " ") for path in reason}
    return " and ".join(names[path] if is_met else f"not {names[path]}" for path, is_met in reason.items()) or NO_REASON


class Standing(StrEnum):
    """Where a document stands. One that nobody has read is never excluded."""

    INCLUDED = auto()
    EXCLUDED = auto()
    SKIPPED = auto()
    UNREAD = auto()


_STANDINGS = {Answer.YES: Standing.INCLUDED, Answer.NO: Standing.EXCLUDED, Answer.SKIP: Standing.SKIPPED}


@dataclass(frozen=True, eq=False)
class Screening:
    """For the class numbered `index`. `corpus` holds the labels that may be shown.

    `tagged` are the ids of the documents that the user gave some classes, perhaps with no thought of this one.
    """

    corpus: Corpus
    index: int
    decisions: Mapping[str, Decision]
    target: RecallTarget
    tagged: Collection[str]

    @cached_property
    def standings(self) -> Array:
        """A label that leaves the class out excludes a document only if other labels show that the class was in use."""
        labels = self.corpus.labels[:, self.index]
        is_in_use = (np.delete(labels, list(self._by_row)) == YES).any()
        is_excluded = (labels == NO) & is_in_use
        is_excluded[[self.corpus.documents.index[name] for name in self.tagged]] = False
        standings = np.select([labels == YES, is_excluded], [Standing.INCLUDED, Standing.EXCLUDED], Standing.UNREAD)
        standings[list(self._by_row)] = [_STANDINGS[own.answer] for own in self._by_row.values()]
        return standings

    @cached_property
    def _by_row(self) -> dict[int, Decision]:
        return {self.corpus.documents.index[name]: own for name, own in self.decisions.items()}

    @cached_property
    def turns(self) -> Array:
        """For each document, or NaN."""
        return np.array(
            [own.turn if (own := self._by_row.get(row)) else None for row in range(len(self.corpus))], float
        )

    def count(self, standing: Standing) -> int:
        return int((self.standings == standing).sum())

    @cached_property
    def blank_unread(self) -> Array:
        return np.asarray(self.corpus.documents.is_blank & (self.standings == Standing.UNREAD))

    @cached_property
    def outstanding(self) -> Array:
        """A mask of the documents of which the test can say nothing, so that each must be decided."""
        return np.asarray(self.blank_unread | (self.standings == Standing.SKIPPED))

    @cached_property
    def reading(self) -> Reading:
        """Of the documents that have text. A skipped one takes its place in the order once it is decided."""
        is_blank = self.corpus.documents.is_blank
        in_turn = sorted(
            (own.turn, own.answer)
            for row, own in self._by_row.items()
            if own.turn is not None and own.answer is not Answer.SKIP and not is_blank[row]
        )
        found_at = tuple(place for place, (_, answer) in enumerate(in_turn, 1) if answer is Answer.YES)
        unread = int(((self.standings == Standing.UNREAD) & ~is_blank).sum())
        return Reading(found_at, len(in_turn), unread, self.count(Standing.INCLUDED) - len(found_at))

    @cached_property
    def passes_the_test(self) -> bool:
        return self.reading.may_stop(self.target)

    @property
    def may_stop(self) -> bool:
        return self.passes_the_test and not self.outstanding.any()

    def queue(self, scores: Array, seed: int) -> Array:
        """The rows to read next. Once the test is passed, the outstanding ones come first."""
        is_due = self.outstanding & self.passes_the_test
        return likeliest_first(scores + is_due, (self.standings == Standing.UNREAD) | is_due, seed)

    @cached_property
    def reasons(self) -> list[str]:
        """For each document. It is empty unless the document was excluded in the reading, and says if the model chose it."""
        reasons = [""] * len(self.corpus)
        for row, own in self._by_row.items():
            if own.answer is Answer.NO:
                is_suggested = bool(own.reason) and not own.is_chosen
                words = reason_in_words(own.reason, self.corpus.taxonomy)
                reasons[row] = f"{words} (suggested)" if is_suggested else words
        return reasons

    @property
    def exclusions(self) -> list[tuple[str, int]]:
        """How many were excluded for each reason, the commonest first."""
        rows = np.flatnonzero(self.standings == Standing.EXCLUDED)
        return Counter(self.reasons[row] or "labelled outside the reading" for row in rows).most_common()

    def table(self, scores: Array) -> pd.DataFrame:
        """A row for each document: `id`, `decision`, `reason`, `read` (its place in the reading) and `score`."""
        return pd.DataFrame(
            {
                "id": self.corpus.documents.ids,
                "decision": self.standings,
                "reason": self.reasons,
                "read": pd.Series(self.turns).rank().astype("Int64"),
                "score": scores,
            }
        )
