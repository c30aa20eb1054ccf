"""What a click or a drag in the plane does. The points that it labels and draws are kept in the address.

Each request brings the address as the browser last knew it, which lacks any change that is still on its way there. So
the address is read only when the visitor arrives or goes back, and otherwise follows what the session holds.
"""

import re

import numpy as np
import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from workbench.app.plot import Stroke
from workbench.arrays import Array
from workbench.samples.plane import POINTS
from workbench.training.playground import MAX_DRAWN

PENS = {"Label": "", "Draw A": "A", "Draw B": "B", "Draw unlabelled": "U", "Erase": ""}
_DRAWN_POINT = re.compile(r"([ABU])(-?[0-9]{1,3})_(-?[0-9]{1,3})(?![0-9])")  # a pen, and x and y in hundredths
_REACH = 0.09
_PARTS_OF_ADDRESS = ("clicked", "drawn")


def _marks() -> dict[str, str]:
    """The text of each part of the address, by its name."""
    marks: dict[str, str] = st.session_state.setdefault("playground marks", dict.fromkeys(_PARTS_OF_ADDRESS, ""))
    return marks


def match_the_address() -> None:
    is_arriving = "playground marks" not in st.session_state
    context = get_script_run_ctx()
    goes_back_or_forward = context is not None and context.is_history_navigation
    marks = _marks()
    for name in _PARTS_OF_ADDRESS:
        in_address = st.query_params.get(name, "")
        if is_arriving or goes_back_or_forward:
            marks[name] = in_address
        elif not marks[name]:
            st.query_params.pop(name, None)
        elif marks[name] != in_address:
            st.query_params[name] = marks[name]


def clicked() -> tuple[int, ...]:
    parts = _marks()["clicked"].split("-")
    return tuple(int(part) for part in parts if part.isdecimal() and len(part) < 5)


def drawn() -> tuple[tuple[str, float, float], ...]:
    found = _DRAWN_POINT.findall(_marks()["drawn"])[:MAX_DRAWN]
    return tuple((pen, int(x) / 100, int(y) / 100) for pen, x, y in found)


def _keep_drawn(points: list[tuple[str, float, float]]) -> None:
    if len(points) > MAX_DRAWN:
        st.toast(f"The playground takes {MAX_DRAWN} points of your own. Erase some to draw more.")
    _marks()["drawn"] = "".join(f"{pen}{round(100 * x)}_{round(100 * y)}" for pen, x, y in points[:MAX_DRAWN])


def forget_clicks() -> None:
    _marks()["clicked"] = ""


def forget_all() -> None:
    forget_clicks()
    _keep_drawn([])


def take_stroke(pen: str, points: Array, stroke: Stroke) -> None:
    """`points` (points, 2) are those on show. Labelling gives the nearest of the shape's its true label, or takes it."""
    if pen == "Label":
        distances = np.linalg.norm(points[:POINTS] - stroke[0], axis=1)
        if distances.min() < _REACH:
            flipped = set(clicked()) ^ {int(distances.argmin())}
            _marks()["clicked"] = "-".join(map(str, sorted(flipped)))
    elif pen == "Erase":
        places = np.array(stroke)
        _keep_drawn([point for point in drawn() if np.linalg.norm(places - point[1:], axis=1).min() > _REACH])
    else:
        _keep_drawn([*drawn(), *((PENS[pen], x, y) for x, y in stroke)])
