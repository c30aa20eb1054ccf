"""One project in the resident worker: which of its saved states is worked on, a slice at a time."""

import time

from workbench.errors import WorkbenchError
from workbench.jobs.live.fits import live_key
from workbench.jobs.live.pipeline import Pipeline
from workbench.jobs.live.report import UPDATING, Report
from workbench.steps import Progress, Work
from workbench.storage.history import only_adds
from workbench.storage.project import Project
from workbench.storage.state import ProjectState

_WITH_THE_MODEL = {"statuses", "relations"}  # parts of a report that are not worth interrupting the first fit for
_SECONDS_FOR_A_MODEL = 1.0


class Session:
    """`saved_key` is that of the newest state, which the `pipeline` may not have turned to yet."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.pipeline = Pipeline(project)
        self.saved_key = ""
        self._state: ProjectState | None = None  # the one that is worked on, until the work ends or fails
        self._newer: ProjectState | None = None  # the one that waits for its first result
        self._work: Work[None] | None = None
        self._began = 0.0

    @property
    def _unanswered(self) -> ProjectState | None:
        """The state that is worked on, until it has a first result."""
        return None if self.pipeline.has_answered else self._state

    def follow(self, again: bool = False, since: str = "") -> None:
        """Turns to the project as it is saved now. With `again`, the work under way is dropped in any case.

        Otherwise a first result that is under way is finished first, so that brisk edits still get results. It is not
        if the edit changes one of its rules, which may be what makes it slow.
        `since` is as for `Pipeline.start`.
        """
        state = self.project.read()
        self.saved_key = live_key(self.project, state)
        if self._unanswered and not again and only_adds(self._unanswered, state):
            self._newer = state
        else:
            self._start(state, since)

    def _start(self, state: ProjectState, since: str = "") -> None:
        if self._work:
            self._work.close()
        self._state = state
        self._newer = None
        self._began = time.monotonic()
        self._work = self.pipeline.start(state, self.saved_key, since)

    def advance(self, seconds: float) -> Progress | None:
        """Works until there is something to report or the time is up. Returns None when nothing is left to do."""
        if self._newer and not self._unanswered:
            self._start(self._newer)
        deadline = time.monotonic() + seconds
        try:
            for progress in self._work or ():
                if self.pipeline.report.keys() - _WITH_THE_MODEL or time.monotonic() > deadline:
                    return progress
        except WorkbenchError as error:
            self.pipeline.report["error"] = str(error)
        self._state = None
        return UPDATING if self._newer else None

    def take_report(self) -> Report:
        """What has been found since it was last taken. What comes with a model waits a moment for it, to save a view."""
        if self.pipeline.report.keys() <= _WITH_THE_MODEL and time.monotonic() - self._began < _SECONDS_FOR_A_MODEL:
            return Report()
        report = self.pipeline.report
        self.pipeline.report = Report()
        return report
