"""Whether a change of classes makes a rule contradict itself, as merging A into B does to `A(x) -> not B(x)`.

A rule is read as a demand on one document: its quantifiers are dropped, and all its variables stand for that document.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from workbench.corpus.model import Corpus
from workbench.corpus.taxonomy import Taxonomy
from workbench.errors import LimitError, RuleError
from workbench.logic.diagram import NEVER, Builder
from workbench.logic.rule import Rule
from workbench.logic.syntax import (
    AboutClass,
    ClassAtom,
    Connective,
    Formula,
    Name,
    Quantified,
    all_of,
    leaves,
    negate,
    substitute,
)
from workbench.rules.hard import class_tree, in_class
from workbench.rules.templates import expand, is_given

_MAX_TESTS = 6  # of words, columns and links in one rule, which are tried in every way. Any more may be either
_DOCUMENT = Name("x")


def _of_one_document(formula: Formula, classes: Sequence[int]) -> Formula:
    """A shape's formula over the class numbers that fill its slots."""
    match formula:
        case Quantified():
            return _of_one_document(formula.body, classes)
        case Connective(kind, operands):
            return Connective(kind, tuple(_of_one_document(operand, classes) for operand in operands))
        case ClassAtom(slot):
            return in_class(classes[slot])
        case AboutClass(slot, _, partly):
            return AboutClass(classes[slot], _DOCUMENT, partly)
    return formula


def _demand(rule: Rule, corpus: Corpus) -> Formula:
    shapes = expand(rule, corpus)
    return all_of(
        [_of_one_document(shape.formula, classes) for shape in shapes for classes in shape.classes.T.tolist()]
    )


class _Allowed:
    """The ways to classify a document that a demand and the class tree leave."""

    def __init__(self, demand: Formula, taxonomy: Taxonomy) -> None:
        variables = dict.fromkeys([*map(in_class, range(len(taxonomy))), *leaves(demand)])
        self._builder = Builder({variable: number for number, variable in enumerate(variables)})
        self._node = self._builder.add(all_of([demand, class_tree(taxonomy)]))

    def some(self, inside: Sequence[int] = (), outside: Sequence[int] = ()) -> bool:
        """Whether a document can be in these classes, and outside those."""
        wanted = all_of([*map(in_class, inside), *(negate(in_class(index)) for index in outside)])
        return self._builder.all_of([self._node, self._builder.add(wanted)]) != NEVER


class ClassChange:
    """`heirs` maps the place of each class of the corpus `before` to that of the class `after` that takes it over."""

    def __init__(self, before: Corpus, after: Corpus, heirs: Mapping[int, int]) -> None:
        self._before = before
        self._after = after
        self._origins: dict[int, list[int]] = {index: [] for index in range(len(after.taxonomy))}
        for origin, heir in heirs.items():
            self._origins[heir].append(origin)
        self._reshaped = [index for index in self._origins if self._is_reshaped(index)]

    def _origins_of(self, classes: Sequence[int]) -> list[int]:
        return [origin for index in classes for origin in self._origins[index]]

    def _is_reshaped(self, index: int) -> bool:
        """Whether a class was merged, or has new classes above or below it."""
        old = self._before.taxonomy
        new = self._after.taxonomy
        return any(
            not set(self._origins_of(new.lineage(index))) <= set(old.lineage(origin))
            or not set(self._origins_of(new.children[index])) <= set(old.children[origin])
            for origin in self._origins[index]
        )

    def contradicts(self, old: Rule, new: Rule) -> bool:
        """Whether the rule, as `new` words it, can no longer be obeyed, or not by a document in a class that `old` allowed."""
        has_one_subject = sum(isinstance(leaf, Quantified) for leaf in leaves(new.formula)) == 1
        if not self._reshaped or not has_one_subject:
            return False
        try:
            return any(self._loses_a_class(before, after) for before, after in self._cases(old, new))
        except (RuleError, LimitError):  # a rule with a mistake is left out anyway, and one too large cannot be judged
            return False

    def _cases(self, old: Rule, new: Rule) -> Iterator[tuple[_Allowed, _Allowed]]:
        """What the rule allowed and allows, for each way in which its tests can come out."""
        before = _demand(old, self._before)
        after = _demand(new, self._after)
        class_atoms = [leaf for leaf in leaves(before) if isinstance(leaf, ClassAtom)]
        if len(class_atoms) < 2 and new.template is None:  # such as a keyword, of which there may be thousands
            return
        tests = [leaf for leaf in leaves(before) if is_given(leaf)][:_MAX_TESTS]
        for outcomes in product((True, False), repeat=len(tests)):
            decided = dict(zip(tests, outcomes, strict=True))
            yield (
                _Allowed(substitute(before, decided), self._before.taxonomy),
                _Allowed(substitute(after, decided), self._after.taxonomy),
            )

    def _loses_a_class(self, before: _Allowed, after: _Allowed) -> bool:
        if not after.some():
            return before.some()
        taxonomy = self._after.taxonomy
        for index in self._reshaped:
            each_was_allowed = all(before.some([origin]) for origin in self._origins_of(taxonomy.lineage(index)))
            if each_was_allowed and not after.some([index]):
                return True
            if index in taxonomy.leaf_parents:
                children = taxonomy.children[index]
                could_end_here = any(
                    before.some([origin], self._origins_of(children)) for origin in self._origins[index]
                )
                if each_was_allowed and could_end_here and not after.some([index], children):
                    return True
        return False
