"""Resolves a rule's names against a corpus, and expands its template into shapes.

In a shape, class atoms name numbered slots. Instances of a template that differ only in which classes fill the
slots share a shape, and so are evaluated together in one array operation.
"""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.corpus.documents import HAS_WORD, Documents
from workbench.corpus.model import Corpus
from workbench.corpus.taxonomy import Taxonomy
from workbench.errors import RuleError, SettingError, unknown
from workbench.logic.rule import Rule
from workbench.logic.syntax import (
    About,
    Atom,
    ClassSet,
    Column,
    Compare,
    Connective,
    Count,
    Formula,
    Name,
    Parent,
    Quantified,
    Reference,
    join,
    rewrite,
    variables_of,
    walk,
)


def slot_of(leaf: Formula) -> int | None:
    """The slot of a class atom in a shape; None for anything else."""
    is_class = isinstance(leaf, Atom) and len(leaf.terms) == 1
    return int(name_of(leaf.predicate).text) if is_class and isinstance(leaf, Atom) else None


def is_given(formula: Formula) -> bool:
    """Whether a part of a shape is crisp: it mentions no class and no topic, and has no quantifier."""
    return all(slot_of(part) is None and not isinstance(part, Quantified | About) for part in walk(formula))


def name_of(reference: Reference) -> Name:
    return name_of(reference.child) if isinstance(reference, Parent) else reference


@dataclass(frozen=True, eq=False)
class Shape:
    """`classes[slot, instance]` is the class that fills a slot in an instance."""

    formula: Formula
    classes: Array

    def named(self, formula: Formula, instance: int, taxonomy: Taxonomy) -> Formula:
        """A part of this shape with one instance's class names put back."""

        def name(leaf: Formula) -> Formula:
            if isinstance(leaf, About) and not leaf.topic.quoted:
                index = self.classes[int(leaf.topic.text), instance]
                return About(leaf.variable, Name.of(taxonomy.short_names[index]))
            if (slot := slot_of(leaf)) is None:
                return leaf
            return Atom(Name.of(taxonomy.short_names[self.classes[slot, instance]]), tuple(variables_of(leaf)))

        return rewrite(formula, name)


class _Instance:
    """One pass over a rule's formula, with the template's variable bound to one class."""

    def __init__(self, corpus: Corpus, binding: dict[str, int]) -> None:
        self.taxonomy = corpus.taxonomy
        self.documents = corpus.documents
        self.binding = binding
        self.slots: dict[int, int] = {}

    def one(self, reference: Reference) -> int:
        if isinstance(reference, Parent):
            child = self.one(reference.child)
            if self.taxonomy.parents[child] < 0:
                message = f"{self.taxonomy.names[child]} has no parent: only subclasses do"
                raise RuleError(message, *name_of(reference).at)
            return self.taxonomy.parents[child]
        if reference.text in self.binding and not reference.quoted:
            return self.binding[reference.text]
        try:
            return self.taxonomy.find(reference.text)
        except SettingError as error:
            raise RuleError(error.message, *reference.at) from None

    def many(self, classes: ClassSet) -> list[int]:
        members = list(dict.fromkeys(map(self.one, classes.members)))
        if classes.kind == "children":
            if not self.taxonomy.children[members[0]]:
                message = f"{self.taxonomy.names[members[0]]} has no children: only parents do"
                raise RuleError(message, *name_of(classes.members[0]).at)
            return self.taxonomy.children[members[0]]
        return members if classes.kind == "list" else self.taxonomy.members(classes.kind)

    def _slot_name(self, index: int) -> Name:
        return Name(str(self.slots.setdefault(index, len(self.slots))))

    def slot(self, index: int, variable: Name) -> Formula:
        return Atom(self._slot_name(index), (variable,))

    def _about(self, leaf: About) -> About:
        """In a shape, a quoted topic is a phrase, and any other is the slot of a class."""
        if not any(self.documents.texts):
            raise RuleError("About reads the documents' text, and these have none", *leaf.variable.at)
        is_phrase = leaf.topic.quoted and leaf.topic.text not in (*self.taxonomy.short_names, *self.taxonomy.paths)
        return leaf if is_phrase else About(leaf.variable, self._slot_name(self.one(leaf.topic)))

    def resolve(self, leaf: Formula) -> Formula:
        if isinstance(leaf, Count):
            atoms = tuple(self.slot(index, leaf.variable) for index in self.many(leaf.classes))
            least = [] if leaf.kind == "at_most_one" else [join("or", atoms)]
            most = [] if leaf.kind == "at_least_one" or len(atoms) < 2 else [Connective("at_most_one", atoms)]
            return join("and", [*least, *most])
        if isinstance(leaf, Compare):
            _check_test(leaf, self.documents)
            return leaf
        if isinstance(leaf, About):
            return self._about(leaf)
        assert isinstance(leaf, Atom)
        name = name_of(leaf.predicate)
        given = name.text in (HAS_WORD, *self.documents.relation_names)
        if len(leaf.terms) == 1 and not leaf.terms[0].quoted and (not given or name.text in self.taxonomy.names):
            return self.slot(self.one(leaf.predicate), leaf.terms[0])
        self._check_given(leaf, name, given)
        return Atom(Name.of(name.text), leaf.terms)

    def _check_given(self, leaf: Atom, name: Name, given: bool) -> None:
        quoted = [term.quoted for term in leaf.terms]
        if not given or isinstance(leaf.predicate, Parent):
            if len(quoted) < 2 or name.text in (*self.taxonomy.names, *self.binding):
                self.one(leaf.predicate)
                raise RuleError(f"a class takes one document variable, as in {name.text}(x)", *name.at)
            raise RuleError(unknown("relation", name.text, (HAS_WORD, *self.documents.relation_names)), *name.at)
        is_variable_and_words = len(quoted) > 1 and not quoted[0] and all(quoted[1:])
        if name.text == HAS_WORD and not is_variable_and_words:
            raise RuleError(
                'HasWord takes a variable and a quoted word or several, as in HasWord(x, "neural")', *name.at
            )
        if name.text != HAS_WORD and quoted != [False, False]:
            raise RuleError(f"{name.text} takes two variables, as in {name.text}(x, y)", *name.at)


