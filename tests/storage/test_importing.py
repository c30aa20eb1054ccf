"""Files that are given in place of an exported project."""

import io
import zipfile

import pytest

from workbench.errors import StorageError
from workbench.files.export import zipped
from workbench.storage.workspace import Workspace, export_project


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture
def exported(workspace):
    return export_project(workspace.create("Thesis"))


def in_folder(exported, folder):
    with zipfile.ZipFile(io.BytesIO(exported)) as archive:
        return {f"{folder}/{name}": archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize(
    "content",
    [b"id,title\n1,a\n", b"PK,title\n1,a\n", b"", b"\x89PNG\r\n", zipped({"documents.csv": "id,title\n"})],
    ids=range(5),
)
def test_another_kind_of_file_is_not_called_damaged(workspace, content):
    with pytest.raises(StorageError, match=r"^upload: this is not an exported project.*Data page"):
        workspace.imported(content, "upload")
    assert workspace.projects() == []


def test_an_export_that_was_cut_short_is(workspace, exported):
    with pytest.raises(StorageError, match="damaged"):
        workspace.imported(exported[:500], "Thesis.zip")


def test_an_export_that_was_unpacked_and_zipped_again_opens(workspace, exported):
    again = zipped({**in_folder(exported, "Thesis"), "__MACOSX/Thesis/._project.json": "x"})
    assert workspace.imported(again, "Thesis.zip").read() == workspace.imported(exported, "Thesis.zip").read()


def test_two_projects_in_one_zip_are_refused(workspace, exported):
    with pytest.raises(StorageError, match="holds 2 projects"):
        workspace.imported(zipped(in_folder(exported, "a") | in_folder(exported, "b")), "both.zip")
