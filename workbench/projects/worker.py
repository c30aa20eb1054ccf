"""A warm worker process: reads one job a line on standard input, and answers with lines of progress and a result."""

import json
import os
import queue
import signal
import sys
import threading
import time
from pathlib import Path
from typing import Any, TextIO

_REPORT_EVERY = 0.6  # seconds; each new report makes the browser draw its live figures again


def kill_group(pid: int) -> None:
    """Ends a worker, and whatever it has started."""
    if sys.platform == "win32":
        os.system(f"taskkill /f /t /pid {pid} >nul")
    else:
        os.killpg(pid, signal.SIGKILL)


def _listen(jobs: "queue.Queue[str]") -> None:
    """Standard input closes when the server ends, however it ends. So no worker outlives it."""
    for line in sys.stdin:
        jobs.put(line)
    kill_group(os.getpid())


def _perform(job: dict[str, Any], out: TextIO) -> None:
    from workbench.errors import WorkbenchError
    from workbench.projects.project import Project
    from workbench.projects.tasks import TASKS
    from workbench.steps import Progress, finish

    reported = 0.0

    def report(progress: Progress) -> None:
        nonlocal reported
        if time.monotonic() - reported > _REPORT_EVERY:
            reported = time.monotonic()
            print(json.dumps({"progress": vars(progress)}), file=out, flush=True)

    try:
        answer = {"result": finish(TASKS[job["task"]](Project(Path(job["project"])), **job["arguments"]), report)}
    except WorkbenchError as error:
        answer = {"error": str(error)}
    except MemoryError:
        answer = {
            "error": "this needs more memory than the machine has: try a sample of the documents, or fewer classes"
        }
    print(json.dumps(answer), file=out, flush=True)


def main() -> None:
    if sys.platform != "win32":
        os.nice(5)  # pages stay quick while every core is busy with jobs
    out = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever a library prints must not end up among the answers
    jobs: queue.Queue[str] = queue.Queue()
    threading.Thread(target=_listen, args=(jobs,), daemon=True).start()
    import sklearn.feature_extraction.text  # noqa: F401 (slow imports are paid for before the first job)

    import workbench.projects.tasks  # noqa: F401

    while True:
        _perform(json.loads(jobs.get()), out)


if __name__ == "__main__":
    main()
