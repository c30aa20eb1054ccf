"""The child's end of the protocol: reads requests on standard input, and answers on standard output."""

import json
import math
import os
import queue
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn, TextIO

from workbench.errors import WorkbenchError
from workbench.processes.messages import Aside, Cause, Done, Failure, Message, Working, encode, typed
from workbench.processes.parent import kill_group
from workbench.steps import Progress, Work, finish


def serve(
    kind: Any,
    start: Callable[[Any], Work[Any]],
    report_every: float = 0.0,
    answer_aside: Callable[[Any], object] = lambda question: None,
) -> NoReturn:
    """Answers each request of this type with the result of the work that `start` makes of it, until the parent ends.

    Progress with one message is passed on at most once in `report_every` seconds.
    `answer_aside` runs on a thread of its own, beside the work.
    """
    incoming, outgoing = _take_pipes()
    sending = threading.Lock()
    requests: queue.Queue[object] = queue.Queue()

    def send(message: Message) -> None:
        line = encode(message)
        with sending:
            outgoing.write(line)
            outgoing.flush()

    def answer(question: object) -> None:
        aside = Aside(answer_aside(question))
        with suppress(BrokenPipeError):  # the parent has ended meanwhile
            send(aside)

    def take(request: object) -> None:
        match request:
            case {"type": Aside.__name__, "content": question}:
                threading.Thread(target=answer, args=(question,), daemon=True).start()
            case _:
                requests.put(request)

    threading.Thread(target=_listen, args=(incoming, take), daemon=True).start()
    while True:
        _perform(lambda: start(typed(requests.get(), kind)), send, report_every)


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


def _listen(incoming: TextIO, take: Callable[[object], None]) -> None:
    """The pipe closes when the parent ends, however it ends. So no child outlives it."""
    try:
        for line in incoming:
            take(json.loads(line))
    finally:
        kill_group(os.getpid())
        os._exit(0)


def _perform(start: Callable[[], Work[Any]], send: Callable[[Message], None], report_every: float) -> None:
    last_reports: dict[str, float] = {}

    def report(progress: Progress) -> None:
        if time.monotonic() - last_reports.get(progress.message, -math.inf) >= report_every:
            last_reports[progress.message] = time.monotonic()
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
