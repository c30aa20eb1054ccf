"""Pictures of a screening: the documents on a definition's surface, and what has been found."""

from collections.abc import Mapping, Sequence

import numpy as np

from workbench.analysis.norm_choice import Placing
from workbench.analysis.screening import Standing
from workbench.arrays import Array
from workbench.charts.norms import TRUTH_BAR, UNIT_AXIS, scene_of
from workbench.charts.theme import BLUE, GREY, RED, TRUTH_SCALE, Figure, Trace, figure, plain
from workbench.training.stopping import Reading

_MARKERS: dict[Standing, Trace] = {
    Standing.UNREAD: {"symbol": "circle", "size": 4, "color": "white", "opacity": 0.75},
    Standing.SKIPPED: {"symbol": "square", "size": 6, "color": "white"},
    Standing.EXCLUDED: {"symbol": "circle", "size": 5, "color": GREY},
    Standing.INCLUDED: {"symbol": "diamond", "size": 9, "color": RED},
}


def documents_on_surface(
    placing: Placing, axes: tuple[str, str], groups: Mapping[Standing, Array], titles: Sequence[str], in_3d: bool
) -> Figure:
    """`groups` are the rows to draw. Seen from above, each dot has its row as its custom data."""
    ticks, heights = placing.section.grid()
    ground: Trace = {"x": ticks, "y": ticks, "z": heights, "colorscale": TRUTH_SCALE, "hoverinfo": "skip"}
    if in_3d:
        ground |= {"type": "surface", "cmin": 0, "cmax": 1, "showscale": False, "opacity": 0.9}
    else:
        levels = {"start": 0.001, "end": 1, "size": 0.1, "coloring": "heatmap"}  # the first outlines what is flat at 0
        bar = {**TRUTH_BAR, "tickvals": [0.001, 0.5, 1], "ticktext": ["0", "0.5", "1"]}
        ground |= {"type": "contour", "zmin": 0, "zmax": 1, "contours": levels, "colorbar": bar}
    traces = [ground]
    for standing, marker in _MARKERS.items():
        rows = groups[standing]
        dots: Trace = {
            "type": "scatter3d" if in_3d else "scatter",
            "mode": "markers",
            "name": f"{standing}",
            "x": placing.across[rows].round(3),
            "y": placing.along[rows].round(3),
            "customdata": rows.tolist(),
            "text": [f"{plain(titles[row], 60)}<br>truth {placing.truth[row]:.2f}" for row in rows],
            "hoverinfo": "text",
            "marker": {
                **marker,
                "size": marker["size"] * (0.6 if in_3d else 1),
                "line": {"color": "#222", "width": 0.6},
            },
        }
        if len(rows):
            traces.append({**dots, "z": placing.truth[rows].round(3) + 0.01} if in_3d else dots)
    if in_3d:
        return figure(
            traces, 330, scene=scene_of(*(plain(axis, 16) for axis in axes)), uirevision="camera", showlegend=True
        )
    x, y = (plain(axis, 34) for axis in axes)
    return figure(traces, 330, xaxis={**UNIT_AXIS, "title": x}, yaxis={**UNIT_AXIS, "title": y}, showlegend=True)


def found_curve(reading: Reading) -> Figure:
    found = np.arange(len(reading.found_at) + 1)
    line = {
        "type": "scatter",
        "mode": "lines",
        "x": [0, *reading.found_at, reading.read],
        "y": [*found, found[-1]],
        "line": {"color": BLUE, "shape": "hv", "width": 2.5},
    }
    xaxis = {"title": "records read in order", "range": [0, reading.read + reading.unread]}
    return figure([line], 280, xaxis=xaxis, yaxis={"title": "included", "rangemode": "tozero"})
