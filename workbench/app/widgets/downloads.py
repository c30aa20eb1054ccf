"""The one button for downloads."""

from collections.abc import Callable
from typing import Any

import streamlit as st


def download_button(label: str, content: Callable[[], str | bytes] | str | bytes, name: str, **looks: Any) -> None:
    """A click does not run the page again: that would withdraw a `content` function before the browser has called it."""
    st.download_button(label, content, name, on_click="ignore", **looks)
