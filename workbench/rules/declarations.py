"""What `learn` declares: a predicate's candidates, found from its guard alone, and their labels, found from its facts."""

import math
from collections.abc import Collection, Mapping

import numpy as np

from workbench.arrays import Array
from workbench.corpus.documents import CITE, LINKED, SIMILAR
from workbench.corpus.joins import ABSENT, distinct_rows
from workbench.corpus.model import Corpus
from workbench.corpus.predicates import NO, UNKNOWN, YES, GivenPredicate, LearnedPredicate, Learning
from workbench.errors import RuleError
from workbench.logic.rule import Declaration
from workbench.logic.syntax import (
    ABOUT,
    HAS_WORD,
    PARTLY_ABOUT,
    About,
    AboutClass,
    Atom,
    ClassAtom,
    Formula,
    Operator,
    Quantified,
    Quantifier,
    Share,
    conjuncts,
    is_a,
    name_of,
    parts,
    rewrite,
    walk,
)
from workbench.rules.signatures import argument_uses, domains_of, infer, stated_uses, typed
from workbench.rules.templates import Resolver, wrong_arity
from workbench.rules.tuples import MAX_TUPLES, TooManyTuples, Tuples, extend, scope

MAX_CANDIDATES = 2_000_000
MAX_CANDIDATES_UNDER_RBF = 50_000  # each has a dense row of basis functions
RESULT_COLUMNS = ("score", "predicted")


def _check_head(declaration: Declaration, corpus: Corpus) -> None:
    name = declaration.predicate
    if name.text in (HAS_WORD, ABOUT, PARTLY_ABOUT, LINKED, SIMILAR):
        raise RuleError(f"{name.text} is worked out from the documents, so it cannot be learned", *name.at)
    if corpus.taxonomy.has(name.text):
        raise RuleError(f"{name.text} is a class, and every class is learned already", *name.at)
    signature = corpus.signatures.get(name.text)
    if signature and len(signature) != len(declaration.variables):
        raise RuleError(wrong_arity(name.text, signature), *name.at)
    for variable in declaration.variables:
        if variable.text in RESULT_COLUMNS:
            raise RuleError(f"{variable.text} is a column of the results: choose another name", *variable.at)


def _given_guard(declaration: Declaration, corpus: Corpus, learned: Collection[str]) -> Formula:
    """The guard with its names resolved. It may read nothing that is learned, so held-out tuples cannot reach it."""
    learned_links = {corpus.links_behind(name) for name in learned} - {None}
    for part in walk(declaration.guard):
        if isinstance(part, Atom):
            name = name_of(part.predicate)
            links = CITE if name.text == LINKED else corpus.links_behind(name.text)
            if name.text in learned or links in learned_links:
                raise RuleError(f"only given predicates can choose candidates, and {name.text} is learned", *name.at)
    guard = rewrite(declaration.guard, Resolver(corpus, {}).resolve)
    for part in walk(guard):
        counts_by_share = isinstance(part, Quantified) and isinstance(part.count, Share)
        if counts_by_share or isinstance(part, ClassAtom | About | AboutClass):
            raise RuleError(
                "only given predicates and columns can choose candidates: classes, About, prior and rest cannot",
                *declaration.predicate.at,
            )
    return guard


def _too_many(declaration: Declaration, count: int, limit: int) -> RuleError:
    return RuleError(
        f"{declaration.predicate.text} would have {count:,} candidates, and the limit is {limit:,}. Narrow them with where",
        *declaration.predicate.at,
    )


def _satisfying(guard: Formula, variables: Mapping[str, str], corpus: Corpus, limit: int) -> Array:
    """The tuples for which a guard holds, perhaps with repeats: (tuples, variables)."""
    if is_a(guard, Operator.OR):
        return np.vstack([_satisfying(alternative, variables, corpus, limit) for alternative in parts(guard)])
    ranged = dict(variables)
    conditions = []
    pending = conjuncts(guard)
    while pending:
        condition = pending.pop(0)
        if isinstance(condition, Quantified) and condition.kind == Quantifier.EXISTS and condition.count is None:
            inner = domains_of(condition)
            if not inner.keys() & ranged.keys():  # its variables join the others, which keeps the join sparse
                ranged.update(inner)
                pending += conjuncts(condition.body)
                continue
        conditions.append(condition)
    if len(ranged) == len(variables) and all(len(scope(condition)) < 2 for condition in conditions):
        _check_product(variables, conditions, corpus, limit)
    table = extend(Tuples.unit(), ranged, conditions, corpus, MAX_TUPLES)
    return np.column_stack([table.bindings[name] for name in variables])


