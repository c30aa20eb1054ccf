"""Pictures of formulas under norms, and of quantifiers."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from workbench.arrays import Array
from workbench.charts.theme import (
    BLUE,
    GREY,
    GRID,
    ORANGE,
    RED,
    SIGNED_SCALE,
    TRUTH_SCALE,
    Trace,
    figure,
    plain,
    translucent,
)
from workbench.logic.landscape import FLAT, Section

_UNIT = {"range": [-0.06, 1.06], "tickvals": [0, 0.5, 1], "showgrid": False, "zeroline": False, "constrain": "domain"}
_BAR = {"title": {"text": "truth"}, "thickness": 12, "len": 0.7, "outlinewidth": 0}


def _square(section: Section) -> dict[str, Any]:
    """The layout of the unit square, with the section's atoms on its axes."""
    x, y = (plain(axis, 30) for axis in section.axes)
    return {"xaxis": {**_UNIT, "title": x}, "yaxis": {**_UNIT, "title": y, "scaleanchor": "x"}}


def _corner_marks(true: Array, size: int) -> Trace:
    """T, F, or ? where atoms that are not drawn decide."""
    may_be_true = true > 1e-9
    must_be_true = true > 1 - 1e-9
    kind = may_be_true.astype(int) + must_be_true
    marker = {"size": size, "color": np.array([RED, GREY, BLUE])[kind], "line": {"color": "white", "width": 1}}
    return {
        "mode": "markers+text",
        "text": np.array(list("F?T"))[kind],
        "marker": marker,
        "hoverinfo": "skip",
        "showlegend": False,
    }


def _curve(section: Section, height: int, probe: Sequence[float] | None) -> go.Figure:
    """The truth along a section of one atom."""
    ticks, truth = section.grid(201)
    rows, true = section.corners()
    traces: list[Trace] = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": ticks,
            "y": truth,
            "line": {"color": BLUE, "width": 3},
            "hovertemplate": "truth %{y:.3f} at %{x:.2f}<extra></extra>",
        },
        {
            "type": "scatter",
            "x": rows[:, 0],
            "y": section.at(*rows.T)[0],
            **_corner_marks(true, 20),
            "textfont": {"color": "white"},
        },
    ]
    if probe is not None:
        path = section.downhill(tuple(probe))[:, 0]
        traces += _probe_traces({"type": "scatter", "x": path, "y": section.at(path)[0]}, 14)
    axis = {"range": [-0.06, 1.08]}
    return figure(
        traces,
        height,
        showlegend=False,
        xaxis={**axis, "title": plain(section.axes[0], 30)},
        yaxis={**axis, "title": "truth"},
    )


def _probe_traces(path: Trace, size: int) -> list[Trace]:
    """The way downhill, and a dot of this size where it starts."""
    start = {name: values[:1] for name, values in path.items() if name != "type"}
    marker = {"size": size, "color": ORANGE, "line": {"color": "black", "width": 2}}
    return [
        {**path, "mode": "lines", "line": {"color": ORANGE, "width": 5}, "hoverinfo": "skip", "showlegend": False},
        {**path, **start, "mode": "markers", "marker": marker, "name": "probe and its path", "hoverinfo": "skip"},
    ]


def surface(section: Section, height: int = 440, probe: Sequence[float] | None = None) -> go.Figure:
    """In three dimensions, or as a curve for one atom. The camera stays put from one figure to the next."""
    if len(section.axes) == 1:
        return _curve(section, height, probe)
    ticks, truth = section.grid()
    rows, true = section.corners()
    x, y = (plain(axis, 22) for axis in section.axes)
    hover = f"{x} = %{{x:.2f}}<br>{y} = %{{y:.2f}}<br>truth %{{z:.3f}}<extra></extra>"
    traces: list[Trace] = [
        {
            "type": "surface",
            "x": ticks,
            "y": ticks,
            "z": truth,
            "cmin": 0,
            "cmax": 1,
            "colorscale": TRUTH_SCALE,
            "showscale": False,
            "hovertemplate": hover,
        },
        {
            "type": "scatter3d",
            "x": rows[:, 0],
            "y": rows[:, 1],
            "z": section.at(*rows.T)[0],
            **_corner_marks(true, 6),
            "textfont": {"size": 16},
            "textposition": np.where(true, "top center", "bottom center"),
        },
    ]
    if probe is not None:
        path = section.downhill(tuple(probe)).T
        traces += _probe_traces({"type": "scatter3d", "x": path[0], "y": path[1], "z": section.at(*path)[0] + 0.015}, 7)
    axis = {
        "range": [-0.06, 1.1],
        "tickvals": [0, 0.5, 1],
        "gridcolor": "#A9AEB6",
        "zeroline": False,
        "showbackground": False,
        "showspikes": False,
        "tickfont": {"size": 11},
    }
    scene = {
        **{f"{name}axis": {**axis, "title": title} for name, title in (("x", x), ("y", y), ("z", "truth"))},
        "camera": {"eye": {"x": 1.25, "y": -1.8, "z": 0.85}, "center": {"x": -0.04, "y": -0.03, "z": -0.14}},
        "aspectmode": "manual",
        "aspectratio": {"x": 0.86, "y": 0.86, "z": 0.72},
        "dragmode": "turntable",
    }
    return figure(
        traces, height, scene=scene, uirevision="camera", showlegend=False, margin={"l": 0, "r": 0, "t": 0, "b": 0}
    )


