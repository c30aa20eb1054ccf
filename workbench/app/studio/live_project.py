"""A project as the Studio shows it: what is saved, with what the resident worker has found so far."""

import threading
from functools import cached_property

import numpy as np

from workbench.app.hosting import resident
from workbench.app.session import Snapshot
from workbench.arrays import Array
from workbench.errors import WorkbenchError
from workbench.jobs.live.report import Labelling, Predictions
from workbench.jobs.live.requests import LiveRequest
from workbench.jobs.live.session import live_key
from workbench.logic.rulebook import Entry, Rulebook
from workbench.processes.messages import Reply
from workbench.storage.project import Project
from workbench.storage.rule_edits import rule_ids

_SECONDS_TO_ANSWER = 120
_ASSIGNING = threading.Lock()  # so that two requests at once cannot give a project to two workers


class LiveProject(Snapshot):
    """Making one reads the project, and turns the worker to it."""

    def __init__(self, project: Project) -> None:
        super().__init__(project, project.read())
        documents = project.corpus(self.state.corpus).documents.fingerprint
        with _ASSIGNING:
            self.resident = resident(project)
            self.watch = self.resident.watch(project, documents, live_key(self.state))
        self.report = self.watch.report

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """The rules' entries by their ids."""
        book = Rulebook.read(self.state.rules)
        return dict(zip(rule_ids(book), book.entries, strict=True))

    @cached_property
    def predictions(self) -> Predictions:
        """While there is no model, no document has evidence."""
        nothing = np.zeros(len(self.corpus))
        no_classes = Labelling.of((), np.zeros((len(self.corpus), 0), bool))
        return self.report.get("predictions") or Predictions(no_classes, nothing > 0, nothing, False, False)

    @cached_property
    def predicted(self) -> Array:
        """A mask (documents, classes)."""
        return self.predictions.classes.in_classes_of(self.corpus)

    def ask(self, question: LiveRequest[Reply]) -> Reply | None:
        """The worker's latest answer, without waiting. The page hears when a fresher one has come."""
        return self.resident.answer(self.watch, question)

    def ask_and_wait(self, question: LiveRequest[Reply]) -> Reply:
        """A fresh answer, for a caller that cannot go on without one."""
        self.resident.wait_for(self.watch, "statuses", _SECONDS_TO_ANSWER)
        answer = self.resident.answer(self.watch, question, _SECONDS_TO_ANSWER)
        if answer is None:
            busy = "the worker is still busy with these documents: try again"
            raise WorkbenchError(self.watch.report.get("error") or busy)
        return answer
