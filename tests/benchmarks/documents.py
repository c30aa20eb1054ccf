"""Many PDFs, and long texts: python -m tests.benchmarks.documents [loading] [growth] [reader]

The texts are synthetic. Each measurement of `growth` has a process and a cache of its own. `loading` and `reader` need Chromium.
"""

import argparse
import os
import statistics
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from playwright.sync_api import expect

import workbench as wb
from tests.benchmarks.timing import gigabytes, timed
from tests.browser.driving import Server, chromium, visiting
from tests.documents import TOPICS, long_report, pdf, zipped
from workbench.storage.workspace import Workspace

SENTENCES_A_PAGE = 40.5
CLASSES = pd.DataFrame({"class": list(TOPICS)})
KEYWORDS = "\n".join(f'forall x: HasWord(x, "{word}") -> {topic}(x)' for topic in TOPICS for word in TOPICS[topic])


def archive(folder, count, pages):
    half = int(pages * SENTENCES_A_PAGE - 30) // 2
    topics = list(TOPICS)
    files = {f"{seed}.pdf": pdf(long_report(topics[seed % 3], seed, half, half)) for seed in range(count)}
    path = Path(folder, f"{count} of {pages}.zip")
    path.write_bytes(zipped(files))
    return path


def loading(folder):
    path = archive(folder, 1_000, 10)
    corpus, seconds = timed(lambda: wb.load(path))
    print(f"{corpus.readings[0]}; {sum(map(len, corpus.documents.texts)):,} characters; in Python {seconds:.1f} s")
    with Server(Path(folder, "loading")) as server, chromium() as browser, visiting(browser, server.url) as visitor:
        page = visitor.open("data").page
        shown = set()

        def upload():
            page.locator("input[type=file]").first.set_input_files(path)
            while not page.get_by_text("1,000 PDF").count():
                shown.update(page.get_by_text("Reading files:").all_inner_texts())
                page.wait_for_timeout(100)

        print(f"in the app {timed(upload)[1]:.1f} s, with {len(shown)} steps of progress on screen", flush=True)


def stages(path, home):
    """Seconds, and the peak of memory so far."""
    os.environ["WORKBENCH_HOME"] = str(home)
    corpus, seconds = timed(lambda: wb.load(path, taxonomy=CLASSES))
    found = {"loading": (seconds, gigabytes())}
    for features in ("words", "both"):
        _, seconds = timed(
            lambda own=features: wb.train(corpus, ["recommended", KEYWORDS], features=own, task="one", tune=False)
        )
        found[f"training on {features}"] = (seconds, gigabytes())
    return found


def growth(folder):
    measured = {}
    for size in ((30, 10), (300, 10), (30, 100)):
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            measured[size] = process.submit(stages, archive(folder, *size), Path(folder, str(size))).result()
        for stage, (seconds, memory) in measured[size].items():
            first_seconds, first_memory = measured[30, 10][stage]
            times = f"{seconds / first_seconds:.1f} and {memory / first_memory:.1f} times the first"
            print(f"{size[0]} PDFs of {size[1]} pages, {stage}: {seconds:.1f} s, {memory:.2f} GB: {times}", flush=True)


def reader(folder):
    home = Path(folder, "reader")
    corpus = wb.load(archive(folder, 30, 100), taxonomy=CLASSES)
    Workspace(home / "projects").create("Reports").set_corpus(corpus, KEYWORDS)
    with Server(home) as server, chromium() as browser, visiting(browser, server.url) as visitor:
        page = visitor.open("studio").idle().click("All").page
        passage = page.locator(".passages > button").first

        def open_document(number):
            page.locator(".item").nth(number).click()
            page.wait_for_selector(f'.reader[data-id="{corpus.documents.ids[number]}"]')

        def jump():
            passage.click()
            expect(page.locator('[data-passage="0"]').first).to_be_in_viewport()

        steps = {"the text": open_document, "its passages": lambda _: passage.wait_for(), "a jump": lambda _: jump()}
        seconds = {name: [] for name in steps}
        for number in range(1, 11):
            for name, step in steps.items():
                seconds[name].append(timed(lambda own=step, at=number: own(at))[1])
    for name, own in seconds.items():
        print(f"100 pages, {name}: median {statistics.median(own):.2f} s, slowest {max(own):.2f} s")


def main():
    parts = {"loading": loading, "growth": growth, "reader": reader}
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=list(parts))
    with TemporaryDirectory() as folder:
        for part in parser.parse_args().parts:
            parts[part](folder)


if __name__ == "__main__":
    main()
