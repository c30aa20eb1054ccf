"""Screening: python -m tests.benchmarks.reviews [norms | peer | stopping | shares | keys] [FOLDER...]

Each folder holds a further review, laid out as ours are. `peer` and `stopping` need `pip install asreview buscarpy`.
"""

import statistics
import sys
import time
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.stats import binomtest, gmean

import workbench as wb
from tests.benchmarks.few_labels import DATA
from tests.browser.driving import Server, chromium, visiting
from tests.training.test_stopping import biased_order, reading_of
from workbench.analysis.screening import Answer, Decision
from workbench.corpus.model import YES
from workbench.experiments.reading import replayed
from workbench.experiments.recall import read_for_recall
from workbench.features.space import space_of
from workbench.learning.settings import Settings
from workbench.rules.definitions import definitions_among
from workbench.rules.keywords import words_in
from workbench.rules.ruleset import RuleSet
from workbench.storage.workspace import Workspace
from workbench.training.prevalence import Census
from workbench.training.stopping import RecallTarget, first_stop

REVIEWS = sorted((DATA / "reviews").iterdir())
SEEDS = range(3)
FROM_A_KEY = """key => new Promise((resolve) => {
    const open = () => document.querySelector(".reader").dataset.id;
    const [was, started] = [open(), performance.now()];
    const since = () => (performance.now() - started) / 1000;
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, code: `Key${key.toUpperCase()}`, bubbles: true }));
    let shown;
    const look = () => {
        if (open() !== was) shown ??= since();
        shown && document.querySelector(".toolbar").textContent === "likeliest first" ? resolve([shown, since()]) : requestAnimationFrame(look);
    };
    requestAnimationFrame(look);
})"""


@cache
def review(folder):
    corpus = wb.load(folder / "documents.csv", folder / "taxonomy.csv")
    return corpus, (folder / "criteria.rules").read_text(), corpus.taxonomy.find("Include")


def boolean_search(folder):
    """The records that meet every criterion by its keywords come first. Each group is in a random order."""
    corpus, text, index = review(folder)
    rules = [named.rule for named in RuleSet.read(text).rules]
    (definition,) = definitions_among(rules, corpus).values()
    matches = np.zeros(corpus.labels.shape)
    for rule in rules[:-1]:
        criterion = corpus.taxonomy.find(rule.formula.body.operands[1].predicate.text)
        matches[:, criterion] = np.any([space_of(corpus).words.holding(word) for word in words_in(rule)], axis=0)
    found = definition.truth(definition.inputs(matches, corpus))
    orders = (np.argsort(-found - np.random.default_rng(seed).random(len(found)) / 2) for seed in range(100))
    return np.mean([read_for_recall(np.flatnonzero(corpus.labels[order, index] == YES) + 1) for order in orders])


def norms(folders):
    for folder in folders:
        corpus, text, _ = review(folder)
        summary = wb.experiment(corpus, text, study="reading", repeats=len(SEEDS)).summary
        print(
            f"{folder.name}, Boolean search: {boolean_search(folder):.0f}\n{summary.round(3).to_string()}", flush=True
        )


def asreview(folder, seed):
    """Its default model, from one relevant and one irrelevant record, in batches of ten."""
    from asreview.learner import ActiveLearningCycle
    from asreview.models.models import get_ai_config

    corpus, _, index = review(folder)
    cycle = ActiveLearningCycle.from_meta(get_ai_config("elas_u4")["value"])
    features = cycle.transform(pd.DataFrame({"title": "", "abstract": corpus.documents.texts}))
    answers = (corpus.labels[:, index] == YES).astype(int)
    rng = np.random.default_rng(seed)
    order = [rng.choice(np.flatnonzero(answers == answer)) for answer in (1, 0)]
    while answers[order].sum() < 0.95 * answers.sum():
        cycle.fit(features[order], answers[order])
        unread = np.setdiff1d(np.arange(len(answers)), order)
        order += unread[cycle.rank(features[unread])[:10]].tolist()
    return np.searchsorted(answers[order].cumsum(), 0.95 * answers.sum()) + 1


def ours(folder):
    corpus, text, index = review(folder)
    replay = replayed(corpus, RuleSet.read(text), Settings(), index, growth=0)
    theirs = np.mean([asreview(folder, seed) for seed in SEEDS])
    return read_for_recall(replay.found_without_labels), read_for_recall(replay.found_at), theirs


def peer(folders):
    """In batches of ten throughout."""
    table = pd.DataFrame(map(ours, folders), [own.name for own in folders], ["no labels", "ours", "ASReview"])
    table["ratio"] = table["ours"] / table["ASReview"]
    print(
        table.round(2),
        f"no labels in all: {table['no labels'].sum()}; geometric mean: {gmean(table['ratio']):.3f}",
        sep="\n",
    )


def real_orders(folder, seed):
    """On a draw of 80% of a review: as it learns, in its first order, and with its first criterion turned round."""
    whole, text, index = review(folder)
    corpus = whole.sample(min(int(0.8 * len(whole)), 1000), seed)
    rules = {"sound criteria": text, "one wrong criterion": text.replace("<-> ", "<-> not ")}
    orders = {}
    for kind, own in rules.items():
        replay = replayed(corpus, RuleSet.read(own), Settings(seed=seed), index, growth=0.3)
        orders[f"real, {kind}, learning"] = (replay.found_at, len(corpus))
        orders[f"real, {kind}, first order"] = (replay.found_without_labels, len(corpus))
    return orders.items()


