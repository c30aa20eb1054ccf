"""Rules that define a class from others, its criteria: `forall x: Include(x) <-> Drug(x) and not Animals(x)`.

A definition is no penalty. As one, it would be satisfied most easily by calling the rare class and its criteria false.
Instead the class takes the truth that the norm gives its criteria, and its labels reach them through the formula.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import NO, UNKNOWN, YES, Corpus
from workbench.corpus.taxonomy import Taxonomy
from workbench.logic.diagram import diagram_of
from workbench.logic.rule import Rule
from workbench.logic.syntax import (
    HAS_WORD,
    Atom,
    Column,
    Compare,
    Connective,
    Formula,
    Name,
    Operator,
    Quantified,
    Quantifier,
    conjuncts,
    implies,
    leaves,
    negate,
)
from workbench.rules.penalty import Penalty
from workbench.rules.templates import expand


class Sides(NamedTuple):
    """Of a rule that has the form of a definition."""

    defined: Name
    variable: Name
    body: Formula


def _class_named(leaf: Formula, variable: Name) -> Name | None:
    match leaf:
        case Atom(Name() as name, (term,)) if term == variable:
            return name
    return None


def _is_a_test(leaf: Formula, variable: Name) -> bool:
    """Whether it is true or false of a document by its words or its columns."""
    match leaf:
        case Atom(Name(text=name), (term, _, *_)):
            return name == HAS_WORD and term == variable
        case Compare(Column(variable=own), _, Name(quoted=True) | float()):
            return own == variable
    return False


def sides_of(rule: Rule) -> Sides | None:
    """None unless one side of a `<->` is a class, and the other joins classes and tests of the same document.

    A rule that names a stage asks to be trained as a penalty.
    """
    match rule.formula:
        case Quantified(Quantifier.FORALL, (variable,), Connective(Operator.IFF, (left, right))):
            one, body = (left, right) if _class_named(left, variable) else (right, left)
            defined = _class_named(one, variable)
            others = [leaf for leaf in leaves(body) if not _is_a_test(leaf, variable)]
            joins_classes = others and all(_class_named(leaf, variable) for leaf in others)
            if defined and joins_classes and rule.template is None and rule.options.stage is None:
                return Sides(defined, variable, body)
    return None


def conditions_in(body: Formula) -> list[Formula]:
    """What must all hold. "None of these" counts as a condition for each of them."""
    found: list[Formula] = []
    for part in conjuncts(body):
        match part:
            case Connective(Operator.NOT, (Connective(Operator.OR, operands),)):
                found += map(negate, operands)
            case _:
                found.append(part)
    return found


@dataclass(frozen=True)
class Definition:
    """`rule` defines the class numbered `index`. `classes` has the number of each atom's class, or None for a test."""

    rule: Rule
    sides: Sides
    index: int
    classes: tuple[int | None, ...]

    @staticmethod
    def of(rule: Rule, taxonomy: Taxonomy) -> "Definition | None":
        """A class that has subclasses is what they make it, and cannot be defined."""
        sides = sides_of(rule)
        index = taxonomy.index_of(sides.defined.text) if sides else None
        if sides is None or index is None or taxonomy.children[index]:
            return None
        names = [_class_named(leaf, sides.variable) for leaf in leaves(sides.body)]
        classes = tuple(taxonomy.index_of(name.text) if name else None for name in names)
        are_all_known = all(own is not None for name, own in zip(names, classes, strict=True) if name)
        return Definition(rule, sides, index, classes) if are_all_known else None

    @cached_property
    def atoms(self) -> list[Formula]:
        return leaves(self.sides.body)

    @property
    def criteria(self) -> list[int]:
        return list(dict.fromkeys(index for index in self.classes if index is not None))

    @cached_property
    def conditions(self) -> list[Formula]:
        return [part for part in conditions_in(self.sides.body) if leaves(part)]

    def inputs(self, truths: Array, corpus: Corpus, known: Corpus | None = None) -> list[Array]:
        """Each atom's truth, given the classes' (documents, classes). New documents are tested as the `known` ones were."""

        def passing(test: Formula) -> Array:
            member = Atom(self.sides.defined, (self.sides.variable,))
            rule = Rule(Quantified(Quantifier.FORALL, (self.sides.variable,), implies(test, member)))
            return Penalty(rule, corpus, shapes=expand(rule, known or corpus)).matches.astype(float)

        atoms = zip(self.atoms, self.classes, strict=True)
        return [passing(leaf) if index is None else truths[:, index] for leaf, index in atoms]

    def truth(self, inputs: Sequence[Array], part: Formula | None = None) -> Array:
        """Of the body, or of a `part` of it, under the rule's norm."""
        formula = part or self.sides.body
        truth, _ = self.rule.options.make_norm().bind(formula)(
            [inputs[self.atoms.index(own)] for own in leaves(formula)]
        )
        return np.asarray(np.clip(truth, 0, 1))

    @cached_property
    def needs_a_criterion(self) -> bool:
        """Whether its members are always in some other class too."""
        in_none = [np.array(0.5 if index is None else 0.0) for index in self.classes]
        chance, _ = diagram_of(self.sides.body).probability(in_none)
        return bool(chance == 0)

    def under(self, norm: str) -> "Definition":
        return replace(self, rule=self.rule.with_options(norm=norm))

    def classes_in(self, condition: Formula) -> list[int | None]:
        """The class of each atom of a condition, or None where it is a test."""
        return [self.classes[self.atoms.index(leaf)] for leaf in leaves(condition)]

    def failing(self, condition: Formula) -> dict[int, bool]:
        """What is true of the criteria whenever a condition fails, by their numbers."""
        undecided = [np.array(0.5)] * len(leaves(condition))
        chance, slopes = diagram_of(condition).probability(undecided, of=False)
        is_needed = [chance > 0 and np.isclose(abs(slope), 2 * chance) for slope in slopes]
        return {
            index: bool(slope > 0)
            for index, slope, needed in zip(self.classes_in(condition), slopes, is_needed, strict=True)
            if needed and index is not None
        }


