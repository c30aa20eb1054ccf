"""Buttons for downloads, and for which a double click counts as one click. `assets/clicks.js` does the browser's part."""

import uuid
from collections.abc import Callable
from typing import Any

import streamlit as st


def single_click(key: str) -> str:
    """The key for a button that ignores the second click of a pair, as when the next item's Delete moves under the pointer."""
    return f"single-click {key}"


def download_button(label: str, content: Callable[[], str | bytes] | str | bytes, name: str, **looks: Any) -> None:
    """A click does not run the page again: that would withdraw a `content` function before the browser has called it."""
    st.download_button(label, content, name, on_click="ignore", **looks)


def fresh_download_button(label: str, content: Callable[[], str | bytes], name: str, key: str, **looks: Any) -> None:
    """A download that includes what was typed without Enter just before the click. `key` names what is downloaded.

    It runs the page again first, and then a hidden download button that is up to date is clicked.
    """
    request_key = f"request to {key}"
    if st.button(label, single_click(key), **looks):
        st.session_state[request_key] = f"fresh-download-{uuid.uuid4().hex}"
    if request := st.session_state.get(request_key):
        with st.container(key=request):
            download_button(label, content, name, key=f"{request}-button")
