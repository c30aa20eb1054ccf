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
from workbench.ontology.concepts import Concept, from_json, named
from workbench.ontology.knowledge import Knowledge
from workbench.processes.child import serve
from workbench.processes.messages import Cause, Request, Result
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


def reason(
    sources: list[Source], seconds: float, known: Knowledge | None = None, concepts: Sequence[Concept] = ()
) -> Work[Knowledge]:
    """The built-in reasoner; or, given its `known`, Pellet on `concepts`. Closing the iterator ends the process."""
    arguments: dict[str, Any] = {
        "files": [[source.name, source.data.decode("latin-1"), source.incidental] for source in sources],
        "known": None if known is None else known.to_json(),
        "concepts": list(concepts),
        "seconds": seconds,
    }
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
        answer = yield from relay(child.ask(Request("reason", arguments), _CLOCK_TICK), timed)
    if isinstance(answer, Result):
        return Knowledge.from_json(answer.value)
    if answer.cause == Cause.EXPECTED:
        raise WorkbenchError(answer.reason)
    raise WorkbenchError(f"the reasoner failed on this ontology, at the step “{step}”")


def _reason_here(
    files: list[tuple[str, str, bool]], known: dict[str, Any] | None, concepts: list[Any], seconds: float
) -> Work[dict[str, Any]]:
    """The child's half of `reason`."""
    from workbench.ontology import axioms, loading, pellet, propagation

    # A reasoner in compiled code can keep every Python thread from noticing that the parent is gone.
    faulthandler.dump_traceback_later(seconds + _GRACE, exit=True)

    yield Progress("Reading the files", 0.05)
    sources = [Source(name, text.encode("latin-1"), incidental) for name, text, incidental in files]
    graph, warnings = loading.merged_graph(sources)
    if known is not None:
        asked = [from_json(concept) for concept in concepts]
        decided = yield from pellet.decide(graph, Knowledge.from_json(known), asked)
        return decided.to_json()

    yield Progress("Deriving members", 0.3)
    knowledge = axioms.read_knowledge(loading.without_blanks(graph), warnings)

    yield Progress("Deriving non-members", 0.7)
    classes = [named(iri) for iri in knowledge.classes]
    memberships = dict(zip(classes, propagation.entail(knowledge, classes).T, strict=True))
    return replace(knowledge, facts={**knowledge.facts, **memberships}).to_json()


if __name__ == "__main__":
    serve(lambda request: _reason_here(**request.arguments))
