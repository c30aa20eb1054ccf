"""A fitted model and all that follows from it. The Studio, runs, experiments and the Norms page take their figures from here."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
import pandas as pd

from workbench.arrays import Array
from workbench.corpus.documents import Documents
from workbench.corpus.grouping import Grouping
from workbench.corpus.model import UNKNOWN, Corpus
from workbench.corpus.splits import MIN_HELD_OUT, Split
from workbench.errors import SettingError
from workbench.learning.method import Candidate
from workbench.learning.model import Model, Outcome
from workbench.learning.problem import Problem
from workbench.rules.atoms import Interpretation
from workbench.rules.questions import answer
from workbench.steps import Work, saying
from workbench.training.candidates import default_candidate
from workbench.training.deliverable import disputed_table, joined_paths, labels_table
from workbench.training.estimates import Calibration, disputed, margins
from workbench.training.familiarity import unfamiliar
from workbench.training.fitting import ENOUGH_TO_JUDGE, Fold, cross_validation, fit
from workbench.training.prevalence import Census
from workbench.training.ranking import likeliest_first, ranking_of
from workbench.training.relations import relation_table
from workbench.training.setup import Setup


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The `model` that a `candidate` gave on a `setup`.

    `held_out` is what was predicted for labelled documents by models that did not see their labels: for the validation
    set and the audit, and for the training set too once the result is `cross_validated`.
    The other test labels are not in it. A run of format 1 or 2 keeps its confidences, which lack `doubts_the_unfamiliar`.
    """

    setup: Setup
    candidate: Candidate
    model: Model
    held_out: Outcome
    is_cross_validated: bool = field(default=False, kw_only=True)
    doubts_the_unfamiliar: bool = field(default=True, kw_only=True)

    @staticmethod
    def of(setup: Setup, candidate: Candidate, model: Model) -> "Result":
        rows = np.flatnonzero((setup.split.validation | setup.split.audit) & setup.corpus.labelled)
        return Result(setup, candidate, model, model.outcome.take(rows))

    @property
    def corpus(self) -> Corpus:
        """With all its labels."""
        return self.setup.corpus

    @property
    def split(self) -> Split:
        return self.setup.split

    @property
    def problem(self) -> Problem:
        return self.setup.problem

    @property
    def final(self) -> Outcome:
        """What the model says of every document."""
        return self.model.outcome

    def interpretation(self, outcome: Outcome | None = None) -> Interpretation:
        """An outcome, by default the final one, as the rules see it."""
        return (outcome or self.final).interpretation(self.candidate.settings.squash)

    def weight(self, place: int) -> float:
        """That with which the rule at this place trained."""
        return float(self.problem.trusted(self.candidate.weights)[place]) if self.candidate.weights else 0.0

    @property
    def out_of_fold(self) -> Outcome:
        """The part of `held_out` that is in the training set."""
        return self.held_out.take(np.flatnonzero(self.split.train[self.held_out.rows]))

    @property
    def checked(self) -> Outcome:
        """The held-out predictions on which confidence and disputes rest."""
        return self.held_out

    def judged_on(self, judges: Array) -> Outcome:
        """What scores it on the screen: the documents of this mask if they are enough, or else the training folds."""
        if judges.sum() >= MIN_HELD_OUT:
            return self.final.take(np.flatnonzero(judges))
        return self.out_of_fold if len(self.out_of_fold.rows) >= MIN_HELD_OUT else self.final.take(np.zeros(0, int))

    @cached_property
    def calibration(self) -> Calibration | None:
        """None if too few labels were held out."""
        return Calibration.fit(self.checked, self.corpus.labels[self.checked.rows], self.corpus.taxonomy)

    def vouched_margins(self, outcome: Outcome, new: Documents | None = None) -> Array:
        """Its `margins`, but a class for a document that is unlike all the labelled ones counts as a tie.

        `new` are the outcome's documents, if they are not the result's own.
        """
        view = self.model.corpus
        is_unfamiliar = unfamiliar(view, new) if new else unfamiliar(view, view.documents)[outcome.rows]
        is_tie = is_unfamiliar & outcome.predicted.any(axis=1) & self.doubts_the_unfamiliar
        return np.where(is_tie, 0, margins(outcome, view.taxonomy))

    def confidence(self, outcome: Outcome, new: Documents | None = None) -> Array | None:
        """For each of an outcome's documents, the chance that all its predicted labels are right."""
        return self.calibration.confidence(self.vouched_margins(outcome, new)) if self.calibration else None

    @cached_property
    def disputes(self) -> Outcome:
        """The documents whose label is firmly contradicted by a model that has not seen it, firmest first."""
        is_hidden = self.split.test & ~self.split.audit  # a run of format 1 or 2 is calibrated on these
        places = np.flatnonzero(~is_hidden[self.checked.rows])
        seen = self.checked.take(places if len(places) >= MIN_HELD_OUT else places[:0])
        return disputed(seen, self.corpus.labels[seen.rows], self.corpus.taxonomy)

    @cached_property
    def disputed(self) -> pd.DataFrame:
        """The `disputes` as a table: `id`, `title`, `given` and `predicted`."""
        return disputed_table(self.corpus, self.disputes)

    @cached_property
    def labels(self) -> pd.DataFrame:
        """A row for each document: `id`, `title`, `labels`, their `source`, and `confidence` where it can be estimated.

        It holds every given label, whatever its part in the split.
        """
        return labels_table(self.corpus, self.final.predicted, self.final.evidence, self.confidence(self.final))

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """A row for each document: `id`, `labels` as full paths joined by `;`, and `score:<path>` in [0, 1]."""
        return self.table(self.corpus.documents.ids, self.final)

    def table(self, ids: tuple[str, ...], outcome: Outcome) -> pd.DataFrame:
        """An outcome in the columns of `predictions`. `ids` are those of all the documents that its rows count in."""
        paths = self.corpus.taxonomy.paths
        labels = joined_paths(self.corpus.taxonomy, outcome.predicted)
        named = pd.DataFrame({"id": [ids[row] for row in outcome.rows], "labels": labels})
        truth = self.interpretation(outcome).truth.astype(float).round(6)
        return pd.concat([named, pd.DataFrame(truth, columns=[f"score:{path}" for path in paths])], axis=1)

    @cached_property
    def relations(self) -> dict[str, pd.DataFrame]:
        """For each learned relation, a row for each candidate: a column for each variable, `score` and `predicted`."""
        truths = self.interpretation().relations
        return {own.name: relation_table(own, self.corpus, truths[own.name].truth[:, 0]) for own in self.corpus.learned}

    def queue(self, name: str) -> pd.DataFrame:
        """The documents that have no label for a class, likeliest first: `id`, `score`, and each criterion's truth.

        The test labels are hidden, so their documents are among them.
        """
        taxonomy = self.corpus.taxonomy
        index = taxonomy.find(name)
        visible = self.corpus.showing(self.split.train | self.split.validation | self.split.audit)
        scores = ranking_of(self.model, index).scores
        rows = likeliest_first(scores, visible.labels[:, index] == UNKNOWN, self.setup.settings.seed)
        table = pd.DataFrame({"id": self.corpus.documents.ids_of(rows), "score": scores[rows]})
        definition = self.model.definition_of(index)
        for criterion in definition.criteria if definition else ():
            path = taxonomy.paths[criterion]
            table[f"{path} (criterion)" if path in table else path] = self.model.truths[rows, criterion]
        return table

    def shares(self, by: str | None = None) -> pd.DataFrame:
        """Each class's `share` of the documents, in all or for each value of the column `by`. Dates go by periods.

        The test set is taken for a random audit, and gives a 95% interval from `low` to `high`.
        """
        split = self.split
        labelled = self.corpus.showing(split.train | split.validation | split.test)
        census = Census(labelled, self.final.with_evidence, split.test, split.read)
        return census.shares(None if by is None else Grouping.of(self.corpus.documents, by))

    def query(self, formula: str) -> float | pd.DataFrame:
        """A closed formula's truth on the trained model, or else a row for each binding of its free variables.

        The rows have a column for each variable and `truth`, and the truest come first.
        """
        if not isinstance(formula, str):
            raise SettingError(f"query takes a formula as text, not {type(formula).__name__}")
        return answer(formula, self.model.corpus, self.model.shares, self.interpretation())


