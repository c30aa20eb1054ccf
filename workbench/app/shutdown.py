"""Tells waiting requests that the server has been asked to stop, since uvicorn lets each of them end first."""

import signal
import threading
from collections.abc import Callable
from functools import partial
from types import FrameType

stopping = threading.Event()


def _note_and_pass_on(handler: Callable[[int, FrameType | None], object], number: int, frame: FrameType | None) -> None:
    stopping.set()
    handler(number, frame)


def notice_signals() -> None:
    """Call it once uvicorn has set its own handlers."""
    for number in (signal.SIGINT, signal.SIGTERM):
        if callable(handler := signal.getsignal(number)):
            signal.signal(number, partial(_note_and_pass_on, handler))
