"""The resident worker's process. Each request is short, so that the newest edit never waits for older work."""

from pathlib import Path
from typing import Any

import sklearn.feature_extraction.text
import sklearn.linear_model  # noqa: F401 (slow imports are paid for before the first edit)

from workbench.jobs.live import questions, tuples  # noqa: F401 (they define the questions)
from workbench.jobs.live.requests import Forget, LiveRequest
from workbench.jobs.live.session import Session
from workbench.processes.child import lower_priority, serve
from workbench.steps import Work
from workbench.storage.caches import Cache
from workbench.storage.project import Project

MESSAGE: Any = tuple[str, LiveRequest.any_kind()]  # type: ignore[misc]
_sessions: Cache[Session] = Cache(megabytes=2_000, size_of=Session.size)


def respond(message: tuple[str, LiveRequest[Any]]) -> Work[tuple[str, Any]]:
    """To a request about the project in a folder. The reply comes after the key of the state that is now worked on."""
    yield from ()
    folder, request = message
    if isinstance(request, Forget):
        _sessions.drop(folder)
        return "", None
    session = _sessions.get(folder, lambda: Session(Project(Path(folder))))
    session.project.keep_caches_inside()
    reply = request.answer(session)
    _sessions.put(folder, session)  # with its new size
    return session.key, reply


if __name__ == "__main__":
    lower_priority(3)
    serve(MESSAGE, respond)
