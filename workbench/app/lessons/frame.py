"""What a lesson's step and a challenge share: the address, the two columns, the buttons, the controls and the figure."""

import json
from collections.abc import Sequence
from typing import Any, TypeAlias

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from workbench.app import presenting
from workbench.app.plot import SAVE, plot
from workbench.app.text import heading, literal
from workbench.charts.frames import Frames
from workbench.charts.theme import Figure
from workbench.teaching.illustration import Rendering
from workbench.teaching.lessons import Control

Address: TypeAlias = dict[str, Any]


def go(address: Address) -> None:
    st.query_params.from_dict({**address, **presenting.in_address()})


def _buttons(contents: Address, back: Address | None, onward: Address | None) -> None:
    """The keys of Back and Next are those that `assets/keys.js` presses."""
    with st.container(horizontal=True):
        label = "All challenges" if contents else "All lessons"
        st.button(label, icon=":material/apps:", type="tertiary", on_click=go, args=(contents,))
        st.button("Back", "last-step", disabled=back is None, on_click=go, args=(back,))
        if onward is None:
            st.button("Finish", type="primary", on_click=go, args=(contents,))
        else:
            st.button("Next", "next-step", type="primary", on_click=go, args=(onward,))


def columns(
    title: str, place: str, contents: Address, back: Address | None, onward: Address | None
) -> tuple[DeltaGenerator, DeltaGenerator]:
    """Draws the heading and the buttons, and returns a column for words and one for the figure.

    When presenting, the heading joins the words, which leaves the screen's whole height to the figure.
    """
    above = st.container(key="lesson-heading")
    with st.container(key="lesson"):
        words, picture = st.columns([7, 13] if presenting.is_on() else [2, 3], gap="medium")
    with words if presenting.is_on() else above:
        heading(literal(title), place)
        _buttons(contents, back, onward)
    return words, picture


def show(view: Rendering, name: str, frames: Sequence[Frames] = ()) -> None:
    """A figure over its description, which only screen readers get while presenting."""
    if view.table:
        st.html(view.table)
    else:
        plot(Figure(json.loads(view.chart)), name, SAVE, frames=frames, description=view.description)
    if not presenting.is_on():
        st.caption(literal(view.description))


def ask(control: Control, start: Any, key: str) -> Any:
    """Draws a control that begins at the option `start`, and returns the option that it is at."""
    if isinstance(start, bool):
        return st.toggle(control.label, start, key=key)
    if control.is_slider:
        return st.select_slider(control.label, control.options, start, "{:g}".format, key=key)
    position = control.options.index(start)
    return st.radio(control.label, control.options, position, control.caption, key=key)
