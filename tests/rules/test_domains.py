"""Rules over several domains, against a naive loop over all tuples, on random signatures of up to three arguments."""

import itertools

import numpy as np
import pytest

from tests.making import active_penalties, finite_differences, fuzzy, random_formula, read
from workbench.analysis.checks import Reviewer
from workbench.errors import RuleError
from workbench.logic.norms import NORMS
from workbench.logic.parser import parse_rule
from workbench.logic.printing import formula_text, rule_text
from workbench.logic.syntax import (
    FALSE,
    TRUE,
    Atom,
    Compare,
    Name,
    Operator,
    Quantified,
    Quantifier,
    all_of,
    conjuncts,
    implies,
    is_a,
    leaves,
    substitute,
    walk,
)
from workbench.rules.atoms import Interpretation
from workbench.rules.evidence import Support, support
from workbench.rules.ruleset import RuleSet

THINGS = {"red": ["r1", "r2", "r3"], "blue": ["b1", "b2"]}
VARIABLES = {"x": "red", "y": "red", "z": "blue"}


class World:
    """Given predicates g0 and g1, and l0 and l1, which are learned on the tuples of c0 and c1. All in plain Python."""

    def __init__(self, seed):
        self.random = random = np.random.default_rng(seed)
        self.signatures = {
            name: tuple(random.choice(list(THINGS), random.integers(1, 4))) for name in ["g0", "g1", "c0", "c1"]
        }
        self.facts = {}
        for name, signature in self.signatures.items():
            every = list(itertools.product(*(THINGS[domain] for domain in signature)))
            self.facts[name] = [every[0], *(arguments for arguments in every[1:] if random.random() < 0.6)]
        self.signatures.update(l0=self.signatures["c0"], l1=self.signatures["c1"])
        self.truths = {f"l{n}": dict.fromkeys(self.facts[f"c{n}"]) for n in range(2)}
        for truths in self.truths.values():
            truths.update(zip(truths, random.uniform(0.02, 0.98, len(truths)), strict=True))

    def corpus(self):
        files = {f"{domain}s.csv": "\n".join(["id", *ids]) for domain, ids in THINGS.items()}
        files["predicates"] = "\n".join(f"{name}({', '.join(self.signatures[name])})" for name in self.facts)
        files["facts"] = "\n".join(f"{name}({', '.join(own)})" for name in self.facts for own in self.facts[name])
        return read(files)

    def declarations(self):
        arguments = [", ".join("uvw"[: len(self.signatures[f"c{n}"])]) for n in range(2)]
        return "".join(f"learn l{n}({arguments[n]}) where c{n}({arguments[n]})\n" for n in range(2))

    def atom(self, name):
        def term(domain):
            if self.random.random() < 0.15:
                return Name(str(self.random.choice(THINGS[domain])), quoted=True)
            return Name(str(self.random.choice([variable for variable, own in VARIABLES.items() if own == domain])))

        return Atom(Name(name), tuple(map(term, self.signatures[name])))

    def formula(self):
        random = self.random
        atoms = [self.atom(name) for name in ("g0", "g1", "l0", "l1", "l0")]
        atoms.append(Compare(Name("x"), "!=", Name("y")))
        premise = [atoms[at] for at in random.permutation(len(atoms))[: random.integers(1, 4)]]
        rest = random_formula(random, atoms, 2)
        for variables in (["z"], ["x", "y"]) if random.random() < 0.5 else (["x", "y", "z"],):
            kind = Quantifier(random.choice(list(Quantifier)))
            own = premise if "z" in variables else [part for part in premise if "z" not in formula_text(part)]
            own = own or [Compare(Name("x"), "=", Name("x"))]
            body = implies(all_of(own), rest) if kind == Quantifier.FORALL else all_of([*own, rest])
            count = 2 if kind == Quantifier.EXISTS and random.random() < 0.3 else None
            domains = tuple((Name(name), Name(VARIABLES[name])) for name in variables)
            rest = Quantified(kind, tuple(map(Name, variables)), body, count, domains=domains)
        return rest

    def is_learned(self, leaf):
        return isinstance(leaf, Atom) and leaf.predicate.text in self.truths

    def is_crisp(self, formula):
        return not any(self.is_learned(part) or isinstance(part, Quantified) for part in walk(formula))

    def arguments(self, leaf, at):
        return tuple(term.text if term.quoted else at[term.text] for term in leaf.terms)

    def value(self, formula, at, options):
        decided = {}
        for leaf in leaves(formula):
            if isinstance(leaf, Compare):
                decided[leaf] = (at[leaf.left.text] == at[leaf.right.text]) == (leaf.operator == "=")
            elif self.is_crisp(leaf):
                decided[leaf] = self.arguments(leaf, at) in self.facts[leaf.predicate.text]
            elif self.is_learned(leaf) and self.arguments(leaf, at) not in self.truths[leaf.predicate.text]:
                decided[leaf] = False
        rest = substitute(formula, decided)
        values = {
            leaf: 1 - self.violation(leaf, at, options)
            if isinstance(leaf, Quantified)
            else self.truths[leaf.predicate.text][self.arguments(leaf, at)]
            for leaf in leaves(rest)
        }
        return fuzzy(options.make_norm(), rest, values)

    def guards(self, formula):
        if formula.kind == Quantifier.EXISTS:
            return list(filter(self.is_crisp, conjuncts(formula.body)))
        found = []
        body = formula.body
        while is_a(body, Operator.IMPLIES):
            premise, body = body.operands
            found += filter(self.is_crisp, conjuncts(premise))
        return found

    def violation(self, formula, at, options):
        """A tuple counts if its guards hold, and no learned atom that it needs is off its candidates."""
        idle = TRUE if formula.kind == Quantifier.FORALL else FALSE
        needed = [leaf for leaf in leaves(formula.body) if self.is_learned(leaf)]
        needed = [leaf for leaf in needed if substitute(formula.body, {leaf: False}) == idle]
        names = [name.text for name in formula.variables]
        found = []
        for things in itertools.product(*(THINGS[VARIABLES[name]] for name in names)):
            inner = {**at, **dict(zip(names, things, strict=True))}
            are_candidates = all(self.arguments(leaf, inner) in self.truths[leaf.predicate.text] for leaf in needed)
            if are_candidates and all(self.value(guard, inner, options) for guard in self.guards(formula)):
                found.append(1 - self.value(formula.body, inner, options))
        found = np.sort(found)
        if not len(found):
            return float(formula.kind == Quantifier.EXISTS)
        if formula.kind == Quantifier.FORALL:
            return {"mean": found.mean(), "mean-square": (found**2).mean(), "max": found[-1]}[options.forall]
        if formula.count:
            return sum([*found, 1][:2]) / max(len(found), 2)
        return np.average(found, weights=np.exp(-found / 0.1)) if options.exists == "softmin" else found[0]


