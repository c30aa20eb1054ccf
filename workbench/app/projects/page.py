"""Name, switch, duplicate, export, import and delete projects."""

import re
from functools import partial

import streamlit as st

from workbench.app import session
from workbench.app.hosting import hosting, pool
from workbench.app.session import act, saved
from workbench.app.text import heading, literal, show_error, size_in_words
from workbench.app.widgets.buttons import fresh_download_button, single_click
from workbench.app.widgets.fields import clear_upload, upload_key
from workbench.app.widgets.undoing import delete_button, kept_list
from workbench.charts.theme import shortened
from workbench.corpus.model import Corpus
from workbench.errors import NewerFormatError, StorageError
from workbench.logic.rulebook import Rulebook
from workbench.storage.project import Project
from workbench.storage.state import ProjectState
from workbench.storage.workspace import Workspace, export_project

_DELETED_PROJECTS = "Deleted projects"


def export_name(project_name: str) -> str:
    """A file name that every system accepts, made of the words of the project's name."""
    stem = "-".join(re.findall(r"\w+", project_name))
    return f"{stem or 'project'}.zip"


def _title(project: Project) -> str:
    try:
        return f"“{project.read().name}”"
    except StorageError:
        return "the damaged project"


def _by_name(projects: list[Project]) -> list[Project]:
    """In alphabetical order, with Project 2 before Project 10, and damaged projects first.

    A new name counts once a project is opened. Otherwise the click that ends the typing would land on another row.
    """
    first_titles = st.session_state.setdefault("first titles of projects", {})

    def padded_name(project: Project) -> str:
        name = first_titles.setdefault(project.folder.name, _title(project)).casefold().removesuffix("”")
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)

    return sorted(projects, key=padded_name)


def _create(workspace: Workspace) -> None:
    session.switch(workspace.create(f"Project {len(workspace.projects()) + 1}"))


def _duplicate(workspace: Workspace, project: Project) -> None:
    session.switch(workspace.duplicate(project))


def _import_upload(workspace: Workspace) -> None:
    if file := st.session_state.get(upload_key("project")):
        clear_upload("project")
        session.switch(workspace.imported(file.getvalue(), file.name))


def _delete(workspace: Workspace, project: Project, is_open: bool) -> None:
    """Leaves the project first: a second click can stop this at any use of the tab's state."""
    if is_open:
        others = _by_name([other for other in workspace.projects() if other != project])
        session.switch(others[0] if others else workspace.create("My project"))
    pool().cancel_all(project)
    workspace.delete(project)


def _rename(project: Project, old: str, typed: str) -> None:
    """A second click on Delete sends the deleted row's name once more, which is no change."""
    if typed.strip() not in ("", old):
        project.update(name=typed.strip())


def _contents(project: Project, state: ProjectState, corpus: Corpus) -> str:
    """Two lines of Markdown, by which to tell one project from another."""
    size = size_in_words(corpus)
    work = f"rules: {len(Rulebook.read(state.rules).entries)} · own labels: {len(state.own_labels) + state.decided} · runs: {len(project.runs())}"
    last_edit = f": {literal(shortened(state.undo[-1].about, 50))}" if state.undo else ""
    return f"**{literal(corpus.name)}**, {size} · {work}  \nChanged {project.changed_at():%d %b %H:%M}{last_edit}"


def _name_and_actions(workspace: Workspace, project: Project, is_open: bool) -> None:
    key = project.folder.name
    try:
        state = project.read()
        corpus = project.corpus(state.corpus)
    except StorageError as error:
        show_error(error)
        if not isinstance(error, NewerFormatError):
            st.button("Restore the version before the last change", f"restore {key}", on_click=act(project.restore))
        return
    name = saved(f"name {key}", state.name, partial(_rename, project, state.name))
    st.text_input("Name", max_chars=80, label_visibility="collapsed", width=240, **name)
    badge = " :blue-badge[open]" if is_open else ""
    st.caption(f"{_contents(project, state, corpus)}{badge}")
    st.button("Open", f"open {key}", disabled=is_open, on_click=act(session.switch, project))
    st.button("Duplicate", f"duplicate {key}", on_click=act(_duplicate, workspace, project))
    fresh_download_button("Export", partial(export_project, project), export_name(state.name), key=f"export {key}")


def _row(workspace: Workspace, project: Project, is_open: bool) -> None:
    key = project.folder.name
    with st.container(border=True, horizontal=True, vertical_alignment="center", key=f"project {key}"):
        _name_and_actions(workspace, project, is_open)
        delete_button(key, _title(project), _DELETED_PROJECTS, partial(_delete, workspace, project, is_open))


def _deleted_projects(workspace: Workspace) -> None:
    names = {
        project.folder.name: f"{_title(project)} · runs: {len(project.runs())}"
        for project in _by_name(workspace.deleted())
    }
    kept_list(_DELETED_PROJECTS, names, workspace.bring_back, workspace.erase)


def _new_project_buttons(workspace: Workspace) -> None:
    with st.container(horizontal=True):
        st.button(
            "New project",
            single_click("new project"),
            icon=":material/add:",
            type="primary",
            on_click=act(_create, workspace),
        )
        if template := workspace.template:
            st.button(
                "Fresh copy of the template",
                single_click("copy of the template"),
                on_click=act(lambda: session.switch(workspace.copy_of(template))),
            )


def show() -> None:
    workspace = session.workspace()
    current = session.project()
    if hosting.shared:
        where = "They belong to this browser alone; export one to take it elsewhere."
    else:
        where = "Export one to open it on another machine."
    heading("Projects", f"A project holds a corpus, rules, settings and runs, saved as they change. {where}")
    for project in _by_name(workspace.projects()):
        _row(workspace, project, is_open=project == current)
    _new_project_buttons(workspace)
    st.file_uploader(
        "Import an exported project", key=upload_key("project"), on_change=act(_import_upload, workspace), width=480
    )
    _deleted_projects(workspace)


if __name__ == "__main__":
    show()
