"""Small corpora and random formulas for tests, and the plain definitions that serve as oracles."""

import itertools
import math

import numpy as np

from workbench.files.plan import ReadOptions
from workbench.files.readers import read_corpus
from workbench.files.sources import Source
from workbench.logic.syntax import Connective, Constant, atom, leaves
from workbench.rules.ruleset import RuleSet
from workbench.steps import finish


def read(files, **options):
    sources = [Source(name, data.encode() if isinstance(data, str) else data) for name, data in files.items()]
    return finish(read_corpus(sources, ReadOptions(**options)))


def small_corpus(seed=0, size=7, links=12):
    """Classes A, A/B, A/D and E; words red and blue; a year column; citations, and a second relation, Near."""
    rng = np.random.default_rng(seed)
    labels = ["A/B", "A/D", "E", "", "A"]
    rows = [
        f"d{i},{' '.join(rng.choice(['red', 'blue', 'green', 'grey'], 2))},{1990 + i},{labels[i % 5]}"
        for i in range(size)
    ]

    def pairs():
        return "source,target\n" + "".join(f"d{a},d{b}\n" for a, b in rng.integers(size, size=(links, 2)))

    return read(
        {"documents.csv": "\n".join(["id,title,year,labels", *rows]), "citations.csv": pairs(), "Near.csv": pairs()}
    )


def random_formula(rng, atoms, depth=3):
    if depth == 0 or rng.random() < 0.15:
        return atoms[rng.integers(len(atoms))]
    kind = str(rng.choice(["not", "and", "or", "xor", "->", "<->"]))
    count = 1 if kind == "not" else int(rng.integers(2, 4)) if kind in ("and", "or") else 2
    return Connective(kind, tuple(random_formula(rng, atoms, depth - 1) for _ in range(count)))


def propositions(seed):
    return random_formula(np.random.default_rng(seed), [atom(name) for name in "abcd"])


def boolean(formula, values):
    if isinstance(formula, Constant):
        return formula.value
    if not isinstance(formula, Connective):
        return bool(values[formula])
    parts = [boolean(operand, values) for operand in formula.operands]
    first, last = parts[0], parts[-1]
    table = {
        "not": not first,
        "and": all(parts),
        "or": any(parts),
        "xor": first != last,
        "->": last or not first,
        "<->": first == last,
    }
    return table.get(formula.kind, sum(parts) <= 1)


def t_norm(norm, a, b):
    match norm.name:
        case "hamacher":
            return a * b and a * b / (norm.gamma + (1 - norm.gamma) * (a + b - a * b))
        case "yager":
            return max(0, 1 - (max(1 - a, 0) ** norm.omega + max(1 - b, 0) ** norm.omega) ** (1 / norm.omega))
    return {"product": a * b, "minimum": min(a, b), "lukasiewicz": max(0, a + b - 1)}[norm.name]


def _by_t_norm(norm, formula, values):
    def implies(a, b):
        if norm.implies == "material":
            return 1 - t_norm(norm, a, 1 - b)
        low, high = 0.0, 1.0  # the largest c with T(a, c) ≤ b, by bisection
        for _ in range(50):
            low, high = ((low + high) / 2, high) if t_norm(norm, a, (low + high) / 2) <= b else (low, (low + high) / 2)
        return 1.0 if a <= b + 1e-12 else low

    def every(items):
        return items[0] if len(items) == 1 else t_norm(norm, every(items[:-1]), items[-1])

    if not isinstance(formula, Connective):
        return float(formula.value) if isinstance(formula, Constant) else values[formula]
    parts = [_by_t_norm(norm, operand, values) for operand in formula.operands]
    a, b = parts[0], parts[-1]
    return {
        "not": lambda: 1 - a,
        "and": lambda: every(parts),
        "or": lambda: 1 - every([1 - part for part in parts]),
        "->": lambda: implies(a, b),
        "<->": lambda: every([implies(a, b), implies(b, a)]),
        "xor": lambda: 1 - every([implies(a, b), implies(b, a)]),
    }[formula.kind]()


def fuzzy(norm, formula, values):
    """A norm by its definition: recursion for a t-norm, and a sum over all 2ⁿ rows for the others."""
    if hasattr(norm, "implies") or not leaves(formula):
        return _by_t_norm(norm, formula, values) if leaves(formula) else float(boolean(formula, {}))
    names = leaves(formula)
    point = [values[name] for name in names]
    rows = {
        row: boolean(formula, dict(zip(names, row, strict=True)))
        for row in itertools.product((0, 1), repeat=len(names))
    }
    true = [row for row, holds in rows.items() if holds]
    if norm.name == "hypercube-distance":
        return sum(math.prod(1 - abs(c - x) for c, x in zip(row, point, strict=True)) for row in true)
    if norm.name == "closest-vertex":
        return max([0, *(1 - math.dist(row, point) for row in true)])
    total = min(
        1,
        sum(
            math.exp(-(math.dist(row, point) ** 2) / (2 * norm.sigma**2))
            for row in rows
            if rows[row] == (norm.name == "pgauss")
        ),
    )
    return total if norm.name == "pgauss" else 1 - total


def finite_differences(function, point, step=1e-6):
    slopes = np.zeros(point.shape)
    for index in np.ndindex(point.shape):
        nudge = np.zeros(point.shape)
        nudge[index] = step
        slopes[index] = (function(point + nudge) - function(point - nudge)) / (2 * step)
    return slopes


def mutated(data, rng):
    """Bytes with a few random cuts, repeats and insertions."""
    data = bytearray(data)
    for _ in range(rng.integers(1, 4)):
        at, span = int(rng.integers(len(data) + 1)), int(rng.integers(1, 12))
        marks = [
            b'"',
            b",",
            b"\n",
            b"\t",
            b";",
            b"/",
            b"[",
            b"]",
            b"{",
            b":",
            b"(",
            b")",
            b" ",
            b"\0",
            b"\xff",
            b"-1",
            b"1e999",
            b"null",
            b"\\",
        ]
        data[at : at + span * int(rng.integers(2))] = [
            b"",
            data[at : at + span] * 2,
            rng.bytes(1),
            marks[rng.integers(len(marks))],
        ][rng.integers(4)]
    return bytes(data)


def active_penalties(text, corpus):
    """The rules of a text that are switched on, grounded with the corpus's labels."""
    rule_set = RuleSet.read(text)
    declared = rule_set.declared(corpus)
    view = declared.hiding({predicate.name: predicate.held_out for predicate in declared.learned})
    return [named.grounded(view) for named in rule_set.rules]