def definitions_among(rules: Iterable[Rule], corpus: Corpus) -> dict[int, Definition]:
    """By the rules' places, with criteria before the classes that they define. Only documents with words can have any.

    A second definition of a class, or one that closes a circle, is an ordinary rule.
    """
    documents = corpus.documents
    if not (documents.options.columns or (documents.vectors and documents.vector_kind == "words")):
        return {}
    found: dict[int, tuple[int, Definition]] = {}
    order: list[int] = []
    for place, rule in enumerate(rules):
        own = Definition.of(rule, corpus.taxonomy) if rule.options.weight and not rule.options.off else None
        if own is None or own.index in found:
            continue
        with_it = found | {own.index: (place, own)}
        try:
            order = list(TopologicalSorter({at: own.criteria for at, (_, own) in with_it.items()}).static_order())
        except CycleError:
            continue
        found = with_it
    return dict(found[index] for index in order if index in found)


def _opened(corpus: Corpus, definition: Definition, rows: Array) -> Array:
    """The labels of some `rows` that leave no class open, less the denials that nobody meant."""
    labels = corpus.labels[rows]
    is_member = labels[:, definition.index] == YES
    names_a_criterion = (labels[:, definition.criteria] == YES).any()
    if names_a_criterion and not is_member.any():
        by_its_criteria, _ = diagram_of(definition.sides.body).probability(
            definition.inputs(1.0 * (corpus.labels == YES), corpus)
        )
        if by_its_criteria[rows].any():
            labels[:, definition.index] = UNKNOWN
    if not names_a_criterion:
        labels[:, definition.criteria] = UNKNOWN
    for failing in map(definition.failing, definition.conditions):
        if failing and not any(failing.values()):
            denies_it = is_member & (labels[:, list(failing)] == NO).all(axis=1)
            labels[np.ix_(denies_it, list(failing))] = UNKNOWN
    return np.asarray(labels)


def with_open_criteria(corpus: Corpus, definitions: Iterable[Definition], training: Array) -> Corpus:
    """A label denies the classes that it leaves out, but people often label a defined class alone, or its criteria alone.

    So if no label names any criterion, none speaks of the criteria. If some meet the definition and none names the
    class, none speaks of the class. And a member's label never denies what it needs. The labels of the mask `training`
    are judged apart from the others, which must have no say in them.
    """
    labels = corpus.labels.copy()
    is_complete = (labels[:, corpus.taxonomy.members("roots")] != UNKNOWN).all(axis=1)
    for definition in definitions:
        for rows in (is_complete & training, is_complete & ~training):
            labels[rows] *= _opened(corpus, definition, rows) != UNKNOWN
    return corpus if np.array_equal(labels, corpus.labels) else replace(corpus, labels=labels)


def decided_only(corpus: Corpus, definitions: Iterable[Definition]) -> Array:
    """A mask of the documents whose label gives a defined class, and leaves some of its criteria open."""
    is_known = corpus.labels != UNKNOWN
    decided = np.zeros(len(corpus), bool)
    for definition in definitions:
        decided |= is_known[:, definition.index] & ~is_known[:, definition.criteria].all(axis=1)
    return decided
