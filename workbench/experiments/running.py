"""Running an experiment's tasks, on all cores or on a Dask cluster, and guessing how long that takes."""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from workbench.corpus.model import Corpus
from workbench.corpus.splits import Split
from workbench.errors import NothingToLearnError, WorkbenchError
from workbench.experiments.experiment import PlannedRun
from workbench.experiments.reading import Replayed, replayed
from workbench.features.cache_folder import CacheFolder, cache_folder, use_cache_folder
from workbench.learning.methods import method_named
from workbench.learning.objective import Objective, WeightedRule
from workbench.learning.settings import Settings
from workbench.rules.ruleset import RuleSet
from workbench.steps import finish
from workbench.training import metrics
from workbench.training.embedding import download_encoder, prepared
from workbench.training.setup import problem_of
from workbench.training.trainer import train

_SEARCH_EFFORT = 6  # a run with the search, in runs without it
_FITS_IN_A_REPLAY = 10  # in runs without the search, each of which makes several fits
_TIMED_RULE = "for C in classes: (exists[prior] x: C(x)) and (exists[rest] x: not C(x))"
_TOO_FEW_LABELS = "too few documents have labels to leave any for testing"


@dataclass(frozen=True)
class Row:
    """One finished run, as it is stored. `method` is its variant's label, and `study` that variant's group.

    `by_class` (3, classes), `by_threshold` (3, thresholds) and `confusion` are the counts of `training.metrics` on the
    test documents. `labels_used` counts training and validation labels, and is None in results of the first release.
    A reading has its `replay`, and no scores.
    """

    key: str
    method: str
    share: float
    repeat: int
    study: str
    seed: int
    precision: float = 0.0
    recall: float = 0.0
    f1: float = 0.0
    macro_f1: float = 0.0
    f1_without_rules: float = 0.0
    seconds: float = 0.0
    chosen: dict[str, Any] | None = None
    by_class: list[list[int]] | None = None
    by_threshold: list[list[int]] | None = None
    confusion: list[list[int]] | None = None
    labels_used: int | None = None
    replay: Replayed | None = None


def perform(task: PlannedRun, key: str, corpus: Corpus, split: Split) -> Row:
    """Trains and scores one task on its sample. A run with no labels and no rule to start from scores 0."""
    settings = replace(task.variant.settings, seed=task.seed)
    share = task.share if task.count is None else round(task.count / max(int(corpus.labelled.sum()), 1), 6)
    unscored = Row(key, task.variant.label, share, task.repeat, task.variant.group, task.seed, labels_used=0)
    corpus = finish(prepared(corpus, settings))
    rule_set = task.variant.rules_for(corpus.showing(split.train))
    if task.sought:
        started = time.perf_counter()
        replay = replayed(corpus, rule_set, settings, corpus.taxonomy.paths.index(task.sought))
        return replace(unscored, replay=replay, seconds=round(time.perf_counter() - started, 3))
    try:
        run = finish(train(corpus, split, rule_set, settings, in_full=False))
    except NothingToLearnError:
        if task.count != 0:
            raise
        return unscored
    if run.scores is None or run.scores_without_rules is None:
        raise WorkbenchError(_TOO_FEW_LABELS)
    answers = corpus.labels[run.scored.rows]
    confusion = metrics.confusion(corpus, run.scored.predicted, answers)
    return replace(
        unscored,
        precision=run.scores.precision,
        recall=run.scores.recall,
        f1=run.scores.micro_f1,
        macro_f1=run.scores.macro_f1,
        f1_without_rules=run.scores_without_rules.micro_f1,
        seconds=round(run.seconds, 3),
        chosen=run.metrics["chosen"],
        by_class=metrics.counts(run.scored.predicted, answers).tolist(),
        by_threshold=metrics.by_threshold(run.scored.scores, answers).tolist(),
        confusion=None if confusion is None else confusion.tolist(),
        labels_used=run.labels_used,
    )


def _perform_here(caches: CacheFolder, task: PlannedRun, key: str, corpus: Corpus, split: Split) -> Row:
    use_cache_folder(caches)
    return perform(task, key, corpus, split)


def _perform_elsewhere(task: PlannedRun, key: str, corpus: Corpus, split: Split) -> Row:
    finish(download_encoder(task.variant.settings, corpus.documents))
    return perform(task, key, corpus, split)


def _on_cluster(calls: Iterator[tuple[PlannedRun, str, Corpus, Split]], scheduler: str) -> Iterator[Row]:
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise WorkbenchError("a scheduler needs Dask: install sbr-workbench with its dask extra") from None
    try:
        client = Client(scheduler, timeout=15)
    except (OSError, ValueError):
        raise WorkbenchError(f"no Dask scheduler answers at {scheduler}") from None
    with client:
        for future in as_completed([client.submit(_perform_elsewhere, *call, pure=False) for call in calls]):
            yield future.result()


def run_tasks(tasks: list[PlannedRun], corpus: Corpus, cores: int = -1, scheduler: str | None = None) -> Iterator[Row]:
    """Yields each task's row as it finishes, in any order."""
    from joblib import Parallel, delayed

    calls = ((task, task.key(corpus), *task.data(corpus)) for task in tasks)
    if scheduler:
        yield from _on_cluster(calls, scheduler)
    elif tasks:
        in_parallel = Parallel(cores, return_as="generator_unordered", batch_size=1)
        yield from in_parallel(delayed(_perform_here)(cache_folder(), *call) for call in calls)


def _seconds_a_step(view: Corpus) -> float:
    """The time of one value and gradient of a small objective on this corpus."""
    problem = problem_of(view, RuleSet.read(_TIMED_RULE).rules)
    objective = Objective(problem.basis(Settings()), view.labels, Settings(), [WeightedRule(problem.penalties[0], 1.0)])
    start = objective.start()
    times = []
    for _ in range(3):
        began = time.perf_counter()
        objective(start)
        times.append(time.perf_counter() - began)
    return min(times)


def _steps(task: PlannedRun) -> float:
    settings = task.variant.settings
    effort = method_named(settings.method).effort
    if task.sought:
        return _FITS_IN_A_REPLAY * effort / _SEARCH_EFFORT
    return effort if settings.tune else effort / _SEARCH_EFFORT


def estimate_seconds(tasks: list[PlannedRun], corpus: Corpus, finished: list[Row], cores: int) -> float:
    """From the finished runs of the same variant where there are any; otherwise from a few timed SBR steps. Rough."""
    spent = defaultdict(list)
    for row in finished:
        spent[row.method].append(row.seconds)
    untimed = [task for task in tasks if task.variant.label not in spent]
    total = sum(fmean(spent[task.variant.label]) for task in tasks if task.variant.label in spent)
    if untimed:
        most_labelled = max(untimed, key=lambda task: task.level)
        total += _seconds_a_step(most_labelled.view(corpus)) * sum(map(_steps, untimed))
    return total / cores