@pytest.mark.parametrize("seed", range(90))
def test_values_and_gradients_match_a_naive_loop(seed):
    world = World(seed)
    formula = world.formula()
    options = (
        f"norm={list(NORMS)[seed % len(NORMS)]}, "
        + ["forall=mean", "forall=mean-square, exists=softmin", "forall=max"][seed // 9 % 3]
    )
    (penalty,) = active_penalties(f"{world.declarations()}{formula_text(formula)} with {options}", world.corpus())
    cells = [(name, arguments) for name, truths in world.truths.items() for arguments in sorted(truths)]
    point = np.array([world.truths[name][arguments] for name, arguments in cells])

    def naive(values):
        for (name, arguments), value in zip(cells, values, strict=True):
            world.truths[name][arguments] = value
        return world.violation(penalty.rule.formula, {}, penalty.rule.options)

    parts = np.split(point[:, None], [len(world.truths["l0"])])
    relations = {name: Interpretation(part, part) for name, part in zip(world.truths, parts, strict=True)}
    value = penalty.apply(Interpretation(np.zeros((0, 0)), np.zeros((0, 0)), relations), 1.0)
    gradient = np.concatenate([own.gradient[:, 0] for own in relations.values()])
    step = 1e-6 * np.random.default_rng(seed).standard_normal(len(point))
    assert value == pytest.approx(naive(point), abs=1e-9)
    assert gradient @ step == pytest.approx((naive(point + step) - naive(point - step)) / 2, abs=1e-10)


@pytest.fixture(scope="module")
def school():
    predicates = "student(person)\nprofessor(person)\nwrote(person, title)\nadvises(person, person)"
    facts = "student(s1) student(s2) professor(p1) professor(p2) wrote(s1,t1) wrote(p1,t1) wrote(p2,t2)"
    return read({"predicates": predicates, "facts": "\n".join([*facts.split(), "advises(p1,s1)", "!advises(p2,s1)"])})


def learned(text, corpus):
    (predicate,) = RuleSet.read(text).declared(corpus).learned
    ids = corpus.domain_named["person"].ids
    return {
        " ".join(ids[thing] for thing in own): label
        for own, label in zip(predicate.tuples, predicate.labels, strict=True)
    }


@pytest.mark.parametrize(
    ("guard", "expected"),
    [
        ("professor(p) and student(s)", {"p1 s1": 1, "p1 s2": 0, "p2 s1": -1, "p2 s2": 0}),
        ("professor(p) and student(s) with closed", {"p1 s1": 1, "p1 s2": -1, "p2 s1": -1, "p2 s2": -1}),
        ("professor(p) and p != s and exists t: wrote(p, t) and wrote(s, t)", {"p1 s1": 1}),
        ('p = "p2" and student(s) and not exists t: wrote(s, t)', {"p2 s2": 0}),
        ('s = "s1" and professor(p) and forall t: wrote(p, t) -> wrote(s, t)', {"p1 s1": 1}),
        ('p = "p1" and s = "s2" or p = "p2" and s = "s1"', {"p1 s2": 0, "p2 s1": -1}),
    ],
)
def test_a_guard_gives_the_candidates_and_the_facts_their_labels(school, guard, expected):
    assert learned(f"learn advises(p, s) where {guard}", school) == expected


@pytest.mark.parametrize(
    "text",
    [
        "learn advises(p: person, s) where professor(p) and (exists t: wrote(s, t)) with kernel=rbf, weight=2, closed",
        'learn "is/odd"(x)',
        'forall a in person, t: wrote(a, t) and a != "s1" -> advises(a, "s2")',
        "learn: forall x: learn(x) -> where(x)",
    ],
)
def test_it_prints_as_it_was_written(text):
    assert rule_text(parse_rule(text)) == text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "forall s, t: student(s) -> wrote(t, s)",
            r"column 37: s is in the domain person because of student\(person\).*title",
        ),
        ("forall t in title: student(t)", "t is in the domain title as stated"),
        ("forall s, t: wrote(s, t) -> s != t", "cannot be compared"),
        ("forall s in persn: student(s)", "did you mean person"),
        ("forall s: studnet(s)", "did you mean student"),
        ("forall s: wrote(s)", r"wrote takes 2 arguments: wrote\(person, title\)"),
        ('forall s: wrote(s, "t11")', "no title t11: did you mean t1"),
        ("forall s: student(s) with hard", "hard is for"),
        ("learn advises(p)", "takes 2 arguments"),
        ("learn advises(p: title, s)", "domain title as stated"),
        ("learn advises(p, s) where advises(s, p)", "advises is learned"),
        ("learn advises(p, s) where student(p) and professor(p)", "no candidates"),
        ("learn advises(p, s) where student(q)", "q is not quantified"),
        ("learn advises(p, s) if student(s)", "a declaration reads"),
        ("learn advises(p, s) with hard", "no option of learn hard"),
        ("learn advises(p, score)", "a column of the results"),
        ("learn famous(x)", "nothing tells which domain x is in"),
    ],
)
def test_a_mistake_is_put_plainly(school, text, words):
    (entry,) = Reviewer(school).review(text)
    with pytest.raises(RuleError, match=words):
        raise entry.error


