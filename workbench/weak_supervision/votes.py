"""What a rule with a given premise says about single documents, before any training.

"If the title has *robot*, it is in Robotics" votes on the documents that it matches. The hard rules complete the vote:
the document is then in Robotics's parent too and, if classes are exclusive, in no rival. A negative or a disjunctive
conclusion votes in the same way, for whatever it entails. A vote that ends at a parent with documents of its own is for
those documents, as a label would be, and so against the subclasses.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import NO, UNKNOWN, YES
from workbench.corpus.task import Task
from workbench.features.space import space_of
from workbench.logic.diagram import NEVER
from workbench.logic.regex import is_pattern
from workbench.logic.syntax import (
    About,
    AboutClass,
    ClassAtom,
    Formula,
    GradedAtom,
    Quantified,
    leaves,
    substitute,
    walk,
)
from workbench.rules.grounding import Branch, GivenLeaf
from workbench.rules.hard import Demands, on_classes
from workbench.rules.keywords import words_in
from workbench.rules.penalty import Penalty
from workbench.rules.templates import for_each_document, is_given

_MAX_TOPICS = 4  # in one rule: its vote is worked out for every way in which they can be true and false


@dataclass(frozen=True, eq=False)
class Vote:
    """A rule gives `documents` one `weak_label`: YES, NO or UNKNOWN for each class. Each has a strength in (0, 1]."""

    weak_label: Array
    documents: Array
    strengths: Array
    by_pattern: bool = False  # whether its rule has a regular expression


def _goes_beyond_the_document(part: Formula) -> bool:
    in_another_domain = isinstance(part, Quantified) and bool(part.domains)
    of_a_named_document = isinstance(part, ClassAtom) and part.term.quoted
    return in_another_domain or of_a_named_document or isinstance(part, GradedAtom)


def has_given_premise(penalty: Penalty) -> bool:
    """Whether a rule speaks of each document by itself, and depends on its words, its columns or its topic."""
    if not for_each_document(penalty.rule.formula):
        return False
    parts = [part for shape in penalty.shapes for part in walk(shape.formula)]
    if any(map(_goes_beyond_the_document, parts)):
        return False
    atoms = (leaf for part in parts if isinstance(part, Quantified) for leaf in leaves(part.body))
    return any(isinstance(leaf, About | AboutClass) or is_given(leaf) for leaf in atoms)


class Entailment:
    """Works out what formulas over classes entail, under the hard rules that bind every document alike."""

    def __init__(self, demands: Demands) -> None:
        self._builder = demands.builder
        self.demands = demands
        self._classes = len(demands.corpus.taxonomy)
        of_the_first = demands.nodes[:1]  # there is none without documents
        universal = (demands.nodes == of_the_first).all(axis=0)
        self._hard = self._builder.all_of(of_the_first[:, universal].ravel().tolist())
        self._entailed: dict[int, Array] = {}

    @cached_property
    def task(self) -> Task:
        """How many leaves they let a document have."""
        taxonomy = self.demands.corpus.taxonomy
        if self._hard == NEVER or len(taxonomy.members("leaves")) < 2:
            return Task.ANY
        # A parent counts for less than one leaf, even with all the others, but enough to be chosen if it is a leaf too.
        wanting_leaves = np.array([1 / self._classes if taxonomy.children[at] else 1 for at in range(self._classes)])
        gains = np.column_stack([wanting_leaves, -wanting_leaves])
        most, fewest = taxonomy.in_leaves(self._builder.diagram(self._hard).best_row(gains).T).sum(axis=1)
        if most > 1:
            return Task.ANY
        return Task.ONE if fewest else Task.ONE_OR_NONE

    def weak_label(self, formula: Formula) -> Array | None:
        """(classes,), or None if the formula cannot hold, or says no more of any class than the hard rules do."""
        node = self._builder.all_of([self._hard, self._builder.add(formula)])
        if node == NEVER:
            return None
        weak_label = self._entailed_by(self._ending_at_parents(node))
        return None if np.array_equal(weak_label, self._entailed_by(self._hard)) else weak_label

    def _ending_at_parents(self, node: int) -> int:
        """`node`, and no subclass of a parent with documents of its own, if it asks for that parent and allows this."""
        taxonomy = self.demands.corpus.taxonomy
        for parent in taxonomy.leaf_parents:
            ending = self._builder.all_of([node, self.demands.in_no_subclass(parent)])
            if ending != NEVER and self._entailed_by(node)[parent] == YES:
                node = ending
        return node

    def _entailed_by(self, node: int) -> Array:
        """A class is ruled out if even the label set that most wants it lacks it, and likewise ruled in."""
        if node not in self._entailed:
            diagram = self._builder.diagram(node)
            wanting_each = np.eye(self._classes)
            can_be_true = diagram.best_row(wanting_each).diagonal()
            must_be_true = diagram.best_row(-wanting_each).diagonal()
            self._entailed[node] = np.select([must_be_true, ~can_be_true], [YES, NO], UNKNOWN).astype(np.int8)
        return self._entailed[node]


def _cases(branch: Branch, instance: int, size: int) -> list[tuple[Formula, Array]]:
    """For each way in which a branch's topics can be true or false: what is left, and how far each row is such a case."""
    topics = {
        leaf: grounded.values[:, instance]
        for leaf, grounded in zip(leaves(branch.formula), branch.leaves, strict=True)
        if isinstance(grounded, GivenLeaf)
    }
    if len(topics) > _MAX_TOPICS:
        return []
    cases = []
    for assignment in product((True, False), repeat=len(topics)):
        strengths = np.ones(size, np.float32)
        for is_true, truth in zip(assignment, topics.values(), strict=True):
            strengths *= truth if is_true else 1 - truth
        cases.append((substitute(branch.formula, dict(zip(topics, assignment, strict=True))), strengths))
    return cases


def _keywords(penalty: Penalty) -> Array:
    """For each document, the number of the first of the rule's words that it holds, or else one more than the last."""
    holding = map(space_of(penalty.corpus).words.holding, words_in(penalty.rule))
    return np.asarray(np.argmax([*holding, np.ones(len(penalty.corpus), bool)], axis=0))


def votes_of(penalty: Penalty, entailment: Entailment) -> list[Vote]:
    """The votes of a rule that `has_given_premise`. Each of its words has its own, so that they can vouch for each other."""
    keywords = _keywords(penalty)
    by_pattern = any(map(is_pattern, words_in(penalty.rule)))
    votes = []
    for grounder, block in penalty.blocks:
        (matches,) = block.table.bindings.values()
        for branch, (instance, classes) in product(block.body.branches, enumerate(grounder.shape.classes.T)):
            documents = matches[branch.rows]
            for conclusion, strengths in _cases(branch, instance, len(documents)):
                weak_label = entailment.weak_label(on_classes(conclusion, classes))
                if weak_label is None:
                    continue
                for keyword in np.unique(keywords[documents[strengths > 0]]):
                    own = (keywords[documents] == keyword) & (strengths > 0)
                    votes.append(Vote(weak_label, documents[own], strengths[own], by_pattern))
    return votes
