import pytest
from playwright.sync_api import expect

from tests.browser.driving import visiting
from workbench.teaching.lessons import lesson_files, read_lesson

CAMERA = "plot => plot._fullLayout.scene._scene.getCamera().eye"
HEIGHT = "plot => plot._fullData[0].z[20][20]"


def test_sigma_keeps_the_camera_and_a_copied_link_restores_the_view(visitor, browser):
    plot, page = visitor.open("norms").see("PGAUSS").see("NGAUSS").plot("surface-1"), visitor.page
    start, box = plot.evaluate(CAMERA), plot.bounding_box()
    page.mouse.move(box["x"] + 150, box["y"] + 200)
    page.mouse.down()
    page.mouse.move(box["x"] + 260, box["y"] + 230, steps=8)
    page.mouse.up()
    turned, height = visitor.settle().plot("surface-1").evaluate(CAMERA), plot.evaluate(HEIGHT)
    assert turned != pytest.approx(start, abs=0.1)
    page.get_by_role("slider").first.press("PageDown")
    page.wait_for_url("**sigma=**")
    assert visitor.settle().plot("surface-1").evaluate(HEIGHT) != height
    visitor.type("Formula", "a <-> b")
    assert plot.evaluate(CAMERA) == pytest.approx(turned, abs=0.02)

    assert visitor.download("Save image").startswith(b"\x89PNG")
    saved = page.context.new_page()
    saved.set_content(visitor.download("Save HTML").decode())
    expect(saved.locator("#figure canvas")).to_be_visible()
    page.bring_to_front()
    visitor.click("Copy link")
    with visiting(browser, visitor.url) as stranger:
        stranger.page.goto(page.evaluate("navigator.clipboard.readText()"))
        assert stranger.settle().plot("surface-1").evaluate(HEIGHT) == plot.evaluate(HEIGHT)
        assert stranger.plot("surface-1").evaluate(CAMERA) == pytest.approx(turned, abs=0.03)


@pytest.mark.parametrize("name", lesson_files())
def test_a_lesson_from_first_step_to_last(visitor, server, name):
    steps = read_lesson(lesson_files()[name]).steps
    visitor.open("lessons")
    projects = {path: path.read_bytes() for path in server.home.rglob("project.json")}
    visitor.page.locator(f".st-key-begin-{name} button").click()
    for step in steps:
        assert visitor.see(step.title).settle().page.locator(".plot[data-drawn]").count() == 1
        visitor.click("Finish" if step is steps[-1] else "Next")
    visitor.see("They never change your project")
    assert projects == {path: path.read_bytes() for path in server.home.rglob("project.json")}


def test_a_lessons_link_opens_the_same_scene(visitor):
    visitor.open("lessons?lesson=collapse&step=1").page.get_by_role("link", name="Open this on the Playground").click()
    shown = read_lesson(lesson_files()["collapse"]).steps[0].show()
    visitor.see(f"Accuracy {shown.facts['accuracy']:.1%}")
