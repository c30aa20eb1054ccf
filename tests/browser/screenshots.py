"""Retakes the manual's screenshots, from the synthetic sample: python -m tests.browser.screenshots"""

import shutil
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from tests.browser.driving import CHROMIUM_FLAGS, Server, visiting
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
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS) as browser,
        visiting(browser, server.url) as tab,
    ):
        for name, ready in tour(tab):
            ready.page.mouse.move(0, 0)
            ready.page.screenshot(path=ASSETS / "screenshots" / f"{name}.png")
