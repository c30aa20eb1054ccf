"""Keeps a tab on its project. A reload, or a restart of the server, loses all that Streamlit knows of a tab.

So the browser keeps the project's name for each tab, and a new session asks for it before it draws any page.
"""

import streamlit as st

from workbench.app import session
from workbench.app.plot import loader
from workbench.errors import WorkbenchError

_KEY = "tab-memory"
_ASKED = "tab was asked"


def _take_answer() -> None:
    if answer := st.session_state[_KEY].get("recalled"):
        st.session_state[_ASKED] = True
        workspace = session.workspace()
        known = {project.folder.name for project in (*workspace.projects(), *workspace.deleted())}
        if answer["project"] in known:
            session.resume(answer["project"])


def _must_ask() -> bool:
    """Only a browser can answer, and only where there is a choice."""
    if session.has_project() or _ASKED in st.session_state or st.context.url is None:
        return False
    workspace = session.workspace()
    return len(workspace.projects()) + len(workspace.deleted()) > 1


def knows_its_project() -> bool:
    """Tells the browser this tab's project, or asks for it. False until the answer has come, which runs the app again."""
    try:
        name = None if _must_ask() else session.project().folder.name
    except WorkbenchError:  # the page will show it
        return True
    component = st.components.v2.component("workbench_tab_memory", html="<div></div>", js=loader("tab_memory.js"))
    st.html(f"<style>.st-key-{_KEY} {{ display: none; }}</style>")
    component(key=_KEY, data={"project": name}, on_recalled_change=_take_answer)
    return name is not None