def test_labels_are_not_blamed_for_tuples_that_are_no_candidates(school):
    text = "learn advises(p, s) where professor(p) and student(s)\nforall p, s, t: wrote(p, t) and wrote(s, t) -> advises(p, s)"
    (penalty,) = active_penalties(text, school)
    assert support(penalty, school.labels) == Support(held=1, cases=1)
    assert penalty.always_broken == 4


def test_a_rule_about_pairs_counts_each_grounding_once(school):
    (penalty,) = active_penalties(
        "learn advises(p, s)\nforall p, s: professor(p) and student(s) -> advises(p, s)", school
    )
    assert support(penalty, school.labels).held == (penalty.corpus.predicate("advises").labels == 1).sum()


def test_agreement_has_the_same_support_however_it_is_written(papers):
    forms = ("(AI(x) <-> AI(y))", "AI(x) and AI(y) or not AI(x) and not AI(y)", "not (AI(x) xor AI(y))")
    penalties = active_penalties("\n".join(f"forall x, y: Cite(x, y) -> {form}" for form in forms), papers)
    assert len({support(penalty, papers.labels) for penalty in penalties}) == 1


def test_a_second_declaration_is_the_error_and_the_first_stands(school):
    first, second = Reviewer(school).review("learn advises(p, s)\nlearn advises(a, b)")
    assert len(first.learned) == 16
    assert "declared twice" in second.error.message


