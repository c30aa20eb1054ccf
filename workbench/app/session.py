"""The open project. It is read from disk on every run of a page, and every edit is saved at once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import streamlit as st

from workbench.analysis.checks import Review, Reviewer
from workbench.app.server import hosting, pool
from workbench.corpus.model import Corpus
from workbench.corpus.splits import Split
from workbench.errors import StorageError, WorkbenchError
from workbench.storage.project import Project
from workbench.storage.state import ProjectState
from workbench.storage.workspace import Workspace
from workbench.training.run import Run

_SHOWING = " = "  # parts the name of a `saved` widget from its value
_DELETED = (
    "the project that was open here has been deleted, so another is open now. The Projects page can bring it back"
)


def workspace() -> Workspace:
    return hosting.workspace(st.context.cookies)


def project() -> Project:
    """Each tab keeps to its project, so that switching in one does not redirect another's edits."""
    if "project" in st.session_state and not st.session_state.project.exists():
        del st.session_state.project
        st.session_state.setdefault("failure", StorageError(_DELETED))
    if "project" not in st.session_state:
        st.session_state.project = workspace().current()
    found: Project = st.session_state.project
    return found


def switch(to: Project) -> None:
    """Opens another project, and drops what this tab remembered about the last.

    `saved` widgets and the uploaders' rounds stay. Without them, a second click that is on its way would bring back
    every value that the browser holds as if it were a change.
    """
    st.session_state.project = workspace().open(to)
    for key in map(str, list(st.session_state)):
        stays = key == "project" or _SHOWING in key or key.endswith(" round")
        if not stays:
            st.session_state.pop(key, None)


@st.cache_resource(max_entries=48, show_spinner=False)
def _data(
    folder: str, corpus: str, split: str, _project: Project, _state: ProjectState
) -> tuple[Corpus, Split, Reviewer]:
    whole, parts = _project.data(_state)
    return whole, parts, Reviewer(whole.showing(parts.train))


@dataclass(frozen=True)
class Snapshot:
    """The project as it is now."""

    project: Project
    state: ProjectState

    @cached_property
    def _loaded(self) -> tuple[Corpus, Split, Reviewer]:
        return _data(str(self.project.folder), self.state.corpus, self.state.split_key, self.project, self.state)

    @property
    def corpus(self) -> Corpus:
        return self._loaded[0]

    @property
    def split(self) -> Split:
        return self._loaded[1]

    @property
    def view(self) -> Corpus:
        """The corpus with its training labels only."""
        return self._loaded[2].corpus

    @property
    def reviews(self) -> list[Review]:
        return self._loaded[2].review(self.state.rules)

    @property
    def revealed(self) -> bool:
        return self.state.corpus in self.state.revealed

    def latest_run(self) -> tuple[str, Run] | None:
        """The newest readable run on this corpus."""
        for name in reversed(self.project.runs()):
            try:
                if self.project.run_header(name)["corpus"] == self.state.corpus:
                    return name, self.project.run(name)
            except StorageError:  # the Train page lists it as damaged
                continue
        return None

    def set_rules(self, text: str) -> None:
        self.project.set_rules(text, self.state.rules)

    def start(self, task: str, **arguments: Any) -> None:
        workspace().check_room()
        pool().submit(self.project, task, **arguments)

    def train(self) -> None:
        st.session_state.pop("shown run", None)
        self.start("train", state=self.project.read().values())


def snapshot() -> Snapshot:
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

    The value is part of the key. Otherwise a browser that still shows an older value could send it back as a change.
    """
    key = f"{name}{_SHOWING}{value}"
    st.session_state[key] = value
    return {"key": key, "on_change": act(lambda: save(st.session_state[key]))}
