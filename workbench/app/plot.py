"""The one component through which every figure is drawn."""

from collections.abc import Callable
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from workbench.app import presenting
from workbench.charts.theme import enlarged
from workbench.resources import ASSETS

SAVE = ("Save image", "Save HTML")
SHARE = (*SAVE, "Copy link")
_JS = (ASSETS / "plot.js").read_text("utf-8")


def plot(
    figure: go.Figure, name: str, tools: tuple[str, ...] = (), on_click: Callable[[dict[str, Any]], None] | None = None
) -> None:
    """`name` identifies the figure on its page. `on_click` gets the point's `x`, `y` and `item`, before the page runs again."""
    key = f"plot-{name}"
    if presenting.is_on():
        figure = enlarged(figure)

    def clicked() -> None:
        if on_click and (point := st.session_state[key].get("click")):
            on_click(point)

    component = st.components.v2.component(
        "workbench_plot", html='<div><div class="plot"></div></div>', js=_JS, isolate_styles=False
    )
    data = {
        "figure": figure.to_json(validate=False),
        "height": figure.layout.height,
        "name": name,
        "tools": tools,
        "clicks": on_click is not None,
    }
    component(key=key, data=data, on_click_change=clicked)
