"""What the server asks of the resident worker. `questions.py` and `tuples.py` add the questions about a result."""

from typing import ClassVar

import msgspec

from workbench.jobs.live.pipeline import Pipeline
from workbench.jobs.live.report import Report
from workbench.jobs.live.session import Session
from workbench.processes.messages import Reply, Request
from workbench.steps import Progress

_SLICE = 0.03  # seconds of work between looks for a newer edit


class LiveRequest(Request[Reply], frozen=True):
    outlasts_edits: ClassVar[bool] = False  # whether its answer stays true when the result changes
    is_asked_again: ClassVar[bool] = False  # whether each new model answers it at once, before a page asks

    def serve(self, session: Session) -> Reply | None:
        return self.answer(session.pipeline)

    def answer(self, pipeline: Pipeline) -> Reply | None:
        """None while there is nothing to answer from."""
        raise NotImplementedError


class Update(msgspec.Struct):
    """What has been found since the last one, for the state with this `key`. `progress` is None when nothing is left to do."""

    key: str
    report: Report
    progress: Progress | None


class Advance(LiveRequest[Update], frozen=True):
    """Works for a moment towards the saved state, whose key should be `key`. The rest is as in `Session`."""

    key: str
    again: bool
    since: str
    others_wait: bool

    def serve(self, session: Session) -> Update:
        session.pipeline.others_wait = self.others_wait
        if self.key != session.saved_key or self.again:
            session.follow(self.again, self.since)
        progress = session.advance(_SLICE)
        return Update(session.pipeline.key, session.take_report(), progress)


class Forget(LiveRequest[None], frozen=True):
    """Frees all that is kept for the project."""
