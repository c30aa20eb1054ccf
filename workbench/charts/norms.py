"""Pictures of formulas under norms.

A figure that follows a slider also has a function for its traces alone, which are quick enough to make at every stop.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from workbench.arrays import Array
from workbench.charts.frames import Frames, Target
from workbench.charts.theme import (
    BLUE,
    FAINT,
    GREY,
    ORANGE,
    RED,
    SIGNED_SCALE,
    TRUTH_SCALE,
    Trace,
    figure,
    plain,
    translucent,
)
from workbench.logic.landscape import DESCENT_STEPS, FLAT, STUCK, Section

UNIT_AXIS = {
    "range": [-0.06, 1.06],
    "tickvals": [0, 0.5, 1],
    "showgrid": False,
    "zeroline": False,
    "constrain": "domain",
}
TRUTH_BAR = {"title": {"text": "truth", "side": "right"}, "thickness": 12, "len": 0.7, "outlinewidth": 0}
_FLAT_GROUND = ((1, "no slope: already true", "#FEF5A8", "square"), (STUCK, "no slope: stuck", RED, "x"))


def _square(section: Section) -> dict[str, Any]:
    """The layout of the unit square, with the section's atoms on its axes."""
    x, y = (plain(axis, 30) for axis in section.axes)
    return {"xaxis": {**UNIT_AXIS, "title": x}, "yaxis": {**UNIT_AXIS, "title": y, "scaleanchor": "x"}}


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


def _curve_traces(section: Section, probe: Sequence[float] | None) -> list[Trace]:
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
        traces += _probe_traces({"type": "scatter", **_path_in_the_plane(section, probe)}, 14)
    return traces


def _curve_layout(section: Section) -> dict[str, Any]:
    axis = {"range": [-0.06, 1.08]}
    return {
        "showlegend": False,
        "xaxis": {**axis, "title": plain(section.axes[0], 30)},
        "yaxis": {**axis, "title": "truth"},
    }


def _path(section: Section, start: Sequence[ArrayLike]) -> Array:
    """Every other step of the way downhill, always as many: (axes, steps), or (axes, starts, steps)."""
    path = section.downhill(start)
    steps = np.minimum(np.arange(0, DESCENT_STEPS + 1, 2), len(path) - 1)
    return np.moveaxis(path[steps], 0, -1)


def _path_in_the_plane(section: Section, start: Sequence[ArrayLike]) -> dict[str, Array]:
    """On a map of two atoms, or on the curve of one."""
    path = _path(section, start)
    return {"x": path[0], "y": path[1] if len(path) > 1 else section.at(*path)[0]}


def _probe_traces(path: Trace, size: int) -> list[Trace]:
    """The way downhill, and a dot of this size where it starts."""
    start = {name: values[:1] for name, values in path.items() if name != "type"}
    marker = {"size": size, "color": ORANGE, "line": {"color": "black", "width": 2}}
    return [
        {**path, "mode": "lines", "line": {"color": ORANGE, "width": 5}, "hoverinfo": "skip", "showlegend": False},
        {**path, **start, "mode": "markers", "marker": marker, "name": "probe and its path", "hoverinfo": "skip"},
    ]


def _readings(section: Section, probes: Array) -> list[str]:
    """The truth and the slope at each of `probes` (axes, probes), in words."""
    truths, slopes = section.at(*probes)
    gradients = (", ".join(f"{slope:+z.2f}" for slope in own) for own in zip(*slopes, strict=True))
    return [f"truth {truth:z.3f}, slope ({gradient})" for truth, gradient in zip(truths, gradients, strict=True)]


def probed_traces(section: Section, probe: Sequence[float]) -> list[Trace]:
    """The slopes, with the probe and a line that says what it finds."""
    (reading,) = _readings(section, np.reshape(probe, (-1, 1)))
    line = {"type": "scatter", "mode": "text", "x": [0.5], "y": [1.1], "text": reading, "cliponaxis": False}
    return [*contour_traces(section, probe, slopes=True), {**line, "hoverinfo": "skip", "showlegend": False}]


def probed(section: Section, height: int, probe: Sequence[float]) -> go.Figure:
    layout = _flat_layout(section)
    layout["yaxis"]["range"] = [-0.06, 1.16]
    below = {"y": 0, "yref": "container", "yanchor": "bottom", "x": 0.5, "xanchor": "center"}
    return figure(probed_traces(section, probe), height, legend=below, **layout)


