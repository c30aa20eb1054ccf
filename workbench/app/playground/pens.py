"""What a click or a drag in the plane does. The points that it labels and draws are kept in the address.

Each request brings the address as the browser last knew it, which lacks a change that is still on its way there. So a
change is also held in the session, until the page has been drawn with it.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import streamlit as st

from workbench.app.plot import Stroke
from workbench.arrays import Array
from workbench.samples.plane import POINTS
from workbench.training.playground import MAX_DRAWN

PENS = {"Label": "", "Draw A": "A", "Draw B": "B", "Draw unlabelled": "U", "Erase": ""}
_DRAWN_POINT = re.compile(r"([ABU])(-?[0-9]{1,3})_(-?[0-9]{1,3})(?![0-9])")  # a pen, and x and y in hundredths
_REACH = 0.09
_HELD = "playground changes"


def _held() -> dict[str, str]:
    """The changed parts of the address, by name."""
    changes: dict[str, str] = st.session_state.setdefault(_HELD, {})
    return changes


def _part(name: str) -> str:
    return _held().get(name, st.query_params.get(name, ""))


@contextmanager
def writing_the_address() -> Iterator[None]:
    """Around the drawing of the page. If another request interrupts that, the changes stay held."""
    for name, text in list(_held().items()):
        if text:
            st.query_params[name] = text
        else:
            st.query_params.pop(name, None)
    yield
    st.session_state.pop(_HELD, None)


def clicked() -> tuple[int, ...]:
    parts = _part("clicked").split("-")
    return tuple(int(part) for part in parts if part.isdecimal() and len(part) < 5)


def drawn() -> tuple[tuple[str, float, float], ...]:
    found = _DRAWN_POINT.findall(_part("drawn"))[:MAX_DRAWN]
    return tuple((pen, int(x) / 100, int(y) / 100) for pen, x, y in found)


def _keep(name: str, text: str) -> None:
    _held()[name] = text


def _keep_drawn(points: list[tuple[str, float, float]]) -> None:
    if len(points) > MAX_DRAWN:
        st.toast(f"The playground takes {MAX_DRAWN} points of your own. Erase some to draw more.")
    _keep("drawn", "".join(f"{pen}{round(100 * x)}_{round(100 * y)}" for pen, x, y in points[:MAX_DRAWN]))


def forget_clicks() -> None:
    _keep("clicked", "")


def forget_all() -> None:
    forget_clicks()
    _keep_drawn([])


def take_stroke(pen: str, points: Array, stroke: Stroke) -> None:
    """`points` (points, 2) are those on show. Labelling gives the nearest of the shape's its true label, or takes it."""
    if pen == "Label":
        distances = np.linalg.norm(points[:POINTS] - stroke[0], axis=1)
        if distances.min() < _REACH:
            flipped = set(clicked()) ^ {int(distances.argmin())}
            _keep("clicked", "-".join(map(str, sorted(flipped))))
    elif pen == "Erase":
        places = np.array(stroke)
        _keep_drawn([point for point in drawn() if np.linalg.norm(places - point[1:], axis=1).min() > _REACH])
    else:
        _keep_drawn([*drawn(), *((PENS[pen], x, y) for x, y in stroke)])
