"""The published site's size, and the seconds until each page has drawn its figure, from disk in a new browser."""

import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tests.browser.driving import chromium
from workbench.publishing.site import build_site
from workbench.publishing.writing import write_site
from workbench.steps import finish


def seconds_to_a_figure(path):
    with chromium() as browser:
        page = browser.new_context(offline=True).new_page()
        start = time.perf_counter()
        page.goto(path.as_uri(), wait_until="commit")
        page.locator(".plot[data-drawn]:visible, .word-figure:visible").first.wait_for()
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        return time.perf_counter() - start


def main():
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        start = time.perf_counter()
        write_site(finish(build_site()), folder)
        size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
        print(f"{size / 1e6:.1f} MB, published in {time.perf_counter() - start:.0f} s")
        seconds = {path.name: seconds_to_a_figure(path) for path in folder.glob("*.html") if path.stem != "index"}
    print(
        f"first step {seconds['lesson-surfaces-1.html']:.2f} s, median {median(seconds.values()):.2f} s; the slowest:"
    )
    for name in sorted(seconds, key=seconds.get)[-4:]:
        print(f"  {name} {seconds[name]:.2f} s")


if __name__ == "__main__":
    main()
