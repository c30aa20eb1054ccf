"""The server's side of the live loop: the worker processes, and which open project each serves next."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from workbench.corpus.model import Corpus
from workbench.jobs.live.requests import Advance, Forget, LiveRequest
from workbench.jobs.live.watch import STOPPED, Question, Watch
from workbench.processes.messages import Cause, Done, Failure, Reply, typed
from workbench.processes.parent import ChildProcess
from workbench.steps import finish
from workbench.storage.project import Project

_ATTENTION = 60  # seconds after a page's last look, for which its project is still worked on
_HELD_UP = 0.3  # seconds of one turn, after which others do not wait for it
_HEAD_START = 0.2  # seconds for which an edit keeps its place, so that a crowd's results do not all come last
_PROMPT = 1.0  # seconds for which it goes ahead of other projects that have yet to settle
_CROWD = 5  # different edits that have yet to settle
_LARGE_TEXT = 10_000_000  # characters
_LARGE_TABLE = 100_000  # documents × classes


def is_large(corpus: Corpus) -> bool:
    """Whether single steps of the work on it would hold others up."""
    return corpus.labels.size > _LARGE_TABLE or corpus.documents.characters > _LARGE_TEXT


@dataclass(eq=False)
class _LiveWorker:
    """`clock` is the `turn` of the project that it served last. It still keeps the projects that have `left` it."""

    is_for_large: bool
    process: ChildProcess | None = None
    serving: Watch | None = None
    began: float = 0.0
    last_seconds: float = 0.0
    clock: float = 0.0
    left: list[Project] = field(default_factory=list)

    @property
    def is_held_up(self) -> bool:
        return self.serving is not None and time.monotonic() - self.began > _HELD_UP

    def end(self) -> None:
        if self.process:
            self.process.close()
        self.process = None


@dataclass(eq=False)
class _Seat:
    """A project's place with a worker. `turn` is the time on that worker's clock at which it is next to be served."""

    watch: Watch
    worker: _LiveWorker
    looked_at: float = 0.0
    turn: float = 0.0
    served: float = 0.0  # seconds since its last edit

    @property
    def priority(self) -> tuple[bool, bool, float]:
        """The least goes first: what someone has just asked for, then what an export needs, and then the other findings."""
        is_prompt = bool(self.watch.questions) or (self.watch.is_waiting and self.served < _PROMPT)
        return not is_prompt, self.watch.is_fresh("disputes"), self.turn


class Resident:
    """Worker processes that serve their projects in turn: questions and edits that have no result yet come first.

    Projects get equal time, rather than equally many turns. Large corpora keep to the workers `for_large`, if there are
    any, and a project that waits behind another's long step moves to another worker. One that no page has shown for
    `idle_seconds` is forgotten, and the processes end with the last of them.
    """

    def __init__(self, idle_seconds: float, workers: int = 1, for_large: int = 0) -> None:
        self._idle_seconds = idle_seconds
        self._needed_at = 0.0
        self._changed = threading.Condition()
        self._seats: dict[Project, _Seat] = {}
        self._common = [_LiveWorker(is_for_large=False) for _ in range(workers)]
        self._for_large = [_LiveWorker(is_for_large=True) for _ in range(for_large)]
        self._workers = [*self._common, *self._for_large]
        self._open = True
        self._threads = [threading.Thread(target=self._serve, args=(own,), daemon=True) for own in self._workers]
        for thread in self._threads:
            thread.start()

    @property
    def projects(self) -> list[Project]:
        return list(self._seats)

    def warm_up(self) -> None:
        """Starts the processes, for a page from which the Studio is likely to be opened."""
        with self._changed, suppress(OSError):  # the first request tries again, and reports it
            self._needed_at = time.monotonic()
            for worker in self._common:
                if worker.serving is None:
                    self._started(worker)

    def watch(self, project: Project, documents: str, key: str, is_large: bool = False) -> Watch:
        """Says that a page shows the state with this `live_key`, and documents with this fingerprint."""
        with self._changed:
            seat = self._seats.get(project)
            if seat is None or seat.watch.documents != documents:
                seat = self._seat(Watch(project, documents), is_large)
            seat.looked_at = time.monotonic()
            self._needed_at = seat.looked_at
            if seat.watch.wanted != key:
                seat.watch.want(key)
                seat.turn = max(seat.turn, seat.worker.clock)
                seat.served = 0
                if seat.worker.process:
                    seat.worker.process.ask_aside(str(project.folder))
            if seat.watch.progress:
                self._changed.notify_all()
            return seat.watch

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
        """Gives up the work on a project until its next edit, or `resume`. A step that does not end soon is killed."""
        with self._changed:
            watch.fail(STOPPED)
            self._changed.notify_all()
            worker = next((own for own in self._workers if own.serving is watch), None)
            if worker is None:
                return
            began = worker.began
            has_ended = self._changed.wait_for(lambda: worker.serving is not watch or worker.began != began, _HELD_UP)
            if not has_ended and worker.process:
                worker.process.kill()
                for seat in self._seats_with(worker):
                    if seat.watch is not watch:
                        self._move(seat, self._least_busy(worker.is_for_large))

    def resume(self, watch: Watch) -> None:
        with self._changed:
            watch.resume()
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._open = False
            for worker in self._workers:
                if worker.process:
                    worker.process.kill()
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def _seats_with(self, worker: _LiveWorker) -> list[_Seat]:
        return [seat for seat in self._seats.values() if seat.worker is worker]

    def _least_busy(self, is_large: bool) -> _LiveWorker:
        workers = self._for_large if is_large and self._for_large else self._common
        return min(workers, key=lambda worker: (worker.is_held_up, len(self._seats_with(worker))))

    def _seat(self, watch: Watch, is_large: bool) -> _Seat:
        if earlier := self._seats.pop(watch.project, None):
            earlier.worker.left.append(watch.project)
        self.warm_up()
        self._seats[watch.project] = _Seat(watch, self._least_busy(is_large))
        return self._seats[watch.project]

    def _move(self, seat: _Seat, worker: _LiveWorker) -> None:
        seat.worker.left.append(seat.watch.project)
        seat.worker = worker
        seat.turn = worker.clock
        seat.watch.move()

    def _serve(self, worker: _LiveWorker) -> None:
        while self._open:
            self._forget_the_idle(worker)
            if seat := self._next_seat(worker):
                self._take_turn(worker, seat)
        worker.end()

    def _forget_the_idle(self, worker: _LiveWorker) -> None:
        with self._changed:
            long_ago = time.monotonic() - self._idle_seconds
            for seat in self._seats_with(worker):
                if seat.looked_at < long_ago:
                    del self._seats[seat.watch.project]
                    worker.left.append(seat.watch.project)
            if self._needed_at < long_ago or (worker.is_for_large and not self._seats_with(worker)):
                worker.end()
            forgotten = worker.left if worker.process else []
            worker.left = []
        for project in forgotten:
            self._ask(worker, project, Forget())

    def _can_take_over(self, worker: _LiveWorker, seat: _Seat) -> bool:
        """Whether the project waits behind a long step that is not for its own inputs, and would not do so here."""
        holder = seat.worker.serving
        is_behind_another = seat.worker.is_held_up and holder is not None and holder.wanted != seat.watch.wanted
        is_free = worker.last_seconds <= _HELD_UP
        return is_behind_another and holder is not seat.watch and seat.watch.is_urgent and is_free

    def _next_seat(self, worker: _LiveWorker) -> _Seat | None:
        """That of the project whose turn it is. If none has work, this waits a while and returns None."""
        with self._changed:
            recently = time.monotonic() - _ATTENTION
            alike = [seat for seat in self._seats.values() if seat.worker.is_for_large == worker.is_for_large]
            attended = [seat for seat in alike if seat.looked_at > recently]
            busy = [seat for seat in attended if seat.watch.questions or seat.watch.progress]
            own = [seat for seat in busy if seat.worker is worker]
            stuck = next((seat for seat in busy if self._can_take_over(worker, seat)), None)
            if stuck and not any(seat.watch.is_urgent for seat in own):
                self._move(stuck, worker)
                own.append(stuck)
            if not own:
                worker.last_seconds = 0
                others_wait = any(seat.watch.is_urgent for seat in busy)
                if self._open and not worker.left:
                    self._changed.wait(_HELD_UP / 5 if others_wait else self._idle_seconds / 10)
                return None
            seat = min(own, key=lambda seat: seat.priority)
            worker.serving = seat.watch
            worker.began = time.monotonic()
            return seat

    def _take_turn(self, worker: _LiveWorker, seat: _Seat) -> None:
        watch = seat.watch
        with self._changed:
            asked_for = watch.wanted
            unsettled = {own.watch.wanted for own in self._seats.values() if own.watch.is_unsettled}
            request = watch.next_request(others_wait=len(unsettled) > _CROWD)
        reply = self._ask(worker, watch.project, request)
        with self._changed:
            worker.serving = None
            worker.last_seconds = time.monotonic() - worker.began
            worker.clock = max(worker.clock, seat.turn)
            seat.served += worker.last_seconds
            if seat.served > _HEAD_START or not watch.is_waiting:
                seat.turn = worker.clock + worker.last_seconds
            if isinstance(reply, Failure):
                watch.take_failure(request, asked_for, reply)
            elif isinstance(request, Advance):
                watch.take_update(asked_for, *reply.reply)
            else:
                watch.take_answer(request, *reply.reply)
            self._changed.notify_all()

    def _started(self, worker: _LiveWorker) -> ChildProcess:
        if worker.process is None or not worker.process.alive:
            worker.end()
            worker.process = ChildProcess("workbench.jobs.live.worker", leads_group=True, hear=self._take_matches)
        return worker.process

    def _take_matches(self, answer: object) -> None:
        folder, matches = typed(answer, tuple[str, dict[str, int]])
        with self._changed:
            if matches and (seat := self._seats.get(Project(Path(folder)))):
                seat.watch.take_matches(matches)

    def _ask(self, worker: _LiveWorker, project: Project, request: Question) -> Done | Failure:
        reply_type: Any = tuple[str, request.reply_type() | None]  # type: ignore[misc]
        try:
            with self._changed:
                process = self._started(worker)
            return finish(process.ask((str(project.folder), request), reply_type))
        except OSError as error:
            return Failure(Cause.EXPECTED, f"a worker process could not be started: {error.strerror or error}")
