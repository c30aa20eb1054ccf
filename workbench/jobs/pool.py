"""A queue of jobs, run by worker processes that can be killed. Owners take turns."""

import itertools
import math
import threading
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any, Generic, TypeAlias

from workbench.errors import LimitError, WorkbenchError
from workbench.jobs.requests import JobRequest, Query, Unfinished
from workbench.processes.messages import Cause, Done, Failure, Reply, encode
from workbench.processes.parent import ChildProcess
from workbench.steps import Progress, Work, finish
from workbench.storage.project import Project

TaskType: TypeAlias = type[JobRequest[Any]]

QUERY_SECONDS = 600  # since a page that waits for one has no Cancel
_SECONDS_BETWEEN_REPORTS = 0.3
MAX_UNDER_WAY = 5  # jobs of one task in one project
_REMEMBERED_FOR = 3_600  # seconds after a job's end
_ERRORS = {
    Cause.EXPECTED: "{}",
    Cause.MEMORY: "this needs more memory than the machine has: try a sample of the documents, or fewer classes",
    Cause.FAULT: "the workbench met an unexpected error ({}). The details are in the server’s terminal",
    Cause.DEATH: "the worker process stopped unexpectedly, {}. Nothing saved was lost: try again",
}


def failure_in_words(failure: Failure) -> str:
    return _ERRORS[failure.cause].format(failure.reason)


class JobStatus(StrEnum):
    """A job goes from queued to running, and ends in one of the other three."""

    QUEUED = auto()
    RUNNING = auto()
    DONE = auto()
    FAILED = auto()
    CANCELLED = auto()


@dataclass(eq=False)
class Job(Generic[Reply]):
    """One request on a project. When done it has a `result`, and when failed an `error`."""

    project: Project
    request: JobRequest[Reply]
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    status: JobStatus = JobStatus.QUEUED
    progress: Progress = field(default_factory=lambda: Progress("Starting"))
    result: Reply | None = None
    error: str = ""
    ended: threading.Event = field(default_factory=threading.Event)
    ended_at: float = math.inf

    @property
    def owner(self) -> str:
        return str(self.project.folder.parent)

    @property
    def under_way(self) -> bool:
        """Whether it is queued or running."""
        return not self.ended.is_set()

    @property
    def task(self) -> TaskType:
        return type(self.request)

    @property
    def is_query(self) -> bool:
        return isinstance(self.request, Query)

    def report(self, progress: Progress) -> None:
        self.progress = progress

    def end(self, status: JobStatus) -> None:
        self.status = status
        self.ended_at = time.monotonic()
        self.ended.set()


@dataclass(eq=False)
class _Worker:
    """A place in the pool. Its process starts when it is needed, and again if it has died or been killed."""

    job: Job[Any] | None = None
    process: ChildProcess | None = None
    needed_at: float = 0.0

    def start(self) -> ChildProcess:
        self.needed_at = time.monotonic()
        if self.process is None or not self.process.alive:
            self.stop()
            self.process = ChildProcess("workbench.jobs.worker", leads_group=True)
        return self.process

    def stop(self) -> None:
        if self.process:
            self.process.close()
            self.process = None


