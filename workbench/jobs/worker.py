"""A warm worker process of the pool."""

from pathlib import Path
from typing import Any

import sklearn.feature_extraction.text  # noqa: F401 (slow imports are paid for before the first job)

from workbench.jobs import norm_scores, publication, queries, tasks  # noqa: F401 (they define the requests)
from workbench.jobs.requests import JobRequest
from workbench.processes.child import lower_priority, serve
from workbench.steps import Work
from workbench.storage.project import Project

_REPORT_EVERY = 0.6  # seconds; each new report makes the browser draw its live figures again


def _start(message: tuple[str, JobRequest[Any]]) -> Work[Any]:
    folder, request = message
    project = Project(Path(folder))
    project.keep_caches_inside()
    return request.run(project)


if __name__ == "__main__":
    lower_priority(5)
    serve(tuple[str, JobRequest.any_kind()], _start, _REPORT_EVERY)  # type: ignore[misc]
