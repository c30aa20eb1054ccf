"""A corpus's schema, and a learned relation as a graph and as a precision-recall curve."""

from itertools import compress

import numpy as np

from workbench.analysis.layout import layout_of_pairs
from workbench.arrays import Array
from workbench.charts.theme import BLUE, FAINT, GREY, ORANGE, PALETTE, Figure, Trace, figure, plain
from workbench.corpus.model import Corpus
from workbench.corpus.predicates import UNKNOWN, YES, GivenPredicate, LearnedPredicate
from workbench.learning.losses import THRESHOLD
from workbench.training.relations import HeldOutTuples, precision_recall

MOST_LINKS = 400  # of each kind
_MOST_PREDICATES = 30
_MOST_NAMED = 60
_SMALL_GRAPH = (540, 390)  # pixels, on a laptop
_LETTER = (7, 15)  # pixels
_HIDDEN = {"visible": False}


def _lines(segments: Array, name: str, **line: object) -> Trace:
    """One trace of segments, each with two ends: (segments, 2, 2)."""
    path = np.concatenate([segments, np.full((len(segments), 1, 2), np.nan)], axis=1).reshape(-1, 2)
    return {
        "type": "scatter",
        "mode": "lines",
        "x": path[:, 0],
        "y": path[:, 1],
        "name": name,
        "line": line,
        "hoverinfo": "skip",
    }


def _points(points: Array, names: list[str], name: str, is_named: bool, **marker: object) -> Trace:
    return {
        "type": "scatter",
        "mode": "markers+text" if is_named else "markers",
        "x": points[:, 0],
        "y": points[:, 1],
        "text": [plain(own, 48) for own in names],
        "textposition": "top center",
        "hoverinfo": "text",
        "name": name,
        "marker": marker,
        "cliponaxis": False,
    }


def schema(corpus: Corpus) -> Figure:
    """Domains on the left, and each predicate on the right, joined to the domains of its arguments."""
    links = [corpus.predicate(name) for name in corpus.documents.relations]
    predicates = sorted((*corpus.facts, *links), key=lambda predicate: -len(predicate))[:_MOST_PREDICATES]
    domains = list(corpus.domain_named)
    predicates.sort(key=lambda predicate: np.mean([domains.index(name) for name in predicate.signature]))
    left = np.column_stack([np.zeros(len(domains)), (np.arange(len(domains)) + 0.5) / len(domains)])
    right = np.column_stack([np.ones(len(predicates)), (np.arange(len(predicates)) + 0.5) / max(len(predicates), 1)])
    traces = []
    for at, (name, domain) in enumerate(corpus.domain_named.items()):
        colour = PALETTE[at % len(PALETTE)]
        ends = right[[name in predicate.signature for predicate in predicates]]
        traces.append(
            _lines(np.stack([np.broadcast_to(left[at], ends.shape), ends], axis=1), "", color=colour, width=1.5)
        )
        point = _points(left[[at]], [f"{name} ({len(domain):,})"], "domain", True, color=colour, size=22)
        traces.append({**point, "textposition": "middle left"})
    captions = [f"{predicate} · {len(predicate):,}" for predicate in predicates]
    squares = _points(right, captions, "predicates", True, color=GREY, size=9, symbol="square")
    traces.append({**squares, "textposition": "middle right"})
    height = 60 + max(24 * len(predicates), 40 * len(domains))
    axes = {"xaxis": {**_HIDDEN, "range": [-0.6, 2.2]}, "yaxis": {**_HIDDEN, "range": [1, 0]}}
    return figure(traces, height, showlegend=False, **axes)


def _graph(traces: list[Trace]) -> Figure:
    return figure(
        traces, 460, xaxis=_HIDDEN, yaxis=_HIDDEN, showlegend=True, margin={"l": 30, "r": 30, "t": 30, "b": 8}
    )


def _has_room_for_its_name(positions: Array, names: list[str], links: Array) -> Array:
    """A mask of the nodes whose names do not overlap. Those with most `links` (nodes,) come first."""
    pixels = positions / np.maximum(np.ptp(positions, axis=0), 1e-9) * _SMALL_GRAPH
    sizes = np.array([(len(name), 1) for name in names]) * _LETTER
    is_named = np.zeros(len(names), bool)
    for node in np.argsort(-links, kind="stable"):
        overlaps = (np.abs(pixels - pixels[node]) < (sizes + sizes[node]) / 2).all(axis=1)
        is_named[node] = not (overlaps & is_named).any()
    return is_named


