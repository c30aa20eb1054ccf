"""Kinds of labelling task, beside simple baselines: python -m tests.benchmarks.tasks [table] [labels] [left-out] [intervals]

Needs WORKBENCH_DATA, and downloads the encoder of meaning. There is no search, as in the Studio. Labels are drawn at
random, and the true micro-F1 is taken on the other documents. The baseline shown is whichever has the best mean on those
same documents. With --corpus FOLDER:TASK, `labels` runs on other corpora, with their words.rules if they have them.
"""

import argparse
import os
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import workbench as wb
from tests.benchmarks.task_baselines import Baselines
from workbench.corpus.splits import draw_split
from workbench.corpus.task import Task
from workbench.learning.settings import Settings
from workbench.rules.presets import rule_set_of
from workbench.rules.ruleset import RuleSet
from workbench.steps import finish
from workbench.training.class_scores import class_scores
from workbench.training.estimates import f1_interval
from workbench.training.metrics import micro_f1
from workbench.training.result import cross_validated, fitted
from workbench.training.setup import set_up
from workbench.weak_supervision import constants

DATA = Path(os.environ.get("WORKBENCH_DATA", ".")) / "tasks"
DRAWS = 5
INTERVAL_DRAWS = 40
OTHER_VALUES = {
    "VOTE": (0.25, 0.5),
    "VOTES_PER_CLASS": (20, 60),
    "BROAD": (0.3, 1),
    "PRIOR": (1, 4),
    "SHARPNESS": (3, 8),
    "ANCHOR": (0.3, 0.9),
    "SAFE_AGREEMENT": (0.62, 0.82),
    "AGREEMENT_SPREAD": (0.02, 0.15),
    "SHARE_STRICTNESS": (0.05, 0.5),
    "ROUNDS": (1, 4),
}


@dataclass(frozen=True)
class Row:
    folder: Path
    task: Task
    given: str  # names, keywords, both or nothing
    labels: int = 0
    asked: float | None = None

    @property
    def seeds(self):
        return range(DRAWS if self.labels else 1)

    def __str__(self):
        return f"{self.folder.name:18} {self.task:11} {self.given:8} {self.labels:3}"


TABLE = [
    Row(DATA / "agnews", Task.ONE, "names", asked=0.84),
    Row(DATA / "bbc", Task.ONE, "names", asked=0.94),
    Row(DATA / "banking77", Task.ONE, "names", asked=0.69),
    Row(DATA / "banking77", Task.ONE, "names", 154, asked=0.76),
    Row(DATA / "tweet-emotion", Task.ONE, "names", asked=0.60),
    Row(DATA / "trec", Task.ONE, "keywords", asked=0.59),
    Row(DATA / "clinc-open", Task.ONE_OR_NONE, "names", asked=0.80),
    Row(DATA / "nlupp-banking", Task.ANY, "names", asked=0.56),
    Row(DATA / "nlupp-banking", Task.ANY, "names", 96, asked=0.65),
    Row(DATA / "reuters", Task.ANY, "keywords", asked=0.76),
    Row(DATA / "gnad", Task.ONE, "keywords", asked=0.67),
]


@cache
def loaded(folder, task):
    rules = folder / "words.rules"
    return Baselines(wb.load(folder), task, RuleSet.read(rules.read_text() if rules.exists() else ""))


def drawn(row, seed):
    size = len(loaded(row.folder, row.task).corpus)
    return np.isin(np.arange(size), np.random.default_rng([seed, 1]).permutation(size)[: row.labels])


def result(row, seed):
    inputs = loaded(row.folder, row.task)
    settings = Settings(features="both" if row.given in ("names", "both") else "words", task=row.task, tune=False)
    view = replace(inputs.corpus.showing(drawn(row, seed)), representation=settings.representation)
    keywords = inputs.rule_set if row.given in ("keywords", "both") else ""
    rule_set = rule_set_of(["recommended", keywords], view, row.task)
    return finish(fitted(finish(set_up(view, draw_split(view, None, 0), rule_set, settings))))


def true_f1(row, seed, predicted):
    hidden = ~drawn(row, seed)
    return micro_f1(predicted[hidden], loaded(row.folder, row.task).corpus.labels[hidden])


def ours(row, seeds):
    return np.mean([true_f1(row, seed, result(row, seed).final.predicted) for seed in seeds])


