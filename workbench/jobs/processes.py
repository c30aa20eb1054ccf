"""A worker process as the server sees it: started, asked, and killed."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress

from workbench.jobs.messages import Failure, Request, Result, decode, encode
from workbench.steps import Progress

_COMMAND = (sys.executable, "-P", "-m", "workbench.jobs.worker")
_SECONDS_TO_EXIT = 5


def kill_group(pid: int) -> None:
    """Ends a worker, and whatever it has started."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/f", "/t", "/pid", str(pid)], capture_output=True)
    else:
        os.killpg(pid, signal.SIGKILL)


class WorkerProcess:
    """Starts when it is made, and answers one request at a time."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            _COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, start_new_session=True
        )
        self.pid = self._process.pid
        self._killed = False

    @property
    def alive(self) -> bool:
        return not self._killed and self._process.poll() is None

    def ask(self, request: Request, report: Callable[[Progress], None]) -> Result | Failure:
        """Waits for the answer, and passes each step to `report` meanwhile."""
        assert self._process.stdin
        assert self._process.stdout
        with suppress(OSError, ValueError):  # a closed pipe, or a line that the worker's death cut short
            self._process.stdin.write(encode(request))
            self._process.stdin.flush()
            for line in self._process.stdout:
                match decode(line):
                    case Progress() as progress:
                        report(progress)
                    case Result() | Failure() as answer:
                        return answer
        cause = self._cause_of_death()
        self.kill()
        return Failure(f"the worker process stopped unexpectedly, {cause}. Nothing saved was lost: try again")

    def kill(self) -> None:
        """Safe while another thread waits in `ask`."""
        if not self._killed:
            self._killed = True
            with suppress(OSError):
                kill_group(self.pid)

    def close(self) -> None:
        """Kills the process, closes its pipes, and waits for it."""
        with suppress(OSError), self._process:
            self.kill()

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
