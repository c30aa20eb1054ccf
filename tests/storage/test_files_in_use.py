"""Windows refuses to rename what another program has open, such as a virus scanner, for a moment."""

import os

from workbench.storage import files
from workbench.storage.workspace import Workspace


def test_every_rename_waits_for_a_file_that_is_in_use(tmp_path, monkeypatch):
    refused = set()

    def busy_at_first(rename):
        def renaming(source, target):
            if (source, target) not in refused:
                refused.add((source, target))
                raise PermissionError(13, "Access is denied")
            refused.remove((source, target))
            rename(source, target)

        return renaming

    monkeypatch.setattr(os, "replace", busy_at_first(os.replace))
    monkeypatch.setattr(os, "rename", busy_at_first(os.rename))
    monkeypatch.setattr(files, "_PAUSES", (0,))
    workspace = Workspace(tmp_path)
    project = workspace.create("First")
    files.write_atomically(project.run_path("1"), b"a run")
    project.delete_run("1")
    assert project.deleted_runs() == ["1"]
    project.bring_back_run("1")
    assert project.runs() == ["1"]

    project.update(name="Second")
    project.restore()
    assert b"Second" in (project.folder / "damaged.json").read_bytes()

    workspace.delete(project)
    workspace.bring_back(project.folder.name)
    assert project.read().name == "First"
    workspace.delete(project)
    workspace.erase([project.folder.name])
    assert workspace.projects() == workspace.deleted() == []
