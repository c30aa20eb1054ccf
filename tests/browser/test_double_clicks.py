"""A second click, sooner or later, never reaches the neighbour of what the first one deleted."""

import re

import pytest


def click_twice(visitor, label, pause):
    """On the same spot, whatever is there by the second time."""
    button = visitor.page.locator("button:visible").filter(has_text=label).last
    button.hover()
    for _ in range(2):
        visitor.page.mouse.down()
        visitor.page.mouse.up()
        visitor.page.wait_for_timeout(pause)
    visitor.settle()


def project_names(visitor):
    return [box.input_value() for box in visitor.page.get_by_label("Name", exact=True).all()]


@pytest.mark.parametrize("pause", [40, 150, 1200])
def test_two_clicks_delete_one_project(visitor, pause):
    visitor.open("projects").click("New project").click("New project")
    _, *others = project_names(visitor)
    visitor.click("Delete")
    click_twice(visitor, re.compile("Delete (“|it)"), pause)
    assert project_names(visitor) == others
    assert visitor.page.get_by_test_id("stAlert").all_inner_texts() == []


def test_two_clicks_delete_one_run(visitor):
    visitor.open("data").choose("Pick a corpus", "Toy (synthetic)").click("Load").see("Corpus: toy").go("Runs")
    for _ in range(3):
        visitor.train()
    visitor.click("Delete")
    click_twice(visitor, "Delete run 3", 1200)
    visitor.page.keyboard.press("Escape")
    visitor.click("Delete").see("Delete run 2")
