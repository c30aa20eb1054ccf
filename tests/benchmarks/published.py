"""The published site's size, and the seconds until a page has drawn its figure, from disk in a new browser."""

import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tests.browser.driving import chromium
from workbench.publishing.site import build_site
from workbench.publishing.writing import write_site
from workbench.steps import finish


def seconds_to_a_figure(path, earlier_pages):
    with chromium() as browser:
        page = browser.new_context(offline=True).new_page()
        for number in range(earlier_pages):
            page.goto(path.with_name(f"lesson-slopes-{number + 1}.html").as_uri())
            page.wait_for_selector(".plot[data-drawn]")
        start = time.perf_counter()
        page.goto(path.as_uri(), wait_until="commit")
        page.wait_for_function("document.querySelector('.plot[data-drawn], .word-figure')")
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        return time.perf_counter() - start


def main():
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        start = time.perf_counter()
        write_site(finish(build_site()), folder)
        size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
        print(f"{size / 1e6:.1f} MB, published in {time.perf_counter() - start:.0f} s")
        for name in ("lesson-surfaces-1.html", "lesson-surfaces-2.html", "norms.html"):
            first, later = (median(seconds_to_a_figure(folder / name, own) for _ in range(5)) for own in (0, 3))
            print(f"{name}: {first:.2f} s as the first page, {later:.2f} s as the fourth")


if __name__ == "__main__":
    main()
