"""Retakes the manual's screenshots, from the synthetic sample: python -m tests.browser.screenshots"""

from tempfile import TemporaryDirectory

from tests.browser.driving import Server, chromium, visiting
from workbench.resources import ASSETS


def tour(visitor):
    yield "form", visitor.open("rules").click("Add a rule")
    visitor.click("Cancel").go("Train").train()
    yield "train", visitor
    visitor.go("Graph").page.locator("[class*=st-key-found] button").first.click()
    yield "graph", visitor.see("Predicted:").settle()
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
