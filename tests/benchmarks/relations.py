"""The figures of docs/relations.md: python -m tests.benchmarks.relations [countries] [uw-cse] [authors] [scaling]

Average precision is scikit-learn's, on labels that the product is never given. Times are CPU seconds.
"""

import os
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score

import workbench as wb
from workbench.corpus.splits import TEST, TRAIN, Split
from workbench.learning.settings import Settings
from workbench.resources import SAMPLE_DATA
from workbench.steps import finish
from workbench.training.trainer import train

DATA = Path(os.environ.get("WORKBENCH_DATA", "."), "relational")
AREAS = ("ai", "graphics", "language", "systems", "theory")
REGIONS = ("africa", "americas", "asia", "europe", "oceania")
BY_AUTHOR = """authors: for C in classes: forall x, y, a: wrote(a, x) and wrote(a, y) and x != y -> (C(x) <-> C(y))
    with forall=mean-square, weight=0.5, stage=1"""


def scores_of(files, rules, predicate):
    """Each candidate's score by its ids, and the time to read and train."""
    started = time.process_time()
    table = wb.train(wb.load(*files), rules).relations[predicate]
    seconds = time.process_time() - started
    return {(a, b): score for a, b, score, _ in table.itertuples(index=False)}, seconds


def countries(part="test", rules="countries.rules"):
    for task in ("S1", "S2", "S3"):
        folder = DATA / "countries" / task
        scores, seconds = scores_of([folder / "train.txt"], rules, "locatedin")
        true = {tuple(line.split("\t")[::2]) for line in (folder / f"{part}.txt").read_text().splitlines()}
        pairs = [(country, region) for country in sorted({country for country, _ in true}) for region in REGIONS]
        precision = average_precision_score([pair in true for pair in pairs], [scores.get(pair, 0) for pair in pairs])
        print(f"Countries {task}: {precision:.3f} in {seconds:.1f} s")


def uw_cse(areas=AREAS, rules=None):
    """Every pair in the held-out area's queries is scored, and one that is no candidate has the score 0."""
    rules = rules or (SAMPLE_DATA / "uw-cse.rules").read_text()
    declaration = next(line for line in rules.splitlines() if line.startswith("learn"))
    folder = DATA / "uw-cse"
    settings = {"labels and rules": (True, rules), "rules alone": (False, rules), "labels alone": (True, declaration)}
    for title, (with_labels, text) in settings.items():
        precisions = []
        times = []
        for area in areas:
            files = [folder / area / "predicates", folder / area / "facts"]
            if with_labels:
                files += [folder / other / name for other in areas if other != area for name in ("facts", "queries")]
            scores, seconds = scores_of(files, text, "advisedBy")
            lines = (folder / area / "queries").read_text().split()
            pairs = [tuple(line.partition("(")[2].rstrip(")").split(",")) for line in lines]
            answers = [not line.startswith("!") for line in lines]
            precisions.append(average_precision_score(answers, [scores.get(pair, 0) for pair in pairs]))
            times.append(seconds)
        print(f"UW-CSE, {title}: {np.mean(precisions):.3f} {np.round(precisions, 3)}, at most {max(times):.1f} s")


def authors(seeds=range(20)):
    whole = wb.load("cora10")
    scores = []
    for seed in seeds:
        corpus = whole.sample(1000, seed)
        roles = np.full(len(corpus), TEST, np.int8)
        roles[np.random.default_rng([seed, 2]).permutation(len(corpus))[:100]] = TRAIN
        settings = Settings(tune=False, seed=seed)
        both = (["recommended"], ["recommended", BY_AUTHOR])
        scores.append([finish(train(corpus, Split(roles), rules, settings, False)).scores.micro_f1 for rules in both])
    without, with_authors = np.transpose(scores)
    gains = with_authors - without
    error = gains.std(ddof=1) / len(gains) ** 0.5
    print(f"cora10: {without.mean():.3f}, with authors {with_authors.mean():.3f}: {gains.mean():+.4f} ± {error:.4f}")


def _friends_of_friends(people, file):
    """A synthetic ring in which each person knows four others, and likes some of those that they know."""
    random = np.random.default_rng(0)
    lines = []
    for person in range(people):
        for other in (person + np.array([1, 2, 3, 5])) % people:
            lines.append(f"knows(p{person}, p{other})")
            lines.append(f"{random.choice(['', '!', '% '])}likes(p{person}, p{other})")
    file.write_text("\n".join(lines))


def scaling():
    rules = """learn likes(a, b) where knows(a, b) or exists c: knows(a, c) and knows(c, b)
forall a, b, c: likes(a, b) and likes(b, c) -> likes(a, c) with forall=mean-square"""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "ring.facts")
        _friends_of_friends(20, file)
        scores_of([file], rules, "likes")  # so that no size pays for the imports
        for people in (200, 2_000):
            _friends_of_friends(people, file)
            scores, seconds = scores_of([file], rules, "likes")
            tracemalloc.start()
            scores_of([file], rules, "likes")
            _, peak = tracemalloc.get_traced_memory()
            tracemalloc.stop()
            print(f"{people:,} people, {len(scores):,} candidates: {seconds:.2f} s, {peak / 1e6:.0f} MB")
        started = time.process_time()
        corpus = wb.load(file)
        loaded = time.process_time()
        try:
            wb.train(corpus, "learn likes(a, b)")
        except wb.WorkbenchError as error:
            print(f"{error.message} ({time.process_time() - loaded:.2f} s, after {loaded - started:.2f} s of reading)")


if __name__ == "__main__":
    every = {"countries": countries, "uw-cse": uw_cse, "authors": authors, "scaling": scaling}
    for name in sys.argv[1:] or every:
        every[name]()