AnyResult = TypeVar("AnyResult", bound=Result)


def fitted(setup: Setup, candidate: Candidate | None = None, start: Model | None = None) -> Work[Result]:
    """By default with the rules as written. From an earlier model as its `start`, the result is only a preview."""
    candidate = candidate or default_candidate(setup.problem, setup.settings)
    return Result.of(setup, candidate, (yield from fit(setup.problem, candidate, start)))


def cross_validated(result: AnyResult, folds: Sequence[tuple[Fold, Candidate]] = ()) -> Work[AnyResult]:
    """With the training set added to `held_out`. A search passes its own `folds`, each with what the others chose."""
    holds_out_enough = result.split.has_test_set and len(result.held_out.rows) >= ENOUGH_TO_JUDGE
    if result.is_cross_validated or holds_out_enough:
        return result
    if not folds:
        making = cross_validation(result.problem, result.setup.settings.seed)
        made = yield from saying("Scoring held-out documents", making, 0.92)
        folds = [(fold, result.candidate) for fold in made]
    parts = [result.held_out]
    for fold, candidate in folds:
        parts.append((yield from fold.predict(candidate, fold.rows)))
    return replace(result, held_out=Outcome.joined(parts), is_cross_validated=True)


def without_rules(result: Result) -> Work[Result]:
    """The same kernel and the same decoding, trained on the labels alone."""
    return fitted(result.setup, result.candidate.without_rules())


def without_rule(result: Result, place: int) -> Work[Result]:
    """What switching off the rule at this place would give, with whatever a search has chosen for the rest.

    The rule is taken out, and not just given no weight, since it also bears on the class shares, on the trust in other
    rules and, if it is hard, on decoding.
    """
    rules = result.problem.rules
    weights = result.candidate.weights
    chosen = replace(result.candidate, weights=weights[:place] + weights[place + 1 :])
    setup = yield from result.setup.with_rules(rules[:place] + rules[place + 1 :])
    return (yield from fitted(setup, chosen if setup.settings.tune else None))
