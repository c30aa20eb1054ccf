"""The playground's picture: decision regions in the plane."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from workbench.charts.theme import BLUE, GREEN, GREY, ORANGE, RED, figure, translucent
from workbench.corpus.model import YES
from workbench.teaching.playground import GRID_X, GRID_Y, Film, Frame

_KINDS = {
    "A": (True, False, BLUE, "circle"),
    "B": (False, True, ORANGE, "square"),
    "A and B": (True, True, GREEN, "diamond"),
    "neither": (False, False, GREY, "x"),
}


def regions(film: Film, frame: Frame, height: int = 470) -> go.Figure:
    """Each class's truth as a tint, its boundary as a line, and the no-rules boundary as a dashed ghost."""
    grid = {"x": GRID_X, "y": GRID_Y, "hoverinfo": "skip", "showscale": False}
    boundary = {**grid, "type": "contour", "contours": {"start": 0.5, "end": 0.5, "size": 1, "coloring": "none"}}
    ghost = film.frame(None).surface
    traces: list[dict[str, Any]] = []
    for index, colour in enumerate((BLUE, ORANGE)):
        tint = [
            [0, translucent(colour, 0)],
            [0.48, translucent(colour, 0.05)],
            [0.52, translucent(colour, 0.2)],
            [1, translucent(colour, 0.38)],
        ]
        scores = frame.surface[..., index].round(3)
        traces.append(
            {**grid, "type": "heatmap", "z": scores, "zmin": 0, "zmax": 1, "zsmooth": "best", "colorscale": tint}
        )
        traces.append({**boundary, "z": scores, "line": {"color": colour, "width": 2}, "showlegend": False})
        if film.penalties:
            traces.append(
                {
                    **boundary,
                    "z": ghost[..., index].round(3),
                    "line": {"color": GREY, "width": 1.5, "dash": "dash"},
                    "name": "without rules",
                    "showlegend": index == 0,
                }
            )

    def points(rows: Any, name: str, **marker: Any) -> dict[str, Any]:
        x, y = film.points[rows].T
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

    for name, (a, b, colour, symbol) in _KINDS.items():
        if len(rows := np.flatnonzero(((film.corpus.labels == YES) == [a, b]).all(axis=1))):
            traces.append(points(rows, name, color=colour, symbol=symbol, size=7, opacity=0.75))
            big = points(
                rows[film.labelled[rows]],
                name,
                color=colour,
                symbol=symbol,
                size=18,
                line={"color": "black", "width": 2.5},
            )
            traces.append({**big, "showlegend": False, "zorder": 2})
    traces.append(
        points(frame.violating, "breaks a rule", color=RED, symbol="circle-open", size=15, line={"width": 1.5})
    )
    axis = {"visible": False, "constrain": "domain"}
    return figure(
        traces,
        height,
        xaxis={**axis, "range": [GRID_X[0], GRID_X[-1]]},
        yaxis={**axis, "range": [GRID_Y[0], GRID_Y[-1]], "scaleanchor": "x"},
        legend={"x": 0.5, "xanchor": "center"},
    )
