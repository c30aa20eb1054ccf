"""Each document's labels, from all the rows that describe it. Annotators vote, and other rows add up."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import NO, UNKNOWN, YES, label_matrix
from workbench.corpus.taxonomy import NO_CLASS, NONE
from workbench.files.classes import Classes
from workbench.files.draft import Draft, Records


@dataclass(eq=False)
class _Tally:
    """The classes listed for each document, and the documents on which their sources disagree."""

    listed: list[list[int]]
    outvoted: set[int] = field(default_factory=set)
    tied: set[int] = field(default_factory=set)
    united: set[int] = field(default_factory=set)


def _majority(answers: list[frozenset[int]]) -> frozenset[int]:
    """The classes that most annotators chose or, if there are none, the one commonest answer."""
    votes = Counter(index for answer in answers for index in answer)
    if chosen := frozenset(index for index, count in votes.items() if 2 * count > len(answers)):
        return chosen
    (commonest, most), (_, second_most) = Counter(answers).most_common(2)
    return commonest if most > second_most else frozenset()


def _voted(rows: list[tuple[int, list[int]]], annotators: Sequence[str], tally: _Tally) -> list[tuple[int, list[int]]]:
    """One row for each document. All the rows of one annotator are one answer."""
    answers: dict[int, dict[str, frozenset[int]]] = defaultdict(dict)
    for (document, listed), annotator in zip(rows, annotators, strict=True):
        if listed:
            answers[document][annotator] = answers[document].get(annotator, frozenset()).union(listed)
    voted = []
    for document, own in answers.items():
        chosen = _majority(list(own.values()))
        if len(set(own.values())) > 1:
            (tally.outvoted if chosen else tally.tied).add(document)
        voted.append((document, sorted(chosen)))
    return voted


def _listed(part: Records, place: Array, classes: Classes) -> list[tuple[int, list[int]]]:
    return [
        (document, [classes.number(name, part.file, row) for name in names])
        for document, row, names in zip(place.tolist(), part.rows, part.labels or (), strict=False)
    ]


def _add_listed(rows: list[tuple[int, list[int]]], tally: _Tally) -> None:
    earlier = {document: set(tally.listed[document]) for document, listed in rows if listed and tally.listed[document]}
    own: dict[int, set[int]] = defaultdict(set)
    for document, listed in rows:
        tally.listed[document] += listed
        if document in earlier:
            own[document].update(listed)
    tally.united.update(document for document in earlier if own[document] != earlier[document])


def _add_marks(part: Records, place: Array, marks: Array, column: Array, tally: _Tally) -> None:
    """Writes one class's marks into its `column` of the labels. Unless annotators vote, a yes outweighs a no."""
    yes, no = (np.bincount(place[marks == mark], minlength=len(column)) for mark in (YES, NO))
    is_disputed = (yes > 0) & (no > 0)
    if part.annotators:
        own = np.sign(yes - no)
        tally.outvoted.update(np.flatnonzero(is_disputed & (yes != no)).tolist())
        tally.tied.update(np.flatnonzero(is_disputed & (yes == no)).tolist())
    else:
        own = np.select([yes > 0, no > 0], [YES, NO], UNKNOWN)
        tally.united.update(np.flatnonzero(is_disputed).tolist())
    tally.united.update(np.flatnonzero(own * column < 0).tolist())
    is_new = (own != UNKNOWN) & (column != YES)
    column[is_new] = own[is_new]


def labels_of(parts: list[Records], places: list[Array], ids: Sequence[str], classes: Classes, draft: Draft) -> Array:
    """(documents, classes). Every disagreement is noted, with its documents."""
    tally = _Tally([[] for _ in ids])
    answers: list[tuple[int, list[int]]] = []
    annotators: list[str] = []
    for part, place in zip(parts, places, strict=True):
        if part.labels and part.annotators:
            answers += _listed(part, place, classes)
            annotators += part.annotators
        elif part.labels:
            _add_listed(_listed(part, place, classes), tally)
    _add_listed(_voted(answers, annotators, tally), tally)
    labels = label_matrix(classes.taxonomy, tally.listed)
    with_none_and_more = [ids[at] for at, listed in enumerate(tally.listed) if NO_CLASS in listed and max(listed) >= 0]
    draft.report(f"documents that are given {NONE} and a class, and keep the class", with_none_and_more)
    marked = set()
    for part, place in zip(parts, places, strict=True):
        for name, marks in part.marks.items():
            marked.add(column := classes.number(name, part.file, 1))
            _add_marks(part, place, marks, labels[:, column], tally)
    for column in marked:
        for ancestor in set(classes.taxonomy.lineage(column)) - marked:
            labels[labels[:, column] == YES, ancestor] = YES
    disagreements = {
        "documents on which the annotators disagree, labelled as most of them chose": tally.outvoted,
        "documents on which the annotators disagree with no majority, left open": tally.tied,
        "documents that are given different labels in different places, and have them all": tally.united,
    }
    for what, documents in disagreements.items():
        draft.report(what, [ids[document] for document in sorted(documents)])
    return labels
