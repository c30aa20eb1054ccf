import json

import pytest

from workbench.app.projects.page import export_name


def test_projects_are_listed_by_name(workspace, project, visit):
    project.update(name="Project 10")
    for name in ("zebra", "Project 2", "Apple", "apple pie"):
        workspace.duplicate(project).update(name=name)
    names = [box.value for box in visit("projects").text_input]
    assert names == ["Apple", "apple pie", "Project 2", "Project 10", "zebra"]


@pytest.mark.parametrize(
    ("name", "file"),
    [("My project", "My-project.zip"), ("../a: b?", "a-b.zip"), ("Étude 2", "Étude-2.zip"), ("***", "project.zip")],
)
def test_an_export_is_named_after_its_project(name, file):
    assert export_name(name) == file


def test_a_project_of_a_newer_workbench_is_not_offered_for_repair(project, visit):
    path = project.folder / "project.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), "format": 99}))
    page = visit("projects")
    assert "newer workbench" in page.error[0].value
    assert not [button for button in page.button if button.label.startswith("Restore")]