def probe_frames(section: Section, sliders: Sequence[str], stops: Array) -> Frames:
    """For a `probed` figure: the probe at every combination of the stops of its sliders, one for each axis."""
    probes = np.reshape(np.meshgrid(*[stops] * len(sliders), indexing="ij"), (len(sliders), -1))
    path, dot, reading = -3, -2, -1
    values: dict[Target, Sequence[Any] | Array] = {(reading, "text"): _readings(section, probes)}
    for name, coordinates in _path_in_the_plane(section, list(probes)).items():
        values[path, name] = coordinates
        values[dot, name] = coordinates[:, :1]
    return Frames.changing(dict.fromkeys(sliders, len(stops)), values, is_draggable=True)


def surface_traces(section: Section, probe: Sequence[float] | None = None) -> list[Trace]:
    if len(section.axes) == 1:
        return _curve_traces(section, probe)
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
        path = _path(section, probe)
        traces += _probe_traces({"type": "scatter3d", "x": path[0], "y": path[1], "z": section.at(*path)[0] + 0.015}, 7)
    return traces


def surface(section: Section, height: int = 440, probe: Sequence[float] | None = None) -> go.Figure:
    """In three dimensions, or as a curve for one atom. The camera stays put from one figure to the next."""
    traces = surface_traces(section, probe)
    if len(section.axes) == 1:
        return figure(traces, height, **_curve_layout(section))
    scene = scene_of(*(plain(axis, 22) for axis in section.axes))
    return figure(
        traces, height, scene=scene, uirevision="camera", showlegend=False, margin={"l": 0, "r": 0, "t": 0, "b": 0}
    )


def scene_of(x: str, y: str) -> dict[str, Any]:
    """The room in which a truth is drawn over two axes with these titles."""
    axis = {
        "range": [-0.06, 1.1],
        "tickvals": [0, 0.5, 1],
        "gridcolor": "#A9AEB6",
        "zeroline": False,
        "showbackground": False,
        "showspikes": False,
        "tickfont": {"size": 11},
    }
    return {
        "xaxis": {**axis, "title": x},
        "yaxis": {**axis, "title": y},
        "zaxis": {**axis, "title": "truth", "tickvals": [0.5, 1]},  # its 0 would lie on that of the axis beside it
        "camera": {"eye": {"x": 1.25, "y": -1.8, "z": 0.85}, "center": {"x": -0.04, "y": -0.03, "z": -0.14}},
        "aspectmode": "manual",
        "aspectratio": {"x": 0.86, "y": 0.86, "z": 0.72},
        "dragmode": "turntable",
    }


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
            "zmax": STUCK,
            "colorscale": [[0, "rgba(0,0,0,0)"], [0.5, "rgba(255,255,255,0.6)"], [1, translucent(RED, 0.9)]],
            "showscale": False,
            "hoverinfo": "skip",
        }
    ]
    for level, name, colour, shape in _FLAT_GROUND:
        marker = {"symbol": shape, "size": 12, "color": colour}
        key = {"type": "scatter", "mode": "markers", "x": [None], "y": [None], "name": name, "marker": marker}
        traces.append({**key, "showlegend": bool((flat == level).any())})
    return traces


def _crosses(section: Section) -> Trace:
    """Where an arrow would be, but training is stuck."""
    ticks, flat = section.flat(10)
    x, y = np.meshgrid(ticks, ticks)
    return {
        "type": "scatter",
        "mode": "markers",
        "x": np.where(flat == STUCK, x, np.nan).ravel(),
        "y": y.ravel(),
        "marker": {"symbol": "x-thin", "size": 5, "line": {"color": "black", "width": 1.2}},
        "hoverinfo": "skip",
        "showlegend": False,
    }


def _arrows(section: Section) -> list[Trace]:
    """Arrows along the gradient, white on a dark outline. Points of the plane are complex numbers here."""
    x, y = np.meshgrid(np.linspace(0.05, 0.95, 10), np.linspace(0.052, 0.952, 10))
    _, (slope_x, slope_y) = section.at(x, y)
    gradients = slope_x + 1j * slope_y
    steepness = np.abs(gradients).ravel()
    centres = np.where(steepness >= FLAT, (x + 1j * y).ravel(), complex(np.nan, np.nan))
    directions = gradients.ravel() / np.maximum(steepness, FLAT)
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
        "colorbar": TRUTH_BAR,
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


