"""A learning problem: training labels and rules on a corpus, with the work that survives an edit to either."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np

from workbench.arrays import Array
from workbench.corpus.documents import LINKED
from workbench.corpus.model import Corpus
from workbench.features.space import space_of
from workbench.learning import links, seeds
from workbench.learning.decoding import Decoder
from workbench.learning.kernels import KERNELS, Basis
from workbench.learning.reach import has_evidence
from workbench.learning.relations import RelationTask, kernel_of, tuple_basis
from workbench.learning.settings import Settings
from workbench.learning.smoothing import Smoother
from workbench.learning.stages import Stage
from workbench.learning.trust import trust_in
from workbench.rules.hard import demands_of
from workbench.rules.penalty import Penalty, counts_by_shares
from workbench.rules.ruleset import NamedRule
from workbench.rules.votes import Ballot, Verdicts, ballots_of, has_given_premise

_QUICK_HOPS = 3


class Problem:
    """`corpus` holds the training labels and no others. Raises a RuleError for the first rule that does not fit it.

    `penalties` and `trust` go with `rules`, and `shares` with the classes. `with_rules` and `with_labels` give a problem
    that shares this one's kernels, and the grounding of every rule that the edit leaves as it was.
    """

    def __init__(self, corpus: Corpus, rules: Iterable[NamedRule] = (), earlier: "Problem | None" = None) -> None:
        self.corpus = corpus
        self.rules = tuple(rules)
        self.space = space_of(corpus)
        self.written_weights = np.array([named.rule.options.weight for named in self.rules], float)
        self.finished_stages: dict[object, Stage] = {}  # which the candidates of a search share
        if earlier and earlier.corpus.documents is not corpus.documents:
            earlier = None  # the links differ, as they do when they are learned and others are held out
        self._tuple_bases: dict[tuple[object, ...], Basis] = earlier._tuple_bases if earlier else {}
        self._bases: dict[tuple[object, ...], Basis] = earlier._bases if earlier else {}

        # Rules are grounded without labels, so that a penalty can serve any set of them. Those that count documents by
        # the class shares come last, as the shares follow from the others' votes.
        unlabelled = corpus.showing(np.zeros(len(corpus), bool))
        known = dict(zip(earlier.rules, earlier.penalties, strict=True)) if earlier else {}
        if earlier and earlier.corpus.learned != corpus.learned:
            known = {}  # a name may now mean a learned predicate, or one with other candidates
        first = [named for named in self.rules if not counts_by_shares(named.rule)]
        grounded = {named: known.get(named) or named.grounded(unlabelled) for named in first}
        self._hard: list[Penalty] = [penalty for penalty in grounded.values() if penalty.rule.options.hard]
        self._ballots: dict[NamedRule, list[Ballot]] = self._cast(grounded, earlier)
        by_rule = [self._ballots.get(named, ()) for named in self.rules]
        self.votes = seeds.Votes.of(by_rule, len(corpus), len(corpus.taxonomy))
        self.trust = self._trust()
        self.shares = seeds.with_stated_shares(self._estimated_shares(), corpus.taxonomy)
        self.penalties: list[Penalty] = [
            grounded.get(named) or named.grounded(unlabelled, self.shares) for named in self.rules
        ]

    def with_rules(self, rules: Iterable[NamedRule]) -> "Problem":
        return Problem(self.corpus, rules, self)

    def with_labels(self, labels: Array) -> "Problem":
        """With other training labels: (documents, classes)."""
        return Problem(replace(self.corpus, labels=labels), self.rules, self)

    def _cast(self, grounded: dict[NamedRule, Penalty], earlier: "Problem | None") -> dict[NamedRule, list[Ballot]]:
        """The ballots of each rule that votes. Earlier ones stand as long as the hard rules do."""
        voters = [
            named for named, penalty in grounded.items() if named.rule.options.weight and has_given_premise(penalty)
        ]
        known = earlier._ballots if earlier and earlier._hard == self._hard else {}
        if all(named in known for named in voters):
            return {named: known[named] for named in voters}
        verdicts = Verdicts(demands_of(self.corpus, self._hard))
        return {named: known[named] if named in known else ballots_of(grounded[named], verdicts) for named in voters}

    @cached_property
    def links_mislead(self) -> bool:
        return links.links_mislead(self.corpus, self.targets(self.written_weights))

    @cached_property
    def _smoother(self) -> Smoother | None:
        """For the quick model that judges rules and guesses shares, if there are links to be followed."""
        if not len(self.corpus.documents.links) or self.links_mislead:
            return None
        return Smoother(self.space.relation(LINKED), _QUICK_HOPS)

    def _trust(self) -> Array:
        exempt = np.array([named.rule.options.fixed or named.rule.options.hard for named in self.rules], bool)
        if not len(self.votes):
            return np.ones(len(self.rules))
        return trust_in(self.corpus, self.votes, self.written_weights, exempt, self._smoother)

    def _estimated_shares(self) -> Array:
        corpus = self.corpus
        if len(self.votes):
            return seeds.estimated_shares(corpus, self.targets(self.written_weights * self.trust), self._smoother)
        has_few_labels = 0 < corpus.labelled.sum() < seeds.FEW_LABELS
        if has_few_labels and any(corpus.documents.texts) and not self.space.features.only_identities:
            return seeds.steadied_shares(corpus, self._smoother)
        return corpus.class_shares()

    def targets(self, weights: Array) -> Array:
        """The labels, and the votes of the rules at these weights: (documents, classes) in [−1, 1]."""
        return seeds.targets(self.corpus, self.votes, weights[self.votes.rules])

    def matches(self, place: int) -> int:
        """On how many documents the rule at this place votes or, if it does not vote, is grounded."""
        if self.rules[place] in self._ballots:
            return len(self.votes.matches(place))
        return int(self.penalties[place].matches.sum())

    def basis(self, settings: Settings) -> Basis:
        """That of the kernel that the settings name, or else of the linear one."""
        kernel = settings.kernel or "linear"
        key = (kernel, settings.gamma, settings.degree, settings.hops)
        if key not in self._bases:
            self._bases[key] = KERNELS[kernel](self.space, settings)
        return self._bases[key]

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
            if key not in self._tuple_bases:
                self._tuple_bases[key] = tuple_basis(predicate, self.corpus)
            tasks.append(RelationTask(predicate, self._tuple_bases[key]))
        return tasks

    @cached_property
    def decoder(self) -> Decoder:
        return Decoder(self.corpus, self._hard)

    @cached_property
    def evidence(self) -> Array:
        """A mask of the documents of which the labels or the rules say anything, however indirectly."""
        sources = self.corpus.labelled | (self.votes.strengths.sum(axis=1) > 0)
        for penalty in filter(has_given_premise, self._hard):
            sources |= penalty.matches
        for penalty in self.penalties:
            if penalty.is_relational and penalty.rule.options.weight:
                sources |= penalty.matches
        return has_evidence(self.space, sources)
