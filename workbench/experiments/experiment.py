"""Experiments: many runs on shared splits, on all cores or on a Dask cluster."""

import hashlib
import json
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property
from typing import Any, TypeAlias

import numpy as np

from workbench.corpus.model import Corpus
from workbench.corpus.splits import TRAIN, Split, draw_split
from workbench.errors import SettingError, WorkbenchError, unknown
from workbench.experiments.studies import STUDIES, Design, Variant
from workbench.learning.methods import method_named
from workbench.learning.objective import Objective, WeightedRule
from workbench.learning.problem import Problem
from workbench.learning.settings import Settings
from workbench.ranges import changed
from workbench.rules.presets import PRESETS
from workbench.rules.ruleset import active_penalties
from workbench.steps import finish
from workbench.training import metrics
from workbench.training.trainer import train

Row: TypeAlias = dict[str, Any]

# Raise this with any change to the code that can change a run's scores. Stored results are then shown, but not reused.
RESULTS_VERSION = 3

# A request leaves out the settings that have these values. Stored results are named by it, so these never change.
_FIRST_DEFAULTS = {
    "method": "sbr",
    "tune": True,
    "staged": True,
    "seed": 0,
    "kernel": None,
    "loss": "squared-hinge",
    "squash": "clip",
    "regularisation": None,
    "iterations": 60,
    "gamma": 1.0,
    "degree": 2,
    "hops": 10,
    "graph": None,
    "neighbours": 10,
    "mu": None,
}


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class Task:
    """One run. Its seed draws both the sample and the split, so that all variants of a repeat are paired.

    `own` are the ids of the documents that the user labelled. `presets` are the texts of the variant's presets, as
    written for this task's training labels.
    """

    variant: Variant
    share: float
    repeat: int
    sample: int | None
    own: tuple[str, ...] = ()
    presets: tuple[str, ...] = ()

    @property
    def seed(self) -> int:
        return self.variant.settings.seed + self.repeat

    @cached_property
    def _asked(self) -> dict[str, Any]:
        settings = asdict(self.variant.settings)
        defaults = asdict(Settings()) | _FIRST_DEFAULTS
        asked = changed(replace(self, presets=()))
        asked["variant"]["settings"] = {name: value for name, value in settings.items() if value != defaults[name]}
        return asked

    @cached_property
    def _meaning(self) -> str:
        return _digest([RESULTS_VERSION, asdict(self)])

    def request(self, corpus: Corpus) -> str:
        """Names what was asked for, and is the same in every version of the workbench."""
        return _digest([corpus.fingerprint, self._asked])

    def key(self, corpus: Corpus) -> str:
        """The request, then what it means to this code: every setting, the presets' text and `RESULTS_VERSION`."""
        return f"{self.request(corpus)}-{self._meaning}"

    def data(self, corpus: Corpus) -> tuple[Corpus, Split]:
        """The sample and its split. The user's own documents are drawn first, and train on top of the share."""
        is_own = np.zeros(len(corpus), bool)
        is_own[[corpus.documents.index[name] for name in self.own]] = True
        if self.sample and self.sample < len(corpus):
            drawn = np.random.default_rng(self.seed).permutation(len(corpus))
            own_first = drawn[np.argsort(~is_own[drawn], kind="stable")]
            rows = np.sort(own_first[: self.sample])
            corpus = corpus.take(rows)
            is_own = is_own[rows]
        split = draw_split(corpus.showing(~is_own), self.share, self.seed)
        split.roles[is_own] = TRAIN
        return corpus, split


def plan(design: Design, corpus: Corpus) -> list[Task]:
    """Repeat by repeat, so that every curve appears early. Only the comparison of methods runs at more than the first share."""
    if design.study not in STUDIES:
        raise SettingError(unknown("study", design.study, STUDIES))
    if not design.shares or not design.methods:
        raise SettingError("an experiment needs at least one labelled share and one method")
    if not corpus.labelled.any():
        raise WorkbenchError("no document has a label, so there is nothing to learn from")
    shares = list(dict.fromkeys(design.shares))
    for share in shares:
        draw_split(corpus, share, 0)
    own = tuple(sorted(design.own_labels))

    def view(share: float, repeat: int) -> Corpus:
        part, split = Task(Variant("", "", (), design.settings), share, repeat, design.sample, own).data(corpus)
        return part.showing(split.train)

    @cache
    def presets(rules: tuple[str, ...], share: float, repeat: int) -> tuple[str, ...]:
        return tuple(PRESETS[name](view(share, repeat)) for name in rules if name in PRESETS)

    variants = list(dict.fromkeys(STUDIES[design.study](design, view(shares[0], 0))))
    return [
        Task(variant, share, repeat, design.sample, own, presets(variant.rules, share, repeat))
        for repeat in range(design.repeats)
        for share in shares
        for variant in variants
        if variant.group == "methods" or share == shares[0]
    ]