def _link_graph(predicate: LearnedPredicate, corpus: Corpus, given: Array, predicted: Array) -> Figure:
    first, second = (corpus.domain_named[name] for name in predicate.signature)
    offset = 0 if first is second else len(first)
    ids = first.ids if first is second else first.ids + second.ids
    shown = np.concatenate([given, predicted])
    nodes, places = np.unique(predicate.tuples[shown] + [0, offset], return_inverse=True)
    pairs = places.reshape(-1, 2)
    positions = layout_of_pairs(pairs, len(nodes))
    given_pairs, predicted_pairs = np.split(pairs, [len(given)])
    traces = [
        _lines(positions[given_pairs], "given", color=BLUE, width=1.2),
        _lines(positions[predicted_pairs], "predicted", color=ORANGE, width=2, dash="dot"),
    ]
    is_first = nodes < len(first)
    names = [ids[node] for node in nodes]
    has_room = _has_room_for_its_name(positions, names, np.bincount(places.ravel()))
    for domain, own, symbol in ((first, is_first, "circle"), (second, ~is_first, "square")):
        if own.any():
            is_named = own.sum() <= _MOST_NAMED
            own_names = list(compress(names, own))
            points = _points(positions[own], own_names, plain(domain.name), is_named, color=GREY, size=8, symbol=symbol)
            written = np.where(has_room[own], points["text"], "")
            traces.append({**points, "text": written, "hovertext": points["text"]})
    return _graph(traces)


def _thing_graph(
    predicate: LearnedPredicate, corpus: Corpus, ties: GivenPredicate, given: Array, predicted: Array
) -> Figure:
    domain = corpus.domain_named[predicate.signature[0]]
    positions = layout_of_pairs(ties.tuples, len(domain))
    things = predicate.tuples[:, 0]
    others = np.setdiff1d(np.arange(len(domain)), things[np.concatenate([given, predicted])])
    traces = [_lines(positions[ties.tuples], plain(ties.name), color=FAINT, width=1)]
    for name, own, colour in (
        ("others", others, FAINT),
        ("given", things[given], BLUE),
        ("predicted", things[predicted], ORANGE),
    ):
        traces.append(_points(positions[own], domain.ids_of(own).tolist(), name, False, color=colour, size=10))
    return _graph(traces)


def relation_graph(predicate: LearnedPredicate, corpus: Corpus, truth: Array) -> Figure | None:
    """The tuples that were given as true, and the likeliest that are predicted. `predicate` has the training labels.

    A predicate of one argument colours its things, on a given relation among them. None if there is nothing to draw.
    """
    truest_first = np.argsort(-truth, kind="stable")
    is_predicted = (truth > THRESHOLD) & (predicate.labels == UNKNOWN)
    given = np.flatnonzero(predicate.labels == YES)[:MOST_LINKS]
    predicted = truest_first[is_predicted[truest_first]][:MOST_LINKS]
    if len(predicate.signature) == 2 and len(given) + len(predicted):
        return _link_graph(predicate, corpus, given, predicted)
    if len(predicate.signature) == 1 and len(corpus.domain_named[predicate.signature[0]]) <= MOST_LINKS:
        for fact in corpus.facts:
            if fact.signature == predicate.signature * 2 and len(fact.affirmed):
                return _thing_graph(predicate, corpus, fact.affirmed, given, predicted)
    return None


def precision_recall_curve(held_out: HeldOutTuples) -> Figure:
    traces = []
    for name, truth, colour in (
        ("without rules", held_out.truth_without_rules, GREY),
        ("with rules", held_out.truth, BLUE),
    ):
        precision, recall = precision_recall(held_out.answers, truth)
        steps = np.flatnonzero(np.diff(recall, prepend=0))
        points = {"x": np.append(0, recall[steps]), "y": np.append(precision[steps[0]], precision[steps])}
        traces.append(
            {"type": "scatter", "mode": "lines", "name": name, "line": {"color": colour, "shape": "vh"}, **points}
        )
    return figure(
        traces, 340, xaxis={"title": "recall", "range": [0, 1.02]}, yaxis={"title": "precision", "range": [0, 1.05]}
    )
