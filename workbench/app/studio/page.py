"""Write a rule, see what it did, on one screen."""

import msgspec
import streamlit as st

from workbench.app import session
from workbench.app.plot import loader
from workbench.app.session import act
from workbench.app.studio import rule_editor
from workbench.app.studio.live_project import LiveProject
from workbench.app.studio.protocol import PageRequest
from workbench.resources import ASSETS
from workbench.rules.ruleset import rule_names
from workbench.storage.project import Project

_KEY = "studio"
_LEAVING = "studio leaves for"


def known_effects(live: LiveProject) -> dict[str, int]:
    """Those that the worker has found for the saved state, by the rules' names."""
    effects = live.report.get("effects", {}) if live.watch.is_fresh("effects") else {}
    names = dict(zip(live.entries, rule_names(live.state.rules), strict=True))
    return {names[rule_id]: effect.changed for rule_id, effect in effects.items()}


def _take_request(project: Project) -> None:
    """Does what the script has asked of the page around it."""
    live = LiveProject(project)  # the script has made edits since this page last ran
    match msgspec.convert(st.session_state[_KEY].get("request"), PageRequest | None):
        case PageRequest("rule form", rule_id):
            rule_editor.open_rule(live, rule_id)
        case PageRequest("declaration form"):
            rule_editor.begin(live, rule_editor.NEW_DECLARATION, None)
        case PageRequest("save run"):
            live.train(search=False, effects=known_effects(live))
            st.session_state[_LEAVING] = "train/page.py"
        case PageRequest("data page"):
            st.session_state[_LEAVING] = "data/page.py"


def show() -> None:
    if destination := st.session_state.pop(_LEAVING, None):
        st.switch_page(destination)
    snapshot = session.snapshot()
    st.html(ASSETS / "studio" / "studio.css")
    component = st.components.v2.component(
        "workbench_studio", html='<div class="studio"></div>', js=loader("studio/main.js"), isolate_styles=False
    )
    data = {"project": snapshot.project.folder.name, "saved": st.session_state.get("rule saved")}
    component(key=_KEY, data=data, on_request_change=act(_take_request, snapshot.project))
    if "editing" in st.session_state:
        rule_editor.edit(snapshot)


if __name__ == "__main__":
    show()
