"""A learning problem: training labels and rules on a corpus, with the work that survives an edit to either."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.features.space import space_of
from workbench.learning.decoding import Decoder
from workbench.learning.kernels import KERNELS, Basis
from workbench.learning.reach import has_evidence
from workbench.learning.settings import Settings
from workbench.learning.stages import Stage
from workbench.rules.penalty import Penalty
from workbench.rules.ruleset import NamedRule


class Problem:
    """`corpus` holds the training labels and no others. Raises a RuleError for the first rule that does not fit it.

    `with_rules` and `with_labels` give a problem that shares this one's kernels, and the grounding of every rule that
    the edit leaves as it was.
    """

    def __init__(self, corpus: Corpus, rules: Iterable[NamedRule] = (), earlier: "Problem | None" = None) -> None:
        self.corpus = corpus
        self.rules = tuple(rules)
        self.space = space_of(corpus)
        self.shares = corpus.class_shares()
        self.finished_stages: dict[object, Stage] = {}  # which the candidates of a search share
        self._bases: dict[tuple[object, ...], Basis] = earlier._bases if earlier else {}
        self.penalties: list[Penalty] = self._ground(earlier.penalties if earlier else ())

    def with_rules(self, rules: Iterable[NamedRule]) -> "Problem":
        return Problem(self.corpus, rules, self)

    def with_labels(self, labels: Array) -> "Problem":
        """With other training labels: (documents, classes)."""
        return Problem(replace(self.corpus, labels=labels), self.rules, self)

    def _ground(self, earlier: Sequence[Penalty]) -> list[Penalty]:
        """Rules are grounded without labels, so that a penalty can serve any set of them."""
        unlabelled = self.corpus.showing(np.zeros(len(self.corpus), bool))
        reusable = {(penalty.name, penalty.rule): penalty for penalty in earlier if penalty.serves(self.shares)}
        return [reusable.get((rule.name, rule.rule)) or rule.grounded(unlabelled, self.shares) for rule in self.rules]

    def basis(self, settings: Settings) -> Basis:
        """That of the kernel that the settings name, or else of the linear one."""
        kernel = settings.kernel or "linear"
        key = (kernel, settings.gamma, settings.degree, settings.hops)
        if key not in self._bases:
            self._bases[key] = KERNELS[kernel](self.space, settings)
        return self._bases[key]

    @cached_property
    def decoder(self) -> Decoder:
        return Decoder(self.corpus, self.penalties)

    @cached_property
    def evidence(self) -> Array:
        """A mask of the documents of which the labels or the rules say anything, however indirectly."""
        return has_evidence(self.corpus, self.penalties)
