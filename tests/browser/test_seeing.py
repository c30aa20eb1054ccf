import pytest
from playwright.sync_api import expect

from tests.browser.driving import visiting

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
