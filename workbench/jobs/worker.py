"""A warm worker process, which runs the tasks of `tasks.py` and the errands of `errands.py` on projects."""

from pathlib import Path
from typing import Any

import sklearn.feature_extraction.text  # noqa: F401 (slow imports are paid for before the first job)

from workbench.jobs.errands import ERRANDS
from workbench.jobs.tasks import TASKS
from workbench.processes.child import lower_priority, serve
from workbench.processes.messages import Request
from workbench.steps import Work
from workbench.storage.project import Project

_REPORT_EVERY = 0.6  # seconds; each new report makes the browser draw its live figures again


def _start(request: Request) -> Work[Any]:
    arguments = dict(request.arguments)
    project = Project(Path(arguments.pop("project")))
    project.keep_caches_inside()
    if request.task in ERRANDS:
        return ERRANDS[request.task](project, **arguments)
    return (yield from TASKS[request.task](project, **arguments))


def main() -> None:
    lower_priority(5)
    serve(_start, _REPORT_EVERY)


if __name__ == "__main__":
    main()
