"""Saves of a run that are stopped part-way, and what they leave. It forks, so it needs Linux or macOS."""

import os
import signal
import time
import warnings
from collections import Counter
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np

import workbench as wb
from workbench.storage import outputs

OWN_FILE = "notes.txt"


class TwoRuns:
    """An old run and a new one that share no file's content. Their files are made once, so a save is only the writing."""

    def __init__(self):
        self.files = {}
        for name, sample, rules in (("old", 30, "none"), ("new", 25, "toy.rules")):
            run = wb.train(wb.load("toy").subset((), sample, 0), rules, labelled=0.5, tune=False, seed=sample)
            self.files[name] = {
                file: content.encode() if isinstance(content, str) else content
                for file, content in outputs.run_files(run).items()
            }

    def save(self, name, folder):
        with patch.object(outputs, "run_files", self.files.get):
            outputs.write_run(name, folder)

    def prepare(self, folder):
        """A folder with the old run, and a file of the user's."""
        self.save("old", folder)
        (folder / OWN_FILE).write_text("mine")

    def found_in(self, folder):
        """What a program that knows nothing of the workbench sees: old, new, part of one, or a mixture."""
        assert (folder / OWN_FILE).read_text() == "mine"
        present = {name: (folder / name).read_bytes() for name in self.files["old"] if (folder / name).exists()}
        for name, files in self.files.items():
            if present == files:
                return name
        is_part = any(present.items() <= files.items() for files in self.files.values())
        return "part of one" if is_part else "a mixture"

    def opened_in(self, folder):
        """The same, once the workbench has opened the folder."""
        try:
            wb.load_run(folder)
        except wb.WorkbenchError:
            return "unreadable"
        return self.found_in(folder)


@contextmanager
def child(work):
    """Runs `work` in a copy of this process. Gives its id, and waits for it to end."""
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # about the libraries' idle threads
        pid = os.fork()
    if pid == 0:
        try:
            work()
        finally:
            os._exit(0)
    try:
        yield pid
    finally:
        os.waitpid(pid, 0)


def interrupt_saves(runs, folder, count, seed=0):
    """Stops a writer that never rests, by a kill and by Ctrl-C in turn. Counts (signal, found, opened)."""

    def save_for_ever():
        signal.signal(signal.SIGINT, signal.default_int_handler)
        os.write(write_end, b".")
        deadline = time.monotonic() + 5  # in case Ctrl-C lands where Python ignores exceptions
        while time.monotonic() < deadline:
            runs.save("new", folder)
            runs.save("old", folder)

    started = time.monotonic()
    runs.prepare(folder)
    runs.save("new", folder)
    two_saves = time.monotonic() - started
    read_end, write_end = os.pipe()
    outcomes = Counter()
    for number, delay in enumerate(np.random.default_rng(seed).uniform(0, 3 * two_saves, count)):
        stop = signal.SIGINT if number % 2 else signal.SIGKILL
        runs.prepare(folder)
        with child(save_for_ever) as pid:
            os.read(read_end, 1)
            time.sleep(delay)
            os.kill(pid, stop)
        outcomes[stop.name, runs.found_in(folder), runs.opened_in(folder)] += 1
    os.close(read_end)
    os.close(write_end)
    return outcomes
