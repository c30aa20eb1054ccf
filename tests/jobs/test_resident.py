"""How the live loop's worker is shared. Its process is a stand-in whose turns take as long as each project says."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from threading import Event
from types import SimpleNamespace

import pytest

from tests.jobs.test_jobs import wait_until
from workbench.jobs.live.questions import ReviewDraft
from workbench.jobs.live.requests import Update
from workbench.jobs.live.resident import Resident
from workbench.processes.messages import Done
from workbench.steps import Progress
from workbench.storage.project import Project


@pytest.fixture
def process(monkeypatch):
    """A project's folder names the seconds of each of its turns. It has work for the first 200 turns of all."""
    made = SimpleNamespace(alive=True, now=0.0, asked=[], kill=lambda: None)

    def ask(message, reply_type):
        yield from ()
        folder, request = message
        made.asked.append((type(request).__name__.lower(), folder))
        made.now += float(folder)
        return Done(("key", Update({}, Progress("Working") if len(made.asked) < 200 else None)))

    made.ask = ask
    made.close = lambda: setattr(made, "alive", False)
    monkeypatch.setattr("workbench.jobs.live.resident.ChildProcess", lambda *_, **__: made)
    monkeypatch.setattr("workbench.jobs.live.resident.time", SimpleNamespace(monotonic=lambda: made.now))
    return made


def test_projects_get_equal_time_however_long_their_turns(process):
    with closing(Resident(idle_seconds=1_000)) as resident:
        with resident._changed:  # so that both begin together
            for seconds in ("0.01", "0.1"):
                resident.watch(Project(Path(seconds)), "documents", "key")
        wait_until(lambda: len(process.asked) >= 200)
    assert process.asked.count(("advance", "0.01")) / process.asked.count(("advance", "0.1")) == pytest.approx(10, 0.2)


def test_an_idle_project_is_forgotten_and_the_process_ends_with_the_last(process):
    with closing(Resident(idle_seconds=0.1)) as resident:
        for now, name in ((0, "0"), (0.08, "0.0")):
            process.now = now
            resident.watch(Project(Path(name)), "documents", "key")
        wait_until(lambda: process.asked)
        process.now = 0.15
        wait_until(lambda: ("forget", "0") in process.asked)
        assert resident.projects == [Project(Path("0.0"))]
        assert process.alive
        process.now = 1
        wait_until(lambda: not process.alive)


def test_two_callers_who_wait_for_questions_of_one_kind_both_get_their_answers(process):
    may_answer = Event()

    def ask(message, reply_type):
        yield from ()
        may_answer.wait()
        return Done(("key", message[1].text if isinstance(message[1], ReviewDraft) else Update({}, None)))

    process.ask = ask
    with closing(Resident(idle_seconds=1_000)) as resident, ThreadPoolExecutor(2) as callers:
        watch = resident.watch(Project(Path("0")), "documents", "key")
        waiting = [callers.submit(resident.answer, watch, ReviewDraft(text, None), 60) for text in "ab"]
        wait_until(lambda: len(watch.awaited) == 2)
        may_answer.set()
        assert [caller.result() for caller in waiting] == ["a", "b"]