def perform(task: Task, key: str, corpus: Corpus, split: Split) -> Row:
    settings = replace(task.variant.settings, seed=task.seed)
    run = finish(train(corpus, split, task.variant.rules_for(corpus.showing(split.train)), settings, watch=False))
    scored, answers = run.held_out, corpus.labels[run.held_out.rows]
    if run.metrics["micro_f1"] is None:
        raise WorkbenchError("too few documents have labels to leave any for testing")
    confusion = metrics.confusion(corpus, scored.predicted, answers)
    return {
        "key": key,
        "method": task.variant.label,
        "share": task.share,
        "repeat": task.repeat,
        "precision": run.metrics["precision"],
        "recall": run.metrics["recall"],
        "f1": run.metrics["micro_f1"],
        "macro_f1": run.metrics["macro_f1"],
        "f1_without_rules": run.metrics["without_rules"]["micro_f1"],
        "study": task.variant.group,
        "seed": task.seed,
        "seconds": round(run.seconds, 3),
        "chosen": run.metrics["chosen"],
        "by_class": metrics.counts(scored.predicted, answers).tolist(),
        "by_threshold": metrics.by_threshold(scored.scores, answers).tolist(),
        "confusion": None if confusion is None else confusion.tolist(),
    }


def _on_cluster(calls: Iterator[tuple[Any, ...]], scheduler: str) -> Iterator[Row]:
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise WorkbenchError("a scheduler needs Dask: install sbr-workbench with its dask extra") from None
    try:
        client = Client(scheduler, timeout=15)
    except (OSError, ValueError):
        raise WorkbenchError(f"no Dask scheduler answers at {scheduler}") from None
    with client:
        for future in as_completed([client.submit(perform, *call, pure=False) for call in calls]):
            yield future.result()


def run_tasks(tasks: list[Task], corpus: Corpus, cores: int = -1, scheduler: str | None = None) -> Iterator[Row]:
    """Yields each task's row as it finishes, in any order."""
    from joblib import Parallel, delayed

    calls = ((task, task.key(corpus), *task.data(corpus)) for task in tasks)
    if scheduler:
        yield from _on_cluster(calls, scheduler)
    elif tasks:
        yield from Parallel(cores, return_as="generator_unordered", batch_size=1)(
            delayed(perform)(*call) for call in calls
        )


def estimate_seconds(tasks: list[Task], corpus: Corpus, finished: list[Row], cores: int) -> float:
    """From the finished runs of the same variant where there are any; otherwise from a few timed SBR steps. Rough."""
    spent: dict[str, list[float]] = {}
    for row in finished:
        spent.setdefault(row["method"], []).append(row["seconds"])
    unknown_tasks = [task for task in tasks if task.variant.label not in spent]
    total = sum(sum(times := spent[task.variant.label]) / len(times) for task in tasks if task.variant.label in spent)
    if unknown_tasks:
        part, split = unknown_tasks[0].data(corpus)
        step = _time_step(part.showing(split.train))
        total += sum(
            step * method_named(t.variant.settings.method).effort / (1 if t.variant.settings.tune else 6)
            for t in unknown_tasks
        )
    return float(total / cores)


def _time_step(view: Corpus) -> float:
    balance = active_penalties("for C in classes: (exists[prior] x: C(x)) and (exists[rest] x: not C(x))", view)
    objective = Objective(Problem(view).basis(Settings()), view.labels, Settings(), [WeightedRule(balance[0], 1.0)])
    start, times = objective.start(), []
    for _ in range(3):
        began = time.perf_counter()
        objective(start)
        times.append(time.perf_counter() - began)
    return min(times)
