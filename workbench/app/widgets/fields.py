"""Widgets made from the ranges that settings declare."""

from collections.abc import Iterable
from typing import Any

import streamlit as st

from workbench.learning.methods import METHODS
from workbench.logic.norms import NORMS
from workbench.ranges import Range

# Arguments that keep a widget's value in the page's address, under the widget's key.
IN_ADDRESS: dict[str, Any] = {"bind": "query-params"}


def field(label: str, legal: Range, optional: str = "", **widget: Any) -> Any:
    """A select box or a number box. If the setting may be left open, `optional` says what that means."""
    if legal.choices:
        options = [None, *legal.choices] if optional else list(legal.choices)
        return st.selectbox(
            label,
            options,
            format_func=lambda name: name or optional,
            placeholder=optional or None,
            help=legal.about,
            **widget,
        )
    if optional:
        widget.update(value=None, placeholder=optional)
    if not legal.whole:
        widget = {"format": "%g", "step": 0.1, **widget}
    return st.number_input(label, legal.low, legal.high, help=legal.about, **widget)


def norm_help() -> str:
    """A Markdown list of the norms, for a tooltip."""
    intro = "A norm decides how *and*, *or* and *not* work on truth values between 0 and 1.\n\n"
    return intro + "\n".join(f"- **{name}**: {norm.about}" for name, norm in NORMS.items())


def method_help(names: Iterable[str]) -> str:
    """A Markdown list of these methods, for a tooltip."""
    return "\n".join(f"- **{METHODS[name].title}**: {METHODS[name].about}" for name in names)


def upload_key(name: str) -> str:
    """The key for the uploader called `name`. It changes each time that the uploader is cleared."""
    return f"{name} {st.session_state.get(f'{name} round', 0)}"


def clear_upload(name: str) -> None:
    """An uploader empties only by being replaced."""
    st.session_state[f"{name} round"] = st.session_state.get(f"{name} round", 0) + 1