def _check_test(test: Compare, documents: Documents) -> None:
    for side in (test.left, test.right):
        if isinstance(side, Column):
            if documents.cells(side.name.text) is None:
                raise RuleError(unknown("column", side.name.text, documents.columns), *side.name.at)
            if isinstance(test.right, float) and np.isnan(documents.numbers(side.name.text)).all():
                raise RuleError(f'{side.name.text} holds no numbers: compare it with quoted "text"', *side.name.at)


def _check_counts(formula: Formula) -> None:
    for part in walk(formula):
        if isinstance(part, Quantified) and isinstance(part.count, str):
            slots = {slot_of(leaf) for leaf in walk(part.body)} - {None}
            if len(slots) != 1 or len(part.variables) != 1:
                raise RuleError(
                    f"exists[{part.count}] needs one variable, and one class to take its count from", *part.at
                )


def mentions_topic(formula: Formula) -> bool:
    return any(isinstance(part, About) for part in walk(formula))


def for_each_document(formula: Formula) -> bool:
    """Whether a formula is one `forall` over one variable."""
    quantifiers = [part for part in walk(formula) if isinstance(part, Quantified)]
    return quantifiers == [formula] and quantifiers[0].kind == "forall" and len(quantifiers[0].variables) == 1


def about_one_document(formula: Formula) -> bool:
    """Whether a formula makes a crisp demand of each document by itself, which is what decoding can enforce."""
    return for_each_document(formula) and not mentions_topic(formula)


def expand(rule: Rule, corpus: Corpus) -> list[Shape]:
    """Raises a RuleError, placed within the rule, for any name or use that this corpus does not have."""
    if rule.options.hard and mentions_topic(rule.formula):
        raise RuleError("About is a matter of degree, so a rule that uses it cannot be hard")
    if rule.options.hard and not about_one_document(rule.formula):
        at = next((part.at for part in walk(rule.formula) if isinstance(part, Quantified)), (1, 1))
        raise RuleError("hard is for rules about one document at a time: one forall with one variable", *at)
    bindings: list[dict[str, int]] = [{}]
    if rule.template:
        bindings = [{rule.template.variable: index} for index in _Instance(corpus, {}).many(rule.template.classes)]
    fillings: dict[Formula, list[list[int]]] = {}
    for binding in bindings:
        instance = _Instance(corpus, binding)
        fillings.setdefault(rewrite(rule.formula, instance.resolve), []).append(list(instance.slots))
    for formula in fillings:
        _check_counts(formula)
    return [Shape(formula, np.array(rows, int).T) for formula, rows in fillings.items()]
