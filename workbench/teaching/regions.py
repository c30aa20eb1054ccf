"""The playground's pictures: decision regions in the plane, and the objective's terms."""

from dataclasses import dataclass
from itertools import compress, cycle
from typing import Any

import numpy as np
import plotly.graph_objects as go

from workbench.arrays import Array
from workbench.charts.theme import (
    BLUE,
    DASHES,
    GREEN,
    GREY,
    ORANGE,
    PALETTE,
    PINK,
    RED,
    SKY,
    Trace,
    figure,
    plain,
    translucent,
)
from workbench.corpus.model import YES
from workbench.learning.losses import THRESHOLD
from workbench.training.playground import GRID_X, GRID_Y
from workbench.training.replay import Replay

_CLASS_NAMES = "AB"
_CLASS_COLOURS = (BLUE, ORANGE)
_LETTERS_APART = 8  # places of the grid
_UNLABELLED = "#6B717C"
_TERM_COLOURS = (GREEN, GREY, RED, PINK, SKY, *PALETTE[6:])  # none is that of a class
_SMALLEST_TERM = 1e-5  # 0 has no place on a logarithmic axis
_GRID = {"x": GRID_X, "y": GRID_Y, "hoverinfo": "skip", "showscale": False}


@dataclass(frozen=True)
class _Group:
    """The points that are truly in, or not in, A and B."""

    name: str
    memberships: tuple[bool, bool]
    colour: str
    symbol: str


_GROUPS = (
    _Group("A", (True, False), BLUE, "circle"),
    _Group("B", (False, True), ORANGE, "square"),
    _Group("A and B", (True, True), GREEN, "diamond"),
    _Group("neither", (False, False), GREY, "x"),
)


def _tint(scores: Array, colour: str) -> Trace:
    """One class's scores on the grid, with a step in shade at the boundary."""
    opacities = {0: 0, 0.48: 0.05, 0.52: 0.2, 1: 0.38}
    scale = [[score, translucent(colour, opacity)] for score, opacity in opacities.items()]
    return {
        **_GRID,
        "type": "heatmap",
        "z": scores.round(3),
        "zmin": 0,
        "zmax": 1,
        "zsmooth": "best",
        "colorscale": scale,
    }


def _boundary(scores: Array, **line: Any) -> Trace:
    contours = {"start": 0.5, "end": 0.5, "size": 1, "coloring": "none"}
    return {**_GRID, "type": "contour", "z": scores.round(3), "contours": contours, "line": line, "showlegend": False}


