"""Keyword rules, which say that a word suggests a class, and rules that follow a change of classes."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from workbench.logic.regex import is_pattern
from workbench.logic.rule import Rule
from workbench.logic.syntax import (
    HAS_WORD,
    About,
    Atom,
    ClassSet,
    Connective,
    Count,
    Formula,
    Name,
    Operator,
    Parent,
    Quantified,
    Quantifier,
    Reference,
    implies,
    rewrite,
    walk,
)


@dataclass(frozen=True)
class Keyword:
    """Any of `words` suggests the class that the rule calls `class_name`."""

    words: tuple[str, ...]
    class_name: str


def _words_of(leaf: Formula) -> list[str]:
    is_word_test = isinstance(leaf, Atom) and isinstance(leaf.predicate, Name) and leaf.predicate.text == HAS_WORD
    return [term.text for term in leaf.terms if term.quoted] if is_word_test and isinstance(leaf, Atom) else []


def words_in(rule: Rule) -> list[str]:
    """Every word and phrase that the rule tests for."""
    return [word for part in walk(rule.formula) for word in _words_of(part)]


def keyword_of(rule: Rule) -> Keyword | None:
    """None unless the rule says just that some words suggest one class."""
    match rule.formula:
        case Quantified(
            Quantifier.FORALL, (_,), Connective(Operator.IMPLIES, (premise, Atom(Name(text=class_name), (_,))))
        ):
            tests = premise.operands if isinstance(premise, Connective) and premise.kind is Operator.OR else (premise,)
            if rule.template is None and all(map(_words_of, tests)):
                return Keyword(tuple(words_in(rule)), class_name)
    return None


def words_suggest(words: Iterable[str], class_name: Name) -> Formula:
    """A document that has any of these words is in the class."""
    x = Name("x")
    has_one = Atom(Name(HAS_WORD), (x, *(Name(word, quoted=True) for word in words)))
    return Quantified(Quantifier.FORALL, (x,), implies(has_one, Atom(class_name, (x,))))


def keyword_rule(word: str, class_name: Name) -> Rule:
    name = "pattern" if is_pattern(word) else re.sub(r"\W+", "_", word).strip("_") or "word"
    return Rule(words_suggest([word], class_name), name)


def with_classes_renamed(rule: Rule, rename: Callable[[Name], Name]) -> Rule:
    """The rule with `rename` applied to every name that stands where a class can, but for its template's variable."""

    def name(old: Name) -> Name:
        is_variable = rule.template is not None and old.text == rule.template.variable and not old.quoted
        return old if is_variable else rename(old)

    def reference(old: Reference) -> Reference:
        return Parent(reference(old.child)) if isinstance(old, Parent) else name(old)

    def class_set(old: ClassSet) -> ClassSet:
        return replace(old, members=tuple(dict.fromkeys(map(reference, old.members))))

    def leaf(old: Formula) -> Formula:
        match old:
            case Atom(predicate, (_,)):
                return replace(old, predicate=reference(predicate))
            case Count():
                return replace(old, classes=class_set(old.classes))
            case About():
                return replace(old, topic=name(old.topic))
        return old

    template = rule.template and replace(rule.template, classes=class_set(rule.template.classes))
    return replace(rule, formula=rewrite(rule.formula, leaf), template=template)
