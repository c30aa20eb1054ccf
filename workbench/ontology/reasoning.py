"""Runs a reasoner in a child process, since neither can be interrupted and either may never finish."""

import faulthandler
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from enum import StrEnum
from typing import Any

from workbench.errors import LimitError, WorkbenchError
from workbench.files.sources import Source
from workbench.ontology.concepts import Concept, named
from workbench.ontology.knowledge import Knowledge
from workbench.processes.child import serve
from workbench.processes.messages import Cause, Done, Request
from workbench.processes.parent import ChildProcess
from workbench.steps import Progress, Work, relay

REVISION = 2  # raise it whenever the same files would give other knowledge: what was saved is then derived again
TIME_LIMIT = 120
MAY_MISS = "The built-in reasoner never asserts a wrong fact, but may miss some: an unknown here might be decidable."
_CLOCK_TICK = 0.05  # seconds between looks at the time limit
_GRACE = 5  # seconds past the limit at which the child ends itself


class Reasoner(StrEnum):
    BUILT_IN = "built-in"
    PELLET = "pellet"


class _Reason(Request[Any], frozen=True):
    """The knowledge travels as `Knowledge.to_json` gives it."""

    sources: list[Source]
    known: Any
    concepts: list[Concept]
    seconds: float


def reason(
    sources: list[Source], seconds: float, known: Knowledge | None = None, concepts: Sequence[Concept] = ()
) -> Work[Knowledge]:
    """The built-in reasoner; or, given its `known`, Pellet on `concepts`. Closing the iterator ends the process."""
    request = _Reason(sources, None if known is None else known.to_json(), list(concepts), seconds)
    started = time.monotonic()
    step = ""

    def timed(progress: Progress) -> Progress:
        nonlocal step
        step = progress.message
        spent = time.monotonic() - started
        if spent > seconds:
            raise LimitError(
                f"reasoning was stopped at the time limit of {seconds:g} s. Allow more time, or use a smaller ontology"
            )
        return replace(progress, message=f"{step} ({spent:.0f} s of at most {seconds:g})")

    with closing(ChildProcess("workbench.ontology.reasoning", leads_group=False, quiet=True)) as child:
        answer = yield from relay(child.ask(request, request.reply_type(), _CLOCK_TICK), timed)
    if isinstance(answer, Done):
        return Knowledge.from_json(answer.reply)
    if answer.cause == Cause.EXPECTED:
        raise WorkbenchError(answer.reason)
    raise WorkbenchError(f"the reasoner failed on this ontology, at the step “{step}”")


def _reason_here(request: _Reason) -> Work[object]:
    from workbench.ontology import axioms, loading, pellet, propagation

    # A reasoner in compiled code can keep every Python thread from noticing that the parent is gone.
    faulthandler.dump_traceback_later(request.seconds + _GRACE, exit=True)

    yield Progress("Reading the files", 0.05)
    graph, warnings = loading.merged_graph(request.sources)
    if request.known is not None:
        decided = yield from pellet.decide(graph, Knowledge.from_json(request.known), request.concepts)
        return decided.to_json()

    yield Progress("Deriving members", 0.3)
    knowledge = axioms.read_knowledge(loading.without_blanks(graph), warnings)

    yield Progress("Deriving non-members", 0.7)
    classes = [named(iri) for iri in knowledge.classes]
    memberships = dict(zip(classes, propagation.entail(knowledge, classes).T, strict=True))
    return replace(knowledge, facts={**knowledge.facts, **memberships}).to_json()


if __name__ == "__main__":
    serve(_Reason, _reason_here)
