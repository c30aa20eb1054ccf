"""The lists of documents in the middle of the Studio."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import assert_never

import numpy as np
from msgspec import structs
from numpy.typing import ArrayLike

from workbench.analysis.labelling import audit_order
from workbench.app.studio import protocol, reading
from workbench.app.studio.live_project import LiveProject
from workbench.app.studio.protocol import Listing, Move, Selection
from workbench.arrays import Array
from workbench.jobs.live.questions import InspectRule, RuleDocuments
from workbench.jobs.live.report import Change, ChangeSummary, HeldOutPredictions
from workbench.training.changes import Paths, specific_paths
from workbench.training.metrics import correct

_MAX_CONFUSED_CLASSES = 14
_PAIRS_SHOWN = 6
_AUDITED_AT_A_TIME = 5  # so that nobody picks the easy ones
_QUEUE_WITHOUT_A_MODEL = 30


@dataclass(frozen=True, eq=False)
class Listed:
    """Documents by row. In some lists each has its move from some classes to others."""

    rows: Array
    moves: list[Move] | None = None
    change: ChangeSummary | None = None

    def take(self, places: Array) -> "Listed":
        return replace(self, rows=self.rows[places], moves=self.moves and [self.moves[place] for place in places])


def _of(rows: ArrayLike) -> Listed:
    return Listed(np.asarray(rows, int))


def _surest_first(live: LiveProject, listed: Listed) -> Listed:
    return listed.take(np.argsort(-live.predictions.confidence[listed.rows], kind="stable"))


def _of_change(live: LiveProject, change: Change | None) -> Listed:
    if change is None:
        return _of([])
    moves = list(zip(change.before, change.after, strict=True))
    return _surest_first(live, Listed(np.array(change.rows, int), moves, change.summary))


def _against_labels(live: LiveProject, held_out: HeldOutPredictions | None, wrong_only: bool) -> Listed:
    """From each document's label to its prediction. A label that was removed meanwhile takes its document along."""
    if held_out is None:
        return _of([])
    corpus = live.corpus
    predicted = held_out.predicted.in_classes_of(corpus)
    is_kept = live.visible.labelled[held_out.rows]
    if wrong_only:
        is_kept &= ~correct(predicted, corpus.labels[held_out.rows])
    rows = held_out.rows[is_kept]
    labels = specific_paths(corpus, live.visible.members[rows])
    return Listed(rows, list(zip(labels, specific_paths(corpus, predicted[is_kept]), strict=True)))


def judged(live: LiveProject, wrong_only: bool) -> Listed:
    """The documents that the score is taken on."""
    score = live.report.get("score")
    return _against_labels(live, score.judged if score else None, wrong_only)


def disputed(live: LiveProject) -> Listed:
    return _against_labels(live, live.report.get("disputes"), wrong_only=True)


def _to_ask_about(live: LiveProject, selection: Selection, labelled: Array) -> Array:
    """A mask of the documents that are neither `labelled` nor skipped."""
    rows = live.corpus.documents.index
    free = ~labelled
    free[[rows[name] for name in selection.skipped.get(selection.listing, ()) if name in rows]] = False
    return free


def _queue(live: LiveProject, selection: Selection) -> Listed:
    """With no model to be unsure, any documents are as good as others."""
    free = _to_ask_about(live, selection, live.visible.labelled)
    rows = [row for row in live.report.get("queue", []) if free[row]]
    rows = rows or audit_order(free, live.state.settings.seed + 1)[:_QUEUE_WITHOUT_A_MODEL].tolist()
    open_row = live.corpus.documents.index.get(selection.document or "")
    if open_row is not None and free[open_row] and open_row not in rows:  # a refit must not take it from under the user
        rows = [open_row, *rows]
    return _of(rows)


def _to_review(live: LiveProject, selection: Selection) -> Listed:
    confidence = live.predictions.confidence
    is_unsure = ~live.predictions.evidence | (confidence < selection.threshold)
    rows = np.flatnonzero(is_unsure & _to_ask_about(live, selection, live.corpus.labelled))
    return _of(rows[np.argsort(confidence[rows], kind="stable")])


def members(live: LiveProject) -> Array:
    """Each document's label if it may be shown, and otherwise its prediction: a mask (documents, classes)."""
    return np.where(live.visible.labelled[:, None] & ~live.visible.undecided, live.visible.members, live.predicted)


def rule_documents(live: LiveProject, selection: Selection) -> RuleDocuments:
    """Those of the rule in focus, as far as they are known."""
    return (live.ask(InspectRule(selection.rule)) if selection.rule else None) or RuleDocuments()


