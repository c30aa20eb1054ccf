"""Experiments: comparisons of methods or rules over many splits."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from joblib import cpu_count

from workbench.api.arguments import Place, Rules, Watcher, check_corpus, configured, quiet, rule_parts
from workbench.charts.report import EXPORTS
from workbench.corpus.model import Corpus
from workbench.errors import SettingError
from workbench.experiments.experiment import PlannedRun
from workbench.experiments.findings import Findings
from workbench.experiments.studies import Design
from workbench.learning.settings import Settings
from workbench.logic.own_norms import own_norms
from workbench.rules.ruleset import RuleSet
from workbench.rules.templates import mentions_topic
from workbench.steps import finish
from workbench.storage.folders import replace_files
from workbench.storage.results import Results
from workbench.training.embedding import download_encoder


def experiment(
    corpus: Corpus,
    rules: Rules = "recommended",
    *,
    study: str = Design.study,
    methods: Sequence[str] = Design.methods,
    shares: Sequence[float] = Design.shares,
    counts: Sequence[int] = Design.counts,
    repeats: int = Design.repeats,
    sample: int | None = None,
    rule: str = "",
    out: Place | None = None,
    cores: int | None = None,
    scheduler: str | None = None,
    progress: Watcher = quiet,
    **settings: Any,
) -> Findings:
    """Runs a study. `rules` and the settings are as for `train`.

    The result's `table` has a row for each run, as in `results.csv`, and its `summary` has their means. After the
    `labels` study, its `answer` says how many labels the rules are worth.

    That study runs at `counts` labels, and the others at the labelled `shares`. `sample` is how many documents to draw
    for each repeat, and `rule` is the one whose weight the `weight` study varies, or the definition that `reading`
    replays. With `out`, finished runs and the reports are kept in that folder, and a second call resumes. Runs use all
    cores, or `cores`, or the Dask cluster at the address `scheduler`.
    """
    check_corpus(corpus, "experiment")
    if cores is not None and (not isinstance(cores, int) or cores < 1):
        raise SettingError(f"cores must be a whole number from 1, not {cores}")
    parts = rule_parts(rules)
    rule_sets = [part for part in parts if isinstance(part, RuleSet)]
    design = Design(
        study=study,
        rules=tuple(part.text if isinstance(part, RuleSet) else part for part in parts),
        methods=(methods,) if isinstance(methods, str) else tuple(methods),
        shares=(shares,) if isinstance(shares, float) else tuple(shares),
        counts=(counts,) if isinstance(counts, int) else tuple(counts),
        rule=rule,
        settings=configured(Settings, settings),
        repeats=repeats,
        sample=sample,
    )
    _check_rules(rule_sets, corpus)
    finish(download_encoder(design.settings, corpus.documents), progress)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch if out is None else out)
        results = Results(folder / "finished", corpus, design)
        if own := _own_norms(rule_sets, results.tasks):
            if out is not None or scheduler is not None:
                raise SettingError(
                    f"the norm {own[0]} is a function in this process, so its runs can be neither resumed nor sent away: leave out `out` and `scheduler`"
                )
            cores = 1
        finish(results.complete(cores or cpu_count(), scheduler), progress)
        findings = results.findings()
        if out is not None:
            replace_files(folder, {name: write(findings) for name, write in EXPORTS.items()})
        return findings


def _check_rules(rule_sets: list[RuleSet], corpus: Corpus) -> None:
    """Raises a rule's error now, under its file's name, rather than from the first run."""
    for rule_set in rule_sets:
        for named in rule_set.rules:
            if not mentions_topic(named.rule.formula):  # it needs the encoder, which may not be here yet
                named.grounded(corpus)


def _own_norms(rule_sets: list[RuleSet], tasks: list[PlannedRun]) -> list[str]:
    in_rules = [named.rule.options.norm for rule_set in rule_sets for named in rule_set.rules]
    in_study = [task.variant.norm for task in tasks if task.variant.norm]
    return own_norms(in_rules + in_study)
