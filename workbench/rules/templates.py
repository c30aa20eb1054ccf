"""Resolves a rule's names against a corpus's predicates, and expands its template into shapes.

In a shape, a class atom names a slot. Instances of a template that differ only in which classes fill the slots share a
shape, and so are evaluated together in one array operation.
"""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.corpus.domains import DOCUMENT
from workbench.corpus.model import Corpus
from workbench.corpus.predicates import GivenPredicate
from workbench.corpus.taxonomy import Taxonomy
from workbench.errors import RuleError, SettingError, unknown
from workbench.logic.regex import compiled, is_pattern
from workbench.logic.rule import Rule
from workbench.logic.syntax import (
    HAS_WORD,
    MATCHES,
    About,
    AboutClass,
    Atom,
    ClassAtom,
    ClassSet,
    Compare,
    Connective,
    Count,
    Counter,
    Formula,
    GradedAtom,
    Name,
    Operator,
    Parent,
    Quantified,
    Quantifier,
    Reference,
    SetKind,
    Share,
    all_of,
    any_of,
    name_of,
    rewrite,
    walk,
)
from workbench.rules.signatures import typed


def slot_of(leaf: Formula) -> int | None:
    """The slot of a class atom in a shape; None for anything else."""
    return leaf.slot if isinstance(leaf, ClassAtom) else None


def is_given(formula: Formula) -> bool:
    """Whether a part of a shape is crisp: nothing in it is learned, a matter of degree or quantified."""
    return not any(isinstance(part, ClassAtom | GradedAtom | About | AboutClass | Quantified) for part in walk(formula))


@dataclass(frozen=True, eq=False)
class Shape:
    """`classes` (slots, instances) holds the class that fills each slot in each instance."""

    formula: Formula
    classes: Array

    @property
    def instances(self) -> int:
        return int(self.classes.shape[1])

    def named(self, formula: Formula, instance: int, taxonomy: Taxonomy) -> Formula:
        """A part of this shape as it would be written, with one instance's class names."""

        def class_in(slot: int) -> Name:
            return Name.of(taxonomy.short_names[self.classes[slot, instance]])

        def written(leaf: Formula) -> Formula:
            match leaf:
                case ClassAtom(slot, term):
                    return Atom(class_in(slot), (term,))
                case AboutClass(slot, variable, partly):
                    return About(variable, class_in(slot), partly)
                case GradedAtom(predicate, terms):
                    return Atom(Name.of(predicate), terms)
            return leaf

        return rewrite(formula, written)


