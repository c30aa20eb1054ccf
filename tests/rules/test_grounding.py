"""Sparse grounding against a naive loop over all tuples, written straight from the definitions."""

import itertools
import math
import operator

import numpy as np
import pytest

from tests.making import active_penalties, finite_differences, fuzzy, small_corpus
from workbench.analysis.checks import Reviewer
from workbench.errors import RuleError
from workbench.logic.norms import NORMS
from workbench.logic.parser import parse_rule
from workbench.logic.syntax import (
    Atom,
    Compare,
    Connective,
    Count,
    Name,
    Parent,
    Quantified,
    conjuncts,
    join,
    leaves,
    rewrite,
    substitute,
    walk,
)
from workbench.rules.grounding import Interpretation
from workbench.rules.penalty import Penalty
from workbench.rules.quadratic import as_quadratic
from workbench.rules.ruleset import RuleSet
from workbench.training.setup import problem_of

RULES = [
    "forall x: B(x) -> A(x)",
    'forall x: HasWord(x, "red") -> B(x) or E(x)',
    'forall x: HasWord(x, "absent") -> B(x)',
    'forall x: (HasWord(x, "Red") and B(x)) or (x.year > 1993 xor E(x))',
    "for C in subclasses: forall x: C(x) -> parent(C)(x)",
    "for C in classes: forall x: C(x) -> E(x)",
    "for C in classes: forall x, y: Cite(x, y) -> (C(x) <-> C(y))",
    "for C in [B, E]: forall x: forall y: Linked(x, y) and C(x) -> D(y)",
    "forall x, y: x != y and B(x) -> not B(y)",
    "forall x, y: Cite(x, y) or Near(y, x) or E(x)",
    "forall x, y, z: Cite(x, y) and Near(z, y) and x != z -> (E(x) -> E(z))",
    "for C in roots: forall x: C(x) -> exists y: Cite(x, y) and C(y)",
    "forall x: E(x) or (forall y: Near(y, x) -> not E(y))",
    "forall x: exists y: B(x) -> D(y)",
    "exists x, y: Cite(x, y) and B(x) and not B(y)",
    'exists x: HasWord(x, "absent") and B(x)',
    "forall x: exists[2] y: Linked(x, y) and A(y)",
    "for C in classes: (exists[prior] x: C(x)) and (exists[rest] x: not C(x))",
    "(exists x: B(x)) -> (forall x: at_least_one(roots, x))",
]
CHOICES = ["forall=mean", "forall=mean-square, exists=softmin", "forall=p-mean, p=3, exists=nth", "forall=max"]


class Naive:
    def __init__(self, rule, corpus, truth):
        self.rule, self.corpus, self.truth, self.norm = rule, corpus, truth, rule.options.make_norm()

    def violation(self):
        taxonomy, template = self.corpus.taxonomy, self.rule.template
        listed = template and (
            [taxonomy.find(name.text) for name in template.classes.members] or taxonomy.members(template.classes.kind)
        )
        total = 0
        for self.bound in listed or [None]:
            for part in conjuncts(rewrite(self.rule.formula, self.concrete)):
                total += self.quantified(part, {}) if isinstance(part, Quantified) else 1 - self.value(part, {})
        return total

    def index(self, reference):
        if isinstance(reference, Parent):
            return self.corpus.taxonomy.parents[self.index(reference.child)]
        return self.bound if reference.text == "C" else self.corpus.taxonomy.find(reference.text)

    def concrete(self, leaf):
        if isinstance(leaf, Count):
            return join(
                "or",
                [Atom(Name(str(index)), (leaf.variable,)) for index in self.corpus.taxonomy.members(leaf.classes.kind)],
            )
        return Atom(Name(str(self.index(leaf.predicate))), leaf.terms) if self.learned(leaf) else leaf

    def learned(self, leaf):
        return isinstance(leaf, Quantified) or (isinstance(leaf, Atom) and len(leaf.terms) == 1)

    def given(self, leaf, at):
        documents = self.corpus.documents
        if isinstance(leaf, Compare):
            if leaf.operator == "!=":
                return at[leaf.left.text] != at[leaf.right.text]
            return operator.gt(int(documents.columns["year"][at[leaf.left.variable.text]]), leaf.right)
        name, (first, second) = leaf.predicate.text, leaf.terms
        if name == "HasWord":
            return second.text.lower() in documents.texts[at[first.text]].split()
        pair, pairs = [at[first.text], at[second.text]], documents.relations.get(name, documents.links).tolist()
        return pair in pairs or (name == "Linked" and pair[::-1] in pairs)

    def value(self, formula, at):
        rest = substitute(formula, {leaf: self.given(leaf, at) for leaf in leaves(formula) if not self.learned(leaf)})
        values = {
            leaf: 1 - self.quantified(leaf, at)
            if isinstance(leaf, Quantified)
            else self.truth[at[leaf.terms[0].text], int(leaf.predicate.text)]
            for leaf in leaves(rest)
        }
        return fuzzy(self.norm, rest, values)

    def quantified(self, formula, at):
        names, body, size, options = (
            [name.text for name in formula.variables],
            formula.body,
            len(self.corpus),
            self.rule.options,
        )
        if isinstance(body, Quantified) and body.kind == formula.kind == "forall":
            names, body = names + [name.text for name in body.variables], body.body
        conditional = isinstance(body, Connective) and body.kind == "->"
        premise = conjuncts(body) if formula.kind == "exists" else conjuncts(body.operands[0]) if conditional else []
        guards = [part for part in premise if not any(map(self.learned, walk(part)))]
        found = []
        for documents in itertools.product(range(size), repeat=len(names)):
            inner = {**at, **dict(zip(names, documents, strict=True))}
            if all(self.value(guard, inner) for guard in guards):
                found.append(
                    self.quantified(body, inner) if isinstance(body, Quantified) else 1 - self.value(body, inner)
                )
        domain, found = size if len(names) + len(at) == 1 else len(found), np.sort(found)
        if not len(found):
            return float(formula.kind == "exists")
        if formula.kind == "forall":
            return {
                "mean": found.sum() / domain,
                "mean-square": (found**2).sum() / domain,
                "p-mean": ((found**3).sum() / domain) ** (1 / 3),
                "max": found[-1],
            }[options.forall]
        if formula.count is None:
            return np.average(found, weights=np.exp(-found / 0.1)) if options.exists == "softmin" else found[0]
        n = formula.count
        if isinstance(n, str):
            labels = self.corpus.labels[:, self.bound]
            prior = min(max(round(size * (labels > 0).sum() / (labels != 0).sum()), 1), size - 1)
            n = prior if n == "prior" else size - prior
        padded = [*found, *[1] * n][:n]
        return padded[-1] if options.exists == "nth" else sum(padded) / max(domain, n)


