"""What a lesson's step and a challenge share: the address, the two columns, the buttons and the controls."""

from typing import Any, TypeAlias

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from workbench.app import presenting
from workbench.app.text import heading, literal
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


def is_slider(control: Control) -> bool:
    return all(isinstance(option, int | float) and not isinstance(option, bool) for option in control.options)


def _caption(control: Control, option: Any) -> str:
    """A list is one of rules."""
    if control.captions:
        return control.captions[control.options.index(option)]
    if isinstance(option, list):
        option = " + ".join(option) or "no rule"
    return f"`{option}`"


def ask(control: Control, start: Any, key: str) -> Any:
    """Draws a control that begins at the option `start`, and returns the option that it is at."""
    if isinstance(start, bool):
        return st.toggle(control.label, start, key=key)
    if is_slider(control):
        return st.select_slider(control.label, control.options, start, "{:g}".format, key=key)
    position = control.options.index(start)
    return st.radio(control.label, control.options, position, lambda option: _caption(control, option), key=key)
