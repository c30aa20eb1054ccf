"""Name, switch, duplicate, export, import and delete projects."""

from functools import partial

import streamlit as st

from workbench.app import session
from workbench.app.server import hosting, pool
from workbench.app.session import act, saved
from workbench.app.text import heading, literal, show_error
from workbench.app.widgets.fields import clear_upload, upload_key
from workbench.app.widgets.undoing import delete_button, kept_list
from workbench.errors import StorageError
from workbench.storage.project import Project
from workbench.storage.workspace import export_project

DELETED_PROJECTS = "Deleted projects"

workspace = session.workspace()
current = session.project()


def import_file() -> None:
    if file := st.session_state.get(upload_key("project")):
        clear_upload("project")
        session.switch(workspace.imported(file.getvalue(), file.name))


def delete(project: Project) -> None:
    """Leaves the project first: a second click can stop this at any use of the tab's state."""
    others = [other for other in workspace.projects() if other != project]
    if project == current:
        session.switch(others[0] if others else workspace.create("My project"))
    pool().cancel_all(project)
    workspace.delete(project)


def rename(project: Project, old: str, typed: str) -> None:
    """A second click on Delete sends the deleted row's name once more, which is no change."""
    if typed.strip() not in ("", old):
        project.update(name=typed.strip())


def name_of(project: Project) -> str:
    try:
        return f"“{project.read().name}”"
    except StorageError:
        return "the damaged project"


def row(project: Project, key: str) -> None:
    try:
        state = project.read()
        about = f"{literal(project.corpus(state.corpus).name)} · runs: {len(project.runs())}"
    except StorageError as error:
        show_error(error)
        if "newer" not in error.message:
            st.button("Restore the version before the last change", f"restore {key}", on_click=act(project.restore))
        return
    st.text_input(
        "Name",
        max_chars=80,
        label_visibility="collapsed",
        width=240,
        **saved(f"name {key}", state.name, partial(rename, project, state.name)),
    )
    st.caption(about + (" :blue-badge[open]" if project == current else ""))
    st.button("Open", f"open {key}", disabled=project == current, on_click=act(session.switch, project))
    st.button("Duplicate", f"duplicate {key}", on_click=act(lambda: session.switch(workspace.duplicate(project))))
    st.download_button("Export", partial(export_project, project), "project.zip", key=f"export {key}")


where = (
    "They belong to this browser alone; export one to take it elsewhere."
    if hosting.shared
    else "Export one to open it on another machine."
)
heading("Projects", f"A project holds a corpus, rules, settings and runs, saved as they change. {where}")
for project in workspace.projects():
    key = project.folder.name
    with st.container(border=True, horizontal=True, vertical_alignment="center", key=f"project {key}"):
        row(project, key)
        delete_button(key, name_of(project), DELETED_PROJECTS, partial(delete, project))
st.button(
    "New project",
    icon=":material/add:",
    type="primary",
    on_click=act(lambda: session.switch(workspace.create(f"Project {len(workspace.projects()) + 1}"))),
)
st.file_uploader("Import an exported project", key=upload_key("project"), on_change=act(import_file), width=480)
deleted = {project.folder.name: f"{name_of(project)} · runs: {len(project.runs())}" for project in workspace.deleted()}
kept_list(DELETED_PROJECTS, deleted, workspace.bring_back, workspace.erase)
