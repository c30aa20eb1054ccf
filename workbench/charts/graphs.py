"""Graphs: every node, a stated sample of the edges, and every edge of the selected node."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import plotly.graph_objects as go

from workbench.analysis.visible import Rightness, main_class
from workbench.arrays import Array
from workbench.charts.theme import (
    BLUE,
    FAINT,
    GREEN,
    GREY,
    RED,
    SKY,
    TRUTH_SCALE,
    Trace,
    class_captions,
    class_colours,
    figure,
    plain,
    translucent,
)
from workbench.corpus.model import Corpus
from workbench.corpus.taxonomy import Taxonomy

MAX_EDGES = 6_000
_WEBGL_FROM = 1_500
_LEGEND_ROWS = 14
_CORE = 0.5  # of a node's width
STATUS_COLOURS: dict[str, str] = {
    Rightness.NOT_JUDGED: FAINT,
    Rightness.STILL_RIGHT: SKY,
    Rightness.STILL_WRONG: "#6B4E9B",
    Rightness.RIGHT: BLUE,
    Rightness.WRONG: RED,
    Rightness.FIXED: GREEN,
    Rightness.BROKEN: RED,
}


@dataclass(frozen=True, eq=False)
class Paint:
    """Nodes that share a legend entry. `colour` is one colour, one for each node, or a score for each node."""

    name: str
    rows: Array
    colour: Any
    scale: float = 1.0
    shape: str = "circle"


def by_class(taxonomy: Taxonomy, classes: Array, nobody: str, cores: Array | None = None) -> list[Paint]:
    """`classes` holds each node's class, or -1 for a node that the legend calls `nobody`.

    `cores` likewise holds a second class, which is drawn within the first. With many classes, the legend has an entry
    for each of the largest roots.
    """
    colours = np.array(class_colours(taxonomy))
    captions = class_captions(taxonomy)
    layers = [(classes, 1.0)] if cores is None else [(classes, 1.0), (cores, _CORE)]
    drawn = np.concatenate([layer[layer >= 0] for layer, _ in layers])
    entry_of = np.arange(len(taxonomy))
    if len(np.unique(drawn)) > _LEGEND_ROWS:
        entry_of = np.array([taxonomy.lineage(index)[-1] for index in range(len(taxonomy))])
    sizes = np.bincount(entry_of[drawn], minlength=len(taxonomy))
    to_list = {entry: captions[entry] for entry in np.argsort(-sizes, kind="stable")[:_LEGEND_ROWS]}
    paints = [Paint(nobody, np.flatnonzero(classes < 0), FAINT, 0.8)]
    for layer, scale in layers:
        nodes = np.flatnonzero(layer >= 0)
        entries = entry_of[layer[nodes]]
        for entry in np.unique(entries):
            rows = nodes[entries == entry]
            paints.append(Paint(to_list.pop(entry, ""), rows, colours[layer[rows]], scale))
    return paints


def by_classes(corpus: Corpus, members: Array, nobody: str, foremost: int | None = None) -> list[Paint]:
    """From a mask (nodes, classes). A node in several classes has the colour of the largest, and a core in the next's.

    The class `foremost` goes before any other.
    """
    specific = corpus.most_specific(members)
    precedence = specific.sum(axis=0)
    if foremost is not None:
        precedence[foremost] = len(members) + 1
    first = main_class(corpus, specific, precedence)
    second = main_class(corpus, specific & (np.arange(len(precedence)) != first[:, None]), precedence)
    return by_class(corpus.taxonomy, first, nobody, second)


def by_status(statuses: Array, colours: Mapping[str, str] = STATUS_COLOURS) -> list[Paint]:
    sizes: dict[str, float] = {
        Rightness.NOT_JUDGED: 0.8,
        Rightness.FIXED: 1.7,
        Rightness.BROKEN: 1.7,
        Rightness.WRONG: 1.4,
    }
    found = ((status, np.flatnonzero(statuses == status)) for status in colours)
    return [Paint(f"{status} ({len(rows):,})", rows, colours[status], sizes.get(status, 1.1)) for status, rows in found]


def by_score(truth: Array) -> list[Paint]:
    return [Paint("", np.arange(len(truth)), truth)]


@dataclass(frozen=True, eq=False)
class Drawing:
    """`edges` are pairs of nodes by legend entry. `shown` masks nodes; `ringed` masks the labelled ones.

    `notes` are shown under the titles of the nodes that are pointed at.
    """

    positions: Array
    titles: Sequence[str]
    edges: Mapping[str, Array]
    paints: list[Paint]
    ringed: Array
    shown: Array | None = None
    violating: Array = field(default_factory=lambda: np.zeros((0, 2), int))
    selected: int | None = None
    directed: str = ""  # the entry of `edges` whose direction means something
    ring_name: str = "training label"
    notes: Sequence[str] = ()

    def hover_text(self, node: int) -> str:
        lines = [self.titles[node], self.notes[node] if self.notes else ""]
        return "<br>".join(plain(line, 80) for line in lines if line)

    @cached_property
    def visible(self) -> Array:
        return np.ones(len(self.positions), bool) if self.shown is None else self.shown

    @property
    def node_size(self) -> float:
        """In pixels: the more nodes, the smaller."""
        return float(np.clip(210 / np.sqrt(max(self.visible.sum(), 1)), 3, 18))

    @property
    def is_crowded(self) -> bool:
        return self.node_size <= 5

    @property
    def trace_type(self) -> str:
        return "scattergl" if len(self.positions) > _WEBGL_FROM else "scatter"


def _edges(drawing: Drawing, name: str, pairs: Array, colour: str, width: float) -> list[Trace]:
    """One trace for those of `pairs` whose ends are both shown, or for a stated sample of them. None if there are none."""
    visible = pairs[drawing.visible[pairs].all(axis=1)]
    if not len(visible):
        return []
    drawn = visible[np.random.default_rng(0).permutation(len(visible))[:MAX_EDGES]]
    count = f"{len(drawn):,} of {len(visible):,} drawn" if len(drawn) < len(visible) else f"{len(visible):,}"
    gaps = np.full((len(drawn), 1, 2), np.nan)
    path = np.concatenate([drawing.positions[drawn], gaps], axis=1).reshape(-1, 2).astype(np.float32)
    trace = {
        "type": drawing.trace_type,
        "mode": "lines",
        "x": path[:, 0],
        "y": path[:, 1],
        "name": f"{name} ({count})",
        "line": {"color": colour, "width": width},
        "hoverinfo": "skip",
    }
    return [trace]


def _nodes(drawing: Drawing, rows: Array, name: str, **marker: Any) -> Trace:
    x, y = drawing.positions[rows].T.astype(np.float32)
    return {
        "type": drawing.trace_type,
        "mode": "markers",
        "x": x,
        "y": y,
        "name": plain(name, 34),
        "showlegend": bool(name),
        "marker": marker,
        "hoverinfo": "skip",
    }


def _marker_colour(paint: Paint, kept: Array) -> dict[str, Any]:
    """The colouring of those of a paint's nodes that the mask `kept` marks."""
    if isinstance(paint.colour, str):
        return {"color": paint.colour}
    values = paint.colour[kept]
    is_score = values.dtype.kind == "f"
    if is_score:
        bar = {"title": {"text": "score"}, "thickness": 12, "len": 0.45, "y": 0.25, "outlinewidth": 0}
        return {"color": values, "colorscale": TRUTH_SCALE, "cmin": 0, "cmax": 1, "colorbar": bar}
    colours, numbers = np.unique(values, return_inverse=True)
    if len(colours) == 1:
        return {"color": colours[0]}
    return {"color": numbers, "colorscale": colours.tolist()}  # Plotly checks numbers far faster than names


