"""The resident worker's process. Each request is short, so that the newest edit never waits for older work."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import sklearn.feature_extraction.text
import sklearn.linear_model  # noqa: F401 (slow imports are paid for before the first edit)

from workbench.errors import WorkbenchError
from workbench.hardware import one_thread
from workbench.jobs.live import questions, tuples  # noqa: F401 (they define the questions)
from workbench.jobs.live.requests import Forget, LiveRequest
from workbench.jobs.live.session import Session
from workbench.processes.child import lower_priority, serve
from workbench.steps import Work
from workbench.storage.caches import Cache
from workbench.storage.project import Project

MESSAGE: Any = tuple[str, LiveRequest.any_kind()]  # type: ignore[misc]
_sessions: Cache[Session] = Cache(megabytes=2_000, size_of=lambda session: session.pipeline.size())


def respond(message: tuple[str, LiveRequest[Any]]) -> Work[tuple[str, Any]]:
    """To a request about the project in a folder. The reply comes after the key of the newest state that was read."""
    yield from ()
    folder, request = message
    if isinstance(request, Forget):
        _sessions.drop(folder)
        return "", None
    session = _sessions.get(folder, lambda: Session(Project(Path(folder))))
    session.project.keep_caches_inside()
    reply = request.serve(session)
    _sessions.put(folder, session)  # with its new size
    return session.saved_key, reply


def count_matches(folder: str) -> tuple[str, dict[str, int]]:
    """An aside. Whatever is wrong with the project, the next request will report."""
    with suppress(WorkbenchError):
        if session := _sessions.find(folder):
            return folder, session.pipeline.new_matches()
    return folder, {}


if __name__ == "__main__":
    lower_priority(3)
    with one_thread():  # for good, since the fits of several projects start and end in any order
        serve(MESSAGE, respond, answer_aside=count_matches)
