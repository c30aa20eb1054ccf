"""A run's folder is replaced whole or not at all."""

import errno
import itertools
import os
import time
from pathlib import Path

import pytest

import workbench as wb
from tests.storage.interrupting import OWN_FILE, TwoRuns, child, interrupt_saves
from workbench.errors import StorageError
from workbench.storage.files import write_atomically

forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


@pytest.fixture(scope="module")
def runs():
    return TwoRuns()


@pytest.fixture
def folder(runs, tmp_path):
    runs.prepare(tmp_path)
    return tmp_path


def before_call(monkeypatch, names, number, action):
    """Does `action` just before the call of this number, from 0, to any of these functions of `os`."""
    calls = itertools.count()

    def counted(function):
        def call(*arguments, **named):
            if next(calls) == number:
                action()
            return function(*arguments, **named)

        return call

    for name in names:
        monkeypatch.setattr(os, name, counted(getattr(os, name)))


def fill_disk():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def press_ctrl_c():
    raise KeyboardInterrupt


@pytest.mark.parametrize("written", range(7))
def test_a_full_disk_leaves_the_old_run_and_no_litter(runs, folder, monkeypatch, written):
    before_call(monkeypatch, ["fsync"], written, fill_disk)
    with pytest.raises(StorageError, match=r"No space left on device\. What was saved before is intact"):
        runs.save("new", folder)
    assert runs.found_in(folder) == "old"
    assert set(os.listdir(folder)) == {OWN_FILE, *runs.files["old"]}


@pytest.mark.parametrize("moved", range(15))
def test_ctrl_c_between_any_two_moves_leaves_a_whole_run(runs, folder, monkeypatch, moved):
    before_call(monkeypatch, ["replace"], moved, press_ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        runs.save("new", folder)
    assert runs.found_in(folder) in ("old", "new")


@pytest.mark.parametrize("moved", range(15))
def test_the_old_run_is_called_intact_only_if_it_is(runs, folder, monkeypatch, moved):
    before_call(monkeypatch, ["replace"], moved, fill_disk)
    with pytest.raises(StorageError) as failure:
        runs.save("new", folder)
    assert runs.opened_in(folder) == ("old" if "intact" in str(failure.value) else "new")


@forks
def test_a_kill_before_any_step_leaves_the_old_run_or_the_new(runs, folder, monkeypatch):
    opened = []
    for step in range(45):

        def save_and_die(step=step):
            before_call(monkeypatch, ["fsync", "replace", "mkdir", "unlink", "rmdir"], step, lambda: os._exit(1))
            runs.save("new", folder)

        runs.prepare(folder)
        with child(save_and_die):
            pass
        assert runs.found_in(folder) != "a mixture"
        opened.append(runs.opened_in(folder))
        assert set(os.listdir(folder)) == {OWN_FILE, *runs.files["old"]}
    assert [name for name, _ in itertools.groupby(opened)] == ["old", "new"]


@forks
def test_saves_interrupted_at_random_moments(runs, tmp_path):
    outcomes = interrupt_saves(runs, tmp_path, 20)
    assert "a mixture" not in {found for _, found, _ in outcomes}
    assert {opened for _, _, opened in outcomes} <= {"old", "new"}


@forks
@pytest.mark.parametrize("second", ["writer", "reader"])
def test_another_process_waits_for_a_save(runs, folder, monkeypatch, second):
    def save_slowly():
        before_call(monkeypatch, ["replace"], 1, lambda: ((folder / "half way").touch(), time.sleep(0.5)))
        runs.save("new", folder)

    with child(save_slowly):
        while not (folder / "half way").exists():
            time.sleep(0.01)
        if second == "writer":
            runs.save("old", folder)
        else:
            assert len(wb.load_run(folder).corpus) == 25
    assert runs.found_in(folder) == ("old" if second == "writer" else "new")


def test_the_current_folder_stays_the_current_folder(runs, folder, monkeypatch):
    monkeypatch.chdir(folder)
    runs.save("new", Path())
    assert runs.found_in(Path()) == "new"
    assert Path().samefile(folder)


def test_a_folder_under_the_name_of_a_runs_file_is_kept(runs, tmp_path):
    (tmp_path / "metrics.json" / "mine").mkdir(parents=True)
    with pytest.raises(StorageError, match=r"metrics\.json is a folder"):
        runs.save("new", tmp_path)
    assert [path.name for path in tmp_path.rglob("*")] == ["metrics.json", "mine"]


def hold_open(monkeypatch, path, tries):
    """As on Windows, where an open file can be neither moved nor replaced."""
    replace = os.replace
    refusals = itertools.count()

    def refuse(source, target):
        if path in (source, target) and next(refusals) < tries:
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", refuse)
    monkeypatch.setattr(time, "sleep", lambda _: None)


def test_a_save_waits_for_a_reader_to_close_the_file(tmp_path, monkeypatch):
    hold_open(monkeypatch, tmp_path / "project.json", tries=3)
    write_atomically(tmp_path / "project.json", "new")
    assert (tmp_path / "project.json").read_text() == "new"


def test_a_file_that_stays_open_is_named_and_the_old_run_stays(runs, folder, monkeypatch):
    hold_open(monkeypatch, folder / "predictions.csv", tries=1000)
    with pytest.raises(StorageError, match=r"predictions\.csv: could not be saved: Access is denied"):
        runs.save("new", folder)
    assert runs.found_in(folder) == "old"