def applied(penalty, truth):
    state = Interpretation(truth, truth)
    return penalty.apply(state, 1.0), state.gradient


@pytest.mark.parametrize("text", RULES)
def test_values_and_gradients(text):
    for seed, (norm, choice) in enumerate(itertools.product(NORMS, CHOICES)):
        corpus, rule = small_corpus(seed % 3), parse_rule(f"{text} with norm={norm}, {choice}")
        truth, penalty = np.random.default_rng(seed).uniform(0.02, 0.98, corpus.labels.shape), Penalty(rule, corpus)
        value, gradient = applied(penalty, truth)
        assert value == pytest.approx(Naive(rule, corpus, truth).violation(), abs=1e-9), (norm, choice)
        assert math.isfinite(applied(penalty, truth.round().astype(np.float32))[1].sum())
        if seed % 3 == 0:
            assert gradient == pytest.approx(
                finite_differences(lambda x, p=penalty: applied(p, x)[0], truth, 1e-7), abs=1e-5
            ), (norm, choice)


@pytest.mark.parametrize(
    ("options", "fast"),
    [
        ("forall=mean-square", True),
        ("norm=hypercube-distance", True),
        ("forall=mean", False),
        ("norm=pgauss", False),
        ("norm=hypercube-distance, forall=max", False),
    ],
)
def test_quadratic_pair_rules_become_sparse_products(options, fast):
    penalty = Penalty(parse_rule(f"{RULES[6]} with {options}"), small_corpus())
    assert (as_quadratic(penalty.blocks[0][1], 7, np.float32) is not None) == fast


def test_ties_in_the_count_go_to_the_raw_score():
    penalty, scores = (
        Penalty(parse_rule("exists[2] x: E(x)"), small_corpus()),
        np.tile([-3.0, -1, -2, -0.5, -4, -5, -6], (4, 1)).T,
    )
    state = Interpretation(scores.clip(0, 1), scores)
    penalty.apply(state, 1)
    assert np.flatnonzero(state.gradient[:, 3]).tolist() == [1, 3]


def test_a_template_is_one_array_operation_and_only_guard_tuples_are_grounded(papers):
    (penalty,) = active_penalties(RULES[6], papers)
    assert [body.shape for body in penalty.bodies] == [(len(papers.documents.links), len(papers.taxonomy))]


def test_stages_put_the_strictest_rule_first():
    text = "forall x: B(x) -> A(x)\nforall x: B(x) and E(x)\nforall x: E(x)\nforall x: D(x) with stage=7"
    assert problem_of(small_corpus(), RuleSet.read(text).rules).stages == [3, 1, 2, 7]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("forall x: Plannig(x)", "line 2, column 11: no class Plannig: did you mean Planning?"),
        ("forall x, y: Cites(x, y) -> AI(x)", "did you mean Cite"),
        ("for C in classes: forall x: parent(C)(x)", "AI has no parent"),
        ("forall x: x.yaer > 1 -> AI(x)", "did you mean year"),
        ("forall x, y: Cite(x, y) -> AI(x) with hard", "one document at a time"),
        ("exists[prior] x: AI(x) and Vision(x)", "one class"),
        ("forall x, y: AI(x, y)", "takes one document"),
        (
            "forall x, y, z: Cite(x, y) and AI(x) -> AI(y) or AI(z) or (exists w: Vision(w) and w != z and w != x and w != y)",
            "tuples",
        ),
        (
            "forall x, y, z: AI(x) and AI(y) -> AI(z)",
            "1,000,000,000 tuples, and the limit for it is 20,000,000.*for example: forall x, y, z: Cite",
        ),
    ],
)
def test_a_bad_rule_is_placed_and_the_others_stay(papers, text, words):
    first, bad, last = Reviewer(papers).review(f"forall x: AI(x)\n{text}\nforall x: Vision(x)")
    assert first.penalty and last.penalty and not bad.penalty
    with pytest.raises(RuleError, match=words):
        raise bad.error
