"""A queue of jobs, run by worker processes that can be killed. Owners take turns."""

import itertools
import json
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from workbench.projects.project import Project
from workbench.projects.tasks import AGAIN
from workbench.projects.worker import kill_group
from workbench.steps import Progress

_WARM = 2


@dataclass(eq=False)
class Job:
    """`status` goes from queued to running, and ends as done, failed or cancelled."""

    project: Project
    task: str
    arguments: dict[str, Any]
    status: str = "queued"
    progress: Progress = field(default_factory=lambda: Progress("Starting"))
    result: Any = None
    error: str = ""
    ended: threading.Event = field(default_factory=threading.Event)

    @property
    def owner(self) -> str:
        return str(self.project.folder.parent)


class _Worker:
    def __init__(self) -> None:
        self.job: Job | None = None
        self.process: subprocess.Popen[str] | None = None

    def start(self) -> "subprocess.Popen[str]":
        if self.process is None or self.process.poll() is not None:
            self.stop()
            command = [sys.executable, "-P", "-m", "workbench.projects.worker"]
            self.process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, start_new_session=True
            )
        return self.process

    def kill(self) -> None:
        if self.process:
            with suppress(OSError):
                kill_group(self.process.pid)

    def stop(self) -> None:
        if self.process:
            self.kill()
            with suppress(OSError), self.process:  # closes its pipes, and waits for it
                self.process = None

    def run(self, job: Job, process: "subprocess.Popen[str]") -> dict[str, Any]:
        assert process.stdin and process.stdout
        with suppress(OSError, json.JSONDecodeError):
            request = {"task": job.task, "project": str(job.project.folder), "arguments": job.arguments}
            print(json.dumps(request), file=process.stdin, flush=True)
            for line in process.stdout:
                message: dict[str, Any] = json.loads(line)
                if "progress" not in message:
                    return message
                job.progress = Progress(**message["progress"])
        return {
            "error": "the worker process stopped unexpectedly, perhaps for lack of memory. Nothing saved was lost: try again",
            "dead": True,
        }


class Pool:
    """A project has at most one job of each task. The latest stays known, so that a refreshed page finds it again."""

    def __init__(self, size: int) -> None:
        self._changed = threading.Condition()
        self._queue: list[Job] = []
        self._latest: dict[tuple[Project, str], Job] = {}
        self._served: dict[str, int] = {}
        self._turns = itertools.count()
        self._open = True
        self.workers = [_Worker() for _ in range(size)]
        self._threads = [threading.Thread(target=self._serve, args=(worker,), daemon=True) for worker in self.workers]
        for thread in self._threads:
            thread.start()

    def submit(self, project: Project, task: str, **arguments: Any) -> Job:
        """If that task is already under way for the project, returns that job."""
        with self._changed:
            job = self.latest(project, task)
            if job is None or job.ended.is_set():
                job = self._latest[project, task] = Job(project, task, arguments)
                self._queue.append(job)
                self._changed.notify_all()
            return job

    def latest(self, project: Project, task: str) -> Job | None:
        return self._latest.get((project, task))

    def forget(self, job: Job) -> None:
        with self._changed:
            if self.latest(job.project, job.task) is job:
                del self._latest[job.project, job.task]

    def position(self, job: Job) -> int:
        """1 for the next job to start; 0 for one that is not waiting."""
        with self._changed:
            return self._in_turn().index(job) + 1 if job in self._queue else 0

    def cancel(self, job: Job) -> None:
        with self._changed:
            if not job.ended.is_set():
                job.status = "cancelled"
                self._queue = [other for other in self._queue if other is not job]
                for worker in self.workers:
                    if worker.job is job:
                        worker.kill()
                job.ended.set()

    def cancel_all(self, project: Project) -> None:
        for job in list(self._latest.values()):
            if job.project == project:
                self.cancel(job)

    def close(self) -> None:
        with self._changed:
            self._open = False
            for job in self._latest.values():
                self.cancel(job)
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def _in_turn(self) -> list[Job]:
        """Each owner's first job before anyone's second, and the owner served longest ago first."""

        def turn(job: Job) -> tuple[int, int]:
            ahead = [worker.job for worker in self.workers] + self._queue[: self._queue.index(job)]
            return sum(other is not None and other.owner == job.owner for other in ahead), self._served.get(
                job.owner, -1
            )

        return sorted(self._queue, key=turn)

    def _serve(self, worker: _Worker) -> None:
        while True:
            with self._changed:
                if self._open and worker in self.workers[:_WARM]:
                    worker.start()
                # The first idle worker takes the job, so that one person's jobs find the same caches again.
                self._changed.wait_for(
                    lambda: not self._open or (self._queue and worker is next(w for w in self.workers if not w.job))
                )
                if not self._open:
                    return worker.stop()
                job = worker.job = self._in_turn()[0]
                self._queue.remove(job)
                self._served[job.owner], job.status = next(self._turns), "running"
                process = worker.start()
                self._changed.notify_all()
            answer = worker.run(job, process)
            with self._changed:
                worker.job = None
                if job.status == "cancelled" or "dead" in answer:
                    worker.stop()
                if job.status != "cancelled":
                    self._conclude(job, answer)
                self._changed.notify_all()

    def _conclude(self, job: Job, answer: dict[str, Any]) -> None:
        if answer.get("result") == AGAIN:
            job.status = "queued"
            self._queue.append(job)
        else:
            job.result, job.error, job.status = (
                answer.get("result"),
                answer.get("error", ""),
                "failed" if "error" in answer else "done",
            )
            job.ended.set()
