"""The server's side of the live loop: what is known of each open project, and the threads that keep it fresh."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from workbench.jobs.live.report import Report
from workbench.jobs.live.requests import Advance, Forget, LiveRequest, Update
from workbench.jobs.pool import failure_in_words
from workbench.processes.messages import Cause, Done, Failure, Reply
from workbench.processes.parent import ChildProcess
from workbench.steps import Progress, finish
from workbench.storage.project import Project

_ATTENTION = 60  # seconds after a page's last look, for which its project is still worked on
_KEPT_ANSWERS = 24
_OUTDATES_ANSWERS = {"predictions", "statuses", "without_rules", "effects", "reviews", "relation_scores", "change"}
_Question: TypeAlias = LiveRequest[Any]
STOPPED = "you stopped the fit"


@dataclass(eq=False)
class Watch:
    """What is known of one project's documents. Only its `Resident` changes it, and `version` rises when it does.

    `wanted` is the key of the saved state, and `keys` says for which state each part of the `report` was found. `turn` is the time on
    the resident's clock at which it is next to be served.
    """

    project: Project
    documents: str
    wanted: str = ""
    report: Report = field(default_factory=lambda: Report())
    keys: dict[str, str] = field(default_factory=dict)
    progress: Progress | None = None
    version: int = 0
    looked_at: float = 0.0
    turn: float = 0.0
    must_restart: bool = True
    questions: list[_Question] = field(default_factory=list)
    awaited: list[_Question] = field(default_factory=list)
    answers: dict[_Question, Any] = field(default_factory=dict)
    fresh_answers: set[_Question] = field(default_factory=set)

    def is_fresh(self, part: str) -> bool:
        return self.keys.get(part) == self.wanted

    @property
    def is_waiting(self) -> bool:
        """Whether the saved state has neither a result yet, nor a reason for having none."""
        return not self.is_fresh("error")


class Resident:
    """One worker process, which serves its projects in turn: questions and edits that have no result yet come first.

    Projects get equal time, rather than equally many turns, so a large one cannot crowd out the small ones. One that no
    page has shown for `idle_seconds` is forgotten, and the process ends with the last of them.
    """

    def __init__(self, idle_seconds: float) -> None:
        self._idle_seconds = idle_seconds
        self._needed_at = 0.0
        self._clock = 0.0
        self._changed = threading.Condition()
        self._watches: dict[Project, Watch] = {}
        self._process: ChildProcess | None = None
        self._serving: Watch | None = None
        self._open = True
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    @property
    def projects(self) -> list[Project]:
        return list(self._watches)

    def warm_up(self) -> None:
        """Starts the process, for a page from which the Studio is likely to be opened."""
        with self._changed, suppress(OSError):  # the first request tries again, and reports it
            self._needed_at = time.monotonic()
            self._started()

    def watch(self, project: Project, documents: str, key: str) -> Watch:
        """Says that a page shows the state with this `live_key`, and documents with this fingerprint."""
        with self._changed:
            watch = self._watches.get(project)
            if watch is None or watch.documents != documents:
                watch = Watch(project, documents)
                self._watches[project] = watch
            watch.looked_at = time.monotonic()
            self._needed_at = watch.looked_at
            if watch.wanted != key:
                watch.wanted = key
                watch.progress = Progress("Updating")
                watch.version += 1
            self._changed.notify_all()
            return watch

    def answer(self, watch: Watch, question: LiveRequest[Reply], seconds: float = 0) -> Reply | None:
        """The latest answer, or None if there has been none. Given `seconds`, it waits for a fresh one or gives None.

        A question takes the place of any other of its kind for which nobody waits.
        """
        with self._changed:
            if question not in watch.fresh_answers and question not in watch.questions:
                kept = [
                    other for other in watch.questions if type(other) is not type(question) or other in watch.awaited
                ]
                watch.questions = [*kept, question]
                self._changed.notify_all()
            # An update may outdate the answer before this thread wakes, so it does not wait for it to be among the fresh.
            watch.awaited.append(question)
            is_answered = self._changed.wait_for(lambda: question not in watch.questions, seconds)
            watch.awaited.remove(question)
            return watch.answers.get(question) if is_answered or not seconds else None

    def wait_for(self, watch: Watch, part: str, seconds: float) -> None:
        """Until that part of the report is known for the saved state, or the worker has nothing more to do."""
        with self._changed:
            self._changed.wait_for(lambda: watch.is_fresh(part) or watch.progress is None, seconds)

    def stop(self, watch: Watch) -> None:
        """Gives up the work on a project until its next edit, or `resume`."""
        with self._changed:
            if self._serving is watch and self._process:
                self._process.kill()
            self._fail(watch, STOPPED)

    def resume(self, watch: Watch) -> None:
        with self._changed:
            watch.keys.pop("error", None)
            watch.must_restart = True
            watch.progress = Progress("Updating")
            watch.version += 1
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._open = False
            if self._process:
                self._process.kill()
            self._changed.notify_all()
        self._thread.join()

    def _serve(self) -> None:
        while self._open:
            self._forget_the_idle()
            if watch := self._next_watch():
                self._take_turn(watch)
        if self._process:
            self._process.close()

    def _forget_the_idle(self) -> None:
        with self._changed:
            long_ago = time.monotonic() - self._idle_seconds
            idle = [project for project, watch in self._watches.items() if watch.looked_at < long_ago]
            for project in idle:
                del self._watches[project]
            if self._process and self._needed_at < long_ago:
                self._process.close()
                self._process = None
        for project in idle if self._process else ():
            self._ask(project, Forget())

    def _next_watch(self) -> Watch | None:
        """The project whose turn it is. If none has work, this waits a while and returns None."""
        with self._changed:
            recently = time.monotonic() - _ATTENTION
            attended = [watch for watch in self._watches.values() if watch.looked_at > recently]
            if busy := [watch for watch in attended if watch.questions or watch.progress]:
                self._serving = min(busy, key=lambda watch: (not (watch.questions or watch.is_waiting), watch.turn))
            elif self._open:
                self._changed.wait(self._idle_seconds / 10)
            return self._serving

    def _take_turn(self, watch: Watch) -> None:
        with self._changed:
            question = None if watch.must_restart or not watch.questions else watch.questions[0]
            asked_for = watch.wanted
            request = question or Advance(watch.wanted, watch.must_restart)
            watch.must_restart = False
        began = time.monotonic()
        reply = self._ask(watch.project, request)
        with self._changed:
            self._serving = None
            self._clock = max(self._clock, watch.turn)
            watch.turn = self._clock + time.monotonic() - began
            if question:
                watch.questions = [other for other in watch.questions if other != question]
                watch.fresh_answers.add(question)
            if isinstance(reply, Failure):
                self._take_failure(watch, question, asked_for, reply)
            elif question:
                self._take_answer(watch, question, *reply.reply)
            elif watch.progress:
                self._take_update(watch, asked_for, *reply.reply)
            self._changed.notify_all()

    def _started(self) -> ChildProcess:
        with self._changed:
            if self._process is None or not self._process.alive:
                if self._process:
                    self._process.close()
                self._process = ChildProcess("workbench.jobs.live.worker", leads_group=True)
            return self._process

    def _ask(self, project: Project, request: _Question) -> Done | Failure:
        reply_type: Any = tuple[str, request.reply_type() | None]  # type: ignore[misc]
        try:
            return finish(self._started().ask((str(project.folder), request), reply_type))
        except OSError as error:
            return Failure(Cause.EXPECTED, f"a worker process could not be started: {error.strerror or error}")

    def _take_update(self, watch: Watch, asked_for: str, key: str, update: Update) -> None:
        is_overtaken = watch.wanted != asked_for
        if not is_overtaken:
            watch.wanted = key  # the worker reads the saved state itself, which may be newer still
        watch.report = watch.report | update.report
        watch.keys = watch.keys | dict.fromkeys(update.report, key)
        if "predictions" in update.report:
            watch.questions += [own for own in watch.fresh_answers if own.is_asked_again and own not in watch.questions]
        if update.report.keys() & _OUTDATES_ANSWERS:
            watch.fresh_answers = {question for question in watch.fresh_answers if question.outlasts_edits}
        was = watch.progress
        if watch.wanted == key:
            watch.progress = update.progress
        if update.report or (was and was.message) != (watch.progress and watch.progress.message):
            watch.version += 1

    def _take_answer(self, watch: Watch, question: _Question, key: str, answer: object) -> None:
        if answer is not None:
            others = [(other, kept) for other, kept in watch.answers.items() if other != question]
            watch.answers = dict([*others[-_KEPT_ANSWERS:], (question, answer)])
            watch.fresh_answers = {other for other in watch.fresh_answers if other in watch.answers}
            watch.version += 1
        elif question.outlasts_edits:
            watch.fresh_answers.remove(question)
        was_forgotten = not key  # by a worker that has died since, or has served many others
        if was_forgotten and watch.report.get("error") != STOPPED:
            watch.progress = Progress("Updating")

    def _take_failure(self, watch: Watch, question: _Question | None, asked_for: str, failure: Failure) -> None:
        if question:
            watch.answers = {other: answer for other, answer in watch.answers.items() if other != question}
        was_stopped = watch.report.get("error") == STOPPED and not watch.is_waiting
        if watch.wanted == asked_for and not was_stopped:
            self._fail(watch, failure_in_words(failure))

    def _fail(self, watch: Watch, reason: str) -> None:
        watch.report = {**watch.report, "error": reason}
        watch.keys = watch.keys | {"error": watch.wanted}
        watch.progress = None
        watch.version += 1