def _whole_list(live: LiveProject, selection: Selection) -> Listed:
    corpus = live.corpus
    match selection.listing:
        case Listing.CHANGED:
            return _of_change(live, live.report.get("change"))
        case Listing.ERRORS | Listing.BY_CLASS:
            return judged(live, wrong_only=selection.pair is None)  # a cell of the matrix may ask for right ones
        case Listing.DISPUTED:
            return disputed(live)
        case Listing.QUEUE:
            return _queue(live, selection)
        case Listing.AUDIT:
            originals = corpus.documents.originals
            is_labelled = corpus.labelled & ~live.visible.split.read  # a draw must not pass over those read first
            is_labelled[[corpus.documents.index[name] for name in live.state.own_labels]] = True
            free = _to_ask_about(live, selection, np.isin(originals, originals[is_labelled]))
            return _of(audit_order(free, live.state.settings.seed)[:_AUDITED_AT_A_TIME])
        case Listing.MINE:
            return _of([corpus.documents.index[name] for name in reversed(live.state.own_labels)])
        case Listing.EVERYTHING:
            return _of(np.arange(len(corpus)))
        case Listing.TO_REVIEW:
            return _to_review(live, selection)
        case Listing.IN_CLASS if selection.path in corpus.taxonomy.paths:
            column = corpus.taxonomy.paths.index(selection.path)
            return _surest_first(live, _of(np.flatnonzero(members(live)[:, column])))
        case Listing.MATCHES:
            return _of(rule_documents(live, selection).matches)
        case Listing.EFFECT:
            return _of_change(live, rule_documents(live, selection).change)
        case Listing.BREAKS:
            return _of(rule_documents(live, selection).breaks)
        case Listing.READING:
            return _of(reading.to_read(live, selection))
        case Listing.DECIDED:
            return _of(reading.decided(live, selection))
        case Listing.IN_CLASS | Listing.ASK | Listing.DEFINITION | Listing.FINDINGS:
            return _of([])
    assert_never(selection.listing)


def _narrowed(live: LiveProject, listed: Listed, selection: Selection) -> Listed:
    """To one move, and to the documents that hold every word of the query. One whose id is the query comes first."""
    if selection.pair and listed.moves:
        listed = listed.take(np.flatnonzero([move == selection.pair for move in listed.moves]))
    if not selection.query.strip():
        return listed
    documents = live.corpus.documents
    places = np.flatnonzero(np.isin(listed.rows, documents.search(selection.query)))
    is_other = listed.rows[places] != documents.index.get(selection.query.strip(), -1)
    return listed.take(places[np.argsort(is_other, kind="stable")])


def selected_rows(live: LiveProject, selection: Selection) -> Array:
    return _narrowed(live, _whole_list(live, selection), selection).rows


def _confusion(live: LiveProject) -> protocol.ConfusionMatrix | None:
    """None if there are too many kinds of label for a matrix."""
    counts = Counter(judged(live, wrong_only=False).moves or ())
    order: dict[Paths, int] = {(path,): index for index, path in enumerate(live.corpus.taxonomy.paths)}
    kinds = sorted({kind for move in counts for kind in move}, key=lambda kind: (order.get(kind, len(order)), kind))
    if not 0 < len(kinds) <= _MAX_CONFUSED_CLASSES:
        return None
    return protocol.ConfusionMatrix(kinds, [[counts[label, predicted] for predicted in kinds] for label in kinds])


def document_rows(live: LiveProject, rows: ArrayLike, is_blind: bool = False) -> list[protocol.DocumentRow]:
    """What a list says of each of these documents. If it `is_blind`, the model's view is left out."""
    rows = np.asarray(rows, int)
    documents = live.corpus.documents
    labels = specific_paths(live.corpus, live.visible.members[rows])
    predicted = specific_paths(live.corpus, live.predicted[rows])
    return [
        protocol.DocumentRow(
            id=documents.ids[row],
            title=documents.titles[row],
            label=labels[place] if live.visible.labelled[row] and not is_blind else None,
            own=documents.ids[row] in live.state.own_labels,
            predicted=predicted[place] if live.predictions.evidence[row] and not is_blind else None,
            confidence=0.0 if is_blind else round(float(live.predictions.confidence[row]), 3),
        )
        for place, row in enumerate(rows)
    ]


def rows_for(live: LiveProject, rows: ArrayLike, selection: Selection, is_blind: bool) -> list[protocol.DocumentRow]:
    """With the decisions on the class that is sought: in a reading all of them, and elsewhere the user's own."""
    items = document_rows(live, rows, is_blind)
    index = live.sought(selection)
    if index is None or is_blind or not (selection.is_reading or live.state.decisions):
        return items
    screening = live.screening(index)
    ranking = live.ranking(index) if selection.is_reading else None
    for row, item in zip(np.asarray(rows, int), items, strict=True):
        if selection.is_reading or item.id in screening.decisions:
            item.decision = reading.shown_decision(screening, row)
        if selection.is_reading:
            item.confidence = round(float(ranking.scores[row]), 3) if ranking else 0.0
    return items


def list_panel(live: LiveProject, selection: Selection) -> protocol.DocumentList:
    whole = _whole_list(live, selection)
    found = _narrowed(live, whole, selection)
    items = rows_for(live, found.rows[: min(selection.limit, protocol.MOST_LISTED)], selection, selection.is_blind)
    if found.moves:
        items = [structs.replace(item, pair=move) for item, move in zip(items, found.moves, strict=False)]
    return protocol.DocumentList(
        name=selection.listing,
        size=len(whole.rows),
        found=len(found.rows),
        items=items,
        pairs=Counter(whole.moves or ()).most_common(_PAIRS_SHOWN),
        change=whole.change,
        confusion=_confusion(live) if selection.listing is Listing.ERRORS else None,
    )
