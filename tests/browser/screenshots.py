"""Retakes the manual's screenshots, from the synthetic sample: python -m tests.browser.screenshots"""

from tempfile import TemporaryDirectory

from tests.browser.driving import Server, chromium, visiting
from workbench.resources import ASSETS


def tour(visitor):
    visitor.open("studio").idle().page.locator(".items .item").nth(1).click()
    yield "studio", visitor.see("In all")
    yield "form", visitor.click("+ Add a rule").see("Save rule").settle()
    yield "train", visitor.click("Cancel").click("Save run").see("Micro-F1").settle()
    yield "norms", visitor.go("Norms")


if __name__ == "__main__":
    with (
        TemporaryDirectory() as home,
        Server(home) as server,
        chromium() as browser,
        visiting(browser, server.url) as tab,
    ):
        for name, ready in tour(tab):
            ready.page.mouse.move(0, 0)
            ready.page.screenshot(path=ASSETS / "screenshots" / f"{name}.png")
