"""The child's end of the protocol: reads requests on standard input, and answers on standard output."""

import math
import os
import queue
import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import Any, NoReturn, TextIO

from workbench.errors import WorkbenchError
from workbench.processes.messages import Cause, Done, Failure, Message, Working, decode, encode
from workbench.processes.parent import kill_group
from workbench.steps import Progress, Work, finish


def serve(kind: Any, start: Callable[[Any], Work[Any]], report_every: float = 0.0) -> NoReturn:
    """Answers each request of this type with the result of the work that `start` makes of it, until the parent ends.

    Progress is passed on at most once in `report_every` seconds.
    """
    incoming, outgoing = _take_pipes()
    requests: queue.Queue[str] = queue.Queue()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()
    while True:
        _perform(lambda: start(decode(requests.get(), kind)), outgoing, report_every)


def lower_priority(steps: int) -> None:
    """So that pages stay quick while every core is busy with workers."""
    if sys.platform != "win32":
        os.nice(steps)


def _take_pipes() -> tuple[TextIO, TextIO]:
    """Moves the pipes from and to the parent off standard input and output, where libraries would find them.

    Whatever a library prints must not end up among the answers. And on Windows, loading a compiled library can hang
    while another thread waits on standard input (numpy issue 24290).
    """
    incoming = os.fdopen(os.dup(0))
    outgoing = os.fdopen(os.dup(1), "w")
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return incoming, outgoing


def _listen(incoming: TextIO, requests: queue.Queue[str]) -> None:
    """The pipe closes when the parent ends, however it ends. So no child outlives it."""
    try:
        for line in incoming:
            requests.put(line)
    finally:
        kill_group(os.getpid())
        os._exit(0)


def _perform(start: Callable[[], Work[Any]], outgoing: TextIO, report_every: float) -> None:
    last_report = -math.inf

    def send(message: Message) -> None:
        outgoing.write(encode(message))
        outgoing.flush()

    def report(progress: Progress) -> None:
        nonlocal last_report
        if time.monotonic() - last_report >= report_every:
            last_report = time.monotonic()
            send(Working(progress))

    try:
        send(Done(finish(start(), report)))
    except WorkbenchError as error:
        send(Failure(Cause.EXPECTED, str(error)))
    except MemoryError:
        send(Failure(Cause.MEMORY))
    except Exception as error:  # noqa: BLE001 (a fault of ours is named to the user, and the process lives on)
        traceback.print_exc()
        one_line = " ".join(f"{type(error).__name__}: {error}".split())
        send(Failure(Cause.FAULT, one_line))
