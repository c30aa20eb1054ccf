"""A warm worker process: reads requests on standard input, and answers on standard output."""

import os
import queue
import sys
import threading
import time
import traceback
from pathlib import Path
from typing import TextIO

import sklearn.feature_extraction.text  # noqa: F401 (slow imports are paid for before the first job)

from workbench.errors import WorkbenchError
from workbench.jobs.messages import Failure, Message, Request, Result, decode, encode
from workbench.jobs.processes import kill_group
from workbench.jobs.tasks import TASKS
from workbench.steps import Progress, finish
from workbench.storage.project import Project

_REPORT_EVERY = 0.6  # seconds; each new report makes the browser draw its live figures again


def _take_pipes() -> tuple[TextIO, TextIO]:
    """Moves the pipes from and to the server off standard input and output, where libraries would find them.

    Whatever a library prints must not end up among the answers. And on Windows, loading a compiled library can hang
    while another thread waits on standard input (numpy issue 24290).
    """
    incoming = os.fdopen(os.dup(0))
    outgoing = os.fdopen(os.dup(1), "w")
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return incoming, outgoing


def _listen(incoming: TextIO, requests: queue.Queue[Request]) -> None:
    """The pipe closes when the server ends, however it ends. So no worker outlives it."""
    try:
        for line in incoming:
            request = decode(line)
            assert isinstance(request, Request)
            requests.put(request)
    finally:
        kill_group(os.getpid())


def _perform(request: Request, outgoing: TextIO) -> None:
    last_report = 0.0

    def send(message: Message) -> None:
        outgoing.write(encode(message))
        outgoing.flush()

    def report(progress: Progress) -> None:
        nonlocal last_report
        if time.monotonic() - last_report > _REPORT_EVERY:
            last_report = time.monotonic()
            send(progress)

    try:
        work = TASKS[request.task](Project(Path(request.folder)), **request.arguments)
        send(Result(finish(work, report)))
    except WorkbenchError as error:
        send(Failure(str(error)))
    except MemoryError:
        send(Failure("this needs more memory than the machine has: try a sample of the documents, or fewer classes"))
    except Exception as error:  # noqa: BLE001 (a fault of ours is named on the page, and the worker lives on)
        traceback.print_exc()
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        send(Failure(f"the workbench met an unexpected error ({cause}). The details are in the server’s terminal"))


def main() -> None:
    if sys.platform != "win32":
        os.nice(5)  # pages stay quick while every core is busy with jobs
    incoming, outgoing = _take_pipes()
    requests: queue.Queue[Request] = queue.Queue()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()
    while True:
        _perform(requests.get(), outgoing)


if __name__ == "__main__":
    main()
