"""Many visitors on one server: python -m tests.benchmarks.classroom [lecture | uploads]

Memory is the resident size of the server and all its workers. Each run ends with a wait of two minutes or more.
"""

import random
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from tests.benchmarks.generated import abstracts
from tests.benchmarks.releases import NOW
from tests.browser.driving import Server, chromium, visiting
from tests.browser.simulated import simulating
from workbench.app.hosting import IDLE_SECONDS_SHARED

EDITORS = 20
WATCHERS = 40
SECONDS = 60
PAUSE = (5, 15)  # seconds between one visitor's actions
KEYWORDS = {
    "AI/Learning": ["bayesian", "reinforcement", "feature", "boosting"],
    "AI/Vision": ["segmentation", "tracking", "colour", "scene"],
    "Systems/Networking": ["multicast", "wireless", "packet", "traffic"],
    "Systems/Storage": ["prefetching", "replication", "backup"],
}


def megabytes(server):
    parent = psutil.Process(server.process.pid)
    total = 0
    for process in (parent, *parent.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 2**20


def report_memory(server, start):
    """Call it as the last visitor leaves."""
    at_the_end = megabytes(server)
    time.sleep(IDLE_SECONDS_SHARED + 30)
    print(f"memory: {start:.0f} MB at the start, {at_the_end:.0f} as they leave, {megabytes(server):.0f} afterwards")


def follow(visitor, view, is_done, deadline):
    """Asks for each new view, as the Studio's script does."""
    while not is_done(view) and time.monotonic() < deadline:
        view = visitor.studio("view", selection={}, after=view["stamp"]) or view
    return view


def edit(visitor, rng, end):
    """Returns the seconds to each keyword's result, and whether the last one's settled."""
    view = follow(visitor, visitor.studio("view", selection={}), lambda view: view["status"]["has_model"], end)
    keywords = [(path, word) for path, words in KEYWORDS.items() for word in words]
    seconds = []
    with ThreadPoolExecutor(8) as behind:  # views go on arriving while the visitor thinks
        for path, word in rng.sample(keywords, len(keywords)):
            pause = rng.uniform(*PAUSE)
            behind.submit(follow, visitor, view, lambda view: not view["status"]["doing"], time.monotonic() + pause)
            time.sleep(pause)

            def shows_it(view, word=word):
                return not view["status"]["outdated"] and f"{word} →" in NOW.last_change(view)

            started = time.monotonic()
            visitor.studio("act", action={"type": "AddKeywords", "path": path, "words": [word]})
            view = follow(visitor, visitor.studio("view", selection={}), shows_it, started + 60)
            seconds.append(time.monotonic() - started)
            if time.monotonic() > end:
                break
    view = follow(visitor, view, lambda view: view["status"]["settled"], time.monotonic() + 60)
    return seconds, shows_it(view) and view["status"]["settled"]


def slide(visitor, rng, end):
    """Returns the seconds until the page has been drawn again, for each move of the Norms page's slider."""
    seconds = []
    while time.monotonic() < end:
        time.sleep(rng.uniform(*PAUSE))
        slider = visitor.all("slider")[0]
        value = slider.min + slider.step * rng.randrange(int((slider.max - slider.min) / slider.step))
        started = time.monotonic()
        visitor.set("slider", slider.label, double_array_value={"data": [value]})
        seconds.append(time.monotonic() - started)
    return seconds


def spread(lists):
    seconds = [one for some in lists for one in some]
    return f"{len(seconds)}, median {statistics.median(seconds):.2f} s, 9 in 10 within {statistics.quantiles(seconds, n=10)[-1]:.2f} s"


def lecture():
    """On the synthetic sample. They arrive over 20 seconds, and each acts every 5 to 15 seconds for a minute."""

    def visit(number):
        rng = random.Random(number)
        time.sleep(rng.uniform(0, 20))
        page, behave = ("studio", edit) if number < EDITORS else ("norms", slide)
        with simulating(server.url) as visitor:
            return behave(visitor.open(page), rng, time.monotonic() + SECONDS)

    with TemporaryDirectory() as home, Server(home, "--shared") as server:
        start = megabytes(server)
        with ThreadPoolExecutor(EDITORS + WATCHERS) as threads:
            results = list(threads.map(visit, range(EDITORS + WATCHERS)))
        edits, answered = zip(*results[:EDITORS], strict=True)
        print(f"edits: {spread(edits)}; {sum(answered)} of {EDITORS} last edits got their result")
        print(f"slider moves: {spread(results[EDITORS:])}", flush=True)
        report_memory(server, start)


def uploads():
    """Four visitors each upload 54 MB of generated abstracts of their own, use them, and leave."""
    with TemporaryDirectory() as home, Server(home, "--shared") as server, chromium() as browser:
        start = megabytes(server)
        documents = abstracts(48_500)
        file = Path(home, "documents.csv")
        for number in range(4):
            documents.assign(id=documents["id"] + number).to_csv(file, index=False)
            with visiting(browser, server.url) as visitor:
                visitor.open("data").page.locator("input[type=file]").first.set_input_files(file)
                started = time.monotonic()
                visitor.see("Check what was read").click("Use this corpus").see("Earlier data")
                print(f"{file.stat().st_size / 1e6:.0f} MB in use after {time.monotonic() - started:.0f} s", flush=True)
        report_memory(server, start)


if __name__ == "__main__":
    for benchmark in (lecture, uploads):
        if benchmark.__name__ in sys.argv[1:] or not sys.argv[1:]:
            benchmark()
