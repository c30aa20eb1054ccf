"""The Studio's live loop, its map, and its queue: python -m tests.benchmarks.studio [latency | many_classes | relations | large | queue]"""

import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

import workbench as wb
from tests.benchmarks.few_labels import DATA
from tests.benchmarks.generated import abstracts
from tests.browser.driving import Server, chromium, visiting
from workbench.analysis.labelling import worth_labelling
from workbench.corpus.task import Task
from workbench.features.space import space_of
from workbench.learning.settings import Settings
from workbench.logic.rulebook import Rulebook
from workbench.resources import SAMPLE_DATA
from workbench.rules.presets import recommended
from workbench.rules.ruleset import RuleSet
from workbench.steps import finish
from workbench.storage.workspace import Workspace
from workbench.training.candidates import default_candidate
from workbench.training.embedding import prepared
from workbench.training.fitting import fit
from workbench.training.metrics import micro_f1
from workbench.training.setup import problem_of, reposed

WORDS = ("networks", "decision", "trees", "markov", "probabilistic")
QUICK_WORDS = [
    f"{stem}*"
    for stem in ["boost", "cluster", "induct", "bayes", "classif", "kernel", "regress", "neur", "genetic", "reinforc"]
]
FROM_ENTER_TO_LIST = """word => new Promise((resolve) => {
    const box = document.querySelector('[aria-label="Keyword for Machine Learning"], [aria-label="Keyword for card arrival"]');
    box.value = word;
    const started = performance.now();
    box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
    const look = () => document.querySelector(".change .about")?.textContent.includes(`${word} →`)
        ? requestAnimationFrame(() => resolve((performance.now() - started) / 1000)) : setTimeout(look, 10);
    look();
})"""
FROM_SAVING_TO_LINKS = """text => new Promise((resolve) => {
    const box = document.querySelector('[aria-label="Rules as text"]');
    box.value = text;
    box.dispatchEvent(new Event("input", { bubbles: true }));
    const started = performance.now();
    box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true, bubbles: true }));
    let wasOutdated = false;
    let first;
    const look = () => {
        const list = document.querySelector('[aria-label="Tuples"]');
        const isOutdated = list.classList.contains("outdated");
        wasOutdated ||= isOutdated;
        const changed = Number(list.querySelector(".change")?.textContent.match(/([\\d,]+) changed/)?.[1].replace(",", "") ?? 0);
        const isListed = wasOutdated && !isOutdated && list.querySelectorAll(".item").length === Math.min(changed, 100);
        const now = [(performance.now() - started) / 1000, changed];
        if (isListed) first ??= now;
        isListed && !document.querySelector(".studio[data-phase=preview]") ? resolve([...first, ...now]) : setTimeout(look, 5);
    };
    look();
})"""


def cpu_seconds(server):
    """Of the server and its workers."""
    parent = psutil.Process(server.process.pid)
    return sum(sum(process.cpu_times()[:2]) for process in (parent, *parent.children()))


def with_many_rules(corpus, text, count):
    """Common words pointed at the leaves in turn, up to that many rules."""
    leaves = [corpus.taxonomy.short_names[index] for index in corpus.taxonomy.members("leaves")]
    commonest = space_of(corpus).words.commonest
    words = [word for word in commonest if word not in WORDS][: count - len(RuleSet.read(text).rules)]
    return text + "".join(
        f'\nforall x: HasWord(x, "{word}") -> {leaves[at % len(leaves)]}(x)' for at, word in enumerate(words)
    )


def quick_edits(visitor):
    """Ten keywords, a tenth of a second apart. Returns the seconds from the last one to its result."""
    box = visitor.settle().page.get_by_label("Keyword for Machine Learning")
    for word in QUICK_WORDS[:-1]:
        box.fill(word)
        box.press("Enter")
        visitor.page.wait_for_timeout(100)
    seconds = visitor.page.evaluate(FROM_ENTER_TO_LIST, QUICK_WORDS[-1])
    assert (
        visitor.settle().page.locator(".change .about").inner_text().endswith(f"{QUICK_WORDS[-1]} → Machine Learning")
    )
    return seconds


def latency():
    """With no labels and the word rules. Each keyword is typed once the last has settled, while effects still fill in."""
    whole = wb.load("cora10")
    whole = whole.showing(np.zeros(len(whole), bool))
    sample = whole.sample(1000)
    text = f"{recommended(whole, Task.ONE)}\n{(SAMPLE_DATA / 'cora10-words.rules').read_text()}"
    cases = {
        "1,000 documents": (sample, text),
        "all of cora10": (whole, text),
        "1,000 documents, 500 rules": (sample, with_many_rules(sample, text, 500)),
    }
    with TemporaryDirectory() as home, Server(home) as server, chromium() as browser:
        project = Workspace(Path(home) / "projects").current()
        for name, (corpus, rules) in cases.items():
            project.set_corpus(corpus, rules, labelled=None)
            with visiting(browser, server.url) as visitor:
                visitor.open("studio")
                seconds = []
                cpu = []
                for word in WORDS:
                    visitor.settle().page.wait_for_timeout(1000)
                    before = cpu_seconds(server)
                    seconds.append(visitor.page.evaluate(FROM_ENTER_TO_LIST, word))
                    cpu.append(cpu_seconds(server) - before)
                burst = quick_edits(visitor)
            print(
                f"{name}: Enter to list, median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s; "
                f"CPU of server and workers, median {statistics.median(cpu):.2f} s; "
                f"the last of ten quick edits, {burst:.2f} s",
                flush=True,
            )