def _letters(surfaces: Array) -> Trace:
    """On a coarse grid, the names of the classes that the model gives each place. `surfaces` is (y, x, classes)."""
    coarse = slice(_LETTERS_APART // 2, None, _LETTERS_APART)
    x, y = np.meshgrid(GRID_X[coarse], GRID_Y[coarse])
    is_in = surfaces[coarse, coarse].reshape(-1, len(_CLASS_NAMES)) > THRESHOLD
    letters = ["".join(compress(_CLASS_NAMES, own)) for own in is_in]
    look = {"textfont": {"size": 14}, "opacity": 0.5, "hoverinfo": "skip", "showlegend": False}
    return {"type": "scatter", "mode": "text", "x": x.ravel(), "y": y.ravel(), "text": letters, **look}


def _points(replay: Replay, mask: Array, name: str, **marker: Any) -> Trace:
    x, y = replay.points[mask].T
    return {
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": y,
        "customdata": np.flatnonzero(mask).tolist(),
        "name": name,
        "marker": marker,
        "hoverinfo": "none",
    }


def _point_traces(replay: Replay, truth: bool) -> list[Trace]:
    """Labelled points are large. The others are small, and show their classes only with `truth`."""
    has_class = replay.labels.any(axis=1)
    is_shown = has_class & (replay.labelled | truth)
    traces = [_points(replay, ~is_shown, "unlabelled", size=7, color=_UNLABELLED)]
    outline = {"color": "black", "width": 2.5}
    for group in _GROUPS:
        members = is_shown & ((replay.labels == YES) == group.memberships).all(axis=1)
        look = {"color": group.colour, "symbol": group.symbol}
        small = _points(replay, members & ~replay.labelled, group.name, size=7, opacity=0.75, **look)
        large = _points(replay, members & replay.labelled, group.name, size=18, line=outline, **look)
        traces.append({**small, "showlegend": not large["customdata"]})
        traces.append({**large, "zorder": 2})
    return traces


def region_traces(replay: Replay, frame: int, truth: bool) -> list[Trace]:
    traces = []
    for index, colour in enumerate(_CLASS_COLOURS):
        scores = replay.surfaces[frame, ..., index]
        traces.append(_tint(scores, colour))
        traces.append(_boundary(scores, color=colour, width=2))
        dashed = _boundary(replay.surface_without[..., index], color=GREY, width=1.5, dash="dash")
        traces.append({**dashed, "name": "without rules", "showlegend": index == 0, "visible": bool(replay.rules)})
    traces.append(_letters(replay.surfaces[frame]))
    traces += _point_traces(replay, truth)

    # A ring for every point, with no place unless it is due, so that the legend stays as it is from frame to frame.
    ring = {"color": RED, "symbol": "circle-open", "size": 15, "line": {"width": 1.5}}
    rings = _points(replay, np.ones(len(replay.points), bool), "breaks a rule", **ring)
    x = np.where(replay.violating[frame], rings["x"], np.nan)
    return [*traces, {**rings, "x": x, "customdata": None, "hoverinfo": "skip", "visible": bool(replay.rules)}]


def regions(replay: Replay, frame: int = -1, height: int = 470, truth: bool = False) -> go.Figure:
    """Each class's truth as a tint, with its name and its boundary, and the boundary without rules as a dashed line."""
    axis = {"visible": False, "constrain": "domain"}
    return figure(
        region_traces(replay, frame, truth),
        height,
        xaxis={**axis, "range": [GRID_X[0], GRID_X[-1]]},
        yaxis={**axis, "range": [GRID_Y[0], GRID_Y[-1]], "scaleanchor": "x"},
        legend={"x": 0.5, "xanchor": "center"},
    )


def _term_values(replay: Replay, name: str) -> list[float | None]:
    """None before the term joins the objective."""
    return [max(terms[name], _SMALLEST_TERM) if name in terms else None for terms in replay.terms]


def term_traces(replay: Replay, frame: int) -> list[Trace]:
    """Each term's whole curve in a faint line, and its way up to the frame in a full one that ends in a dot."""
    so_far = list(range(frame % len(replay.steps) + 1))
    traces = []
    for name, colour, dash in zip(replay.terms[-1], _TERM_COLOURS, cycle(DASHES), strict=False):
        values = _term_values(replay, name)
        line = {"type": "scatter", "mode": "lines", "y": values, "name": plain(name), "showlegend": False}
        line["hovertemplate"] = "%{y:.2g}"
        dot = {"mode": "markers", "x": so_far[-1:], "y": [values[frame]], "marker": {"color": colour, "size": 10}}
        traces.append({**line, "line": {"color": translucent(colour, 0.25), "width": 1.5, "dash": dash}})
        traces.append({**line, "x": so_far, "line": {"color": colour, "width": 3, "dash": dash}, "showlegend": True})
        traces.append({**line, **dot})
    return traces


def terms(replay: Replay, frame: int = -1, height: int = 470) -> go.Figure:
    """The objective's terms by frame, which gives the early steps of each stage most room. Training lowers their sum."""
    values = [value for name in replay.terms[-1] for value in _term_values(replay, name) if value]
    last = max(len(replay.steps) - 1, 1)
    ticks = np.unique(np.linspace(0, len(replay.steps) - 1, 4).round().astype(int))
    steps = {"tickvals": ticks, "ticktext": [replay.steps[tick] for tick in ticks], "tickangle": 0}
    decades = [np.floor(np.log10(min(values))) - 0.15, np.ceil(np.log10(max(values))) + 0.15]
    return figure(
        term_traces(replay, frame),
        height,
        xaxis={"title": "step", "showgrid": False, "range": [-0.04 * last, 1.04 * last], **steps},
        yaxis={
            "title": "term of the objective",
            "type": "log",
            "dtick": 1,
            "range": decades,
            "exponentformat": "none",  # a raised exponent is too small to read in a hall
        },
    )