def _painted(drawing: Drawing, paint: Paint) -> list[Trace]:
    """One trace of nodes that can be hovered and clicked. None if none of them is shown."""
    kept = drawing.visible[paint.rows]
    rows = paint.rows[kept]
    if not len(rows):
        return []
    size = drawing.node_size * paint.scale
    trace = _nodes(drawing, rows, paint.name, size=size, symbol=paint.shape, **_marker_colour(paint, kept))
    texts = np.array([drawing.hover_text(row) for row in rows], object)
    is_faint = isinstance(paint.colour, str) and paint.colour == FAINT
    return [{**trace, "customdata": rows, "text": texts, "hoverinfo": "text", "meta": {"faint": is_faint}}]


def _rings(drawing: Drawing) -> list[Trace]:
    """Around the labelled nodes, and around the selected one."""
    size = drawing.node_size
    labelled = np.flatnonzero(drawing.ringed & drawing.visible)
    thin = {"width": 0.6 if drawing.is_crowded else 1.3}
    rings = [_nodes(drawing, labelled, drawing.ring_name, symbol="circle-open", size=size * 1.7, color=GREY, line=thin)]
    if drawing.selected is not None:
        selected = np.array([drawing.selected])
        rings.append(_nodes(drawing, selected, "", symbol="circle-open", size=size + 14, color=RED, line={"width": 3}))
    return rings


def _arrows(drawing: Drawing) -> list[dict[str, Any]]:
    """Every edge of the selected node, as annotations."""
    arrows = []
    for name, pairs in drawing.edges.items():
        style = {
            "arrowhead": 2 if name == drawing.directed else 0,
            "arrowwidth": 1.5,
            "arrowcolor": GREY,
            "standoff": 5,
            "startstandoff": 5,
            "axref": "x",
            "ayref": "y",
            "text": "",
        }
        touching = pairs[(pairs == drawing.selected).any(axis=1)]
        for tail, head in drawing.positions[touching].tolist():
            arrows.append({"ax": tail[0], "ay": tail[1], "x": head[0], "y": head[1], **style})
    return arrows


def graph_picture(drawing: Drawing, height: int = 560) -> go.Figure:
    """Zoom and pan stay as they are while the same nodes are shown."""
    first_edges = translucent(GREY, 0.16 if drawing.is_crowded else 0.4)
    edge_styles = [(first_edges, 1.0), (translucent(SKY, 0.22), 0.8)]
    traces = []
    for (name, pairs), (colour, width) in zip(drawing.edges.items(), edge_styles, strict=False):
        traces += _edges(drawing, name, pairs, colour, width)
    traces += _edges(drawing, "breaks the rule", drawing.violating, RED, 1.8)
    for paint in drawing.paints:
        traces += _painted(drawing, paint)
    traces += _rings(drawing)
    return figure(
        traces,
        height,
        annotations=_arrows(drawing),
        legend={"y": 0, "yanchor": "top", "font": {"size": 12}},
        dragmode="pan",
        uirevision=f"{zlib.crc32(drawing.visible.tobytes())} {drawing.positions[0]}",
        xaxis={"visible": False},
        yaxis={"visible": False, "scaleanchor": "x"},
    )
