"""A download that includes what was typed just before the click.

An ordinary download button gives the file as it was when the page was drawn, so it misses text that was typed without
Enter. This one runs the page again first, and then clicks a hidden download button that is up to date.
"""

import uuid
from collections.abc import Callable
from typing import Any

import streamlit as st

from workbench.app.widgets.clicks import single_click
from workbench.app.widgets.downloads import download_button

# The button may be drawn after the script has run, and the script runs again whenever the page is reopened.
_CLICK_ONCE = """<style>[data-testid="stLayoutWrapper"]:has(> .st-key-REQUEST) { display: none; }</style>
<script>
window.startedDownloads ??= new Set();
if (!window.startedDownloads.has("REQUEST")) {
  window.startedDownloads.add("REQUEST");
  const timer = setInterval(() => {
    const place = document.querySelector(".st-key-REQUEST");
    const button = place?.querySelector("button");
    button?.click();
    if (button || !place) clearInterval(timer);
  }, 30);
}
</script>"""


def fresh_download_button(label: str, content: Callable[[], str | bytes], name: str, key: str, **looks: Any) -> None:
    """Its page must call `ignore_second_clicks`. `key` names the thing that is downloaded."""
    request_key = f"request to {key}"
    if st.button(label, single_click(key), **looks):
        st.session_state[request_key] = f"download-{uuid.uuid4().hex}"
    if request := st.session_state.get(request_key):
        with st.container(key=request):
            download_button(label, content, name, key=f"{request}-button")
            st.html(_CLICK_ONCE.replace("REQUEST", request), unsafe_allow_javascript=True)
