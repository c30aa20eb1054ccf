"""Pictures of membership prediction."""

from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.charts.experiments import title_of
from workbench.charts.graphs import Drawing, by_status, graph_picture
from workbench.charts.theme import BLUE, FAINT, GREY, ORANGE, RED, SKY, VERMILION, figure, rows_axis
from workbench.ontology.membership import STATUSES, statuses
from workbench.ontology.queries import RATES

_COLOURS = dict(zip(STATUSES, (BLUE, SKY, GREY, "#F0B35E", VERMILION), strict=True))
_SHAPES = ("triangle-up", "triangle-up", "circle", "square", "square")


def membership_picture(
    graph: Sparse, positions: Array, names: list[str], table: pd.DataFrame, height: int, selected: int | None = None
) -> go.Figure:
    """Members are triangles and non-members squares: dark and ringed if entailed, and light if induced."""
    edges = {"similar": np.column_stack(sparse.triu(graph).nonzero())}
    coloured = by_status(statuses(table), _COLOURS)
    paints = [replace(paint, shape=shape) for paint, shape in zip(coloured, _SHAPES, strict=True)]
    known = table["entailed"].to_numpy() != 0
    drawing = Drawing(positions, names, edges, paints, known, selected=selected, ring_name="entailed")
    return graph_picture(drawing, height)


def rate_bars(summary: pd.DataFrame) -> go.Figure:
    """Each method's five rates, which sum to 1, with the spread of its match rate."""
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "x": summary[name],
            "name": name,
            "marker": {"color": colour},
            "hovertemplate": "%{x:.3f}",
        }
        for name, colour in zip(RATES, (BLUE, ORANGE, RED, SKY, FAINT), strict=True)
    ]
    spread = {
        "type": "scatter",
        "mode": "markers",
        "x": summary["match"],
        "y": list(range(len(summary))),
        "name": "match ± its standard deviation",
        "error_x": {"array": summary["match sd"], "color": "black"},
        "marker": {"color": "black", "size": 6},
    }
    yaxis = rows_axis([title_of(method) for method in summary["method"]])
    return figure(
        [*bars, spread],
        300,
        barmode="stack",
        xaxis={"range": [0, 1], "title": "share of answers"},
        yaxis=yaxis,
        legend={"traceorder": "normal"},
    )
