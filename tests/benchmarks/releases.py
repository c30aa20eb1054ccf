"""This checkout and an earlier release, for benchmarks in which the two take turns.

That release imports two packages that we no longer use. `pip install --group peers` has them.
"""

import io
import os
import subprocess
import sys
import tarfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.browser.driving import Server

ROOT = Path(__file__).parents[2]
RELEASED = "a3dfd09"


@dataclass(frozen=True)
class Release:
    name: str
    folder: Path

    def python(self, script, home, *arguments):
        """What the script prints."""
        environment = os.environ | {"PYTHONPATH": str(self.folder), "WORKBENCH_HOME": str(home)}
        command = [sys.executable, "-c", script, *map(str, arguments)]
        return subprocess.run(command, env=environment, cwd=home, stdout=subprocess.PIPE, text=True, check=True).stdout

    def server(self, home, *flags):
        command = ("env", f"PYTHONPATH={self.folder}", sys.executable, "-m", "workbench")
        return Server(home, *flags, command=command, cwd=home)

    def action(self, name, **arguments):
        """The body of a request to `act`."""
        if self.name == RELEASED:
            return {"action": name, "arguments": arguments}
        return {"action": {"type": name.title().replace("_", ""), **arguments}}

    def last_change(self, view):
        """The edit whose result a view shows, in words."""
        change = view["list"] if self.name == RELEASED else view["list"]["change"]
        return (change or {}).get("about", "")


NOW = Release("now", ROOT)


@contextmanager
def released():
    archive = subprocess.run(["git", "archive", RELEASED], cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
    with TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
        yield Release(RELEASED, Path(folder))