def contour_traces(section: Section, probe: Sequence[float] | None = None, slopes: bool = False) -> list[Trace]:
    if len(section.axes) == 1:
        return _curve_traces(section, probe)
    rows, true = section.corners()
    traces = _ground(section)
    if slopes:
        traces += _veil(section)
        traces += _arrows(section)
        traces.append(_crosses(section))
    traces.append(
        {"type": "scatter", "x": rows[:, 0], "y": rows[:, 1], **_corner_marks(true, 22), "textfont": {"color": "white"}}
    )
    if probe is not None:
        traces += _probe_traces({"type": "scatter", **_path_in_the_plane(section, probe)}, 14)
    return traces


def _flat_layout(section: Section) -> dict[str, Any]:
    return _curve_layout(section) if len(section.axes) == 1 else _square(section)


def contour(
    section: Section, height: int = 440, probe: Sequence[float] | None = None, slopes: bool = False
) -> go.Figure:
    """From above, or as a curve for one atom."""
    return figure(contour_traces(section, probe, slopes), height, **_flat_layout(section))


def difference_traces(first: Section, second: Section) -> list[Trace]:
    ticks, truth = first.grid(61)
    gap = truth - second.grid(61)[1]
    if len(first.axes) == 1:
        return [{"type": "scatter", "mode": "lines", "x": ticks, "y": gap, "fill": "tozeroy"}]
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
        "colorbar": {**TRUTH_BAR, "title": {"text": "difference", "side": "right"}},
        "hovertemplate": "%{z:+.3f} at (%{x:.2f}, %{y:.2f})<extra></extra>",
    }
    return [trace]


def difference(first: Section, second: Section, height: int) -> go.Figure:
    """The first norm's truth minus the second's."""
    curve = {"xaxis": {"title": plain(first.axes[0], 30)}, "yaxis": {"title": "difference in truth"}}
    return figure(difference_traces(first, second), height, **(curve if len(first.axes) == 1 else _square(first)))


def groundings(
    axes: Sequence[str], truth: Array | None, dots: Array, dot_truths: Array | None, height: int
) -> go.Figure:
    """A rule's groundings (axes, groundings) on a norm's `truth`, or on bare ground. One atom gives a curve."""
    traces: list[Trace] = []
    if truth is not None:
        ticks = np.linspace(0, 1, len(truth))
        curve = {"type": "scatter", "mode": "lines", "x": ticks, "y": truth, "line": {"color": BLUE, "width": 3}}
        ground = {"type": "heatmap", "x": ticks, "y": ticks, "z": truth, "zmin": 0, "zmax": 1, "zsmooth": "best"}
        traces.append(curve if len(axes) == 1 else {**ground, "colorscale": TRUTH_SCALE, "showscale": False})
    marker = {"size": 5, "color": "white", "line": {"color": "black", "width": 1}}
    on_bare_ground = np.linspace(0, 1, dots.shape[1])  # spread out, so that they do not hide each other
    heights = dots[1] if len(axes) > 1 else on_bare_ground if dot_truths is None else dot_truths
    traces.append({"type": "scatter", "mode": "markers", "x": dots[0], "y": heights, "marker": marker})
    axis = {"range": [-0.03, 1.03], "visible": False}
    frame = {"type": "rect", "x0": 0, "x1": 1, "y0": 0, "y1": 1, "line": {"color": FAINT, "width": 1}, "layer": "below"}
    bare = {"showlegend": False, "hovermode": False, "margin": {"l": 0, "r": 0, "t": 0, "b": 0}}
    return figure(traces, height, xaxis=axis, yaxis=axis, shapes=[frame], **bare)


def thumbnail(section: Section, height: int = 90) -> go.Figure:
    """The truth from above, with no axes."""
    _, truth = section.grid(21)
    ground = {"type": "heatmap", "z": np.atleast_2d(truth), "zmin": 0, "zmax": 1, "colorscale": TRUTH_SCALE}
    bare = {"showscale": False, "zsmooth": "best", "hoverinfo": "skip"}
    return figure([{**ground, **bare}], height, xaxis={"visible": False}, yaxis={"visible": False})
