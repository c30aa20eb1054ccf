"""A learning problem: all that a method needs to fit a model. `training.setup` makes it."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import UNKNOWN, Corpus
from workbench.features.blocks import Features
from workbench.features.space import FeatureSpace, space_of
from workbench.learning.decoding import Decoder
from workbench.learning.kernels import KERNELS, Basis
from workbench.learning.relations import RelationTask, kernel_of, tuple_basis
from workbench.learning.settings import Settings
from workbench.learning.stages import Stage
from workbench.rules.definitions import Definition
from workbench.rules.keywords import words_in
from workbench.rules.penalty import Penalty
from workbench.rules.ruleset import NamedRule
from workbench.weak_supervision.criteria import through_definitions
from workbench.weak_supervision.step import WeakSupervision
from workbench.weak_supervision.votes import Entailment, Vote, has_given_premise


class _KeptBasis(NamedTuple):
    """Of the bases that differ only in their keywords, the last is kept."""

    basis: Basis
    keywords: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Problem:
    """`corpus` holds the training labels and no others. `penalties` go with `rules`, and `votes` has those that vote.

    `definitions` are by the places of their rules. The `supervision` has not seen the labels of the documents that were
    `read` likeliest first, nor those that only decide a defined class.

    The last two fields only save work: `bases` outlast an edit, and a search's candidates share `finished_stages`.
    """

    corpus: Corpus
    rules: tuple[NamedRule, ...]
    penalties: list[Penalty]
    entailment: Entailment
    votes: dict[NamedRule, list[Vote]]
    supervision: WeakSupervision
    definitions: dict[int, Definition]
    read: Array
    bases: dict[tuple[object, ...], _KeptBasis]
    finished_stages: dict[object, Stage] = field(default_factory=dict)

    @cached_property
    def space(self) -> FeatureSpace:
        return space_of(self.corpus)

    @cached_property
    def written_weights(self) -> tuple[float, ...]:
        return tuple(named.rule.options.weight for named in self.rules)

    @property
    def hard_rules(self) -> list[Penalty]:
        return [penalty for penalty in self.penalties if penalty.rule.options.hard]

    def trusted(self, weights: Sequence[float]) -> Array:
        """The weight with which each rule's penalty trains: what trust and fading leave of the one given here."""
        return np.asarray(np.array(weights, float) * self.supervision.trust * self.supervision.fading)

    def definitions_at(self, weights: Sequence[float]) -> dict[int, Definition]:
        """Those that are in force at these weights. A baseline gives no weights."""
        return {place: own for place, own in self.definitions.items() if weights and weights[place]}

    @cached_property
    def stages(self) -> list[int]:
        """Each rule's: the one that it names, or else the rank from 1 of its share of true rows among the rules in force."""
        weighted = zip(self.penalties, self.trusted(self.written_weights), strict=True)
        in_force = [penalty for penalty, weight in weighted if weight or penalty.rule.options.hard]
        shares = sorted({penalty.share_true for penalty in in_force if penalty.rule.options.stage is None})
        return [own.rule.options.stage or bisect_left(shares, own.share_true) + 1 for own in self.penalties]

    def targets(self, weights: Sequence[float]) -> Array:
        """The labels, and the weak labels of the rules at these weights: (documents, classes) in [−1, 1]."""
        labels = self.corpus.labels
        targets = np.where(labels == UNKNOWN, self.supervision.targets(weights).values, labels)
        return through_definitions(self.corpus, self.definitions_at(weights).values(), targets)

    @property
    def shares(self) -> Array:
        """Each class's expected share of the documents: (classes,)."""
        return self.supervision.targets(self.written_weights).shares

    def matches(self, place: int) -> Array:
        """The documents on which the rule at this place votes or, if it does not vote, is grounded."""
        if votes := self.votes.get(self.rules[place]):
            return np.unique(np.concatenate([vote.documents for vote in votes]))
        return np.flatnonzero(self.penalties[place].matches)

    def keywords(self, weights: Sequence[float]) -> tuple[str, ...]:
        """Those of the rules that are in force at these weights, if a document has them. A baseline gives no weights."""
        in_force = compress(self.rules, self.trusted(weights) > 0) if weights else ()
        words = {word for named in in_force for word in words_in(named.rule)}
        return tuple(sorted(word for word in words if self.space.words.holding(word).any()))

    def features(self, weights: Sequence[float]) -> Features:
        """Those of the space, and one for each of the `keywords`."""
        return self.space.features.with_keywords(self.keywords(weights))

    def basis(self, settings: Settings, weights: Sequence[float] = ()) -> Basis:
        """That of the kernel that the settings name, or else of the linear one, for the rules at these weights."""
        kernel = settings.kernel or "linear"
        keywords = self.keywords(weights)
        key = (kernel, settings.gamma, settings.degree, settings.hops, bool(keywords))
        if key not in self.bases or self.bases[key].keywords != keywords:
            basis = KERNELS[kernel](self.space.with_keywords(keywords), settings)
            self.bases[key] = _KeptBasis(basis, keywords)
        return self.bases[key].basis

    @cached_property
    def relation_tasks(self) -> list[RelationTask]:
        """One for each learned relation. Its basis depends on its candidates and on the given facts, and not on its labels."""
        tasks = []
        for predicate in self.corpus.learned:
            key = (
                predicate.signature,
                predicate.tuples.tobytes(),
                predicate.learning,
                kernel_of(predicate),
                self.corpus.facts,
            )
            if key not in self.bases:
                self.bases[key] = _KeptBasis(tuple_basis(predicate, self.corpus))
            tasks.append(RelationTask(predicate, self.bases[key].basis))
        return tasks

    @cached_property
    def decoder(self) -> Decoder:
        return Decoder(self.entailment.demands)

    @cached_property
    def evidence(self) -> Array:
        """A mask of the documents of which the labels or the rules say anything, however indirectly."""
        sources = self.corpus.labelled | self.supervision.votes.coverage
        for penalty in filter(has_given_premise, self.hard_rules):
            sources |= penalty.matches
        for penalty in self.penalties:
            if penalty.is_relational and penalty.rule.options.weight:
                sources |= penalty.matches
        return self.space.reached_from(sources)
