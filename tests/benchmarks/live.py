"""The Studio at scale, in turn with the last release: python -m tests.benchmarks.live [--now-only] [BENCHMARK ...]

The benchmarks are large, many_rules, crowd and neighbour. They need WORKBENCH_DATA and an idle machine.
"""

import json
import statistics
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Barrier

import workbench as wb
from tests.benchmarks.few_labels import DATA
from tests.benchmarks.generated import abstracts
from tests.benchmarks.releases import NOW, released
from tests.benchmarks.timing import timed
from tests.browser.driving import chromium, visiting
from tests.browser.simulated import simulating
from workbench.features.space import space_of

VISITORS = 100
LABEL_EVERY = 1.5  # seconds
LONGEST_WAIT = 120

# Both releases have these names. It prints the name of the project's folder.
NEW_PROJECT = """
import sys
from pathlib import Path
import numpy as np
import workbench as wb
from workbench.rules.presets import recommended
from workbench.storage.workspace import Workspace
workspace, source, rules = sys.argv[1:]
corpus = wb.load(source)
project = Workspace(Path(workspace)).current()
text = f"{recommended(corpus)}\\n{Path(rules).read_text()}"
project.set_corpus(corpus.showing(np.zeros(len(corpus), bool)), text, labelled=None)
print(project.folder.name, end="")
"""
EXPORTED_SAMPLE = """
from pathlib import Path
from workbench.storage.workspace import Workspace, export_project
Path("template.zip").write_bytes(export_project(Workspace(Path("lecturer")).current()))
"""
SLOW_RULE = "for C in leaves: forall x, y: C(x) and C(y) -> Similar(x, y) or not C(y) with norm=hamacher"
FROM_ENTER = """([caption, words]) => new Promise((resolve) => {
    const box = document.querySelector(`[aria-label="Keyword for ${caption}"]`);
    box.value = words.join(", ");
    const started = performance.now();
    box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
    const seconds = {};
    const look = () => {
        const now = (performance.now() - started) / 1000;
        const chip = document.querySelector(`[aria-label="Delete ${words.at(-1)}"]`)?.closest(".chip");
        if (chip) seconds.saved ??= now;
        if (/\\d/.test(chip?.querySelector(".count").textContent)) seconds.matches ??= now;
        if (document.querySelector(".change .about")?.textContent.includes(`${words.at(-1)} →`)) seconds.changed ??= now;
        if (!seconds.changed) return;
        changes.disconnect();
        resolve(seconds);
    };
    const changes = new MutationObserver(look);
    changes.observe(document.querySelector(".studio"), { subtree: true, childList: true, characterData: true });
})"""
RECORD_RESULTS = """() => {
    window.results = [];
    setInterval(() => results.push([Date.now() / 1000, document.querySelector(".change .about")?.textContent ?? ""]), 50);
}"""


def post(server, request, timeout=LONGEST_WAIT, **body):
    asking = urllib.request.Request(f"{server.url}/workbench/studio/{request}", json.dumps(body).encode())
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(asking, timeout=timeout) as response:
        return response.read()


def large_project(release, home, workspace):
    """50,000 synthetic abstracts with no labels, under the keywords of arxiv9."""
    abstracts(50_000).to_csv(Path(home, "documents.csv"), index=False)
    return release.python(NEW_PROJECT, home, workspace, "documents.csv", DATA / "arxiv9/words.rules")


def range_of(seconds):
    return f"median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s"


def oldest_result(labelled_at, results):
    """The longest that a label went without a result on screen. `labelled_at` has the times, by the edits' words."""
    edits = list(labelled_at)
    ages = []
    for now, about in results:
        shown = next((place for place, edit in enumerate(edits) if about.endswith(edit)), -1)
        ages += [now - labelled_at[edit] for edit in edits[shown + 1 : shown + 2]]
    return max(ages)


def large(release):
    """Keywords come at different stages of the work on the last one. Then twenty labels follow each other briskly."""
    with TemporaryDirectory() as home, chromium() as browser:
        project = large_project(release, home, "projects")
        with release.server(home) as server, visiting(browser, server.url) as visitor:
            page = visitor.open("studio").page
            found = []
            for pause, word in enumerate(("nebula", "orbit", "planet", "cosmic", "dust", "redshift", "comet")):
                visitor.settle().page.wait_for_timeout(1_000 * pause)
                found.append(page.evaluate(FROM_ENTER, ["Astro", [word]]))
            for stage in ("matches", "changed"):
                print(f"{release.name}: {stage}, {range_of([own[stage] for own in found])}")

            visitor.settle().page.evaluate(RECORD_RESULTS)
            labelled_at = {}
            for row in range(20):
                began = time.time()
                labelled_at[f"Labelled document {row}"] = began
                post(server, "act", project=project, **release.action("set_labels", labels={str(row): ["Astro"]}))
                time.sleep(max(began + LABEL_EVERY - time.time(), 0))
            age = oldest_result(labelled_at, page.evaluate("results"))
            print(f"{release.name}: under brisk labels, the result is at most {age:.1f} s old")


def common_words(count):
    words = space_of(wb.load(DATA / "arxiv9")).words.commonest
    return [word for word in words[100:] if word.isascii() and word.isalpha()][:count]


