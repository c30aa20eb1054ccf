"""Questions to a trained model: the truth of a formula, for each binding of its free variables.

A free name that is the id of a thing stands for that thing alone.
"""

import math
import re

import numpy as np
import pandas as pd

from workbench.arrays import Array
from workbench.corpus.domains import Domain
from workbench.corpus.model import Corpus
from workbench.errors import RuleError, unknown
from workbench.logic.parser import parse_question
from workbench.logic.rule import Rule
from workbench.logic.syntax import Formula, Name, Operator, Quantified, Quantifier, free_variables, is_a
from workbench.rules.atoms import Interpretation
from workbench.rules.grounding import Grounder, needed_atoms, split_guards
from workbench.rules.signatures import domains_of
from workbench.rules.templates import expand
from workbench.rules.tuples import MAX_TUPLES, TooManyTuples, Tuples, extend

MAX_BINDINGS = 1_000_000
TRUTH = "truth"


def written_id(thing: str) -> Name:
    """An id as a question takes it. A single letter needs quotes, since it would be a variable."""
    return Name.of(thing) if len(thing) > 1 else Name(thing, quoted=True)


def _pattern(name: str) -> str:
    """What ids such as Person7 and person12 have in common."""
    return re.sub(r"[0-9]+", "0", name.casefold())


def _is_meant_as_id(name: str, domain: Domain, corpus: Corpus) -> bool:
    """Whether a free name is an id of any domain, or differs from one of its own only in case and numbers."""
    if len(name) == 1:
        return False
    is_an_id = any(name in other.index for other in corpus.domain_named.values())
    return is_an_id or _pattern(name) in map(_pattern, domain.ids)


def _named_things(free: tuple[Name, ...], domains: dict[str, str], corpus: Corpus) -> Tuples:
    """One row, which binds each free name that is an id to its thing."""
    things = {}
    for name in free:
        domain = corpus.domain_named[domains[name.text]]
        if not _is_meant_as_id(name.text, domain, corpus):
            continue
        if name.text not in domain.index:
            mistake = unknown(domain.name, name.text, domain.ids)
            raise RuleError(f"{mistake} (for a variable, use a letter such as x)", *name.at)
        things[name.text] = np.array([domain.index[name.text]])
    return Tuples(things, {name: domains[name] for name in things}, np.zeros(1, np.intp))


def _bindings(formula: Formula, named: Tuples, variables: dict[str, str], corpus: Corpus) -> Tuples:
    """All of them or, if those are too many, the ones whose truth the guards do not settle by themselves."""
    guards: list[Formula] = []
    if math.prod(len(corpus.domain_named[domain]) for domain in variables.values()) > MAX_BINDINGS:
        kind = Quantifier.FORALL if is_a(formula, Operator.IMPLIES) else Quantifier.EXISTS
        guards, rest = split_guards(kind, formula)
        guards += needed_atoms(kind, rest)
    table = extend(named, variables, guards, corpus, MAX_TUPLES if guards else MAX_BINDINGS)
    if len(table) > MAX_BINDINGS:
        raise TooManyTuples(len(table), MAX_BINDINGS)
    return table


def _answer(question: Rule, corpus: Corpus, shares: Array, state: Interpretation) -> float | pd.DataFrame:
    if question.template:
        raise RuleError("a question takes no template: ask about one class at a time")
    free = tuple(free_variables(question.formula))
    for variable in free:
        if variable.text == TRUTH:
            raise RuleError(f"{TRUTH} is a column of the answer: choose another name", *variable.at)
    (shape,) = expand(Rule(Quantified(Quantifier.EXISTS, free, question.formula)), corpus)
    assert isinstance(shape.formula, Quantified)
    formula = shape.formula.body
    domains = domains_of(shape.formula)
    named = _named_things(free, domains, corpus)
    variables = {name: domain for name, domain in domains.items() if name not in named.bindings}
    # Training spreads `exists[n]` over its n best cases, but its truth is that of the n-th best.
    options = question.options.set("exists", question.options.exists or "nth")
    grounder = Grounder(corpus, shape, options, shares)
    table = _bindings(formula, named, variables, corpus)
    body = grounder.bare(formula, table) if isinstance(formula, Quantified) else grounder.body(formula, table)
    truth = body.evaluate(state).truth[:, 0].astype(float).clip(0, 1).round(6)
    if not variables:
        return float(truth[0])
    truest_first = np.argsort(-truth, kind="stable")
    ids = {
        name: corpus.domain_named[domain].ids_of(table.bindings[name][truest_first])
        for name, domain in variables.items()
    }
    return pd.DataFrame({**ids, TRUTH: truth[truest_first]})


def answer(text: str, corpus: Corpus, shares: Array, state: Interpretation) -> float | pd.DataFrame:
    """A closed formula's truth, or else a row for each binding, truest first. `shares` are the classes'.

    The formula may end in a rule's options, such as `with norm=product`. Raises a RuleError.
    """
    question = parse_question(text)
    try:
        return _answer(question, corpus, shares, state)
    except TooManyTuples as error:
        size = f"this question has {error.count:,} bindings, and the limit is {MAX_BINDINGS:,}"
        raise RuleError(f"{size}. Tie its variables together with a relation").within(text) from None
    except RuleError as error:
        raise error.within(text) from None
