"""Processes for a test to kill. They are forked with the workbench imported, which would take each of them seconds."""

import itertools
import multiprocessing
import os

from workbench.samples.synthetic import generate
from workbench.storage.project import Project

_FORKING = multiprocessing.get_context("forkserver")
_FORKING.set_forkserver_preload(["workbench.app.studio.routes", "workbench.app.projects.page"])


def _run(home, function, arguments):
    os.environ["WORKBENCH_HOME"] = home
    function(*arguments)


class Forked:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, process):
        self.pid = process.pid
        self.kill = process.kill
        self.wait = process.join
        self.poll = lambda: process.exitcode


def forked(function, *arguments, home=None):
    """A started process. `function` must be one that its module can be imported for."""
    process = _FORKING.Process(target=_run, args=(str(home or os.environ["WORKBENCH_HOME"]), function, arguments))
    process.start()
    return Forked(process)


def save_forever(folder, confirmations):
    """Gives the project another corpus and the next number as its name, and sends each number once it is saved."""
    project = Project(folder)
    corpora = [generate(20 + size) for size in range(3)]
    for count in itertools.count(int(project.read().name) + 1):
        project.set_corpus(corpora[count % 3], f"# {count}")
        project.update(name=str(count))
        confirmations.send(count)
