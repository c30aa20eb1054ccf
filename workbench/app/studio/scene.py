"""A project as the Studio shows it: what is saved, with what the resident worker has found so far."""

import threading
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from workbench.analysis.visible import VisibleLabels
from workbench.app.server import resident
from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.jobs.live.facts import Facts, unpacked
from workbench.jobs.live.resident import Question, answered, live_key
from workbench.logic.rulebook import Entry, Rulebook
from workbench.storage.project import Project
from workbench.storage.rule_edits import rule_ids
from workbench.training.estimates import Calibration

_ASSIGNING = threading.Lock()  # so that two requests at once cannot give a project to two workers


@dataclass(frozen=True)
class Selection:
    """What one tab is looking at. Classes go by their paths, and documents by their ids.

    `listing` names one of `listings.LISTINGS`. `pair` narrows it to the documents that go from one class to another,
    and `threshold` is the sureness below which a prediction is to be reviewed.
    """

    listing: str = "changed"
    query: str = ""
    path: str | None = None
    rule: str | None = None
    pair: list[str] | None = None
    limit: int = 100
    threshold: float = 0.0
    document: str | None = None
    explained: str | None = None

    @property
    def is_blind(self) -> bool:
        """An audit shows nothing of what the model or the rules make of a document, which would sway its label."""
        return self.listing == "audit"


class Scene:
    """Making one turns the worker to the project."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.state = project.read()
        documents = project.corpus(self.state.corpus).documents.fingerprint
        with _ASSIGNING:
            self.resident = resident(project)
            self.watch = self.resident.watch(project, documents, live_key(self.state))
        self.facts: Facts = self.watch.facts

    @cached_property
    def visible(self) -> VisibleLabels:
        return self.project.visible(self.state)

    @property
    def corpus(self) -> Corpus:
        return self.visible.corpus

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """The rules' entries by their ids."""
        book = Rulebook.read(self.state.rules)
        return dict(zip(rule_ids(book), book.entries, strict=True))

    @cached_property
    def predicted(self) -> Array:
        """A mask (documents, classes), which is empty while there is no model."""
        predictions = self.facts.get("predictions")
        if predictions is None:
            return np.zeros(self.corpus.labels.shape, bool)
        return unpacked(self.corpus, predictions["classes"])

    @cached_property
    def calibration(self) -> Calibration | None:
        score = self.facts.get("score")
        return Calibration(*score["calibration"]) if score and score["calibration"] else None

    @cached_property
    def sureness(self) -> Array:
        """For each document, the chance that its prediction is right or, with no `calibration`, its rank in [0, 1)."""
        predictions = self.facts.get("predictions")
        if predictions is None:
            return np.zeros(len(self.corpus))
        margins = np.array(predictions["margins"])
        if self.calibration:
            return np.asarray(self.calibration.confidence(margins) * predictions["evidence"])
        margins[~np.array(predictions["evidence"])] = -np.inf
        return np.asarray(np.searchsorted(np.sort(margins), margins) / len(margins))

    @cached_property
    def evidence(self) -> Array:
        """A mask of the documents of which the model says anything."""
        predictions = self.facts.get("predictions")
        return np.array(predictions["evidence"]) if predictions else np.zeros(len(self.corpus), bool)

    def paths(self, members: Array) -> list[list[str]]:
        """The most specific classes in each row of a mask (rows, classes)."""
        paths = self.corpus.taxonomy.paths
        found: list[list[str]] = [[] for _ in range(len(members))]
        for row, index in np.argwhere(self.corpus.most_specific(members)).tolist():
            found[row].append(paths[index])
        return found

    def ask(self, question: str, **arguments: Any) -> Any:
        """The worker's latest answer, without waiting. The page hears when a fresher one has come."""
        return self.resident.answer(self.watch, Question.of(question, **arguments))

    def ask_and_wait(self, question: str, **arguments: Any) -> Any:
        return answered(self.resident, self.watch, Question.of(question, **arguments))
