"""Grids of small unit squares: a panel for each norm, or for each axiom of a t-norm."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import plotly.graph_objects as go

from workbench.charts.norms import TRUTH_BAR, UNIT_AXIS
from workbench.charts.theme import BLUE, GRID, RED, TRUTH_SCALE, Trace, figure, plain
from workbench.logic.axioms import TICKS, AxiomCheck
from workbench.logic.landscape import Section


def _panel(title: str, section: Section) -> Trace:
    ticks, truth = section.grid()
    if len(section.axes) == 1:
        return {"type": "scatter", "mode": "lines", "x": ticks, "y": truth, "line": {"color": BLUE}, "name": title}
    return {
        "type": "heatmap",
        "x": ticks,
        "y": ticks,
        "z": truth,
        "coloraxis": "coloraxis",
        "zsmooth": "best",
        "name": title,
    }


def _panel_title(title: str, number: int) -> dict[str, Any]:
    suffix = "" if number == 1 else number
    return {
        "text": title,
        "xref": f"x{suffix} domain",
        "yref": f"y{suffix} domain",
        "x": 0.5,
        "y": 1,
        "yanchor": "bottom",
        "showarrow": False,
    }


def _on_own_axes(panels: Iterable[Trace]) -> list[Trace]:
    return [{**panel, "xaxis": f"x{number}", "yaxis": f"y{number}"} for number, panel in enumerate(panels, 1)]


def _panels_layout(titles: Sequence[str], names: Sequence[str], columns: int) -> dict[str, Any]:
    """A grid of unit squares, whose axes have these two `names`."""
    axes = {}
    axis = {**UNIT_AXIS, "tickvals": [0, 1], "tickfont": {"size": 11}}
    for number in range(1, len(titles) + 1):
        is_lowest = number + columns > len(titles)
        is_leftmost = number % columns == 1
        x_title = {"text": plain(names[0], 20) if is_lowest else "", "standoff": 0}
        y_title = {"text": plain(names[1], 20) if is_leftmost else "", "standoff": 0}
        axes[f"xaxis{number}"] = {**axis, "title": x_title}
        axes[f"yaxis{number}"] = {**axis, "title": y_title, "scaleanchor": f"x{number}"}
    rows = math.ceil(len(titles) / columns)
    return {
        "grid": {"rows": rows, "columns": columns, "pattern": "independent", "xgap": 0.15, "ygap": 0.25},
        "annotations": [_panel_title(title, number) for number, title in enumerate(titles, 1)],
        "showlegend": False,
        "margin": {"t": 36},
        **axes,
    }


def side_by_side_traces(sections: Sequence[Section]) -> list[Trace]:
    return _on_own_axes(_panel(section.landscape.norm.title, section) for section in sections)


def side_by_side(sections: Sequence[Section], height: int) -> go.Figure:
    """One panel for each norm, on one colour scale."""
    titles = [section.landscape.norm.title for section in sections]
    layout = _panels_layout(titles, (*sections[0].axes, "truth"), columns=5)
    scale = {"cmin": 0, "cmax": 1, "colorscale": TRUTH_SCALE, "colorbar": TRUTH_BAR}
    return figure(side_by_side_traces(sections), height, coloraxis=scale, **layout)


def broken_axioms(verdicts: Sequence[AxiomCheck], height: int) -> go.Figure:
    """A panel for each axiom, red wherever it is broken."""
    look = {"zmin": 0, "zmax": 1, "colorscale": [[0, GRID], [1, RED]], "showscale": False}
    hover = "a = %{x:.3f}, b = %{y:.3f}<extra></extra>"
    panels = (
        {"type": "heatmap", "x": TICKS, "y": TICKS, "z": verdict.broken.T.astype(int), "hovertemplate": hover, **look}
        for verdict in verdicts
    )
    titles = [f"{'✓' if verdict.holds else '✗'} {verdict.axiom}" for verdict in verdicts]
    return figure(_on_own_axes(panels), height, **_panels_layout(titles, "ab", columns=3))
