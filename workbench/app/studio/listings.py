"""The lists of documents in the middle of the Studio."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from workbench.analysis.labelling import audit_order
from workbench.app.studio.scene import Scene, Selection
from workbench.arrays import Array
from workbench.jobs.live.facts import Change, unpacked
from workbench.training.metrics import correct

MAX_LISTED = 2_000
_MAX_CONFUSED_CLASSES = 14
_PAIRS_SHOWN = 6


@dataclass(frozen=True, eq=False)
class Listing:
    """Documents by row. Where each goes from some classes to others, `before` and `after` are masks (rows, classes)."""

    rows: Array
    before: Array | None = None
    after: Array | None = None
    about: dict[str, Any] = field(default_factory=dict)

    def take(self, places: Array) -> "Listing":
        if self.before is None or self.after is None:
            return replace(self, rows=self.rows[places])
        return replace(self, rows=self.rows[places], before=self.before[places], after=self.after[places])


def _of(rows: ArrayLike) -> Listing:
    return Listing(np.asarray(rows, int))


def _surest_first(scene: Scene, listing: Listing) -> Listing:
    return listing.take(np.argsort(-scene.sureness[listing.rows], kind="stable"))


def _of_change(scene: Scene, change: Change | None) -> Listing:
    if change is None:
        return _of([])
    before = unpacked(scene.corpus, change["before"])
    after = unpacked(scene.corpus, change["after"])
    about = {"about": change["about"], "judgement": change["judgement"]}
    return _surest_first(scene, Listing(np.array(change["rows"], int), before, after, about))


def _against_labels(scene: Scene, rows: list[int], predicted: Array) -> Listing:
    """From each document's label to its prediction. A label that was removed meanwhile takes its document along."""
    listing = Listing(np.array(rows, int), scene.visible.members[rows], predicted)
    return listing.take(scene.visible.labelled[listing.rows])


def _wrong(scene: Scene, listing: Listing) -> Listing:
    assert listing.after is not None
    return listing.take(~correct(listing.after, scene.corpus.labels[listing.rows]))


def changed(scene: Scene, selection: Selection) -> Listing:
    return _of_change(scene, scene.facts.get("change"))


def errors(scene: Scene, selection: Selection) -> Listing:
    """The labelled documents that a model which had not seen their labels got wrong. A cell may ask for right ones."""
    score = scene.facts.get("score")
    if score is None:
        return _of([])
    judged = _against_labels(scene, score["rows"], unpacked(scene.corpus, score["predicted"]))
    judged = replace(judged, about={"judged": len(judged.rows), "confusion": _confusion(scene, judged)})
    return judged if selection.pair else _wrong(scene, judged)


def disputed(scene: Scene, selection: Selection) -> Listing:
    disputes = scene.facts.get("disputes")
    if disputes is None:
        return _of([])
    return _wrong(scene, _against_labels(scene, disputes["rows"], unpacked(scene.corpus, disputes["predicted"])))


def queue(scene: Scene, selection: Selection) -> Listing:
    """With no model to be unsure, any documents are as good as others."""
    free = ~scene.visible.labelled
    rows = [row for row in scene.facts.get("queue", []) if free[row]]
    rows = rows or audit_order(free, scene.state.settings.seed + 1)[:30].tolist()
    open_row = scene.corpus.documents.index.get(selection.document or "")
    if open_row is not None and free[open_row] and open_row not in rows:  # a refit must not take it from under the user
        rows = [open_row, *rows]
    return _of(rows)


def audit(scene: Scene, selection: Selection) -> Listing:
    """A few at a time, so that nobody picks the easy ones."""
    return _of(audit_order(~scene.corpus.labelled, scene.state.settings.seed)[:5])


def mine(scene: Scene, selection: Selection) -> Listing:
    index = scene.corpus.documents.index
    return _of([index[name] for name in reversed(scene.state.own_labels)])


def everything(scene: Scene, selection: Selection) -> Listing:
    return _of(np.arange(len(scene.corpus)))


def to_review(scene: Scene, selection: Selection) -> Listing:
    is_doubtful = ~scene.evidence | (scene.sureness < selection.threshold)
    rows = np.flatnonzero(is_doubtful & ~scene.corpus.labelled)
    return _of(rows[np.argsort(scene.sureness[rows], kind="stable")])


def in_class(scene: Scene, selection: Selection) -> Listing:
    paths = scene.corpus.taxonomy.paths
    if selection.path not in paths:
        return _of([])
    return _surest_first(scene, _of(np.flatnonzero(members(scene)[:, paths.index(selection.path)])))