class Resolver:
    """One pass over a formula. `binding` gives the class that the template's variable stands for."""

    def __init__(self, corpus: Corpus, binding: dict[str, int]) -> None:
        self.corpus = corpus
        self.taxonomy = corpus.taxonomy
        self.binding = binding
        self.slots: dict[int, int] = {}  # by class

    def one(self, reference: Reference) -> int:
        """The class that a reference means."""
        if isinstance(reference, Parent):
            child = self.one(reference.child)
            if self.taxonomy.parents[child] < 0:
                message = f"{self.taxonomy.names[child]} has no parent: only subclasses do"
                raise RuleError(message, *name_of(reference).at)
            return self.taxonomy.parents[child]
        if self._is_template_variable(reference):
            return self.binding[reference.text]
        try:
            return self.taxonomy.find(reference.text)
        except SettingError as error:
            raise RuleError(error.message, *reference.at) from None

    def many(self, classes: ClassSet) -> list[int]:
        """The classes in a set."""
        members = list(dict.fromkeys(map(self.one, classes.members)))
        if classes.kind == SetKind.CHILDREN:
            (parent,) = members
            if not self.taxonomy.children[parent]:
                message = f"{self.taxonomy.names[parent]} has no children: only parents do"
                raise RuleError(message, *name_of(classes.members[0]).at)
            return self.taxonomy.children[parent]
        return members if classes.kind == SetKind.LIST else self.taxonomy.members(classes.kind)

    def resolve(self, leaf: Formula) -> Formula:
        """What stands for a written leaf in a shape. Tests and crisp given atoms stay as they are."""
        match leaf:
            case Count():
                return self._count(leaf)
            case About():
                return self._about(leaf)
            case Atom() if self._names_a_class(leaf):
                return self._class_atom(leaf)
            case Atom():
                return self._relation_atom(name_of(leaf.predicate), leaf.terms)
        return leaf

    def _is_template_variable(self, name: Name) -> bool:
        return name.text in self.binding and not name.quoted

    def _slot(self, index: int) -> int:
        return self.slots.setdefault(index, len(self.slots))

    def _count(self, count: Count) -> Formula:
        atoms = tuple(ClassAtom(self._slot(index), count.variable) for index in self.many(count.classes))
        demands = []
        if count.kind in (Counter.AT_LEAST_ONE, Counter.EXACTLY_ONE):
            demands.append(any_of(atoms))
        if count.kind in (Counter.AT_MOST_ONE, Counter.EXACTLY_ONE) and len(atoms) > 1:
            demands.append(Connective(Operator.AT_MOST_ONE, atoms))
        return all_of(demands)

    def _about(self, leaf: About) -> About | AboutClass:
        if not any(self.corpus.documents.texts):
            raise RuleError(f"{leaf.predicate} reads the documents' text, and these have none", *leaf.variable.at)
        is_phrase = leaf.topic.quoted and leaf.topic.text not in (*self.taxonomy.short_names, *self.taxonomy.paths)
        return leaf if is_phrase else AboutClass(self._slot(self.one(leaf.topic)), leaf.variable, leaf.partly)

    def _names_a_class(self, atom: Atom) -> bool:
        """A class wins over a relation of the same name where it has one term."""
        if isinstance(atom.predicate, Parent):
            return True
        name = atom.predicate.text
        is_class = self.taxonomy.has(name) or self._is_template_variable(atom.predicate)
        if name == HAS_WORD or name in self.corpus.signatures:
            return is_class and len(atom.terms) == 1
        return is_class or (len(atom.terms) < 2 and not self.corpus.is_relational)

    def _class_atom(self, atom: Atom) -> ClassAtom:
        index = self.one(atom.predicate)
        if len(atom.terms) != 1:
            name = name_of(atom.predicate)
            raise RuleError(f"a class takes one document variable, as in {name.text}(x)", *name.at)
        return ClassAtom(self._slot(index), atom.terms[0])

    def _relation_atom(self, name: Name, terms: tuple[Name, ...]) -> Atom | GradedAtom:
        signatures = self.corpus.signatures
        if name.text == HAS_WORD:
            is_variable_and_words = len(terms) > 1 and not terms[0].quoted and all(word.quoted for word in terms[1:])
            if not is_variable_and_words:
                raise RuleError(
                    'HasWord takes a variable and a quoted word or several, as in HasWord(x, "neural")', *name.at
                )
            for word in terms[1:]:
                _check_pattern(word)
        elif name.text == MATCHES and MATCHES not in signatures:
            raise RuleError(r"Matches takes a variable and a pattern, as in Matches(x, /\d+ ?mg/i)", *name.at)
        elif name.text not in signatures:
            if len(terms) < 2:
                raise RuleError(unknown("predicate", name.text, (*signatures, *self.taxonomy.short_names)), *name.at)
            raise RuleError(unknown("relation", name.text, (HAS_WORD, *signatures)), *name.at)
        elif len(terms) != len(signatures[name.text]):
            raise RuleError(wrong_arity(name.text, signatures[name.text]), *name.at)
        elif self.corpus.states(name.text):
            predicate = self.corpus.predicate(name.text)
            if not isinstance(predicate, GivenPredicate):
                return GradedAtom(name.text, terms, learned=True)
            if not predicate.crisp:
                return GradedAtom(name.text, terms, learned=False)
        return Atom(Name.of(name.text), terms)


def _check_pattern(word: Name) -> None:
    try:
        if is_pattern(word.text):
            compiled(word.text)
    except SettingError as error:
        raise RuleError(error.message, *word.at) from None


def wrong_arity(name: str, signature: tuple[str, ...]) -> str:
    if signature == (DOCUMENT, DOCUMENT):
        return f"{name} takes two variables, as in {name}(x, y)"
    arguments = "one argument" if len(signature) == 1 else f"{len(signature)} arguments"
    return f"{name} takes {arguments}: {name}({', '.join(signature)})"


