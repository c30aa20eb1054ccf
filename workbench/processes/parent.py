"""A child process as its parent sees it: started, asked, and killed."""

import os
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from workbench.processes.messages import Aside, Cause, Done, Failure, Message, Working, decode, encode, typed
from workbench.steps import Progress, Work

_SECONDS_TO_EXIT = 5


def kill_group(pid: int) -> None:
    """Ends whatever the process has started, if it leads a group, and the process with it."""
    with suppress(OSError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/f", "/t", "/pid", str(pid)], capture_output=True)
        else:
            os.killpg(pid, signal.SIGKILL)


class ChildProcess:
    """Runs `module`, whose main function calls `child.serve`, and asks it one thing at a time.

    A child that `leads_group` takes its own children with it when it is killed. One that does not stays in its parent's
    group, and dies with that. What a `quiet` child prints is thrown away. `hear` gets the answer to each aside.
    """

    def __init__(
        self, module: str, *, leads_group: bool, quiet: bool = False, hear: Callable[[Any], None] = lambda answer: None
    ) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if quiet else None,
            text=True,
            process_group=0 if leads_group else None,  # in a session of its own, Linux would ignore its low priority
        )
        self.pid = self._process.pid
        self._leads_group = leads_group
        self._killed = False
        self._hear = hear
        self._sending = threading.Lock()
        self._messages: queue.Queue[Message | None] = queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def alive(self) -> bool:
        return not self._killed and self._process.poll() is None

    def ask(self, request: object, reply_type: Any, repeat_every: float | None = None) -> Work[Done | Failure]:
        """Yields the child's progress, and returns its answer.

        With `repeat_every`, the latest progress is repeated after that many seconds of silence, so that the caller can
        give up on a child that never reports.
        """
        self._send(request)
        progress = Progress("Starting")
        while True:
            try:
                message = self._messages.get(timeout=repeat_every)
            except queue.Empty:
                message = Working(progress)
            match message:
                case Working(progress):
                    yield progress
                case Done(reply):
                    return Done(typed(reply, reply_type))
                case Failure():
                    return message
                case _:
                    death = Failure(Cause.DEATH, self._cause_of_death())
                    self.kill()
                    return death

    def ask_aside(self, question: object) -> None:
        """For a quick one, which the child answers at once whatever it is working on."""
        self._send(Aside(question))

    def kill(self) -> None:
        """Safe while another thread waits in `ask`."""
        if self._killed:
            return
        self._killed = True
        if self._leads_group:
            kill_group(self.pid)
        self._process.kill()

    def close(self) -> None:
        """Kills the process, closes its pipes, and waits for it."""
        with suppress(OSError), self._process:
            self.kill()

    def _send(self, request: object) -> None:
        assert self._process.stdin
        with self._sending, suppress(OSError, ValueError):  # the child has died, as `_listen` will report
            self._process.stdin.write(encode(request))
            self._process.stdin.flush()

    def _listen(self) -> None:
        """Queues the child's messages, and then None when there can be no more."""
        assert self._process.stdout
        with suppress(OSError, ValueError):  # a closed pipe, or a line that the child's death cut short
            for line in self._process.stdout:
                match decode(line, Message):
                    case Aside(answer):
                        self._hear(answer)
                    case message:
                        self._messages.put(message)
        self._messages.put(None)

    def _cause_of_death(self) -> str:
        try:
            status = self._process.wait(_SECONDS_TO_EXIT)
        except subprocess.TimeoutExpired:
            return "after an answer that could not be read"
        if status >= 0:
            return f"with exit status {status}"
        if sys.platform != "win32" and -status == signal.SIGKILL:
            return "killed from outside, perhaps for lack of memory"
        return f"on the signal “{signal.strsignal(-status)}”"
