"""A project as the Studio shows it: what is saved, with what the resident worker has found so far."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

import numpy as np

from workbench.analysis.screening import Screening
from workbench.app.hosting import pool, resident
from workbench.app.session import Snapshot
from workbench.app.studio.protocol import Selection
from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.errors import WorkbenchError
from workbench.jobs.live.fits import live_key
from workbench.jobs.live.questions import RankClass
from workbench.jobs.live.report import Labelling, Predictions
from workbench.jobs.live.requests import LiveRequest
from workbench.jobs.live.resident import is_large
from workbench.jobs.tasks import AddEmbeddings
from workbench.logic.printing import formula_text
from workbench.logic.rulebook import Entry
from workbench.processes.messages import Reply
from workbench.rules.definitions import Definition
from workbench.storage.definitions import definitions_in
from workbench.storage.project import STATE_FILE, Project
from workbench.storage.rule_edits import entries_by_id
from workbench.training.ranking import Ranking

_SECONDS_TO_ANSWER = 120


def _stamp_of_saved(project: Project) -> str:
    saved = None
    with suppress(OSError):
        saved = (project.folder / STATE_FILE).stat().st_mtime_ns
    job = pool().latest(project, AddEmbeddings)
    return f"{saved} {job and (job.status, job.progress.message)}"


class LiveProject(Snapshot):
    """Making one reads the project, and turns the worker to it.

    Its `stamp` changes whenever a view could: with the worker's report, the saved project, and the job that adds
    embeddings. Each part of it is taken before what it stands for is read, so that no change is missed.
    """

    def __init__(self, project: Project) -> None:
        of_saved = _stamp_of_saved(project)
        super().__init__(project, project.read())
        corpus = project.corpus(self.state.corpus)
        self.resident = resident()
        self.watch = self.resident.watch(
            project, corpus.documents.fingerprint, live_key(project, self.state), is_large(corpus)
        )
        self.stamp = f"{self.watch.version} {of_saved}"
        self.report = self.watch.report
        self._screenings: dict[int, Screening] = {}

    def has_a_result(self) -> bool:
        """By now, or a reason for having none."""
        return not self.watch.is_waiting

    def is_outdated(self) -> bool:
        return self.stamp != f"{self.watch.version} {_stamp_of_saved(self.project)}"

    @property
    def entries(self) -> Mapping[str, Entry]:
        """The rules' entries by their ids."""
        return entries_by_id(self.state.rules)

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

    @cached_property
    def shown_labels(self) -> Corpus:
        """The corpus without the labels that are hidden."""
        return self.corpus.showing(self.visible.labelled)

    @cached_property
    def definitions(self) -> dict[int, Definition]:
        """By the numbers of their classes, with criteria before the classes that they define."""
        return {own.index: own for own in definitions_in(self.state.rules, self.corpus).values()}

    def rule_of(self, definition: Definition) -> str:
        """The id of its rule."""
        places = definitions_in(self.state.rules, self.corpus)
        return next(rule_id for place, rule_id in enumerate(self.entries) if places.get(place) == definition)

    def sought(self, selection: Selection) -> int | None:
        """The class that a tab reads for. Until it chooses, that is one with decisions, or a defined one, or the first."""
        paths = self.corpus.taxonomy.paths
        wanted = [
            selection.sought,
            *self.state.decisions,
            *(paths[index] for index in reversed(self.definitions)),
            *paths,
        ]
        return next((paths.index(path) for path in wanted if path in paths), None)

    def screening(self, index: int) -> Screening:
        if index not in self._screenings:
            state = self.state
            decisions = state.decisions.get(self.corpus.taxonomy.paths[index], {})
            self._screenings[index] = Screening(self.shown_labels, index, decisions, state.recall_target, state.tagged)
        return self._screenings[index]

    def ranking(self, index: int) -> Ranking | None:
        """The latest, unless it was made for another definition."""
        ranked = self.ask(RankClass(self.corpus.taxonomy.paths[index])) if self.report.get("predictions") else None
        definition = self.definitions.get(index)
        body = formula_text(definition.sides.body) if definition else ""
        return ranked.ranking if ranked and ranked.body == body else None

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
