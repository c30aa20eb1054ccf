"""The playground's picture: decision regions in the plane."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from workbench.arrays import Array
from workbench.charts.theme import BLUE, GREEN, GREY, ORANGE, RED, Trace, figure, translucent
from workbench.corpus.model import YES
from workbench.training.playground import GRID_X, GRID_Y, Assessment, History

_CLASS_COLOURS = (BLUE, ORANGE)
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


def _points(history: History, rows: Array, name: str, **marker: Any) -> Trace:
    x, y = history.points[rows].T
    return {
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": y,
        "customdata": rows.tolist(),
        "name": name,
        "marker": marker,
        "hoverinfo": "none",
    }


def _group_traces(history: History, group: _Group) -> list[Trace]:
    """The group's points, and its labelled ones again, larger."""
    rows = np.flatnonzero(((history.corpus.labels == YES) == group.memberships).all(axis=1))
    if not len(rows):
        return []
    look = {"color": group.colour, "symbol": group.symbol}
    small = _points(history, rows, group.name, size=7, opacity=0.75, **look)
    outline = {"color": "black", "width": 2.5}
    large = _points(history, rows[history.labelled[rows]], group.name, size=18, line=outline, **look)
    return [small, {**large, "showlegend": False, "zorder": 2}]


def regions(history: History, now: Assessment, height: int = 470) -> go.Figure:
    """Each class's truth as a tint, its boundary as a line, and the boundary without rules as a dashed one."""
    traces = []
    for index, colour in enumerate(_CLASS_COLOURS):
        traces.append(_tint(now.surface[..., index], colour))
        traces.append(_boundary(now.surface[..., index], color=colour, width=2))
        if history.penalties:
            dashed = _boundary(history.without_rules.surface[..., index], color=GREY, width=1.5, dash="dash")
            traces.append({**dashed, "name": "without rules", "showlegend": index == 0})
    for group in _GROUPS:
        traces += _group_traces(history, group)
    ring = {"color": RED, "symbol": "circle-open", "size": 15, "line": {"width": 1.5}}
    traces.append(_points(history, now.violating, "breaks a rule", **ring))
    axis = {"visible": False, "constrain": "domain"}
    return figure(
        traces,
        height,
        xaxis={**axis, "range": [GRID_X[0], GRID_X[-1]]},
        yaxis={**axis, "range": [GRID_Y[0], GRID_Y[-1]], "scaleanchor": "x"},
        legend={"x": 0.5, "xanchor": "center"},
    )