def many_classes():
    """`banking77` from its names, with no labels."""
    settings = Settings(features="both")
    corpus = wb.load(DATA / "tasks/banking77")
    corpus = finish(prepared(corpus.showing(np.zeros(len(corpus), bool)), settings))
    with TemporaryDirectory() as home, Server(home) as server, chromium() as browser:
        project = Workspace(Path(home) / "projects").current()
        project.set_corpus(corpus, recommended(corpus, Task.ONE))
        project.update(settings=settings)
        with visiting(browser, server.url) as visitor:
            visitor.open("studio")
            seconds = []
            for word in ("arrived", "waiting", "mail", "tracking", "delivered"):
                visitor.settle().page.wait_for_timeout(1000)
                seconds.append(visitor.page.evaluate(FROM_ENTER_TO_LIST, word))
    print(f"banking77: Enter to list, median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s")


def relations():
    """Each rule of `uw-cse.rules` is added in turn: on all five areas with the labels of four, and on one with none."""
    folder = DATA / "relational/uw-cse"
    own = [folder / "ai/predicates", folder / "ai/facts"]
    others = [area / name for area in sorted(folder.glob("*/")) if area.name != "ai" for name in ("facts", "queries")]
    declaration, *rules = (entry.source for entry in Rulebook.read((SAMPLE_DATA / "uw-cse.rules").read_text()).entries)
    with TemporaryDirectory() as home, Server(home) as server, chromium() as browser:
        project = Workspace(Path(home) / "projects").current()
        for name, files in (("five areas", own + others), ("one area", own)):
            project.set_corpus(wb.load(*files), declaration, labelled=None)
            with visiting(browser, server.url) as visitor:
                visitor.open("studio").click("Text")
                texts = ["\n\n".join([declaration, *rules[: count + 1]]) for count in range(len(rules))]
                found = [visitor.idle().page.evaluate(FROM_SAVING_TO_LINKS, text) for text in texts]
            for stage, (seconds, changed) in (
                ("preview", np.transpose(found)[:2]),
                ("settled", np.transpose(found)[2:]),
            ):
                print(
                    f"UW-CSE, {name}, {stage}: median {np.median(seconds):.2f} s, slowest {max(seconds):.2f} s; changed {changed}"
                )


def large():
    """20,000 generated abstracts without links. The similarity graph is found on the first visit, and kept for the rest."""

    def seconds(action):
        started = time.perf_counter()
        action()
        return time.perf_counter() - started

    def open_studio():
        page.get_by_test_id("stSidebarNav").get_by_role("link", name="Studio").click()
        page.locator(".studio .rule").first.wait_for()

    def open_map():
        page.get_by_role("button", name="Map").click()
        visitor.plot("graph").wait_for()

    with TemporaryDirectory() as home, chromium() as browser:
        Workspace(Path(home) / "projects").current().set_corpus(wb.load(documents=abstracts(20_000)), labelled=0.01)
        for visit in ("first visit", "after a restart"):
            with Server(home) as server, visiting(browser, server.url) as visitor:
                page = visitor.open().page
                rules = seconds(open_studio)
                result = rules + seconds(page.locator(".studio:is([data-phase=settled], [data-phase=idle])").wait_for)
                visitor.idle()
                print(f"{visit}: rules on show {rules:.1f} s, result {result:.1f} s, map {seconds(open_map):.1f} s")


def queue():
    """12 random labels and then four rounds of six from the queue, against 36 random ones that begin with the same 12."""
    whole = wb.load("cora10")
    scores = []
    for seed in range(10):
        corpus = whole.sample(1000, seed)
        order = np.random.default_rng(seed).permutation(len(corpus))
        start = corpus.showing(np.isin(np.arange(len(corpus)), order[:12]))
        first = problem_of(start, RuleSet.read(recommended(start)).rules)

        def model(rows, corpus=corpus, first=first):
            problem = finish(reposed(first, corpus.showing(np.isin(np.arange(len(corpus)), rows)), first.rules))
            return finish(fit(problem, default_candidate(problem, Settings())))

        asked = order[:12].tolist()
        for _ in range(4):
            asked += worth_labelling(model(asked), ~np.isin(np.arange(len(corpus)), asked), most=6)
        unseen = np.setdiff1d(order[36:], asked)
        scores.append(
            [micro_f1(model(rows).outcome.predicted[unseen], corpus.labels[unseen]) for rows in (asked, order[:36])]
        )
    suggested, random = np.transpose(scores)
    print(
        f"suggested {suggested.mean():.3f}, random {random.mean():.3f}; ahead on {(suggested > random).sum()} of 10 seeds"
    )


if __name__ == "__main__":
    for benchmark in (latency, many_classes, relations, large, queue):
        if benchmark.__name__ in sys.argv[1:] or not sys.argv[1:]:
            benchmark()
