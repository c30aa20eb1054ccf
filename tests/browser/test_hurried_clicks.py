"""Clicks that come before the page has answered the last thing that was done."""

import io
import json
import zipfile
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from tests.browser.driving import paused_workers
from tests.browser.figures import on_screen
from workbench.training.playground import Scene, train_scene

RULES = "rules=neighbours+agree&rules=balance"


def in_address(visitor, name):
    return parse_qs(urlsplit(visitor.page.url).query).get(name, [""])[0]


def click_at_once(visitor, places):
    for place in [on_screen(visitor, "playground", *place) for place in places]:
        visitor.page.mouse.click(*place)


def test_every_quick_click_in_the_playground_counts_once(visitor):
    points = train_scene(Scene()).points.tolist()
    chosen = [10, 40, 70, 110, 140, 170]
    visitor.open(f"playground?{RULES}")
    click_at_once(visitor, [points[at] for at in [*chosen, 90, 90]])
    expected = "-".join(map(str, chosen))
    visitor.page.wait_for_url(f"**clicked={expected}**")
    assert in_address(visitor.settle(), "clicked") == expected

    visitor.click("Draw A")
    click_at_once(visitor, [(-1.5, -1), (-1, -1), (1, 1), (1.5, 1)])
    visitor.page.get_by_text("True classes").click()
    visitor.page.wait_for_url(lambda url: url.count("A") >= 4)
    assert in_address(visitor.settle(), "drawn").count("A") == 4

    visitor.click("Clear mine")
    visitor.page.wait_for_url(lambda url: "drawn=" not in url and "clicked=" not in url)
    assert in_address(visitor.settle(), "clicked") == in_address(visitor, "drawn") == ""
    visitor.page.go_back()
    visitor.page.wait_for_url("**drawn=A**")
    expect(visitor.page.get_by_role("button", name="Clear mine")).to_be_enabled()

    visitor.go("Projects").go("Playground")
    expect(visitor.page.get_by_role("button", name="Clear mine")).to_be_disabled()


def test_the_plane_stays_under_the_pointer_while_a_typed_rule_trains(visitor, server):
    visitor.open("playground?typed=forall x: A(x) or B(x)").see("typed:").settle()
    before = on_screen(visitor, "playground", 0, 0)
    with paused_workers(server):
        click_at_once(visitor, train_scene(Scene()).points[[10]].tolist())
        assert on_screen(visitor.see("Until it has trained"), "playground", 0, 0) == before
    visitor.see("typed:")


def typed_and_downloaded(visitor, box, text, button):
    """Types without Enter, and double-clicks."""
    visitor.page.get_by_label(box, exact=True).fill(text)
    with visitor.page.expect_download() as download:
        visitor.page.get_by_role("button", name=button).dblclick()
    return download.value


def test_a_download_has_what_was_typed_just_before(visitor):
    downloads = []
    visitor.page.on("download", lambda download: downloads.append(download))
    visitor.open("projects")
    for name in ("Thesis", "Second thoughts"):
        download = typed_and_downloaded(visitor.settle(), "Name", name, "Export")
        assert download.suggested_filename == f"{name.replace(' ', '-')}.zip"
        with zipfile.ZipFile(io.BytesIO(download.path().read_bytes())) as archive:
            assert json.loads(archive.read("project.json"))["name"] == name

    visitor.go("Ontology").see("induced assertions").settle()
    turtle = typed_and_downloaded(visitor, "Concept", "Herbivore", "Turtle").path().read_text()
    assert "Herbivore" in turtle and "Carnivore" not in turtle
    visitor.go("Projects")
    assert len(downloads) == 3
