"""What the server makes of a worker's replies."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from workbench.jobs.live.questions import ClassTruths
from workbench.jobs.live.report import UPDATING
from workbench.jobs.live.requests import Advance, Update
from workbench.jobs.live.watch import Watch
from workbench.processes.messages import Cause, Failure
from workbench.storage.project import Project

PREVIEW = {"error": "", "predictions": SimpleNamespace(is_preview=True)}
SETTLED = {"error": "", "predictions": SimpleNamespace(is_preview=False), "disputes": None}


def reported(watch, report, key=None):
    watch.next_request(others_wait=False)
    watch.take_update(watch.wanted, watch.wanted, Update(key or watch.wanted, report, UPDATING))


@pytest.fixture
def watch():
    made = Watch(Project(Path("project")), "documents")
    made.want("first")
    reported(made, SETTLED)
    made.want("second")
    return made


def test_after_an_undo_an_export_does_not_take_the_preview_of_the_undone_edit(watch):
    reported(watch, PREVIEW)
    watch.want("first")
    assert not watch.is_fresh("disputes")


def test_a_project_that_moves_gets_its_result_and_its_last_change_again_before_any_answer(watch):
    reported(watch, SETTLED)
    watch.questions.append(question := ClassTruths("AI"))
    watch.move()
    assert not watch.is_fresh("disputes")
    assert watch.next_request(others_wait=False) == Advance("second", again=True, since="first", others_wait=False)
    assert isinstance(watch.next_request(others_wait=False), Advance)
    reported(watch, SETTLED)
    assert watch.next_request(others_wait=False) == question


def test_the_failure_of_an_older_state_is_not_the_newests(watch):
    watch.want("third")
    reported(watch, {}, key="second")
    watch.take_failure(watch.next_request(others_wait=False), "third", Failure(Cause.MEMORY))
    assert watch.is_waiting
    retry = watch.next_request(others_wait=False)
    assert retry.again
    watch.take_failure(retry, "third", Failure(Cause.MEMORY))
    assert "memory" in watch.report["error"]