def members(scene: Scene) -> Array:
    """Each document's label if it may be shown, and otherwise its prediction: a mask (documents, classes)."""
    return np.where(scene.visible.labelled[:, None], scene.visible.members, scene.predicted)


def rule_answer(scene: Scene, selection: Selection) -> dict[str, Any]:
    return (selection.rule and scene.ask("rule", rule_id=selection.rule)) or {}


def matches(scene: Scene, selection: Selection) -> Listing:
    return _of(rule_answer(scene, selection).get("matches", []))


def effect(scene: Scene, selection: Selection) -> Listing:
    return _of_change(scene, rule_answer(scene, selection).get("change"))


def breaks(scene: Scene, selection: Selection) -> Listing:
    return _of(rule_answer(scene, selection).get("breaks", []))


LISTINGS: dict[str, Callable[[Scene, Selection], Listing]] = {
    make.__name__: make
    for make in (
        changed,
        errors,
        disputed,
        queue,
        audit,
        mine,
        everything,
        to_review,
        in_class,
        matches,
        effect,
        breaks,
    )
}


def _pairs(scene: Scene, listing: Listing) -> list[tuple[str, str]]:
    """Where each document comes from and goes to, as paths joined by `;`."""
    if listing.before is None or listing.after is None:
        return []
    sides = zip(scene.paths(listing.before), scene.paths(listing.after), strict=True)
    return [(";".join(before), ";".join(after)) for before, after in sides]


def _confusion(scene: Scene, judged: Listing) -> dict[str, Any] | None:
    """Documents by true and predicted classes. None if there are too many kinds for a matrix."""
    counts = Counter(_pairs(scene, judged))
    order = {path: index for index, path in enumerate(scene.corpus.taxonomy.paths)}
    kinds = sorted({kind for pair in counts for kind in pair}, key=lambda kind: (order.get(kind, len(order)), kind))
    if len(kinds) > _MAX_CONFUSED_CLASSES:
        return None
    return {"kinds": kinds, "counts": [[counts[true, predicted] for predicted in kinds] for true in kinds]}


def _found(scene: Scene, listing: Listing, query: str) -> Listing:
    """Those that hold every word of the query. A document whose id is the query comes first."""
    documents = scene.corpus.documents
    places = np.flatnonzero(np.isin(listing.rows, documents.search(query)))
    is_other = listing.rows[places] != documents.index.get(query.strip(), -1)
    return listing.take(places[np.argsort(is_other, kind="stable")])


def selected(scene: Scene, selection: Selection) -> Listing:
    """The listing that the selection names, narrowed as it asks. `about` gains the commonest pairs before narrowing."""
    listing = LISTINGS[selection.listing](scene, selection)
    pairs = _pairs(scene, listing)
    commonest = [[*pair, count] for pair, count in Counter(pairs).most_common(_PAIRS_SHOWN)]
    listing = replace(listing, about={**listing.about, "size": len(listing.rows), "pairs": commonest})
    if selection.pair and pairs:
        listing = listing.take(np.array([list(pair) == selection.pair for pair in pairs]))
    return _found(scene, listing, selection.query) if selection.query.strip() else listing


def brief(scene: Scene, rows: Array) -> list[dict[str, Any]]:
    """What a list says of each of these documents."""
    documents = scene.corpus.documents
    labels = scene.paths(scene.visible.members[rows])
    predicted = scene.paths(scene.predicted[rows])
    return [
        {
            "id": documents.ids[row],
            "title": documents.titles[row],
            "label": labels[place] if scene.visible.labelled[row] else None,
            "own": documents.ids[row] in scene.state.own_labels,
            "predicted": predicted[place] if scene.evidence[row] else None,
            "sureness": round(float(scene.sureness[row]), 3),
        }
        for place, row in enumerate(rows)
    ]


def blinded(item: dict[str, Any]) -> dict[str, Any]:
    """What `brief` says of a document, less the model's view of it."""
    return {**item, "predicted": None, "sureness": 0.0}


def list_panel(scene: Scene, selection: Selection) -> dict[str, Any]:
    listing = selected(scene, selection)
    shown = listing.take(np.arange(min(len(listing.rows), selection.limit, MAX_LISTED)))
    items = brief(scene, shown.rows)
    if selection.is_blind:
        items = list(map(blinded, items))
    for item, pair in zip(items, _pairs(scene, shown), strict=False):
        item["pair"] = pair
    return {**listing.about, "name": selection.listing, "found": len(listing.rows), "items": items}
