"""Runs a reasoner in a child process, since neither can be interrupted and either may never finish."""

import faulthandler
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from workbench.errors import LimitError, WorkbenchError
from workbench.files.sources import Source
from workbench.ontology.concepts import Concept, from_json, named
from workbench.ontology.knowledge import Knowledge
from workbench.steps import Progress, Work

REVISION = 2  # raise it whenever the same files would give other knowledge: what was saved is then derived again
TIME_LIMIT = 120
MAY_MISS = "The built-in reasoner never asserts a wrong fact, but may miss some: an unknown here might be decidable."


def reason(
    sources: list[Source], seconds: float, known: Knowledge | None = None, concepts: Sequence[Concept] = ()
) -> Work[Knowledge]:
    """The built-in reasoner; or, given its `known`, Pellet on `concepts`. Closing the iterator ends the process."""
    request: dict[str, Any] = {
        "files": [[source.name, source.data.decode("latin-1"), source.incidental] for source in sources],
        "known": known and known.to_json(),
        "concepts": list(concepts),
        "seconds": seconds,
    }
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        started = time.monotonic()
        progress = Progress("Starting the reasoner")
        (folder / "request").write_text(json.dumps(request))
        command = [sys.executable, "-P", "-m", "workbench.ontology.reasoning", scratch]
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as child:
            try:
                while child.poll() is None:
                    if (spent := time.monotonic() - started) > seconds:
                        raise LimitError(
                            f"reasoning was stopped at the time limit of {seconds:g} s. Allow more time, or use a smaller ontology"
                        )
                    with suppress(OSError, ValueError):  # not written yet, or being written
                        progress = Progress(*json.loads((folder / "progress").read_text()))
                    yield replace(progress, message=f"{progress.message} ({spent:.0f} s of at most {seconds:g})")
                    time.sleep(0.05)
            finally:
                child.kill()
        if child.returncode:
            raise WorkbenchError(f"the reasoner failed on this ontology, at the step “{progress.message}”")
        answer = json.loads((folder / "answer").read_text())
    if "error" in answer:
        raise WorkbenchError(answer["error"])
    return Knowledge.from_json(answer)


def _answer(request: dict[str, Any], report: Callable[[str, float], None]) -> Knowledge:
    from workbench.ontology import axioms, loading, pellet, propagation

    report("Reading the files", 0.05)
    graph, warnings = loading.merged_graph(
        [Source(name, text.encode("latin-1"), incidental) for name, text, incidental in request["files"]]
    )
    if request["known"]:
        return pellet.decide(
            graph, Knowledge.from_json(request["known"]), list(map(from_json, request["concepts"])), report
        )
    report("Deriving members", 0.3)
    knowledge = axioms.read_knowledge(loading.without_blanks(graph), warnings)
    report("Deriving non-members", 0.7)
    classes = list(map(named, knowledge.classes))
    return replace(
        knowledge,
        facts={**knowledge.facts, **dict(zip(classes, propagation.entail(knowledge, classes).T, strict=True))},
    )


def _main(folder: Path) -> None:
    request = json.loads((folder / "request").read_text())
    faulthandler.dump_traceback_later(request["seconds"] + 5, exit=True)  # ends this process even if its parent is gone

    def report(message: str, fraction: float) -> None:
        (folder / "progress").write_text(json.dumps([message, fraction]))

    try:
        answer = _answer(request, report).to_json()
    except WorkbenchError as error:
        answer = {"error": str(error)}
    (folder / "answer").write_text(json.dumps(answer))
    os._exit(0)  # without waiting for a JVM to wind down


if __name__ == "__main__":
    _main(Path(sys.argv[1]))
