"""The result of training, with all that is needed to explain and to repeat it."""

from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from typing import Any

import pandas as pd

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.corpus.splits import Split
from workbench.display import card
from workbench.errors import SettingError
from workbench.learning.lbfgs import StopReason
from workbench.learning.model import Model, Outcome
from workbench.learning.problem import Problem
from workbench.learning.settings import Settings
from workbench.rules.evidence import Satisfaction
from workbench.rules.grounding import Interpretation
from workbench.rules.penalty import Penalty
from workbench.rules.questions import answer
from workbench.rules.ruleset import RuleSet
from workbench.training.deliverable import disputed_table, joined_paths, labels_table
from workbench.training.estimates import Calibration, disputed, f1_interval, margins
from workbench.training.fitting import CurvePoint
from workbench.training.headline import score_lines
from workbench.training.metrics import Scores, evaluate
from workbench.training.relations import HeldOutTuples, relation_metrics, relation_table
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

    `trust` is the share of its weight that the evidence left it. `matches` counts the documents that it speaks of, and
    `changed` those whose labels differ without it. Each count is None if it has not been worked out.
    """

    name: str
    before: Satisfaction
    after: Satisfaction
    trust: float = 1.0
    matches: int | None = None
    changed: int | None = None


def _figures(scores: Scores | None) -> dict[str, float | None]:
    return asdict(scores) if scores else dict.fromkeys(item.name for item in fields(Scores))


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """What `workbench.train` returns. `labels`, `disputed`, `predictions`, `metrics`, `rules`, `weights`,
    `relations` and `query` are public.

    `settings` are as asked, and `best` is what the search made of them. `without_rules` covers every document, and the
    two `held_out` outcomes cover those that the scores are taken on.
    """

    corpus: Corpus
    split: Split
    rule_set: RuleSet
    settings: Settings
    best: Trial
    trials: tuple[Trial, ...]
    model: Model
    without_rules: Outcome
    held_out: Outcome
    held_out_without_rules: Outcome
    ablation: Ablation | None
    curve: tuple[CurvePoint, ...]
    stop_reason: StopReason
    rule_reports: tuple[RuleReport, ...]
    warnings: tuple[str, ...]
    seconds: float
    held_out_tuples: dict[str, HeldOutTuples] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Run {self.settings.method} on {self.corpus.name}: micro-F1 {self.metrics['micro_f1']}>"

    def _repr_html_(self) -> str:
        title = f"Run of {self.settings.method} on {self.corpus.name}"
        weights = pd.DataFrame({"rule": list(self.weights), "weight": list(self.weights.values())})
        return card(title, score_lines(self.metrics), weights, self.warnings)

    @property
    def rules(self) -> str:
        """The text of the rules."""
        return self.rule_set.text

    @property
    def chosen(self) -> Settings:
        """The settings that trained."""
        return self.best.candidate.settings

    @cached_property
    def weights(self) -> dict[str, float]:
        """The weight with which each rule trained, by its name."""
        chosen = self.weights_in(self.best)
        return {report.name: chosen.get(report.name, 0.0) * report.trust for report in self.rule_reports}

    def weights_in(self, trial: Trial) -> dict[str, float]:
        """Empty for a method that does not train on rules."""
        return {named.name: weight for named, weight in zip(self.rule_set.rules, trial.candidate.weights, strict=False)}

    def choices_in(self, trial: Trial) -> dict[str, Any]:
        """The settings that were left open, as a trial filled them in."""
        asked = asdict(self.settings)
        return {name: value for name, value in asdict(trial.candidate.settings).items() if value != asked[name]}

    @property
    def final(self) -> Outcome:
        """What the model says of every document."""
        return self.model.outcome

    @cached_property
    def problem(self) -> Problem:
        return Problem(self.model.corpus, self.rule_set.rules)

    @property
    def penalties(self) -> list[Penalty]:
        return self.problem.penalties

    def state(self, outcome: Outcome) -> Interpretation:
        """An outcome as the rules see it."""
        return outcome.interpretation(self.chosen.squash)

    def query(self, formula: str) -> float | pd.DataFrame:
        """A closed formula's truth on the trained model, or else a row for each binding of its free variables.

        The rows have a column for each variable and `truth`, and the truest come first.
        """
        if not isinstance(formula, str):
            raise SettingError(f"query takes a formula as text, not {type(formula).__name__}")
        return answer(formula, self.model.corpus, self.model.shares, self.state(self.final))

    @cached_property
    def relations(self) -> dict[str, pd.DataFrame]:
        """For each learned relation, a row for each candidate: a column for each variable, `score` and `predicted`."""
        truths = self.state(self.final).relations
        return {own.name: relation_table(own, self.corpus, truths[own.name].truth[:, 0]) for own in self.corpus.learned}

    @cached_property
    def scores(self) -> Scores | None:
        """On the held-out documents, if they can score the run."""
        return evaluate(self.held_out.predicted, self.corpus.labels[self.held_out.rows])

    @cached_property
    def scores_without_rules(self) -> Scores | None:
        return evaluate(self.held_out_without_rules.predicted, self.corpus.labels[self.held_out.rows])

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        """A 95% interval for micro-F1."""
        answers = self.corpus.labels[self.held_out.rows]
        return f1_interval(self.held_out.predicted, answers, cross_validated=not self.split.test.any())

    @property
    def labels_used(self) -> int:
        """The documents whose labels trained the model or chose its settings."""
        used = self.split.train | self.split.validation if self.settings.tune else self.split.train
        return int((used & self.corpus.labelled).sum())

    @cached_property
    def confidence(self) -> Array | None:
        return self.confidence_in(self.final)

    def confidence_in(self, outcome: Outcome) -> Array | None:
        """For each document, the chance that all its predicted labels are right. None if too few labels were held out."""
        taxonomy = self.corpus.taxonomy
        calibration = Calibration.fit(self.held_out, self.corpus.labels[self.held_out.rows], taxonomy)
        return calibration.confidence(margins(outcome, taxonomy)) if calibration else None

    @cached_property
    def labels(self) -> pd.DataFrame:
        """A row for each document: `id`, `title`, `labels`, their `source`, and `confidence` where it can be estimated.

        It holds every given label, whatever its part in the split.
        """
        return labels_table(self.corpus, self.final, self.confidence)

    @cached_property
    def disputed(self) -> pd.DataFrame:
        """The given labels that the model firmly contradicts when it has not seen them, firmest first."""
        labels = self.corpus.labels[self.held_out.rows]
        return disputed_table(self.corpus, disputed(self.held_out, labels, self.corpus.taxonomy))

    @cached_property
    def metrics(self) -> dict[str, Any]:
        """The scores and what was chosen, as in `metrics.json`."""
        relations = {
            own.name: relation_metrics(own, self.held_out_tuples[own.name]) for own in self.model.corpus.learned
        }
        return {
            **_figures(self.scores),
            "micro_f1_interval": list(self.interval) if self.interval else None,
            "labels_used": self.labels_used,
            "without_rules": _figures(self.scores_without_rules),
            "micro_f1_after": asdict(self.ablation) if self.ablation else {},
            "scored_on": "test documents" if self.split.test.any() else "held-out folds",
            "scored_documents": int(self.corpus.labelled[self.held_out.rows].sum()),
            "chosen": {
                "settings": self.choices_in(self.best),
                "weights": self.weights if self.best.candidate.weights else {},
                "threshold": self.best.candidate.threshold,
                "validation_f1": self.best.f1,
            },
            "rules": [
                {"name": r.name, "weight": self.weights[r.name], "matches": r.matches, "changed": r.changed}
                for r in self.rule_reports
            ],
            **({"relations": relations} if relations else {}),
            "warnings": list(self.warnings),
        }

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """A row for each document: `id`, `labels` as full paths joined by `;`, and `score:<path>` in [0, 1]."""
        return self.table(self.corpus.documents.ids, self.final)

    def table(self, ids: tuple[str, ...], outcome: Outcome) -> pd.DataFrame:
        """An outcome in the columns of `predictions`. `ids` are those of all the documents that its rows count in."""
        paths = self.corpus.taxonomy.paths
        labels = joined_paths(self.corpus.taxonomy, outcome.predicted)
        named = pd.DataFrame({"id": [ids[row] for row in outcome.rows], "labels": labels})
        truth = self.state(outcome).truth.astype(float).round(6)
        return pd.concat([named, pd.DataFrame(truth, columns=[f"score:{path}" for path in paths])], axis=1)
