"""The resident worker's process. Each request is short, so that the newest edit never waits for older work."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import sklearn.feature_extraction.text
import sklearn.linear_model  # noqa: F401 (slow imports are paid for before the first edit)

from workbench.jobs.live.answers import QUESTIONS
from workbench.jobs.live.session import Session
from workbench.processes.child import serve
from workbench.processes.messages import Request
from workbench.steps import Work
from workbench.storage.project import Project

_KEPT_SESSIONS = 16
_SLICE = 0.03  # seconds of work between looks for a newer edit


@lru_cache(maxsize=_KEPT_SESSIONS)
def _session(folder: str) -> Session:
    return Session(Project(Path(folder)))


def respond(request: Request) -> Work[dict[str, Any]]:
    """To `advance` towards the state with some `key`, or to one of `QUESTIONS`. The reply has the key now worked on."""
    yield from ()
    arguments = dict(request.arguments)
    session = _session(arguments.pop("project"))
    if request.task != "advance":
        return {"key": session.key, "answer": QUESTIONS[request.task](session, **arguments)}
    if arguments["key"] != session.key or arguments["again"]:
        session.follow()
    progress = session.advance(_SLICE)
    news = session.news
    session.news = {}
    return {"key": session.key, "news": news, "progress": progress and [progress.message, progress.fraction]}


if __name__ == "__main__":
    serve(respond)
