"""Experiment results on disk: one small file for each finished run, so that none is ever lost or repeated."""

import time
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from workbench.corpus.model import Corpus
from workbench.errors import StorageError
from workbench.experiments.experiment import Row, Task, estimate_seconds, run_tasks
from workbench.experiments.studies import Design
from workbench.learning.settings import Settings
from workbench.steps import Progress, Work
from workbench.storage.files import opening, stamped, unstamped, write_atomically
from workbench.storage.formats import tuples

EARLIER_VERSION = "These results are from an earlier version of the workbench. Running the experiment starts it afresh."


def design_of(values: dict[str, Any]) -> Design:
    """A design from its saved fields."""
    with opening("experiment"):
        return Design(**{**tuples(values), "settings": Settings(**values["settings"])})


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


@lru_cache(maxsize=8192)
def _row(path: Path, written: int) -> Row:
    return unstamped("result", path.read_bytes(), path.name)


def _read(path: Path) -> Row | None:
    try:
        return _row(path, path.stat().st_mtime_ns)
    except (OSError, StorageError):  # not run yet, or damaged: either way it is still to do
        return None


@dataclass(frozen=True, eq=False)
class Results:
    """The stored results of `tasks`. `notes` are what a reader must know about them, and go into the reports."""

    folder: Path
    corpus: Corpus
    tasks: list[Task]
    notes: tuple[str, ...] = ()

    def _find(self, task: Task) -> Row | None:
        return _read(self.folder / f"{task.key(self.corpus)}.json")

    def noting(self, note: str) -> "Results":
        return replace(self, notes=(*self.notes, note))

    def earlier(self) -> "Results":
        """What earlier versions of the workbench stored for the same tasks: to show, and never to resume from."""
        return _EarlierResults(self.folder, self.corpus, self.tasks, (*self.notes, EARLIER_VERSION))

    def rows(self) -> list[Row]:
        """The finished runs, in the order of the tasks."""
        return [row for task in self.tasks if (row := self._find(task))]

    def pending(self) -> list[Task]:
        return [task for task in self.tasks if not self._find(task)]

    def estimate(self, cores: int) -> float:
        return estimate_seconds(self.pending(), self.corpus, self.rows(), cores)

    def complete(self, cores: int, scheduler: str | None = None, most: int | None = None) -> Work[None]:
        """Runs the pending tasks, or the first `most` of them."""
        pending, total = self.pending(), len(self.tasks)
        done, left, refreshed = total - len(pending), self.estimate(cores), time.monotonic()
        yield Progress(f"{done} of {total} runs, about {duration(left)} to go", done / total)
        for row in run_tasks(pending[:most], self.corpus, cores, scheduler):
            write_atomically(self.folder / f"{row['key']}.json", stamped("result", row))
            done += 1
            if time.monotonic() - refreshed > 3:
                left, refreshed = self.estimate(cores), time.monotonic()
            yield Progress(f"{done} of {total} runs, about {duration(left)} to go", done / total)


class _EarlierResults(Results):
    @cached_property
    def _stored(self) -> dict[str, Path]:
        """For each request, the newest file that the present code did not write."""
        present = {task.key(self.corpus) for task in self.tasks}
        others = [path for path in self.folder.glob("*.json") if path.stem not in present]
        others.sort(key=lambda path: path.stat().st_mtime_ns)
        return {path.stem.partition("-")[0]: path for path in others}

    def _find(self, task: Task) -> Row | None:
        path = self._stored.get(task.request(self.corpus))
        return _read(path) if path else None
