"""Gives each variable its domain, from the signatures of the predicates that it is used in."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from workbench.corpus.domains import DOCUMENT, Domain
from workbench.corpus.model import Corpus
from workbench.errors import RuleError, unknown
from workbench.logic.syntax import (
    HAS_WORD,
    About,
    AboutClass,
    Atom,
    ClassAtom,
    Column,
    Compare,
    Connective,
    Formula,
    GradedAtom,
    Name,
    Quantified,
    name_of,
    walk,
)
from workbench.rules.columns import ColumnTest


class VariableUse(NamedTuple):
    """A term in a place that takes one domain. `place` is that place, in words."""

    term: Name
    domain: str
    place: str


def domains_of(quantifier: Quantified) -> dict[str, str]:
    """The domain of each variable of a quantifier that has been through `typed`."""
    stated = {variable.text: domain.text for variable, domain in quantifier.domains}
    return {variable.text: stated.get(variable.text, DOCUMENT) for variable in quantifier.variables}


def argument_uses(name: str, terms: tuple[Name, ...], corpus: Corpus) -> Iterator[VariableUse]:
    signature = corpus.signatures[name]
    for term, domain in zip(terms, signature, strict=True):
        yield VariableUse(term, domain, f"{name}({', '.join(signature)})")


def _uses(leaf: Formula, corpus: Corpus) -> Iterator[VariableUse]:
    match leaf:
        case ClassAtom(_, term):
            yield VariableUse(term, DOCUMENT, "a class")
        case About() | AboutClass():
            yield VariableUse(leaf.variable, DOCUMENT, "About")
        case GradedAtom(name, terms):
            yield from argument_uses(name, terms, corpus)
        case Atom(predicate, terms) if name_of(predicate).text == HAS_WORD:
            yield VariableUse(terms[0], DOCUMENT, HAS_WORD)
        case Atom(predicate, terms):
            yield from argument_uses(name_of(predicate).text, terms, corpus)


def stated_uses(stated: tuple[tuple[Name, Name], ...], corpus: Corpus) -> Iterator[VariableUse]:
    """From pairs of a variable and its domain. The domain's name may be in any case, and in the plural."""
    for variable, domain in stated:
        spellings = {name.casefold() + ending: name for ending in ("s", "") for name in corpus.domain_named}
        name = domain.text if domain.text in corpus.domain_named else spellings.get(domain.text.casefold())
        if name is None:
            raise RuleError(unknown("domain", domain.text, corpus.domain_named), *domain.at)
        yield VariableUse(variable, name, "")


def _compared(formula: Formula) -> Iterator[tuple[Name, Name]]:
    for part in walk(formula):
        if isinstance(part, Compare) and isinstance(part.left, Name) and isinstance(part.right, Name):
            yield part.left, part.right
            yield part.right, part.left


def _unused_domain(variable: Name, formula: Formula, corpus: Corpus) -> str:
    """For a variable that stands in no predicate: the documents or, failing them, the only domain that could serve."""
    columns = [
        side.name.text
        for part in walk(formula)
        if isinstance(part, Compare)
        for side in (part.left, part.right)
        if isinstance(side, Column) and side.variable == variable
    ]
    every = list(corpus.domain_named)
    fitting = [name for name in every if all(corpus.domain_named[name].cells(column) for column in columns)] or every
    if DOCUMENT in fitting:
        return DOCUMENT
    if len(fitting) > 1:
        raise RuleError(
            f"nothing tells which domain {variable.text} is in: name one of {', '.join(fitting)}, as in forall {variable.text} in {fitting[0]}: … or learn r({variable.text}: {fitting[0]})",
            *variable.at,
        )
    return fitting[0]


def infer(
    variables: tuple[Name, ...], stated: list[VariableUse], body: Formula, outer: Mapping[str, str], corpus: Corpus
) -> dict[str, str]:
    """The domain of each variable. Raises a RuleError at a use that disagrees with what is stated, or used before."""
    first_use: dict[str, VariableUse] = {}
    for use in (*stated, *(use for part in walk(body) for use in _uses(part, corpus))):
        if use.term.quoted:
            continue
        first = first_use.setdefault(use.term.text, use)
        if use.term in variables and use.domain != first.domain:
            reason = f"because of {first.place}" if first.place else "as stated"
            raise RuleError(
                f"{use.term.text} is in the domain {first.domain} {reason}, but {use.place} needs {use.domain} here",
                *use.term.at,
            )
    known = {**{name: use.domain for name, use in first_use.items()}, **outer}
    for _ in variables:  # each pass carries a domain one step along a chain such as x != y and y != z
        for one, other in _compared(body):
            if one in variables and not other.quoted and other.text in known:
                known.setdefault(one.text, known[other.text])
    return {name.text: known.get(name.text) or _unused_domain(name, body, corpus) for name in variables}


def _check_constant(constant: Name, domain: Domain) -> None:
    if constant.text not in domain.index:
        raise RuleError(unknown(domain.name, constant.text, domain.ids), *constant.at)


def _check_test(test: Compare, domains: Mapping[str, str], corpus: Corpus) -> None:
    if isinstance(test.left, Name) and isinstance(test.right, Name):
        domain_name = domains[test.left.text]
        if test.right.quoted:
            _check_constant(test.right, corpus.domain_named[domain_name])
        elif domains[test.right.text] != domain_name:
            raise RuleError(
                f"{test.left.text} is in the domain {domain_name} and {test.right.text} in {domains[test.right.text]}, so they cannot be compared",
                *test.right.at,
            )
    else:
        ColumnTest(test, {variable: corpus.domain_named[name] for variable, name in domains.items()}).check()


def typed(formula: Formula, outer: Mapping[str, str], corpus: Corpus) -> Formula:
    """A formula whose names are resolved, with each quantifier stating every domain other than the documents.

    `outer` has the domains of its free variables. Raises a RuleError for a variable, constant or column out of place.
    """
    if isinstance(formula, Connective):
        return replace(formula, operands=tuple(typed(operand, outer, corpus) for operand in formula.operands))
    if isinstance(formula, Quantified):
        own = infer(formula.variables, list(stated_uses(formula.domains, corpus)), formula.body, outer, corpus)
        domains = tuple((name, Name.of(own[name.text])) for name in formula.variables if own[name.text] != DOCUMENT)
        return replace(formula, body=typed(formula.body, {**outer, **own}, corpus), domains=domains)
    if isinstance(formula, Compare):
        _check_test(formula, outer, corpus)
    for use in _uses(formula, corpus):
        if use.term.quoted:
            _check_constant(use.term, corpus.domain_named[use.domain])
    return formula