def many_rules(release):
    """On arxiv9. The views are all that the page gets, from its second until ten seconds after one more keyword's result.

    Their sizes are before compression.
    """
    words = common_words(4_901)
    paths = wb.load(DATA / "arxiv9").taxonomy.paths
    with TemporaryDirectory() as home, chromium() as browser:
        release.python(NEW_PROJECT, home, "projects", DATA / "arxiv9", DATA / "arxiv9/words.rules")
        with release.server(home) as server, visiting(browser, server.url) as visitor:
            box = visitor.open("studio").page.get_by_label("Keyword for Astro")
            box.fill(", ".join(words[:2_000]))
            started = time.perf_counter()
            with visitor.page.expect_response(lambda response: response.url.endswith("/act") and response.ok):
                box.press("Enter")
            print(f"{release.name}: 2,000 keywords saved in {time.perf_counter() - started:.2f} s")

        rules = [f'forall x: HasWord(x, "{word}") -> {paths[at % len(paths)]}(x)' for at, word in enumerate(words[1:])]
        Path(home, "many.rules").write_text("\n".join(rules))
        release.python(NEW_PROJECT, home, "projects", DATA / "arxiv9", "many.rules")
        with release.server(home) as server, visiting(browser, server.url) as visitor:
            views = []
            visitor.page.on("requestfinished", lambda request: request.url.endswith("/view") and views.append(request))
            seconds = visitor.open("studio").page.evaluate(FROM_ENTER, ["Astro", words[:1]])
            visitor.settle().page.wait_for_timeout(10_000)
            first, *later = (len(request.response().body()) / 1e3 for request in views)
            print(
                f"{release.name}: 4,900 rules, first view {first:.0f} KB, largest of {len(later)} later {max(later):.0f} KB"
            )
            print(f"{release.name}: one more keyword, {seconds}")


def result_of(visitor):
    """Asks for each new view, as the Studio's script does, until one shows a result for what is saved."""
    deadline = time.monotonic() + LONGEST_WAIT
    view = visitor.studio("view", selection={})
    while view["status"]["outdated"]:
        assert time.monotonic() < deadline, view["status"]
        view = visitor.studio("view", selection={}, after=view["stamp"]) or view
    return view


def keyword_seconds(release, visitor, word):
    def edit():
        visitor.studio("act", **release.action("add_keywords", path="AI/Learning", words=[word]))
        return result_of(visitor)

    view, seconds = timed(edit)
    if f"{word} →" not in release.last_change(view):
        print(f"{release.name}: a result came without the documents that its edit changed")
    return seconds


def sample_words():
    return [word for word in space_of(wb.load("papers")).words.commonest[20:] if word.isalpha()]


def crowd(release):
    """On the synthetic sample. All open it, and then all edit at once: first with one keyword, and then each with another."""
    together = Barrier(VISITORS, timeout=3 * LONGEST_WAIT)
    shared, *own = sample_words()

    def visit(number):
        with simulating(server.url) as visitor:
            together.wait()
            seconds = [timed(lambda: result_of(visitor.open("studio")))[1]]
            for word in (shared, own[number]):
                together.wait()
                time.sleep(5)
                seconds.append(keyword_seconds(release, visitor, word))
            return seconds

    with TemporaryDirectory() as home:
        release.python(EXPORTED_SAMPLE, home)
        with release.server(home, "--shared", "--template", "template.zip") as server:
            with simulating(server.url) as lecturer:
                lecturer.open("")
            time.sleep(10)  # for the workers to start
            with ThreadPoolExecutor(VISITORS) as threads:
                stages = zip(*threads.map(visit, range(VISITORS)), strict=True)
    for name, seconds in zip(("opening", "the same keyword", "different keywords"), stages, strict=True):
        print(f"{release.name}: {name}, {range_of(seconds)}")


def neighbour(release):
    """Four visitors edit the sample in turn, while a fifth does nothing, or something heavy."""
    words = iter(sample_words())

    def edits(name, count):
        seconds = []
        for turn in range(count):
            seconds.append(keyword_seconds(release, visitors[turn % len(visitors)], next(words)))
            time.sleep(0.5)
        print(f"{release.name}: beside {name}, {range_of(seconds)}")

    with TemporaryDirectory() as home, release.server(home, "--shared") as server, ExitStack() as stack:
        heavy = stack.enter_context(simulating(server.url)).open("")
        (workspace,) = Path(home, "visitors").iterdir()
        visitors = [stack.enter_context(simulating(server.url)).open("studio") for _ in range(4)]
        text = result_of(heavy.open("studio"))["text"]
        for visitor in visitors:
            result_of(visitor)
        edits("nothing", 12)
        heavy.studio("act", **release.action("save_text", text=f"{text}\n{SLOW_RULE}", seen=text))
        edits("a slow rule", 8)
        heavy.studio("act", **release.action("stop"))
        edits("its Stop", 4)
        large_project(release, home, workspace)
        for visitor in visitors:
            keyword_seconds(release, visitor, next(words))
        with ThreadPoolExecutor(1) as behind:
            behind.submit(heavy.studio, "view", selection={})
            edits("50,000 abstracts", 20)
        heavy.studio("act", **release.action("stop"))
        edits("their Stop", 4)


if __name__ == "__main__":
    asked = [benchmark for benchmark in (large, many_rules, crowd, neighbour) if benchmark.__name__ in sys.argv]
    with released() as earlier:
        for benchmark in asked or (large, many_rules, crowd, neighbour):
            for side in (NOW,) if "--now-only" in sys.argv else (earlier, NOW):
                benchmark(side)
