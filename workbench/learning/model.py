"""A fitted model, which is saved with its run and labels new documents with no training."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from workbench.arrays import Array
from workbench.corpus.documents import Documents
from workbench.corpus.model import Corpus
from workbench.corpus.statistics import reached
from workbench.features.blocks import Features
from workbench.features.matrix import FeatureMatrix
from workbench.learning.decoding import Decoder
from workbench.learning.defined import DefinedClass, fit_defined, score_defined, truths_of
from workbench.learning.losses import SQUASHES, THRESHOLD
from workbench.learning.machines import ExpansionMachine, KernelMachine, Machine, NewDocuments
from workbench.learning.method import Candidate, Fit
from workbench.learning.problem import Problem
from workbench.logic.rule import Rule
from workbench.rules.atoms import Interpretation
from workbench.rules.definitions import Definition
from workbench.rules.penalty import Penalty
from workbench.rules.templates import expand


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a model says of the documents in `rows`.

    `scores` (rows, classes) have their boundary at ½, and `predicted` is their decoding. Where `evidence` is false,
    nothing was known of the document, and its scores are the classes' shares. An outcome for all the documents also has
    the scores (candidates, 1) of each learned relation, in `relations`.
    """

    rows: Array
    scores: Array
    predicted: Array
    evidence: Array
    relations: dict[str, Array] = field(default_factory=dict)

    @property
    def with_evidence(self) -> Array:
        """`predicted`, but with no class for a document that has no evidence."""
        return np.asarray(self.predicted & self.evidence[:, None])

    def interpretation(self, squash: str) -> Interpretation:
        """The outcome as rules see it, under one of `SQUASHES`."""

        def squashed(scores: Array, relations: dict[str, Interpretation]) -> Interpretation:
            truth, _ = SQUASHES[squash](scores)
            return Interpretation(truth, scores, relations)

        return squashed(self.scores, {name: squashed(scores, {}) for name, scores in self.relations.items()})

    def take(self, places: Array) -> "Outcome":
        """The documents at these places in `rows`."""
        return Outcome(self.rows[places], self.scores[places], self.predicted[places], self.evidence[places])

    @staticmethod
    def joined(parts: list["Outcome"]) -> "Outcome":
        return Outcome(
            np.concatenate([part.rows for part in parts]),
            np.concatenate([part.scores for part in parts]),
            np.concatenate([part.predicted for part in parts]),
            np.concatenate([part.evidence for part in parts]),
        )


def _centred(scores: Array, threshold: float, evidence: Array, shares: Array) -> Array:
    """With the boundary at ½, and the classes' shares where there is no evidence."""
    return np.where(evidence[:, None], scores.astype(np.float64) + (THRESHOLD - threshold), shares)


def _decoded(scores: Array, evidence: Array, decoder: Decoder, rows: Array) -> Outcome:
    """`scores` and `evidence` cover every document that the decoder knows."""
    return Outcome(rows, scores[rows].astype(np.float32), decoder(scores, rows), evidence[rows])


def _outcome(problem: Problem, candidate: Candidate, fit: Fit, rows: Array) -> tuple[Outcome, tuple[DefinedClass, ...]]:
    evidence = problem.evidence if fit.abstained is None else problem.evidence & ~fit.abstained
    scores = _centred(fit.scores, candidate.threshold, evidence, problem.shares)
    scores, defined = fit_defined(problem, candidate.weights, scores)
    outcome = _decoded(scores, evidence, problem.decoder, rows)
    return replace(outcome, relations=fit.relations) if len(rows) == len(problem.corpus) else outcome, defined


def outcome_of(problem: Problem, candidate: Candidate, fit: Fit, rows: Array) -> Outcome:
    """What a fit says of some of its problem's own documents."""
    outcome, _ = _outcome(problem, candidate, fit, rows)
    return outcome


@dataclass(frozen=True, eq=False)
class Model:
    """`corpus` holds the documents that it was trained among, and `outcome` what it says of every one of them."""

    corpus: Corpus
    features: Features
    machine: Machine
    threshold: float
    hard_rules: tuple[Rule, ...]
    shares: Array
    outcome: Outcome
    defined: tuple[DefinedClass, ...] = ()

    @staticmethod
    def of(problem: Problem, candidate: Candidate, fit: Fit) -> "Model":
        outcome, defined = _outcome(problem, candidate, fit, np.arange(len(problem.corpus)))
        return Model(
            corpus=problem.corpus,
            features=problem.features(candidate.weights),
            machine=fit.machine,
            threshold=candidate.threshold,
            hard_rules=tuple(named.rule for named in problem.rules if named.rule.options.hard),
            shares=problem.shares,
            outcome=outcome,
            defined=defined,
        )

    @cached_property
    def truths(self) -> Array:
        """Those of its own documents, as definitions see them: (documents, classes)."""
        return truths_of(self.outcome.scores, self.defined)

    def definition_of(self, index: int) -> Definition | None:
        return next((own.definition for own in self.defined if own.definition.index == index), None)

    def as_a_start(self, keywords: tuple[str, ...]) -> Machine:
        """Its machine, for features with other keywords. A new keyword has no weight yet."""
        machine = self.machine
        if not isinstance(machine, KernelMachine) or isinstance(machine, ExpansionMachine):
            return machine
        old = self.features.keywords
        weight_of = dict(zip(old, machine.weights, strict=False))
        of_keywords = [weight_of.get(keyword, np.zeros_like(machine.biases)) for keyword in keywords]
        return replace(machine, weights=np.vstack([*of_keywords, machine.weights[len(old) :]]))

    def predict(self, joined: Documents) -> Outcome:
        """For all of `joined`: the model's own documents, of which it says what it did, and then any new ones."""
        if len(joined) == len(self.corpus):
            return self.outcome
        new = NewDocuments(self.corpus, joined, self.features)
        no_labels = np.zeros((len(new.rows), len(self.corpus.taxonomy)), np.int8)
        alone = replace(self.corpus, documents=new.documents, labels=no_labels)
        evidence = self._evidence(new)
        scores = _centred(self.machine.score(new), self.threshold, evidence, self.shares)
        scores = score_defined(self.defined, scores, self.features, alone, self.corpus)
        outcome = _decoded(scores, evidence, self._decoder(alone), np.arange(len(alone)))
        return Outcome.joined([self.outcome, replace(outcome, rows=new.rows)])

    def _evidence(self, new: NewDocuments) -> Array:
        """Which new documents have a feature that training reached, or a path of links to a document with evidence."""
        reached_features = np.ones((new.points.width, 1), np.float32)
        if isinstance(self.machine, KernelMachine) and not self.outcome.evidence.all():
            unreached = self.features.transform(self.corpus.documents.take(np.flatnonzero(~self.outcome.evidence)))
            reached_features[unreached.sparse_part.indices] = 0  # only documents without evidence have these
        magnitudes = FeatureMatrix(abs(new.points.sparse_part), np.abs(new.points.dense_part))
        described = magnitudes.times(reached_features)[:, 0] > 0
        sources = np.concatenate([self.outcome.evidence, described])
        return described if described.all() else reached(new.joined.all_links, sources)[new.rows]

    def _decoder(self, corpus: Corpus) -> Decoder:
        """Hard rules speak of one document at a time, so they are grounded on the new documents alone."""
        return Decoder.of(corpus, [Penalty(rule, corpus, shapes=expand(rule, self.corpus)) for rule in self.hard_rules])