class Pool:
    """A project's jobs of one task run one after another, in the order asked, so the last request has the last word.

    Jobs stay known after they end, so that a refreshed page finds them again. `size` of them run at once. There is one
    more worker than that, so that a query never waits for a job. A worker ends after `idle_seconds` without work.
    """

    def __init__(self, size: int, idle_seconds: float = 900) -> None:
        self._size = size
        self._idle_seconds = idle_seconds
        self._changed = threading.Condition()
        self._queue: list[Job[Any]] = []
        self._known: dict[tuple[Project, TaskType], list[Job[Any]]] = {}
        self._last_turn: dict[str, int] = {}
        self._turns = itertools.count()
        self._open = True
        self.workers = [_Worker() for _ in range(size + 1)]
        self._threads = [threading.Thread(target=self._serve, args=(worker,), daemon=True) for worker in self.workers]
        for thread in self._threads:
            thread.start()

    def warm_up(self) -> None:
        """Starts the worker that will take the next job, for a page from which one is likely to come."""
        with self._changed, suppress(OSError):  # the job tries again, and reports it
            if self._open and (worker := self._first_idle()):
                worker.start()

    def answer(self, project: Project, query: Query[Reply]) -> Work[Reply]:
        """Waits for the reply. Raises a WorkbenchError if there is none. To close the work cancels the query."""
        job = self.submit(project, query)
        deadline = time.monotonic() + QUERY_SECONDS
        try:
            while not job.ended.wait(_SECONDS_BETWEEN_REPORTS):
                if time.monotonic() > deadline:
                    raise LimitError(f"this was stopped after {QUERY_SECONDS:g} seconds: try something smaller")
                yield job.progress
        finally:
            self.cancel(job)
        self.forget(job)
        if job.result is None:
            raise WorkbenchError(job.error or "this was cancelled")
        return job.result

    def submit(self, project: Project, request: JobRequest[Reply]) -> Job[Reply]:
        """Queues a job. If it repeats the last request that is still under way, returns that job instead."""
        job = Job(project, request)
        task = job.task
        encode(request)  # what JSON cannot hold fails here, and not in the pool's thread
        with self._changed:
            under_way = self.under_way(project, task)
            if under_way and under_way[-1].request == request:
                return under_way[-1]
            if len(under_way) >= MAX_UNDER_WAY:
                raise LimitError(
                    f"this was not started, because {MAX_UNDER_WAY} like it are under way. Wait for one to end, or cancel one"
                )
            earlier = self.jobs(project, task) if under_way else []
            self._known[project, task] = [*earlier, job]
            self._queue.append(job)
            self._changed.notify_all()
        return job

    def jobs(self, project: Project, task: TaskType) -> list[Job[Any]]:
        """The latest job of a task and those that it queued behind, oldest first."""
        return self._known.get((project, task), [])

    def under_way(self, project: Project, task: TaskType) -> list[Job[Any]]:
        return [job for job in self.jobs(project, task) if job.under_way]

    def latest(self, project: Project, task: TaskType) -> Job[Any] | None:
        jobs = self.jobs(project, task)
        return jobs[-1] if jobs else None

    def forget(self, job: Job[Any]) -> None:
        """For a job that has ended, once the user has been told how."""
        with self._changed:
            others = [other for other in self.jobs(job.project, job.task) if other is not job]
            self._known[job.project, job.task] = others

    def position(self, job: Job[Any]) -> int:
        """1 for the next job to start; 0 for one that is not waiting."""
        with self._changed:
            waiting = [other for other in self._in_turn() if not other.is_query]
            return waiting.index(job) + 1 if job in waiting else 0

    def cancel(self, job: Job[Any]) -> None:
        with self._changed:
            if not job.under_way:
                return
            if job in self._queue:
                self._queue.remove(job)
            for worker in self.workers:
                if worker.job is job and worker.process:
                    worker.process.kill()
            job.end(JobStatus.CANCELLED)
            self._changed.notify_all()

    def cancel_all(self, project: Project) -> None:
        with self._changed:
            for job in itertools.chain(*self._known.values()):
                if job.project == project:
                    self.cancel(job)

    def close(self) -> None:
        with self._changed:
            self._open = False
            for job in itertools.chain(*self._known.values()):
                self.cancel(job)
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def _in_turn(self) -> list[Job[Any]]:
        """Queries first. Each owner's first job before anyone's second, and the owner served longest ago first."""
        running = [worker.job for worker in self.workers if worker.job]

        def turn(job: Job[Any]) -> tuple[bool, int, int]:
            ahead = running + self._queue[: self._queue.index(job)]
            own_jobs_ahead = sum(other.owner == job.owner for other in ahead)
            return not job.is_query, own_jobs_ahead, self._last_turn.get(job.owner, -1)

        return sorted(self._queue, key=turn)

    def _first_idle(self) -> _Worker | None:
        """It takes the next job, so that no more processes start than are needed, and their caches are used again."""
        idle = [worker for worker in self.workers if worker.job is None]
        return min(idle, key=lambda worker: worker.process is None, default=None)

    def _next_job(self, worker: _Worker) -> Job[Any] | None:
        if worker is not self._first_idle():
            return None
        has_room = sum(not other.job.is_query for other in self.workers if other.job) < self._size
        for job in self._in_turn():
            if (has_room or job.is_query) and job is self.under_way(job.project, job.task)[0]:
                return job
        return None

    def _serve(self, worker: _Worker) -> None:
        """The life of one worker's thread."""
        while job := self._wait_for_job(worker):
            answer = self._run(worker, job)
            with self._changed:
                worker.job = None
                worker.needed_at = time.monotonic()
                if worker.process and not worker.process.alive:
                    worker.stop()
                if job.under_way:
                    self._conclude(job, answer)
                self._changed.notify_all()
        worker.stop()

    def _wait_for_job(self, worker: _Worker) -> Job[Any] | None:
        """Gives the worker its next job, or None once the pool has closed."""
        with self._changed:
            while self._open:
                if job := self._next_job(worker):
                    self._queue.remove(job)
                    self._last_turn[job.owner] = next(self._turns)
                    worker.job = job
                    job.status = JobStatus.RUNNING
                    self._changed.notify_all()
                    return job
                if time.monotonic() - worker.needed_at > self._idle_seconds:
                    worker.stop()
                self._forget_old_jobs()
                self._changed.wait(self._idle_seconds / 10)
        return None

    def _forget_old_jobs(self) -> None:
        long_ago = time.monotonic() - _REMEMBERED_FOR
        self._known = {key: jobs for key, jobs in self._known.items() if any(job.ended_at > long_ago for job in jobs)}

    def _run(self, worker: _Worker, job: Job[Any]) -> Done | Failure:
        with self._changed:
            try:
                process = worker.start()
            except OSError as error:
                return Failure(Cause.EXPECTED, f"a worker process could not be started: {error.strerror or error}")
            if not job.under_way:
                return Failure(Cause.EXPECTED, "cancelled before it began")
        return finish(process.ask((str(job.project.folder), job.request), job.request.reply_type()), job.report)

    def _conclude(self, job: Job[Any], answer: Done | Failure) -> None:
        if isinstance(answer, Failure):
            job.error = failure_in_words(answer)
            job.end(JobStatus.FAILED)
        elif isinstance(answer.reply, Unfinished):
            job.status = JobStatus.QUEUED
            self._queue.append(job)
        else:
            job.result = answer.reply
            job.end(JobStatus.DONE)
