"""Questions to a trained model: the truth of a formula, for each binding of its free variables."""

import math

import numpy as np
import pandas as pd

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.errors import RuleError
from workbench.logic.parser import parse_question
from workbench.logic.rule import Rule
from workbench.logic.syntax import Formula, Operator, Quantified, Quantifier, free_variables, is_a
from workbench.rules.atoms import Interpretation
from workbench.rules.grounding import Grounder, needed_atoms, split_guards
from workbench.rules.signatures import domains_of
from workbench.rules.templates import expand
from workbench.rules.tuples import MAX_TUPLES, TooManyTuples, Tuples, extend

MAX_BINDINGS = 1_000_000
TRUTH = "truth"


def _bindings(formula: Formula, variables: dict[str, str], corpus: Corpus) -> Tuples:
    """All of them or, if those are too many, the ones whose truth the guards do not settle by themselves."""
    guards: list[Formula] = []
    if math.prod(len(corpus.domain_named[domain]) for domain in variables.values()) > MAX_BINDINGS:
        kind = Quantifier.FORALL if is_a(formula, Operator.IMPLIES) else Quantifier.EXISTS
        guards, rest = split_guards(kind, formula)
        guards += needed_atoms(kind, rest)
    table = extend(Tuples.unit(), variables, guards, corpus, MAX_TUPLES if guards else MAX_BINDINGS)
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
    variables = domains_of(shape.formula)
    # Training spreads `exists[n]` over its n best cases, but its truth is that of the n-th best.
    options = question.options.set("exists", question.options.exists or "nth")
    grounder = Grounder(corpus, shape, options, shares)
    table = _bindings(formula, variables, corpus)
    body = grounder.bare(formula, table) if isinstance(formula, Quantified) else grounder.body(formula, table)
    truth = body.evaluate(state).truth[:, 0].astype(float).clip(0, 1).round(6)
    if not free:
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
