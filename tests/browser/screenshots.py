"""Follows the tutorial on the synthetic sample, and retakes its pictures and the README's animation.

python -m tests.browser.screenshots
"""

import io
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import expect

from tests.browser.driving import Server, chromium, visiting
from tests.browser.test_screening import read_on
from workbench.resources import ASSETS, SAMPLE_DATA
from workbench.samples.sleep import sleep_studies

PICTURES = ASSETS / "screenshots"
SLEEP = sleep_studies()
KEYWORDS = {"AI": "neural, image, plan*", "Systems": "routing, caching, authentic*", "Languages": "register, type"}


class Camera:
    def __init__(self, visitor):
        self.visitor = visitor
        self.frames = []
        self.milliseconds = []

    def picture(self, name):
        self.visitor.settle().page.mouse.move(0, 0)
        expect(self.visitor.page.get_by_test_id("stTooltipContent")).to_have_count(0)
        self.visitor.page.screenshot(path=PICTURES / f"{name}.png")

    def frame(self, seconds):
        shot = self.visitor.page.screenshot(clip={"x": 222, "y": 0, "width": 1144, "height": 560})
        self.frames.append(Image.open(io.BytesIO(shot)).convert("RGB"))
        self.milliseconds.append(1000 * seconds)

    def save_animation(self):
        first, *rest = self.frames
        first.save(PICTURES / "loop.gif", save_all=True, append_images=rest, duration=self.milliseconds, loop=0)


def follow_the_tutorial(visitor, camera):
    page = visitor.page
    files = [SAMPLE_DATA / "papers" / name for name in ("documents.csv", "citations.csv")]
    visitor.open().click("I have documents and no labels").upload(*files).click("Name my own classes")
    visitor.see("Name your classes").type("Your classes", ", ".join(KEYWORDS)).idle()
    camera.frame(1.5)
    visitor.click("Exactly one").idle()
    camera.frame(1.2)
    for name, words in KEYWORDS.items():
        page.get_by_label(f"Keyword for {name}").click()
        for word in words.split():
            page.keyboard.type(f"{word} ")
            camera.frame(0.4)
        page.keyboard.press("Enter")
        visitor.see(f"{words} → {name}").idle()
        camera.frame(1.8)
    page.locator(".items .item").first.click()
    visitor.see("In all")
    camera.frame(3.5)
    camera.picture("studio")
    visitor.click("+ Add a rule").see("Save rule")
    camera.picture("form")
    visitor.click("Cancel").click("To label").click("Export").see("Download CSV")
    camera.frame(3)
    camera.picture("export")
    visitor.go("Norms")
    camera.picture("norms")


def screen_the_review(visitor, camera):
    members = set(SLEEP.documents.ids_of(SLEEP.labels[:, 0] > 0))
    read_on(visitor.open().click("Try screening").click("Start reading"), members, 60)
    visitor.idle()
    camera.picture("screening")


if __name__ == "__main__":
    with (
        TemporaryDirectory() as home,
        Server(home) as server,
        chromium() as browser,
        visiting(browser, server.url) as tab,
    ):
        camera = Camera(tab)
        follow_the_tutorial(tab, camera)
        camera.save_animation()
        print(tab.go("Studio").click("Export").download("Download CSV")[:400].decode())
        screen_the_review(tab, camera)