def compared(row):
    predictions = getattr(loaded(row.folder, row.task), f"from_{row.given}")
    simple = pd.DataFrame(
        {name: true_f1(row, seed, own) for name, own in predictions(drawn(row, seed)).items()} for seed in row.seeds
    ).mean()
    f1 = ours(row, row.seeds)
    asked = f", asked {row.asked:.2f}{'' if f1 >= row.asked else ' MISSED'}" if row.asked else ""
    behind = " BEHIND" if f1 < simple.max() - 0.02 else ""
    return f"{row}  ours {f1:.3f}{asked}, simple {simple.max():.3f} ({simple.idxmax()}){behind}"


def in_parallel(function, items):
    return Parallel(-1, return_as="generator")(delayed(function)(*item) for item in items)


def compare(rows):
    for line in in_parallel(compared, zip(rows)):
        print(line, flush=True)


def with_labels(rows):
    """Each row at each number of labels, and then the labels alone."""
    kinds = dict.fromkeys(
        replace(row, given=given, labels=0, asked=None) for row in rows for given in (row.given, "nothing")
    )
    return [
        replace(row, labels=labels) for row in kinds for labels in (0, 30, 100, 300) if labels or row.given != "nothing"
    ]


def under_each_choice(row):
    """The row's F1 on one draw, with the constants as they are and with each other value in turn."""
    scores = {"as they are": ours(row, [0])}
    for name, values in OTHER_VALUES.items():
        for value in values:
            with patch.object(constants, name, value):
                scores[f"{name}={value}"] = ours(row, [0])
    return scores


def left_out():
    """For each corpus, the constants are chosen by the mean F1 of the others."""
    scores = pd.DataFrame(in_parallel(under_each_choice, zip(TABLE)), [row.folder.name for row in TABLE])
    by_corpus = scores.groupby(level=0).mean()
    for row, (_, own) in zip(TABLE, scores.iterrows(), strict=True):
        choice = by_corpus.drop(row.folder.name).mean().idxmax()
        print(
            f"{row}  left out {own[choice]:.3f} ({choice}), as they are {own['as they are']:.3f}, worst {own.min():.3f}"
        )


def covered(row, seed):
    """Whether each 95% interval from cross-validation holds the figure on the hidden labels."""
    judged = finish(cross_validated(result(row, seed)))
    labels = loaded(row.folder, row.task).corpus.labels
    held_out = (judged.out_of_fold.predicted, labels[judged.out_of_fold.rows])
    hidden = ~drawn(row, seed)
    checks = [("micro-F1", f1_interval(*held_out, True), true_f1(row, seed, judged.final.predicted))]
    truths = class_scores(judged.final.predicted[hidden], labels[hidden], False)
    for own, truth in zip(class_scores(*held_out, True), truths, strict=True):
        checks += [
            ("precision", own.precision_interval, truth.precision),
            ("recall", own.recall_interval, truth.recall),
        ]
    return [(name, ends[0] <= truth <= ends[1]) for name, ends, truth in checks if ends and truth is not None]


def intervals():
    for row in (Row(DATA / "reuters", Task.ANY, "keywords", 100), Row(DATA / "banking77", Task.ONE, "names", 100)):
        draws = in_parallel(covered, ((row, seed) for seed in range(INTERVAL_DRAWS)))
        held = pd.DataFrame([check for draw in draws for check in draw]).groupby(0)[1]
        print(row, *(f"{name} held in {own.sum()} of {len(own)}" for name, own in held), sep="  ", flush=True)


def rows_of(place):
    folder, _, task = place.rpartition(":")
    has_keywords = (Path(folder) / "words.rules").exists()
    return [Row(Path(folder), Task(task), given) for given in ("keywords", "names")[not has_keywords :]]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=["table"])
    parser.add_argument("--corpus", action="append", default=[])
    asked = parser.parse_args()
    others = [row for place in asked.corpus for row in rows_of(place)]
    parts = {
        "table": lambda: compare(TABLE),
        "labels": lambda: compare(with_labels(others or TABLE)),
        "left-out": left_out,
        "intervals": intervals,
    }
    for part in asked.parts:
        parts[part]()


if __name__ == "__main__":
    from tests.benchmarks import tasks  # under this name, the other processes can import what they are sent

    tasks.main()
