"""The one component through which every figure is drawn."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, TypeAlias

import plotly.graph_objects as go
import streamlit as st

from workbench.charts.frames import Frames

SAVE = ("Save image", "Save HTML")
SHARE = (*SAVE, "Copy link")

Stroke: TypeAlias = list[list[float]]
"""The x and y of each place that a drag has passed, in the figure's units."""


@dataclass
class _LastStroke:
    """When the last stroke that was taken ended, by the browser's clock. The browser sends again any that are later."""

    time: float = 0


def loader(script: str) -> str:
    """JavaScript that hands a component to the module of this name among the assets."""
    address = f'new URL("workbench/assets/{script}", document.baseURI)'
    return f"export default function (host) {{\n  import({address}).then((module) => module.default(host));\n}}"


def plot(
    figure: go.Figure,
    name: str,
    tools: tuple[str, ...] = (),
    on_click: Callable[[dict[str, Any]], None] | None = None,
    frames: Sequence[Frames] = (),
    on_stroke: Callable[[Stroke], None] | None = None,
    description: str = "",
) -> None:
    """`name` identifies the figure on its page. With `frames`, it follows their sliders while those are dragged.

    `on_click` gets the point's `x`, `y` and `item`, and `on_stroke` each drag once, before the page runs again.
    The `description` is for screen readers.
    """
    key = f"plot-{name}"

    def clicked() -> None:
        if on_click and (point := st.session_state[key].get("click")):
            on_click(point)

    last_stroke = st.session_state.setdefault(f"last stroke in {key}", _LastStroke())

    def stroked() -> None:
        for stroke in st.session_state[key].get("strokes") or ():
            if on_stroke and stroke["time"] > last_stroke.time:
                on_stroke(stroke["points"])
                last_stroke.time = stroke["time"]

    component = st.components.v2.component(
        "workbench_plot", html='<div><div class="plot"></div></div>', js=loader("plot.js"), isolate_styles=False
    )
    data = {
        "figure": figure.to_json(validate=False),
        "height": figure.layout.height,
        "description": description,
        "name": name,
        "tools": tools,
        "clicks": on_click is not None,
        "strokes": on_stroke is not None,
        "last_stroke": last_stroke.time,
        "frames": [asdict(own) for own in frames],
    }
    component(key=key, data=data, on_click_change=clicked, on_strokes_change=stroked)
