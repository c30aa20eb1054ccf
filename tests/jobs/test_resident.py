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
from workbench.processes.messages import Cause, Done, Failure
from workbench.steps import Progress
from workbench.storage.project import Project


@pytest.fixture
def process(monkeypatch):
    """A project's folder names the seconds of each of its turns. It has work for the first 200 turns of all."""
    made = SimpleNamespace(alive=True, now=0.0, asked=[], kill=lambda: None, ask_aside=lambda folder: None)

    def ask(message, reply_type):
        yield from ()
        folder, request = message
        made.asked.append((type(request).__name__.lower(), folder))
        made.now += float(folder)
        return Done(("key", Update("key", {}, Progress("Working") if len(made.asked) < 200 else None)))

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
        return Done(("key", message[1].text if isinstance(message[1], ReviewDraft) else Update("key", {}, None)))

    process.ask = ask
    with closing(Resident(idle_seconds=1_000)) as resident, ThreadPoolExecutor(2) as callers:
        watch = resident.watch(Project(Path("0")), "documents", "key")
        waiting = [callers.submit(resident.answer, watch, ReviewDraft(text, None), 60) for text in "ab"]
        wait_until(lambda: len(watch.awaited) == 2)
        may_answer.set()
        assert [caller.result() for caller in waiting] == ["a", "b"]


@pytest.fixture
def processes(monkeypatch):
    """One for each worker. A turn of the project `slow` lasts until its process is killed."""
    made = []

    class Process:
        def __init__(self, *_, **__):
            self.killed = Event()
            self.asked = []
            made.append(self)

        @property
        def alive(self):
            return not self.killed.is_set()

        def ask(self, message, reply_type):
            yield from ()
            folder, request = message
            self.asked.append(folder)
            if folder == "slow" and self.killed.wait():
                return Failure(Cause.DEATH)
            key = getattr(request, "key", "")
            return Done((key, Update(key, {"error": ""}, None)))

        def ask_aside(self, question):
            pass

        def kill(self):
            self.killed.set()

        close = kill

    monkeypatch.setattr("workbench.jobs.live.resident.ChildProcess", Process)
    return made


def answered(resident, name, key, is_large=False):
    watch = resident.watch(Project(Path(name)), "documents", key, is_large)
    wait_until(lambda: not watch.is_waiting)
    return watch


def test_a_project_does_not_wait_behind_anothers_long_step_nor_suffer_from_its_stop(processes):
    with closing(Resident(idle_seconds=1_000, workers=2)) as resident:
        for name in ("first", "second"):
            answered(resident, name, name)
        slow = resident.watch(Project(Path("slow")), "documents", "slow")
        wait_until(lambda: "slow" in processes[0].asked)
        assert answered(resident, "first", "edited").report["error"] == ""
        assert "first" in processes[1].asked

        resident.stop(slow)
        assert slow.is_stopped
        assert [process.alive for process in processes[:2]] == [False, True]
        assert answered(resident, "first", "edited again").report["error"] == ""


def test_stop_kills_nothing_between_steps(processes):
    with closing(Resident(idle_seconds=1_000)) as resident:
        resident.stop(answered(resident, "first", "key"))
        assert processes[0].alive


def test_a_large_corpus_has_a_worker_that_no_small_one_uses(processes):
    with closing(Resident(idle_seconds=1_000, workers=1, for_large=1)) as resident:
        for name in ("small", "large", "small too"):
            answered(resident, name, name, is_large=name == "large")
    assert [set(process.asked) for process in processes] == [{"small", "small too"}, {"large"}]