def _check_product(variables: Mapping[str, str], conditions: list[Formula], corpus: Corpus, limit: int) -> None:
    """Where no condition ties two variables, the tuples are a product, which can be counted without being made."""
    sizes = []
    for name, domain in variables.items():
        own = [condition for condition in conditions if scope(condition) <= {name}]
        sizes.append(len(extend(Tuples.unit(), {name: domain}, own, corpus, MAX_TUPLES)))
    if math.prod(sizes) > limit:
        raise TooManyTuples(math.prod(sizes), limit)


def _candidates(declaration: Declaration, guard: Formula, variables: Mapping[str, str], corpus: Corpus) -> Array:
    limit = MAX_CANDIDATES_UNDER_RBF if declaration.options.kernel == "rbf" else MAX_CANDIDATES
    try:
        candidates = distinct_rows(_satisfying(guard, variables, corpus, limit))
    except TooManyTuples as error:
        raise _too_many(declaration, error.count, limit) from None
    if len(candidates) > limit:
        raise _too_many(declaration, len(candidates), limit)
    if not len(candidates):
        name = declaration.predicate
        raise RuleError(f"{name.text} has no candidates: nothing meets its condition", *name.at)
    return candidates


def unstated_rivals(candidates: Array, labels: Array, held_out: Array) -> Array:
    """What held-out facts that are all true are ranked against, as a mask.

    Those are the candidates with no fact, each of whose arguments stands in the same place in some held-out tuple.
    """
    if (labels[held_out] == NO).any():
        return np.zeros(len(candidates), bool)
    named = [np.isin(things, things[held_out]) for things in candidates.T]
    return np.asarray(np.logical_and.reduce(named) & (labels == UNKNOWN))


def _labels(candidates: Array, facts: GivenPredicate | None, closed: bool) -> tuple[Array, Array]:
    """Each candidate's label, and whether it is held out."""
    labels = np.full(len(candidates), UNKNOWN, np.int8)
    held_out = np.zeros(len(candidates), bool)
    if facts is not None:
        fact = facts.find(list(candidates.T))
        stated = fact != ABSENT
        labels[stated] = np.where(facts.truths[fact[stated]] >= 0.5, YES, NO)
        held_out[stated] = facts.held_out[fact[stated]]
    if closed:
        held_out |= unstated_rivals(candidates, labels, held_out)  # or the only unknown tuples would be the true ones
        labels[labels == UNKNOWN] = NO
    return labels, held_out


def learned_predicate(declaration: Declaration, corpus: Corpus, learned: Collection[str]) -> LearnedPredicate:
    """`learned` names all the declared predicates. Raises a RuleError, placed within the declaration."""
    _check_head(declaration, corpus)
    name = declaration.predicate.text
    guard = _given_guard(declaration, corpus, learned)
    stated = list(stated_uses(declaration.domains, corpus))
    facts = corpus.predicate(name) if name in corpus.signatures else None
    assert facts is None or isinstance(facts, GivenPredicate)
    if facts is not None:
        stated += argument_uses(name, declaration.variables, corpus)
    variables = infer(declaration.variables, stated, guard, {}, corpus)
    candidates = _candidates(declaration, typed(guard, variables, corpus), variables, corpus)
    options = declaration.options
    labels, held_out = _labels(candidates, facts, options.closed)
    learning = Learning(options.kernel, options.gamma, options.weight, options.regularisation)
    true_facts = 0 if facts is None else int((facts.truths >= 0.5).sum())
    left_out = true_facts - int((labels == YES).sum())
    signature = tuple(variables.values())
    return LearnedPredicate(name, signature, candidates, labels, held_out, tuple(variables), learning, left_out)