def synthetic_orders(rng):
    size, members = rng.choice([300, 1000, 3000]), rng.choice([10, 20, 41, 100])
    for bias in (0.3, 1, 1.5, 3, 30):
        yield (
            f"synthetic, members {bias} times as likely",
            (reading_of(biased_order(rng, size, members, bias), size).found_at, size),
        )
    hidden = members // 10
    found_at = reading_of(biased_order(rng, size - hidden, members - hidden, 30), size).found_at
    yield "synthetic, a tenth of the members last of all", ((*found_at, *range(size - hidden + 1, size + 1)), size)


def stopping(folders):
    from buscarpy import calculate_h0

    rng = np.random.default_rng(0)
    real = [real_orders(folder, seed) for folder in folders for seed in range(8)]
    synthetic = [own for _ in range(200) for own in synthetic_orders(rng)]
    rows = []
    for kind, (found_at, size) in (*(own for orders in real for own in orders), *synthetic):
        stop = first_stop(found_at, size, RecallTarget())
        answers = np.isin(np.arange(1, min(stop.read, int(0.6 * size)) + 1), found_at)
        reading = reading_of(answers, size)
        gap = abs(reading.p_value(reading.too_many_missing(0.95)) - calculate_h0(answers.astype(int), size))
        rows.append((kind, stop.found >= 0.95 * len(found_at), stop.read / size, gap))
    table = pd.DataFrame(rows, columns=["kind", "met", "read", "gap"])
    summary = table.groupby("kind", sort=False).agg(
        readings=("met", "size"), met=("met", "mean"), read=("read", "mean")
    )
    print(summary.round(3), f"largest difference from buscarpy's p-value: {table['gap'].max():.1e}", sep="\n")


def shares(_):
    folder = DATA / "tasks" / "reuters"
    corpus = wb.load(folder / "documents.csv", folder / "taxonomy.csv")
    nobody = np.zeros(len(corpus), bool)
    run = wb.train(corpus.showing(nobody), ["recommended", folder / "words.rules"], task="any", tune=False)
    members = corpus.labels == YES
    truth = members.mean(axis=0)
    draws = []
    for seed in range(3000):
        audit = np.random.default_rng(seed).permutation(len(corpus)) < 200
        found = Census(corpus.showing(audit), run.final.with_evidence, audit, nobody).shares()
        alone = [binomtest(count, 200).proportion_ci(method="wilson") for count in members[audit].sum(axis=0)]
        holds = (found["low"] <= truth) & (truth <= found["high"])
        draws.append([holds, found["high"] - found["low"], [own.high - own.low for own in alone]])
    for count in (300, 3000):
        held, width, of_the_audit = np.mean(draws[:count], axis=0)
        columns = {
            "share": truth,
            "model's count": run.shares()["share"].to_numpy(),
            "held": held,
            "width": width / of_the_audit,
        }
        print(
            f"{count} draws",
            pd.DataFrame(columns, corpus.taxonomy.paths).round(3),
            np.mean(width / of_the_audit),
            sep="\n",
        )


def project_after_reading(home, decided):
    """`ace`, with so many records decided in their first order."""
    corpus, text, index = review(REVIEWS[0])
    unlabelled = corpus.showing(np.zeros(len(corpus), bool))
    project = Workspace(Path(home) / "projects").current()
    project.set_corpus(unlabelled, text)
    members = set(corpus.documents.ids_of(corpus.labels[:, index] == YES))
    order = wb.train(unlabelled, text, tune=False).queue("Include")["id"][:decided]
    decisions = {
        name: Decision(Answer.YES if name in members else Answer.NO, turn) for turn, name in enumerate(order, 1)
    }
    project.update(decisions={"Include": decisions})
    return project, members


def keys(_):
    """Each key comes up to 1.5 s after the last order was fresh, and so falls among the work that follows a fit."""
    for decided in (1, 1500):
        with TemporaryDirectory() as home, Server(home) as server, chromium() as browser:
            _, members = project_after_reading(home, decided)
            with visiting(browser, server.url) as visitor:
                reader = visitor.open("studio").idle().page.locator(".reader[data-id]")
                times = []
                for pause in np.random.default_rng(0).uniform(0, 1.5, 30):
                    key = "y" if reader.get_attribute("data-id") in members else "n"
                    times.append(visitor.page.evaluate(FROM_A_KEY, key))
                    time.sleep(pause)
        for name, own in zip(("next record", "fresh order"), zip(*times, strict=True), strict=True):
            print(f"{decided} decided, {name}: median {statistics.median(own):.3f} s, most {max(own):.3f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (norms, peer, stopping, shares, keys)}
    others = [Path(word) for word in sys.argv[1:] if word not in parts]
    for name in [word for word in sys.argv[1:] if word in parts] or parts:
        parts[name](others or REVIEWS)
