"""What the server knows of one open project, and how a worker's replies change that."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

from workbench.jobs.live.report import UPDATING, Report
from workbench.jobs.live.requests import Advance, LiveRequest, Update
from workbench.jobs.pool import failure_in_words
from workbench.processes.messages import Failure
from workbench.steps import Progress
from workbench.storage.project import Project

_KEPT_ANSWERS = 24
_OUTDATES_ANSWERS = {"predictions", "statuses", "without_rules", "effects", "reviews", "relation_scores", "change"}
Question: TypeAlias = LiveRequest[Any]
STOPPED = "you stopped the fit"


@dataclass(eq=False)
class Watch:
    """Only the `Resident` changes it, and `version` rises when it does.

    `wanted` is the key of the saved state, and `keys` says for which state each part of the `report` was found.
    `matches` are those of new keywords by their ids, ahead of the report.
    `settled` has the keys of the last two results that were no previews. It `has_moved` from going to a worker that
    does not know those, until it has a result again. It `is_deferred` while its worker finishes an older state.
    """

    project: Project
    documents: str
    wanted: str = ""
    report: Report = field(default_factory=lambda: Report())
    keys: dict[str, str] = field(default_factory=dict)
    matches: dict[str, int] = field(default_factory=dict)
    settled: tuple[str, str] = ("", "")
    progress: Progress | None = None
    version: int = 0
    must_restart: bool = True
    has_moved: bool = False
    is_deferred: bool = False
    questions: list[Question] = field(default_factory=list)
    awaited: list[Question] = field(default_factory=list)
    answers: dict[Question, Any] = field(default_factory=dict)
    fresh_answers: set[Question] = field(default_factory=set)

    def is_fresh(self, part: str) -> bool:
        return self.keys.get(part) == self.wanted

    @property
    def is_waiting(self) -> bool:
        """Whether the saved state has neither a result yet, nor a reason for having none."""
        return not self.is_fresh("error")

    @property
    def is_unsettled(self) -> bool:
        """Whether the fit from cold is still to come."""
        return self.progress is not None and self.settled[-1] != self.wanted

    @property
    def is_stopped(self) -> bool:
        return self.report.get("error") == STOPPED and not self.is_waiting

    @property
    def is_urgent(self) -> bool:
        """Whether someone waits for it, rather than for the findings that fill in behind a result."""
        return bool(self.questions) or self.is_waiting

    def want(self, key: str) -> None:
        self.must_restart |= self.is_stopped
        self.wanted = key
        self.progress = UPDATING
        self.version += 1

    def resume(self) -> None:
        self.keys = {part: key for part, key in self.keys.items() if part != "error"}
        self.must_restart = True
        self.want(self.wanted)

    def move(self) -> None:
        """To a worker that knows nothing of it."""
        self.must_restart = True
        if not self.is_stopped:
            self.has_moved = True
            self.keys = {}
            self.want(self.wanted)

    def next_request(self, others_wait: bool) -> Question:
        if self.questions and not (self.must_restart or self.has_moved):
            return self.questions[0]
        before_the_edit = next((key for key in reversed(self.settled) if key != self.wanted), "")
        request = Advance(self.wanted, self.must_restart, before_the_edit if self.has_moved else "", others_wait)
        self.must_restart = False
        return request

    def take_update(self, asked_for: str, saved_key: str, update: Update) -> None:
        if self.progress is None:  # it was stopped meanwhile
            return
        is_overtaken = self.wanted != asked_for
        if not is_overtaken:
            self.wanted = saved_key  # the worker reads the saved state itself, which may be newer still
        self.report = self.report | update.report
        self.keys = self.keys | dict.fromkeys(update.report, update.key)
        self.is_deferred = update.key != saved_key
        self.has_moved &= self.is_waiting
        if "predictions" in update.report:
            if "disputes" not in update.report:  # an undo could make those of an earlier state seem fresh
                self.keys.pop("disputes", None)
            self.questions += [own for own in self.fresh_answers if own.is_asked_again and own not in self.questions]
            predictions = update.report["predictions"]
            if update.key != self.settled[-1] and not (predictions and predictions.is_preview):
                self.settled = (self.settled[-1], update.key)
        if update.report.keys() & _OUTDATES_ANSWERS:
            self.fresh_answers = {question for question in self.fresh_answers if question.outlasts_edits}
        was = self.progress
        if self.wanted == saved_key:
            self.progress = update.progress
        if update.report or was.message != (self.progress and self.progress.message):
            self.version += 1

    def take_matches(self, matches: dict[str, int]) -> None:
        self.matches = self.matches | matches
        self.version += 1

    def _close(self, question: Question) -> None:
        self.questions = [other for other in self.questions if other != question]
        self.fresh_answers.add(question)

    def take_answer(self, question: Question, saved_key: str, answer: object) -> None:
        self._close(question)
        if answer is not None:
            others = [(other, kept) for other, kept in self.answers.items() if other != question]
            self.answers = dict([*others[-_KEPT_ANSWERS:], (question, answer)])
            self.fresh_answers = {other for other in self.fresh_answers if other in self.answers}
            self.version += 1
        elif question.outlasts_edits:
            self.fresh_answers.remove(question)
        was_forgotten = not saved_key  # by a worker that has died since, or has served many others
        if was_forgotten and self.report.get("error") != STOPPED:
            self.progress = UPDATING

    def take_failure(self, request: Question, asked_for: str, failure: Failure) -> None:
        if not isinstance(request, Advance):
            self._close(request)
            self.answers = {other: answer for other, answer in self.answers.items() if other != request}
        if self.is_deferred:  # the newest state has not been tried yet
            self.is_deferred = False
            self.must_restart = True
        elif self.wanted == asked_for and not self.is_stopped:
            self.fail(failure_in_words(failure))

    def fail(self, reason: str) -> None:
        self.report = {**self.report, "error": reason}
        self.keys = self.keys | {"error": self.wanted}
        self.progress = None
        self.has_moved = False
        self.version += 1
