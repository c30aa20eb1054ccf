"""Presenting: no menu, large type, and figures that fill the screen. It is on while the address says `present=1`."""

from typing import Any

import streamlit as st

from workbench.resources import ASSETS

_PARAMETER = "present"
_PRESENTED_PAGE = "presented page"
_LAST_STEP = "last step of a lesson"


def is_on() -> bool:
    return st.query_params.get(_PARAMETER) == "1"


def in_address() -> dict[str, str]:
    """What a new address needs in order to stay as it is."""
    return {_PARAMETER: "1"} if is_on() else {}


def remember_step(address: dict[str, Any]) -> None:
    """That of a lesson, to which other pages lead back while the menu is hidden."""
    st.session_state[_LAST_STEP] = address


def _start() -> None:
    st.query_params[_PARAMETER] = "1"


def _stop() -> None:
    st.query_params.pop(_PARAMETER, None)


def _carry_over(page: str) -> None:
    """Streamlit empties the address when one page leads to another."""
    came_from_a_presented_page = st.session_state.pop(_PRESENTED_PAGE, page) != page
    if came_from_a_presented_page and not is_on():
        _start()
    if is_on():
        st.session_state[_PRESENTED_PAGE] = page


def _ways_out(page: str) -> None:
    """The keys are those that `assets/keys.js` presses."""
    with st.container(key="ways-out", horizontal=True, vertical_alignment="center"):
        step = st.session_state.get(_LAST_STEP)
        if step and page != "Lessons":
            with st.container(key="last-step", width="content"):
                address = {**step, **in_address()}
                st.page_link(
                    "lessons/page.py", label="Back to the lesson", icon=":material/arrow_back:", query_params=address
                )
        st.button("Stop presenting", key="stop-presenting", icon=":material/close:", type="tertiary", on_click=_stop)


def switch(page: str) -> None:
    """Draws the switch, the scripts that every page has and, while it is on, the style. `page` is the title of the page that is open."""
    _carry_over(page)
    with st.container(key="presenting"):  # always there, so that the page's own elements keep their places
        if is_on():
            st.html(ASSETS / "present.css")
            _ways_out(page)
        else:
            about = "Large type and large figures, for a projector."
            st.sidebar.button("Present", icon=":material/present_to_all:", help=about, on_click=_start)
        scripts = "".join((ASSETS / name).read_text("utf-8") for name in ("keys.js", "clicks.js"))
        st.html(f"<script>{scripts}</script>", unsafe_allow_javascript=True)