def _veil(section: Section) -> list[Trace]:
    """A veil wherever there is no slope, white where the formula holds and red where it does not, with its legend."""
    ticks, flat = section.flat()
    traces: list[Trace] = [
        {
            "type": "heatmap",
            "x": ticks,
            "y": ticks,
            "z": flat,
            "zmin": 0,
            "zmax": 2,
            "colorscale": [[0, "rgba(0,0,0,0)"], [0.5, "rgba(255,255,255,0.6)"], [1, translucent(RED, 0.9)]],
            "showscale": False,
            "hoverinfo": "skip",
        }
    ]
    for level, name, colour in ((1, "no slope: already true", "#FEF5A8"), (2, "no slope: stuck", RED)):
        if (flat == level).any():
            marker = {"symbol": "square", "size": 12, "color": colour}
            traces.append(
                {"type": "scatter", "mode": "markers", "x": [None], "y": [None], "name": name, "marker": marker}
            )
    return traces


def _arrows(section: Section) -> list[Trace]:
    """Arrows along the gradient, white on a dark outline. Points of the plane are complex numbers here."""
    x, y = np.meshgrid(np.linspace(0.05, 0.95, 10), np.linspace(0.052, 0.952, 10))
    _, (slope_x, slope_y) = section.at(x, y)
    gradients = slope_x + 1j * slope_y
    has_slope = np.abs(gradients) >= FLAT
    centres = (x + 1j * y)[has_slope]
    steepness = np.abs(gradients[has_slope])
    directions = gradients[has_slope] / steepness
    shafts = directions * np.clip(0.06 * steepness, 0.012, 0.085)
    tips = centres + shafts / 2
    left_barbs = tips - 0.02 * directions * np.exp(0.5j)
    right_barbs = tips - 0.02 * directions * np.exp(-0.5j)
    gaps = tips * np.nan
    path = np.column_stack([tips - shafts, tips, left_barbs, tips, right_barbs, gaps]).ravel()
    stroke = {
        "type": "scatter",
        "mode": "lines",
        "x": path.real,
        "y": path.imag,
        "hoverinfo": "skip",
        "showlegend": False,
    }
    return [
        {**stroke, "line": {"color": "rgba(0,0,0,0.55)", "width": 3}},
        {**stroke, "line": {"color": "white", "width": 1.3}},
    ]


def _ground(section: Section) -> list[Trace]:
    """The truth in colour, and its contour lines.

    The colour is a heat map, since Plotly draws a filled contour over every heat map and would hide the veil.
    """
    ticks, truth = section.grid(61)
    grid = {"x": ticks, "y": ticks, "z": truth, "zmin": 0, "zmax": 1}
    colour = {
        "type": "heatmap",
        "zsmooth": "best",
        "colorscale": TRUTH_SCALE,
        "colorbar": _BAR,
        "hovertemplate": "truth %{z:.3f} at (%{x:.2f}, %{y:.2f})<extra></extra>",
    }
    lines = {
        "type": "contour",
        "contours": {"start": 0.1, "end": 0.9, "size": 0.1, "coloring": "none"},
        "line": {"color": "rgba(255,255,255,0.3)"},
        "hoverinfo": "skip",
        "showlegend": False,
    }
    return [{**grid, **colour}, {**grid, **lines}]