def _learned_atoms(formula: Formula) -> list[ClassAtom | GradedAtom]:
    return [
        part for part in walk(formula) if isinstance(part, ClassAtom) or (isinstance(part, GradedAtom) and part.learned)
    ]


def counted_atom(quantifier: Quantified) -> ClassAtom | GradedAtom | None:
    """The atom whose predicate's share gives the count of `exists[prior]` or `exists[rest]`; None for other quantifiers."""
    return _learned_atoms(quantifier.body)[0] if isinstance(quantifier.count, Share) else None


def _check_counts(formula: Formula) -> None:
    for part in walk(formula):
        if not isinstance(part, Quantified) or not isinstance(part.count, Share):
            continue
        atoms = set(_learned_atoms(part.body))
        slots = {slot_of(atom) for atom in atoms}
        of_one_class = len(slots) == 1 and None not in slots and len(part.variables) == 1
        of_one_relation = len(atoms) == 1 and any(
            isinstance(atom, GradedAtom) and set(atom.terms) == set(part.variables) for atom in atoms
        )
        if not of_one_class and not of_one_relation:
            raise RuleError(
                f"exists[{part.count}] needs one variable, and one class to take its count from; or one learned relation, on just its variables",
                *part.at,
            )


def mentions_topic(formula: Formula) -> bool:
    return any(isinstance(part, About) for part in walk(formula))


def for_each_document(formula: Formula) -> bool:
    """Whether a formula is one `forall` over one variable."""
    quantifiers = [part for part in walk(formula) if isinstance(part, Quantified)]
    if quantifiers != [formula]:
        return False
    return quantifiers[0].kind == Quantifier.FORALL and len(quantifiers[0].variables) == 1


def about_one_document(formula: Formula) -> bool:
    """Whether a formula is written as a crisp demand of each document by itself, which is what decoding can enforce."""
    return for_each_document(formula) and not mentions_topic(formula)


def is_relational(formula: Formula, corpus: Corpus) -> bool:
    """Whether a shape's formula speaks of another domain, a fact, a learned relation or one named thing."""

    def goes_beyond(part: Formula) -> bool:
        match part:
            case Quantified():
                return bool(part.domains)
            case ClassAtom(_, term) | Compare(Name(), _, Name() as term):
                return term.quoted
            case Atom(Name(name), terms) if name != HAS_WORD:
                return corpus.states(name) or any(term.quoted for term in terms)
        return isinstance(part, GradedAtom)

    return any(map(goes_beyond, walk(formula)))


def _check_hard(rule: Rule, shapes: list[Shape], corpus: Corpus) -> None:
    if mentions_topic(rule.formula):
        raise RuleError("About is a matter of degree, so a rule that uses it cannot be hard")
    at = next((part.at for part in walk(rule.formula) if isinstance(part, Quantified)), (1, 1))
    if any(is_relational(shape.formula, corpus) for shape in shapes):
        raise RuleError(
            "hard is for rules about a document’s own classes, words and columns: use a weight instead", *at
        )
    if not about_one_document(rule.formula):
        raise RuleError("hard is for rules about one document at a time: one forall with one variable", *at)


def expand(rule: Rule, corpus: Corpus) -> list[Shape]:
    """Raises a RuleError, placed within the rule, for any name or use that this corpus does not have."""
    bindings: list[dict[str, int]] = [{}]
    if rule.template:
        bindings = [{rule.template.variable: index} for index in Resolver(corpus, {}).many(rule.template.classes)]
    fillings: dict[Formula, list[list[int]]] = {}
    for binding in bindings:
        resolver = Resolver(corpus, binding)
        formula = rewrite(rule.formula, resolver.resolve)
        fillings.setdefault(formula, []).append(list(resolver.slots))
    shapes = [Shape(typed(formula, {}, corpus), np.array(rows, int).T) for formula, rows in fillings.items()]
    for shape in shapes:
        _check_counts(shape.formula)
    if rule.options.hard:
        _check_hard(rule, shapes, corpus)
    return shapes
