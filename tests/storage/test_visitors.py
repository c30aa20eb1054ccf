"""What a visitor of a shared server stores stays within the quota and inside their projects."""

import io
import json
import zipfile
from contextvars import copy_context
from dataclasses import replace

import pytest

from workbench.errors import LimitError, StorageError
from workbench.features import space
from workbench.jobs import worker
from workbench.jobs.tasks import AddEmbeddings, Train
from workbench.steps import finish
from workbench.storage import data_changes, edits, quota
from workbench.storage.workspace import Workspace, export_project


@pytest.fixture
def visitor():
    return Workspace(quota.visitors_folder() / "one")


def megabytes(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 2**20


def work(project, request):
    """As a worker does it."""
    return copy_context().run(lambda: finish(worker._start((str(project.folder), request))))


def test_no_edit_takes_a_visitor_past_the_quota(visitor, monkeypatch):
    monkeypatch.setattr(quota, "VISITOR_QUOTA_MB", 1)
    project = visitor.current()
    before = project.read()
    with pytest.raises(LimitError, match="may take 1 MB"):
        edits.set_rules(project, "# long\n" * 300_000, before.rules)
    assert project.read() == before
    with pytest.raises(LimitError, match="may take 1 MB"):
        for number in range(50):
            edits.set_rules(project, f"# {number}\n" * 10_000, project.read().rules)
    assert 0.5 < megabytes(visitor.folder) <= 1


def test_room_can_be_freed_at_a_full_quota(visitor, toy, monkeypatch):
    project = visitor.current()
    (earlier,) = project.set_corpus(toy).replaced
    monkeypatch.setattr(quota, "VISITOR_QUOTA_MB", 0)
    data_changes.erase_replaced(project, [earlier.key])
    assert project.read().replaced == ()


def test_vectors_that_would_not_fit_are_refused(visitor, encoder, monkeypatch):
    monkeypatch.setattr(quota, "VISITOR_QUOTA_MB", 1)
    project = visitor.current()
    with pytest.raises(LimitError, match="may take 1 MB"):
        work(project, AddEmbeddings())
    assert project.read().settings.features == "words"
    assert megabytes(visitor.folder) <= 1


def test_vectors_and_neighbours_lie_in_the_project_and_are_erased_with_it(visitor, toy, encoder, home, monkeypatch):
    monkeypatch.setattr(space, "MAX_FOR_EXACT", 10)
    project = visitor.current()
    project.set_corpus(replace(toy, documents=replace(toy.documents, relations={})), labelled=0.3)
    work(project, AddEmbeddings())
    state = project.update(settings=replace(project.read().settings, tune=False))
    work(project, Train(state))
    caches = [path for path in home.rglob("*") if path.suffix in (".sqlite", ".npz")]
    assert len(caches) == 2
    assert all(project.folder in path.parents for path in caches)
    visitor.delete(project)
    visitor.erase([project.folder.name])
    assert [path.name for path in home.rglob("*") if path.is_file()] == ["current"]


def with_member(exported, name, content):
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(exported)) as old, zipfile.ZipFile(changed, "w") as new:
        for member in set(old.namelist()) - {name}:
            new.writestr(member, old.read(member))
        new.writestr(name, content)
    return changed.getvalue()


def test_a_visitor_cannot_name_an_encoder_that_the_template_does_not(visitor, tmp_path):
    teacher = Workspace(tmp_path / "teacher").current()
    plain = export_project(teacher)
    teacher.update(settings=replace(teacher.read().settings, encoder=str(tmp_path)))
    in_settings = export_project(teacher)
    run = io.BytesIO()
    with zipfile.ZipFile(run, "w") as bundle:
        bundle.writestr("header.json", json.dumps({"parts": {"own": {"kind": "encoder", "name": str(tmp_path)}}}))
    for exported in (in_settings, with_member(plain, "runs/1.zip", run.getvalue())):
        with pytest.raises(StorageError, match="which this server does not offer"):
            visitor.imported(exported, "mine.zip")
    assert visitor.projects() == []
    (tmp_path / "template.zip").write_bytes(in_settings)
    student = replace(visitor, template=tmp_path / "template.zip")
    assert student.duplicate(student.current()).read().settings.encoder == str(tmp_path)


def test_a_full_server_starts_no_job_and_takes_no_large_edit_but_takes_a_small_one(visitor, monkeypatch):
    project = visitor.current()
    rules = project.read().rules
    monkeypatch.setattr(quota, "SERVER_QUOTA_MB", 0)
    with pytest.raises(LimitError, match="space for projects is full"):
        visitor.check_room()
    with pytest.raises(LimitError, match="space for projects is full"):
        edits.set_rules(project, rules + "# long\n" * 10_000, rules)
    edits.set_labels(project, {"p1": ["AI"]})
    assert project.read().own_labels == {"p1": ["AI"]}


def template_called(name, folder):
    (folder / "template.zip").write_bytes(export_project(Workspace(folder / "lecturer").create(name)))
    return folder / "template.zip"


def test_a_returning_student_gets_each_template_once(visitor, tmp_path):
    student = replace(visitor, template=template_called("Week 1", tmp_path))
    first = student.current()
    with zipfile.ZipFile(student.template, "a") as exported_again:
        exported_again.comment = b"a day later"
    assert student.current() == first
    template_called("Week 2", tmp_path)
    assert student.current().read().name == "Week 2"
    student.open(first)
    assert student.current() == first
    assert student.copy_of(student.template).read().name == "Week 2 (fresh copy)"


def test_a_student_with_no_room_for_a_new_template_still_gets_in(visitor, tmp_path, monkeypatch):
    own = visitor.current()
    student = replace(visitor, template=template_called("Week 2", tmp_path))
    monkeypatch.setattr(quota, "VISITOR_QUOTA_MB", 0)
    assert student.current() == own


def test_a_class_that_arrives_together_costs_one_sum_of_all_files(monkeypatch):
    summed = []
    megabytes_of = quota._megabytes
    monkeypatch.setattr(quota, "_megabytes", lambda folder: summed.append(folder) or megabytes_of(folder))
    monkeypatch.setattr(quota, "_SECONDS_TO_TRUST", 3_600)
    for number in range(20):
        Workspace(quota.visitors_folder() / str(number)).check_room(2**20)
    assert summed.count(quota.visitors_folder()) == 1
