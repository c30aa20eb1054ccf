"""Experiment results on disk: one small file for each finished run, so that none is ever lost or repeated."""

import time
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import msgspec

from workbench.corpus.model import Corpus
from workbench.errors import StorageError
from workbench.experiments.experiment import PlannedRun, plan
from workbench.experiments.findings import Findings
from workbench.experiments.running import Row, estimate_seconds, run_tasks
from workbench.experiments.studies import Design
from workbench.learning.settings import Settings
from workbench.steps import Progress, Work, duration
from workbench.storage.files import opening, stamped, unstamped, write_atomically
from workbench.storage.models import tuples

EARLIER_VERSION = "These results are from an earlier version of the workbench. Running the experiment starts it afresh."
_SECONDS_BETWEEN_ESTIMATES = 3


def design_of(values: dict[str, Any]) -> Design:
    """A design from its saved fields."""
    with opening("experiment"):
        return Design(**{**tuples(values), "settings": Settings(**values["settings"])})


@lru_cache(maxsize=8192)
def _row(path: Path, written: int) -> Row:
    """`written` is the file's time, so that the cache never gives a row that has been replaced."""
    with opening(path.name):
        return msgspec.convert(unstamped("result", path.read_bytes(), path.name), Row)


def _read(path: Path) -> Row | None:
    try:
        return _row(path, path.stat().st_mtime_ns)
    except (OSError, StorageError):  # not run yet, or damaged: either way it is still to do
        return None


@dataclass(frozen=True, eq=False)
class Results:
    """The folder in which a design's runs on a corpus are stored. Other experiments may share it.

    `planned` are the design's tasks, if another process has planned them.
    """

    folder: Path
    corpus: Corpus
    design: Design
    planned: list[PlannedRun] | None = None

    @cached_property
    def tasks(self) -> list[PlannedRun]:
        """Raises a WorkbenchError if the design cannot run on the corpus."""
        return self.planned or plan(self.design, self.corpus)

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.json"

    def _findings(self, rows: list[Row | None]) -> Findings:
        finished = [(task, row) for task, row in zip(self.tasks, rows, strict=True) if row]
        return Findings(self.design, self.corpus, self.tasks, finished)

    def findings(self) -> Findings:
        """From the runs that have finished."""
        return self._findings([_read(self._path(task.key(self.corpus))) for task in self.tasks])

    def earlier_findings(self) -> Findings:
        """From what earlier versions of the workbench stored for the same requests: to show, never to resume from."""
        present = {task.key(self.corpus) for task in self.tasks}
        others = [path for path in self.folder.glob("*.json") if path.stem not in present]
        others.sort(key=lambda path: path.stat().st_mtime_ns)
        newest = {path.stem.partition("-")[0]: path for path in others}
        paths = [newest.get(task.request(self.corpus)) for task in self.tasks]
        return self._findings([_read(path) if path else None for path in paths]).noting(EARLIER_VERSION)

    def pending(self) -> list[PlannedRun]:
        return [task for task in self.tasks if not _read(self._path(task.key(self.corpus)))]

    def estimate(self, cores: int) -> float:
        """Roughly how many seconds the pending tasks will take."""
        return estimate_seconds(self.pending(), self.corpus, self.findings().rows, cores)

    def complete(self, cores: int, scheduler: str | None = None, most: int | None = None) -> Work[None]:
        """Runs the pending tasks, or the first `most` of them, and stores each as it ends."""
        pending = self.pending()
        done = len(self.tasks) - len(pending)
        seconds_left = self.estimate(cores)
        estimated_at = time.monotonic()
        yield self._progress(done, seconds_left)
        for row in run_tasks(pending[:most], self.corpus, cores, scheduler):
            write_atomically(self._path(row.key), stamped("result", asdict(row)))
            done += 1
            if time.monotonic() - estimated_at > _SECONDS_BETWEEN_ESTIMATES:
                seconds_left = self.estimate(cores)
                estimated_at = time.monotonic()
            yield self._progress(done, seconds_left)

    def _progress(self, done: int, seconds_left: float) -> Progress:
        total = len(self.tasks)
        return Progress(f"{done} of {total} runs, about {duration(seconds_left)} to go", done / total)
