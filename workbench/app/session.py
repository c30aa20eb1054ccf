"""The open project. It is read from disk on every run of a page, and every edit is saved at once."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import streamlit as st

from workbench.analysis.visible import VisibleLabels
from workbench.app.hosting import hosting, pool
from workbench.app.housekeeping import note_this_tab
from workbench.corpus.model import Corpus
from workbench.corpus.splits import Split
from workbench.errors import StorageError, WorkbenchError
from workbench.jobs.requests import JobRequest, Query
from workbench.jobs.tasks import Train
from workbench.processes.messages import Reply, decode, encode
from workbench.steps import Progress, finish
from workbench.storage.caches import Cache
from workbench.storage.project import Project
from workbench.storage.state import ProjectState
from workbench.storage.workspace import Workspace

_SHOWING = " = "  # in the key of a `saved` widget, between its name and its value
_DELETED = (
    "the project that was open here has been deleted, so another is open now. The Projects page can bring it back"
)
_answers: Cache[str] = Cache(megabytes=100, size_of=len)


def workspace() -> Workspace:
    """The projects of this visitor."""
    return hosting.workspace(st.context.cookies)


def project() -> Project:
    """The open project. Each tab keeps to its own, so that switching in one does not redirect another's edits."""
    note_this_tab()
    if "project" in st.session_state and not st.session_state.project.exists():
        del st.session_state.project
        st.session_state.setdefault("failure", StorageError(_DELETED))
    if "project" not in st.session_state:
        st.session_state.project = workspace().current()
    found: Project = st.session_state.project
    found.keep_caches_inside()
    return found


def has_project() -> bool:
    return "project" in st.session_state


def resume(name: str) -> None:
    """Puts a reloaded tab back on the project whose folder has that name."""
    st.session_state.project = Project(workspace().folder / name)


def switch(to: Project) -> None:
    """Opens another project, and drops what this tab remembered about the last.

    `saved` widgets stay, since a change to one may have come with this click and still be waiting to be saved. So do the
    uploaders' rounds, or a second click that is on its way would bring back the browser's last upload.
    """
    st.session_state.project = workspace().open(to)
    for key in map(str, list(st.session_state)):
        is_saved_widget = _SHOWING in key
        is_upload_round = key.endswith(" round")
        if not (key == "project" or is_saved_widget or is_upload_round):
            st.session_state.pop(key, None)


def ask(
    query: Query[Reply], is_small: bool = False, watch: Callable[[Progress], object] = lambda progress: None
) -> Reply:
    """A worker's reply, on the open project. Work that is known to be small is done in this process."""
    opened = project()
    key = (opened, hashlib.sha256(encode(query).encode()).digest())
    work = query.run(opened) if is_small else pool().answer(opened, query)
    kept = _answers.get(key, lambda: encode(finish(work, watch)))
    reply: Reply = decode(kept, query.reply_type())
    return reply


@dataclass(frozen=True)
class Snapshot:
    """The open project as this run of the page read it. Its corpus is loaded when first asked for."""

    project: Project
    state: ProjectState

    @cached_property
    def visible(self) -> VisibleLabels:
        return self.project.visible(self.state)

    @property
    def corpus(self) -> Corpus:
        """With all its labels, the user's own among them."""
        return self.visible.corpus

    @property
    def split(self) -> Split:
        return self.visible.split

    @cached_property
    def view(self) -> Corpus:
        """The corpus with its training labels only."""
        return self.corpus.showing(self.split.train)

    def start(self, request: JobRequest[Any]) -> None:
        """Queues a job for this project."""
        workspace().check_room()
        pool().submit(self.project, request)

    def train(self, search: bool | None = None, effects: dict[str, int] | None = None) -> None:
        """Queues a run. It searches if the project's settings say so, unless `search` says otherwise."""
        st.session_state.pop("shown run", None)
        state = (self.state if effects else self.project.read()).for_a_job()  # the effects are those of this state
        if search is not None:
            state = replace(state, settings=replace(state.settings, tune=search))
        self.start(Train(state, effects or {}))


def snapshot() -> Snapshot:
    """Reads the open project from disk."""
    return Snapshot(project(), project().read())


def act(action: Callable[..., object], *arguments: Any, **named: Any) -> Callable[[], None]:
    """A widget's callback. An expected failure is shown at the top of the page, and the page still runs."""

    def callback() -> None:
        try:
            action(*arguments, **named)
        except WorkbenchError as error:
            st.session_state.failure = error

    return callback


def saved(name: str, value: Any, save: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments that make a widget show a saved value, and save each change.

    A browser sends back every value that it shows, and may still show an older one. So the value is part of the key.
    Streamlit also reports a change when a message arrives for a widget that has just gone, so that is checked too.
    """
    key = f"{name}{_SHOWING}{value}"
    st.session_state[key] = value

    def save_if_changed() -> None:
        if st.session_state[key] != value:
            save(st.session_state[key])

    return {"key": key, "on_change": act(save_if_changed)}
