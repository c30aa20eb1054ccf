"""A result that is kept, with all that is needed to explain and to repeat it."""

from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from typing import Any

import msgspec
import pandas as pd

from workbench.display import card
from workbench.learning.lbfgs import StopReason
from workbench.learning.method import Candidate
from workbench.learning.model import Outcome
from workbench.learning.settings import Settings
from workbench.rules.evidence import Satisfaction
from workbench.steps import finish
from workbench.training.class_scores import ClassScore, class_scores
from workbench.training.estimates import f1_interval
from workbench.training.fitting import CurvePoint
from workbench.training.headline import score_lines
from workbench.training.metrics import Scores, evaluate
from workbench.training.relations import HeldOutTuples, relation_metrics
from workbench.training.result import Result, cross_validated
from workbench.training.search import Trial


@dataclass(frozen=True)
class Ablation:
    """Micro-F1 on the held-out documents, as each ingredient is added to those before it."""

    words: float
    decoding: float
    kernel: float
    rules: float


@dataclass(frozen=True)
class RuleReport:
    """How well a rule holds in the model without rules, and in the final one.

    `trust` is the share of its weight that the evidence left it, and `fading` the share of that which the labels left
    its penalty. `matches` counts the documents that it speaks of, and
    `changed` the documents and tuples whose prediction differs without it. It is None if that would take too long.
    """

    name: str
    before: Satisfaction
    after: Satisfaction
    trust: float = 1.0
    matches: int | None = None
    changed: int | None = None
    fading: float = 1.0


def _figures(scores: Scores | None) -> dict[str, float | None]:
    return asdict(scores) if scores else dict.fromkeys(item.name for item in fields(Scores))


@dataclass(frozen=True, eq=False, repr=False)
class Run(Result):
    """What `workbench.train` returns: a result, with its search and its test score.

    `labels`, `disputed`, `predictions`, `metrics`, `rules`, `weights`, `relations`, `query`, `queue` and `shares`
    are public.
    `without_rules` covers every document. The two `scored` outcomes cover the test set or, if there is none, the
    training set out of fold.
    """

    validation_f1: float | None
    trials: tuple[Trial, ...]
    without_rules: Outcome
    scored: Outcome
    scored_without_rules: Outcome
    held_out_tuples: dict[str, HeldOutTuples]
    ablation: Ablation | None
    curve: tuple[CurvePoint, ...]
    stop_reason: StopReason
    rule_reports: tuple[RuleReport, ...]
    warnings: tuple[str, ...]
    seconds: float

    def __repr__(self) -> str:
        return f"<Run {self.settings.method} on {self.corpus.name}: micro-F1 {self.metrics['micro_f1']}>"

    def _repr_html_(self) -> str:
        title = f"Run of {self.settings.method} on {self.corpus.name}"
        weights = pd.DataFrame({"rule": list(self.weights), "weight": list(self.weights.values())})
        return card(title, score_lines(self.metrics), weights, self.warnings)

    @cached_property
    def checked(self) -> Outcome:
        """A run with a test set needs no folds for its score, so they are fitted only when this is first asked for."""
        return finish(cross_validated(self)).held_out

    @property
    def rules(self) -> str:
        """The text of the rules."""
        return self.setup.rule_set.text

    @property
    def settings(self) -> Settings:
        """As they were asked for. Those of `candidate` are what the search made of them."""
        return self.setup.settings

    @cached_property
    def weights(self) -> dict[str, float]:
        """The weight with which each rule trained, by its name."""
        chosen = self.weights_in(self.candidate)
        return {
            report.name: chosen.get(report.name, 0.0) * report.trust * report.fading for report in self.rule_reports
        }

    def weights_in(self, candidate: Candidate) -> dict[str, float]:
        """Empty for a method that does not train on rules."""
        return {named.name: weight for named, weight in zip(self.setup.rule_set.rules, candidate.weights, strict=False)}

    def choices_in(self, candidate: Candidate) -> dict[str, object]:
        """The settings that were left open, as a candidate filled them in."""
        asked = asdict(self.settings)
        return {name: value for name, value in asdict(candidate.settings).items() if value != asked[name]}

    @cached_property
    def scores(self) -> Scores | None:
        """On the held-out documents, if they can score the run."""
        return evaluate(self.scored.predicted, self.corpus.labels[self.scored.rows])

    @cached_property
    def scores_without_rules(self) -> Scores | None:
        return evaluate(self.scored_without_rules.predicted, self.corpus.labels[self.scored.rows])

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        """A 95% interval for micro-F1."""
        answers = self.corpus.labels[self.scored.rows]
        return f1_interval(self.scored.predicted, answers, cross_validated=not self.split.has_test_set)

    @cached_property
    def class_scores(self) -> dict[str, ClassScore]:
        """By path. A parent that only groups its subclasses leaves any concern to those."""
        taxonomy = self.corpus.taxonomy
        found = class_scores(self.scored.predicted, self.corpus.labels[self.scored.rows], not self.split.has_test_set)
        return {
            path: own if taxonomy.is_leaf(index) else replace(own, concern=None)
            for index, (path, own) in enumerate(zip(taxonomy.paths, found, strict=True))
        }

    @property
    def labels_used(self) -> int:
        """The documents whose labels trained the model or chose its settings."""
        used = self.split.train | self.split.validation if self.settings.tune else self.split.train
        return int((used & self.corpus.labelled).sum())

    @cached_property
    def metrics(self) -> dict[str, Any]:
        """The scores and what was chosen, as in `metrics.json`."""
        relations = {
            own.name: relation_metrics(own, self.held_out_tuples[own.name]) for own in self.model.corpus.learned
        }
        return {
            **_figures(self.scores),
            "micro_f1_interval": list(self.interval) if self.interval else None,
            "classes": msgspec.json.decode(msgspec.json.encode(self.class_scores)),
            "labels_used": self.labels_used,
            "without_rules": _figures(self.scores_without_rules),
            "micro_f1_after": asdict(self.ablation) if self.ablation else {},
            "scored_on": "test documents" if self.split.has_test_set else "held-out folds",
            "scored_documents": int(self.corpus.labelled[self.scored.rows].sum()),
            "chosen": {
                "settings": self.choices_in(self.candidate),
                "weights": self.weights if self.candidate.weights else {},
                "threshold": self.candidate.threshold,
                "validation_f1": self.validation_f1,
            },
            "rules": [
                {"name": r.name, "weight": self.weights[r.name], "matches": r.matches, "changed": r.changed}
                for r in self.rule_reports
            ],
            **({"relations": relations} if relations else {}),
            "warnings": list(self.warnings),
        }
