"""Write a rule, see what it did, on one screen."""

from typing import Any

import streamlit as st

from workbench.app import session
from workbench.app.session import Snapshot, act
from workbench.app.studio import rule_editor
from workbench.app.studio.relations import forms
from workbench.app.studio.relations.panel import show_relations
from workbench.app.widgets.clicks import ignore_second_clicks
from workbench.logic.rule import Rule
from workbench.logic.rulebook import Rulebook
from workbench.logic.syntax import Atom, name_of, walk
from workbench.resources import ASSETS
from workbench.storage.project import Project
from workbench.storage.rule_edits import rules_in

_KEY = "studio"
_VIEW = "studio view"
_LOADER = """export default function (host) {
  import(new URL("workbench/assets/studio/main.js", document.baseURI)).then((studio) => studio.mount(host));
}"""
_PAGES = {"data": "data/page.py", "runs": "train/page.py"}


def _is_relational(rule: Rule, snapshot: Snapshot) -> bool:
    """Whether it declares a predicate, or names one that is a fact or is declared."""
    declared = {other.learns.predicate.text for other in rules_in(Rulebook.read(snapshot.state.rules)) if other.learns}
    named = {name_of(part.predicate).text for part in walk(rule.formula) if isinstance(part, Atom)}
    return rule.learns is not None or any(name in declared or snapshot.corpus.states(name) for name in named)


def _take_request(project: Project) -> None:
    """Does what the live panel has asked of the page around it: to open the rule form, or another page."""
    snapshot = Snapshot(project, project.read())  # the panel has made edits since this page last ran
    request: dict[str, Any] = st.session_state[_KEY].get("request") or {}
    if "rule" in request:
        rule_editor.open_form(snapshot, request["rule"])
        editing = st.session_state.editing
        if editing.rule_id and _is_relational(editing.rule, snapshot):  # the documents' form cannot hold it
            del st.session_state.editing
            st.session_state[_VIEW] = "Relations"
            st.session_state[forms.OPEN_FORM] = forms.Editing(editing.rule, editing.rule_id)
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
    component(key=_KEY, data=data, on_request_change=act(_take_request, snapshot.project))


def _shows_relations(snapshot: Snapshot) -> bool:
    """Asks, if the corpus has documents and also facts or learned relations. Plain documents get no question."""
    if not len(snapshot.corpus):
        return True
    rules = rules_in(Rulebook.read(snapshot.state.rules))
    if not snapshot.corpus.is_relational and not any(rule.learns for rule in rules):
        return False
    st.session_state.setdefault(_VIEW, "Documents")
    views = ("Documents", "Relations")
    view = st.segmented_control("View", views, key=_VIEW, required=True, label_visibility="collapsed")
    return view == "Relations"


def show() -> None:
    if destination := st.session_state.pop("studio leaves for", None):
        st.switch_page(destination)
    snapshot = session.snapshot()
    if _shows_relations(snapshot):
        show_relations(snapshot)
        return
    st.html(ASSETS / "studio" / "studio.css")
    live_panel(snapshot)
    if "editing" in st.session_state:
        ignore_second_clicks()
        rule_editor.edit(snapshot)


if __name__ == "__main__":
    show()