def contour(
    section: Section,
    height: int = 440,
    probe: Sequence[float] | None = None,
    slopes: bool = False,
    groundings: tuple[Mapping[str, Array], Mapping[str, Array]] | None = None,
) -> go.Figure:
    """From above. `groundings` are atom values before and after the rules were enforced."""
    if len(section.axes) == 1:
        curve = _curve(section, height, probe)
        for values, name, colour in zip(groundings or (), ("before", "after"), (GREY, ORANGE), strict=False):
            x = values[section.axes[0]]
            curve.add_scatter(
                x=x,
                y=section.at(x)[0] + (0.03 if name == "after" else -0.03),
                mode="markers",
                name=name,
                marker={"color": colour, "opacity": 0.5},
            )
        return curve
    rows, true = section.corners()
    traces = _ground(section)
    if slopes:
        traces += _veil(section)
        traces += _arrows(section)
    for values, name, colour in zip(groundings or (), ("before the rules", "after"), ("white", RED), strict=False):
        marker = {"size": 6, "color": colour, "opacity": 0.8, "line": {"color": "black", "width": 0.5}}
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "x": values[section.axes[0]],
                "y": values[section.axes[1]],
                "name": name,
                "marker": marker,
                "hoverinfo": "skip",
            }
        )
    traces.append(
        {"type": "scatter", "x": rows[:, 0], "y": rows[:, 1], **_corner_marks(true, 22), "textfont": {"color": "white"}}
    )
    if probe is not None:
        path = section.downhill(tuple(probe)).T
        traces += _probe_traces({"type": "scatter", "x": path[0], "y": path[1]}, 14)
    return figure(traces, height, **_square(section))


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


def side_by_side(sections: Mapping[str, Section], columns: int = 5) -> go.Figure:
    """One panel for each norm, on one colour scale."""
    traces = []
    titles = []
    axes = {}
    axis = {**_UNIT, "tickvals": [0, 1], "tickfont": {"size": 11}}
    for number, (title, section) in enumerate(sections.items(), 1):
        traces.append({**_panel(title, section), "xaxis": f"x{number}", "yaxis": f"y{number}"})
        titles.append(_panel_title(title, number))
        names = [plain(name, 20) for name in (*section.axes, "truth")]
        is_lowest = number + columns > len(sections)
        is_leftmost = number % columns == 1
        x_title = {"text": names[0] if is_lowest else "", "standoff": 0}
        y_title = {"text": names[1] if is_leftmost else "", "standoff": 0}
        axes[f"xaxis{number}"] = {**axis, "title": x_title}
        axes[f"yaxis{number}"] = {**axis, "title": y_title, "scaleanchor": f"x{number}"}
    rows = math.ceil(len(sections) / columns)
    grid = {"rows": rows, "columns": columns, "pattern": "independent", "xgap": 0.15, "ygap": 0.25}
    scale = {"cmin": 0, "cmax": 1, "colorscale": TRUTH_SCALE, "colorbar": _BAR}
    return figure(
        traces, 230 * rows, grid=grid, coloraxis=scale, annotations=titles, showlegend=False, margin={"t": 28}, **axes
    )


def difference(first: Section, second: Section) -> go.Figure:
    """The first norm's truth minus the second's."""
    ticks, truth = first.grid(61)
    gap = truth - second.grid(61)[1]
    if len(first.axes) == 1:
        line = {"type": "scatter", "mode": "lines", "x": ticks, "y": gap, "fill": "tozeroy"}
        return figure([line], 440, xaxis={"title": plain(first.axes[0], 30)}, yaxis={"title": "difference in truth"})
    most = max(float(np.abs(gap).max()), 0.05)
    trace = {
        "type": "heatmap",
        "x": ticks,
        "y": ticks,
        "z": gap,
        "zmin": -most,
        "zmax": most,
        "zsmooth": "best",
        "colorscale": SIGNED_SCALE,
        "colorbar": {**_BAR, "title": {"text": "difference"}},
        "hovertemplate": "%{z:+.3f} at (%{x:.2f}, %{y:.2f})<extra></extra>",
    }
    return figure([trace], 440, **_square(first))


def quantifier_gradients(violations: Sequence[float], choices: Mapping[str, tuple[float, Array]]) -> go.Figure:
    """For each choice, its value, and the gradient that each item gets."""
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
    return figure(
        [{**trace, **style}],
        400,
        xaxis={"side": "top", "showgrid": False},
        yaxis={"autorange": "reversed", "showgrid": False},
    )


def thumbnail(section: Section, height: int = 90) -> go.Figure:
    """The truth from above, with no axes."""
    _, truth = section.grid(21)
    ground = {"type": "heatmap", "z": np.atleast_2d(truth), "zmin": 0, "zmax": 1, "colorscale": TRUTH_SCALE}
    bare = {"showscale": False, "zsmooth": "best", "hoverinfo": "skip"}
    return figure([{**ground, **bare}], height, xaxis={"visible": False}, yaxis={"visible": False})
