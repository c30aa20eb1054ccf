"""Write a rule, see what it did, on one screen."""

from typing import Any

import streamlit as st

from workbench.app import session
from workbench.app.session import Snapshot, act
from workbench.app.studio import rule_editor
from workbench.app.widgets.clicks import ignore_second_clicks
from workbench.resources import ASSETS

_KEY = "studio"
_LOADER = """export default function (host) {
  import(new URL("workbench/assets/studio/main.js", document.baseURI)).then((studio) => studio.mount(host));
}"""
_PAGES = {"data": "data/page.py", "runs": "train/page.py"}


def _take_request(snapshot: Snapshot) -> None:
    """Does what the live panel has asked of the page around it: to open the rule form, or another page."""
    request: dict[str, Any] = st.session_state[_KEY].get("request") or {}
    if "rule" in request:
        rule_editor.open_form(snapshot, request["rule"])
    if request.get("save"):
        snapshot.train(search=False)
    if "page" in request:
        st.session_state["studio leaves for"] = _PAGES[request["page"]]


def live_panel(snapshot: Snapshot) -> None:
    """Classes and rules, a list of documents, and the open one. Its script keeps it fresh without running this page."""
    component = st.components.v2.component(
        "workbench_studio", html='<div class="studio"></div>', js=_LOADER, isolate_styles=False
    )
    data = {
        "project": snapshot.project.folder.name,
        "saved": st.session_state.get("rule saved"),
        "opening": st.session_state.pop("studio opens", None),
    }
    component(key=_KEY, data=data, on_request_change=act(_take_request, snapshot))


def show() -> None:
    if destination := st.session_state.pop("studio leaves for", None):
        st.switch_page(destination)
    snapshot = session.snapshot()
    st.html(ASSETS / "studio" / "studio.css")
    live_panel(snapshot)
    if "editing" in st.session_state:
        ignore_second_clicks()
        rule_editor.edit(snapshot)


if __name__ == "__main__":
    show()
