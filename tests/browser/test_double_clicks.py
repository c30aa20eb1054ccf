"""A second click, sooner or later, never reaches the neighbour of what the first one deleted."""

import re
from contextlib import nullcontext

import pytest

MOMENTS = ("at once", "as the page reruns", "after the rerun")


def click_twice(visitor, label, moment):
    """On the same spot, whatever is there by the second time.

    A rerun is known by the server's first message, since a quick one never shows in the page's state.
    """
    with nullcontext() if moment == "at once" else visitor.socket.expect_event("framereceived"):
        visitor.page.locator("button:visible").filter(has_text=label).last.click()
    if moment == "after the rerun":
        visitor.settle()
    visitor.page.mouse.down()
    visitor.page.mouse.up()
    visitor.settle()


def whole_view(route):
    """Rather than its difference from the last."""
    return route.fetch(post_data=route.request.post_data_json | {"known": ""}).json()


def with_progress(view):
    """The Studio's view as it is while meaning is being added."""
    return view and view | {"embeddings": view["embeddings"] | {"progress": ["Reading", 0.5]}}


def project_names(visitor):
    return [box.input_value() for box in visitor.page.get_by_label("Name", exact=True).all()]


@pytest.mark.parametrize("moment", MOMENTS)
def test_two_clicks_delete_one_project(visitor, moment):
    visitor.open("projects").click("New project").click("New project")
    _, *others = project_names(visitor)
    visitor.click("Delete")
    click_twice(visitor, re.compile("Delete (“|it)"), moment)
    assert project_names(visitor) == others
    assert visitor.page.get_by_test_id("stAlert").all_inner_texts() == []


def test_two_clicks_delete_one_run(visitor):
    visitor.open("data").choose("Pick a corpus", "Toy (synthetic)").click("Load").see("Corpus: toy").go("Runs")
    for _ in range(3):
        visitor.train()
    visitor.click("Delete")
    click_twice(visitor, "Delete run 3", "after the rerun")
    visitor.page.keyboard.press("Escape")
    visitor.click("Delete").see("Delete run 2")


def test_a_double_click_makes_one_project(visitor):
    visitor.open("projects").page.get_by_role("button", name="New project").dblclick(delay=150)
    assert len(project_names(visitor.settle())) == 2


def test_a_second_click_on_add_meaning_does_not_reach_undo(visitor):
    visitor.open("studio").write_rules("mine: exists x: AI(x)\n").idle()
    box = visitor.page.get_by_role("button", name="Add meaning").bounding_box()
    middle = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    visitor.page.route("**/studio/view", lambda route: route.fulfill(json=with_progress(whole_view(route))))
    visitor.click("All").see("Reading")
    assert visitor.page.evaluate("([x, y]) => document.elementFromPoint(x, y).textContent", middle) == "Adding meaning…"
