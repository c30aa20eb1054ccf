"""The resident worker's process. Each request is short, so that the newest edit never waits for older work."""

from pathlib import Path
from typing import Any

import sklearn.feature_extraction.text
import sklearn.linear_model  # noqa: F401 (slow imports are paid for before the first edit)

from workbench.jobs.live.answers import QUESTIONS
from workbench.jobs.live.session import Session
from workbench.processes.child import lower_priority, serve
from workbench.processes.messages import Request
from workbench.steps import Work
from workbench.storage.caches import Cache
from workbench.storage.project import Project

_SLICE = 0.03  # seconds of work between looks for a newer edit
_sessions: Cache[Session] = Cache(megabytes=2_000, size_of=Session.size)


def respond(request: Request) -> Work[dict[str, Any]]:
    """To `advance` towards the state with some `key`, to one of `QUESTIONS`, or to `forget` the project.

    The reply has the key now worked on.
    """
    yield from ()
    arguments = dict(request.arguments)
    folder = arguments.pop("project")
    if request.task == "forget":
        _sessions.drop(folder)
        return {"key": ""}
    session = _sessions.get(folder, lambda: Session(Project(Path(folder))))
    session.project.keep_caches_inside()
    if request.task != "advance":
        return {"key": session.key, "answer": QUESTIONS[request.task](session, **arguments)}
    if arguments["key"] != session.key or arguments["again"]:
        session.follow()
    progress = session.advance(_SLICE)
    news = session.news
    session.news = {}
    if news:
        _sessions.put(folder, session)
    return {"key": session.key, "news": news, "progress": progress and [progress.message, progress.fraction]}


if __name__ == "__main__":
    lower_priority(3)
    serve(respond)
