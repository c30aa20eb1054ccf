"""Work that several projects need is done once, and none of them gets anything of another's."""

import re
import shutil

import numpy as np
import pytest

from workbench.app.studio.actions import add_keywords
from workbench.errors import LimitError
from workbench.jobs.live import fits
from workbench.jobs.live.session import Session
from workbench.jobs.live.sharing import SharedWork
from workbench.steps import Progress, finish
from workbench.storage import edits, rule_edits
from workbench.storage.workspace import Workspace


def counting(log, name, steps=3):
    try:
        for step in range(steps):
            log.append((name, step))
            yield Progress("Counting")
        return name
    finally:
        log.append((name, "closed"))


def test_callers_take_turns_at_one_piece_of_work_and_one_may_leave():
    log = []
    shared = SharedWork()
    first, second = (shared.once("work", lambda name=name: counting(log, name)) for name in "ab")
    next(first)
    next(second)
    first.close()
    assert finish(second) == "a"
    assert log == [("a", 0), ("a", 1), ("a", 2), ("a", "closed")]


def test_work_that_nobody_needs_any_more_is_closed():
    log = []
    shared = SharedWork()
    only = shared.once("work", lambda: counting(log, "a"))
    next(only)
    only.close()
    assert log == [("a", 0), ("a", "closed")]


@pytest.mark.parametrize("is_met_by_its_owner", [True, False])
def test_one_callers_failure_is_not_anothers(is_met_by_its_owner):
    def failing():
        yield Progress("Saving")
        yield Progress("Saving")
        raise LimitError("your quota is full")

    shared = SharedWork()
    first = shared.once("work", failing)
    second = shared.once("work", lambda: counting([], "own"))
    next(first)
    next(second)
    if is_met_by_its_owner:
        with pytest.raises(LimitError):
            finish(first)
    assert finish(second) == "own"


@pytest.fixture
def students(tmp_path):
    """The sessions of two projects from one template."""
    template = Workspace(tmp_path / "lecturer").current()
    return [Session(Workspace(tmp_path / "lecturer").duplicate(template)) for _ in range(2)]


def report_of(session, until="disputes", **following):
    session.follow(**following)
    report = {}
    while until not in report:
        session.advance(1)
        report |= session.take_report()
    return report


def test_two_projects_from_one_template_share_each_fit_until_they_differ(students, monkeypatch):
    made = []
    fitted = fits.fitted
    monkeypatch.setattr(fits, "fitted", lambda setup: made.append(setup) or fitted(setup))
    first, second = students
    report_of(first)
    report_of(second)
    assert len(made) == 1
    for session in students:
        add_keywords(session.project, "AI/Vision", ["multicast"])
        report_of(session)
    assert len(made) == 2
    before = second.pipeline.kept.result.final.scores.copy()
    edits.set_labels(first.project, {first.pipeline.setup.corpus.documents.ids[0]: ["AI/Vision"]})
    report_of(first)
    report_of(second)
    assert len(made) == 3
    np.testing.assert_array_equal(second.pipeline.kept.result.final.scores, before)


def test_projects_that_were_made_at_different_times_share_an_equal_corpus(tmp_path, monkeypatch):
    corpora = []
    for day in (1, 2):
        monkeypatch.setattr("time.localtime", lambda *_, day=day: (2020, 1, day, 0, 0, 0))
        project = Workspace(tmp_path).create("Mine", "toy")
        corpora.append(project.corpus(project.read().corpus))
    assert corpora[0] is corpora[1]


def test_a_corpus_that_borrows_anothers_name_gets_nothing_of_its_work(students, tmp_path):
    first, second = students
    report_of(first)
    other = Workspace(tmp_path / "other").create("Other", "sleep")
    (borrowed,) = (second.project.folder / "corpora").glob("*.zip")
    shutil.copy(next((other.folder / "corpora").glob("*.zip")), borrowed)
    imposter = Session(Workspace(tmp_path / "visitor").duplicate(second.project))
    report_of(imposter, "error")
    assert imposter.pipeline.setup.corpus.name == "sleep"


def test_the_same_mistake_is_placed_on_each_projects_own_line(students):
    lines = []
    for session, lead in zip(students, ("", "# A private note.\n"), strict=True):
        session.project.update(rules=f"{lead}wrong: forall x: Plannig(x)\n{session.project.read().rules}")
        lines += [status.mistake.line for status in report_of(session)["statuses"].values() if status.mistake]
    assert lines == [1, 2]


def changes_shown(session):
    """For each model that is reported until the work has settled, whether it is a preview and what it is about."""
    shown = []
    report = {}
    while "disputes" not in report:
        session.advance(0)
        report = session.take_report()
        if "error" in report:
            shown.append((report["change"].summary.is_preview, report["change"].summary.about))
    return shown


def test_a_preview_under_way_is_finished_and_followed_by_the_newest(students):
    session = students[0]
    report_of(session)
    for word in ("multicast", "packet", "traffic"):
        add_keywords(session.project, "AI/Vision", [word])
        session.follow()
        session.advance(0)
    newest = "3 edits, the last: traffic → Vision"
    assert changes_shown(session) == [(True, "multicast → Vision"), (True, newest), (False, newest)]


def test_a_preview_is_dropped_with_the_rule_that_it_is_for(students):
    session = students[0]
    report_of(session)
    rule_id = add_keywords(session.project, "AI/Vision", ["multicast"]).rule_id
    session.follow()
    session.advance(0)
    rule_edits.delete_rule(session.project, rule_id, "Deleted it")
    session.follow()
    assert changes_shown(session) == [(False, "2 edits, the last: Deleted it")]


def test_a_new_keywords_matches_are_counted_ahead_of_its_status(students):
    session = students[0]
    report_of(session)
    rule_id = add_keywords(session.project, "AI/Vision", ["multicast"]).rule_id
    holders = sum(
        "multicast" in re.findall(r"\w+", text.lower()) for text in session.pipeline.setup.corpus.documents.texts
    )
    assert session.pipeline.new_matches() == {rule_id: holders}
    assert report_of(session)["statuses"][rule_id].matches == holders > 0


def test_a_project_that_has_moved_to_another_worker_still_shows_what_its_edit_changed(students, forget_shared_work):
    stayed, moved = students
    shown = report_of(stayed)
    since = stayed.pipeline.key
    for session in students:
        add_keywords(session.project, "AI/Vision", ["multicast"])
    forget_shared_work()
    change = report_of(moved, since=since)["change"]
    forget_shared_work()
    assert change.summary.about == "multicast → Vision"
    assert change.rows == report_of(stayed)["change"].rows != shown["change"].rows
