"""Graphs: every node, a stated sample of the edges, and every edge of the selected node."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import plotly.graph_objects as go

from workbench.analysis import colouring
from workbench.arrays import Array
from workbench.charts.theme import (
    BLUE,
    FAINT,
    GREEN,
    GREY,
    RED,
    SKY,
    TRUTH_SCALE,
    class_captions,
    class_colours,
    figure,
    plain,
    translucent,
)
from workbench.corpus.taxonomy import Taxonomy

MAX_EDGES = 6_000
_WEBGL_FROM = 1_500
_LEGEND_ROWS = 14
STATUS_COLOURS = {
    colouring.NOT_JUDGED: FAINT,
    colouring.STILL_RIGHT: SKY,
    colouring.STILL_WRONG: "#6B4E9B",
    colouring.RIGHT: BLUE,
    colouring.WRONG: RED,
    colouring.FIXED: GREEN,
    colouring.BROKEN: RED,
}


@dataclass(frozen=True, eq=False)
class Paint:
    """Nodes that share a legend entry. `colour` is one colour, one for each node, or a score for each node."""

    name: str
    rows: Array
    colour: Any
    scale: float = 1.0


def by_class(taxonomy: Taxonomy, classes: Array, nobody: str) -> list[Paint]:
    """With many classes, the legend has an entry for each of the largest roots."""
    colours, captions = np.array(class_colours(taxonomy)), class_captions(taxonomy)
    many = len(np.unique(classes)) > _LEGEND_ROWS
    entry = np.array([*(taxonomy.lineage(index)[-1] if many else index for index in range(len(taxonomy))), -1])[classes]
    sizes = np.bincount(entry[entry >= 0], minlength=len(taxonomy))
    listed = np.argsort(-sizes, kind="stable")[:_LEGEND_ROWS]
    captions = [caption if index in listed else "" for index, caption in enumerate(captions)]
    paints = [Paint(nobody, np.flatnonzero(entry < 0), FAINT, 0.8)]
    return paints + [
        Paint(captions[index], rows := np.flatnonzero(entry == index), colours[classes[rows]])
        for index in np.unique(entry[entry >= 0])
    ]


def by_status(statuses: Array, colours: Mapping[str, str] = STATUS_COLOURS) -> list[Paint]:
    sizes = {colouring.NOT_JUDGED: 0.8, colouring.FIXED: 1.7, colouring.BROKEN: 1.7, colouring.WRONG: 1.4}
    found = ((status, np.flatnonzero(statuses == status)) for status in colours)
    return [Paint(f"{status} ({len(rows):,})", rows, colours[status], sizes.get(status, 1.1)) for status, rows in found]


def by_score(truth: Array) -> list[Paint]:
    return [Paint("", np.arange(len(truth)), truth)]


@dataclass(frozen=True, eq=False)
class Drawing:
    """`edges` are pairs of nodes by legend entry. `shown` masks nodes; `ringed` masks the labelled ones."""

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


def _segments(positions: Array, pairs: Array, kind: str, name: str, colour: str, width: float) -> dict[str, Any]:
    x, y = (
        np.concatenate([positions[pairs], np.full((len(pairs), 1, 2), np.nan)], axis=1)
        .reshape(-1, 2)
        .T.astype(np.float32)
    )
    return {
        "type": kind,
        "mode": "lines",
        "x": x,
        "y": y,
        "name": name,
        "line": {"color": colour, "width": width},
        "hoverinfo": "skip",
    }


def _arrows(drawing: Drawing) -> list[dict[str, Any]]:
    arrows = []
    for name, pairs in drawing.edges.items():
        for a, b in pairs[(pairs == drawing.selected).any(axis=1)].tolist():
            (ax, ay), (x, y) = drawing.positions[[a, b]].tolist()
            style = {
                "arrowhead": 2 * (name == drawing.directed),
                "arrowwidth": 1.5,
                "arrowcolor": GREY,
                "standoff": 5,
                "startstandoff": 5,
            }
            arrows.append({"ax": ax, "ay": ay, "x": x, "y": y, "axref": "x", "ayref": "y", "text": "", **style})
    return arrows


def graph_picture(drawing: Drawing, height: int = 560) -> go.Figure:
    """Zoom and pan stay as they are while the same nodes are shown."""
    positions = drawing.positions
    shown = np.ones(len(positions), bool) if drawing.shown is None else drawing.shown
    kind = "scattergl" if len(positions) > _WEBGL_FROM else "scatter"
    size = float(np.clip(210 / np.sqrt(max(shown.sum(), 1)), 3, 18))
    traces = []
    styles = [(translucent(GREY, 0.4 if size > 5 else 0.16), 1.0), (translucent(SKY, 0.22), 0.8)]
    for (name, pairs), (colour, width) in [
        *zip(drawing.edges.items(), styles, strict=False),
        (("breaks the rule", drawing.violating), (RED, 1.8)),
    ]:
        visible = pairs[shown[pairs].all(axis=1)]
        drawn = visible[np.random.default_rng(0).permutation(len(visible))[:MAX_EDGES]]
        count = f"{len(drawn):,} of {len(visible):,} drawn" if len(drawn) < len(visible) else f"{len(visible):,}"
        traces += [_segments(positions, drawn, kind, f"{name} ({count})", colour, width)] if len(drawn) else []

    def nodes(rows: Array, name: str, **marker: Any) -> dict[str, Any]:
        x, y = positions[rows].T.astype(np.float32)
        return {
            "type": kind,
            "mode": "markers",
            "x": x,
            "y": y,
            "name": plain(name, 34),
            "showlegend": bool(name),
            "marker": marker,
            "hoverinfo": "skip",
        }

    for paint in drawing.paints:
        kept, colour = shown[paint.rows], paint.colour
        marker: dict[str, Any] = {
            "color": colour if isinstance(colour, str) else colour[kept],
            "size": size * paint.scale,
        }
        if not isinstance(colour, str) and colour.dtype.kind == "f":
            marker.update(
                colorscale=TRUTH_SCALE,
                cmin=0,
                cmax=1,
                colorbar={"title": {"text": "score"}, "thickness": 12, "len": 0.45, "y": 0.25, "outlinewidth": 0},
            )
        elif (
            not isinstance(colour, str) and kept.any()
        ):  # as numbers on a stepped scale, which Plotly checks far faster than names
            names, numbers = np.unique(colour[kept], return_inverse=True)
            marker.update(
                color=names[0] if len(names) == 1 else numbers, colorscale=names.tolist() if len(names) > 1 else None
            )
        if len(rows := paint.rows[kept]):
            hover = {
                "customdata": rows.tolist(),
                "text": np.array([plain(drawing.titles[row], 80) for row in rows], object),
                "hoverinfo": "text",
            }
            traces.append({**nodes(rows, paint.name, **marker), **hover})
    traces.append(
        nodes(
            np.flatnonzero(drawing.ringed & shown),
            drawing.ring_name,
            symbol="circle-open",
            size=size * 1.7,
            color=GREY,
            line={"width": 1.3 if size > 5 else 0.6},
        )
    )
    if drawing.selected is not None:
        traces.append(
            nodes(
                np.array([drawing.selected]),
                "",
                symbol="circle-open",
                size=size + 14,
                color=RED,
                line={"width": 3},
            )
        )
    legend = {"y": 0, "yanchor": "top", "font": {"size": 12}}
    axes = {"xaxis": {"visible": False}, "yaxis": {"visible": False, "scaleanchor": "x"}}
    revision = f"{hash(shown.tobytes())} {positions[0]}"
    return figure(
        traces, height, annotations=_arrows(drawing), legend=legend, dragmode="pan", uirevision=revision, **axes
    )