def test_too_many_candidates_are_counted_without_being_made():
    corpus = read({"facts": "\n".join(f"item(i{number})" for number in range(3000))})
    (entry,) = Reviewer(corpus).review("learn between(a, b, c) where item(a)")
    assert "27,000,000,000 candidates" in entry.error.message


def test_a_learned_premise_is_grounded_on_its_candidates_alone():
    corpus = read({"facts": "\n".join(f"next(i{number}, i{number + 1})" for number in range(3000))})
    (penalty,) = active_penalties("learn r(a, b) where next(a, b)\nforall a, b, c: not (r(a, b) and r(b, c))", corpus)
    assert penalty.groundings == 2999


def test_prior_counts_a_share_of_the_candidates(school):
    text = "learn advises(p, s) where professor(p) and student(s)\nexists[rest] p, s: not advises(p, s)"
    (penalty,) = active_penalties(text, school)
    ((_, block),) = penalty.blocks
    assert (len(block.table), block.n.tolist()) == (4, [2])


def test_classes_and_a_relation_share_one_gradient():
    corpus = read(
        {
            "documents.csv": "id,title,labels\nd1,red fox,A\nd2,blue whale,B\nd3,red whale,",
            "authors.csv": "id\nann\nbo",
            "wrote.csv": "author,document,truth\nann,d1,1\nann,d3,0.5\nbo,d2,1",
        }
    )
    text = "learn busy(a: author)\nfor C in classes: forall a, x: wrote(a, x) and busy(a) -> C(x) with norm=product"
    (penalty,) = active_penalties(text, corpus)
    point = np.random.default_rng(0).random(8)

    def applied(values):
        classes = values[:6].reshape(3, 2)
        state = Interpretation(classes, classes, {"busy": Interpretation(values[6:, None], values[6:, None])})
        return penalty.apply(state, 1), np.append(state.gradient, state.relations["busy"].gradient)

    violations = [
        wrote * point[6 + a] * (1 - point[2 * x : 2 * x + 2]) for a, x, wrote in ((0, 0, 1), (0, 2, 0.5), (1, 1, 1))
    ]
    assert applied(point)[0] == pytest.approx(np.sum(violations) / 3)
    assert applied(point)[1] == pytest.approx(finite_differences(lambda values: applied(values)[0], point), abs=1e-6)
    assert corpus.predicate("A").labels.tolist() == [1, -1, 0]
