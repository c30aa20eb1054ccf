"""How each way of taking a quantifier shares its gradient among the items."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from workbench.arrays import Array
from workbench.charts.theme import BLUE, GRID, RED, Trace, figure, translucent


def quantifier_traces(violations: Sequence[float], choices: Mapping[str, tuple[float, Array]]) -> list[Trace]:
    slopes = np.array([slope for _, slope in choices.values()])
    scale = [[0, translucent(RED, 0.6)], [0.5, GRID], [1, translucent(BLUE, 0.6)]]
    trace = {
        "type": "heatmap",
        "z": slopes,
        "x": [f"item {at}<br>violation {value:.2f}" for at, value in enumerate(violations, 1)],
        "y": [f"{name} = <b>{value:z.3f}</b> " for name, (value, _) in choices.items()],
        "text": [[f"{slope:.2f}" if abs(slope) >= 0.005 else "" for slope in row] for row in slopes],
        "texttemplate": "%{text}",
    }
    style = {"zmin": -1, "zmax": 1, "colorscale": scale, "showscale": False, "xgap": 3, "ygap": 3, "hoverinfo": "skip"}
    return [{**trace, **style}]


def quantifier_gradients(violations: Sequence[float], choices: Mapping[str, tuple[float, Array]]) -> go.Figure:
    """For each choice, its value, and the gradient that each item gets."""
    return figure(
        quantifier_traces(violations, choices),
        440,
        xaxis={"side": "top", "showgrid": False},
        yaxis={"autorange": "reversed", "showgrid": False},
    )
