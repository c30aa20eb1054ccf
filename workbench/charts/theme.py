"""One look for every figure. Backgrounds are clear and lines are grey, so a figure suits a light page and a dark one."""

import html
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from workbench.corpus.taxonomy import DISTINCT_COLOURS, Taxonomy

Figure: TypeAlias = go.Figure
Trace: TypeAlias = dict[str, Any]  # one trace of a figure, in Plotly's own terms

# Okabe and Ito's colour-blind-safe set, continued with colours that each lie far from all before them in Oklab.
PALETTE = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#8E6BD0",
    "#88B000",
    "#A04A6B",
    "#686000",
    "#D8B0F8",
    "#30E878",
    "#8828A8",
    "#00E0D8",
    "#F8A098",
    "#F878F0",
    "#5048D0",
    "#B0C890",
    "#988000",
    "#C00000",
)
BLUE, ORANGE, GREEN, PINK, SKY, VERMILION = PALETTE[:6]
RED = "#D42A2A"  # for what is false, stuck or broken. Beside ORANGE, vermilion would pass for another orange
GREY = "#8A8F98"
FAINT = "rgba(138,143,152,0.35)"
GRID = "rgba(138,143,152,0.18)"
# What tells classes and lines apart where colour does not: Plotly's shapes, each with its character, and its dashes.
SHAPES = {"circle": "●", "square": "■", "triangle-up": "▲", "diamond": "◆", "star": "★", "triangle-down": "▼"}
DASHES = ("solid", "dot", "dash", "dashdot", "longdash")
TRUTH_SCALE = "Viridis"
SIGNED_SCALE = [[0, RED], [0.5, "#D9DBDF"], [1, BLUE]]

_AXIS = {
    "gridcolor": GRID,
    "zerolinecolor": FAINT,
    "linecolor": FAINT,
    "automargin": True,
    "title": {"standoff": 8, "font": {"size": 14}},
}
_TEMPLATE = go.layout.Template(
    layout={
        "colorway": PALETTE,
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"family": '"Source Sans", system-ui, sans-serif', "size": 14},
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom", "itemsizing": "constant"},
        "hovermode": "closest",
        "dragmode": False,
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
)


def shortened(text: str, most: int | None) -> str:
    return text if most is None or len(text) <= most else f"{text[: most - 1]}…"


def plain(text: str, most: int | None = None) -> str:
    """Users' text for a chart: never markup, a template or mathematics, and cut to `most` characters."""
    return html.escape(shortened(text, most), quote=False).replace("%{", "&#37;{").replace("$", "&#36;")


def figure(traces: Iterable[Trace], height: int = 340, **layout: Any) -> go.Figure:
    return go.Figure(list(traces), {"template": _TEMPLATE, "height": height, **layout})


def rows_axis(labels: Sequence[str]) -> dict[str, Any]:
    """An axis whose row i is named `labels[i]`, from the top down. Rows stay apart even if their names are alike."""
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": [plain(label, 38) for label in labels],
        "range": [len(labels) - 0.5, -0.5],
        "showgrid": False,
        "zeroline": False,
        "ticklabelstandoff": 6,
    }


def translucent(colour: str, opacity: float) -> str:
    """From a colour written as #RRGGBB."""
    red, green, blue = hex_to_rgb(colour)
    return f"rgba({red},{green},{blue},{opacity})"


def band(x: Sequence[Any], low: Iterable[float], high: Iterable[float], colour: str) -> Trace:
    """The area between the two ends of an interval, along x."""
    return {
        "type": "scatter",
        "mode": "lines",
        "x": [*x, *reversed(x)],
        "y": [*high, *reversed([*low])],
        "fill": "toself",
        "fillcolor": translucent(colour, 0.15),
        "line": {"width": 0},
        "showlegend": False,
        "hoverinfo": "skip",
    }


def _shade(colour: str, light: float) -> str:
    """Towards white for `light` above 0, and towards black below."""
    target = 255 if light > 0 else 0
    channels = (round(channel + (target - channel) * abs(light)) for channel in hex_to_rgb(colour))
    return "#" + "".join(f"{channel:02X}" for channel in channels)


def class_colours(taxonomy: Taxonomy) -> list[str]:
    """A class keeps its colour everywhere. With many classes, each root's descendants are shades of it."""
    numbers = taxonomy.colour_numbers
    has_own_colours = len(taxonomy) <= DISTINCT_COLOURS
    shades = (0, 0.3, -0.25, 0.15, -0.12, 0.42, -0.36)
    colours = []
    for index in range(len(taxonomy)):
        root = index if has_own_colours else taxonomy.lineage(index)[-1]
        lap, hue = divmod(numbers[root], len(PALETTE))
        colours.append(_shade(PALETTE[hue], shades[(index - root + lap) % len(shades)]))
    return colours


def class_captions(taxonomy: Taxonomy) -> list[str]:
    return [name.replace("_", " ") for name in taxonomy.short_names]
