import itertools

import numpy as np
import pytest
from scipy import optimize, sparse

from tests.making import active_penalties, boolean, finite_differences, random_formula, small_corpus
from workbench.corpus.splits import draw_split
from workbench.errors import WorkbenchError
from workbench.features import smoothing
from workbench.features.space import space_of
from workbench.learning import kernels, svm
from workbench.learning.decoding import Decoder
from workbench.learning.kernels import KERNELS
from workbench.learning.losses import LOSSES, SQUASHES
from workbench.learning.objective import Objective, WeightedRule
from workbench.learning.sbr import SBR
from workbench.learning.settings import Settings
from workbench.logic.parser import parse_formula
from workbench.logic.printing import formula_text
from workbench.logic.syntax import atom
from workbench.rules.ruleset import RuleSet
from workbench.samples.plane import draw_labelled, plane_corpus
from workbench.steps import finish
from workbench.training.candidates import default_candidate
from workbench.training.setup import problem_of

LINKS = "for C in classes: forall x, y: Linked(x, y) -> (C(x) <-> C(y)) with forall=mean-square, stage=1"
WORD = 'forall x: HasWord(x, "red") -> not E(x)'
BALANCE = "for C in classes: (exists[prior] x: C(x)) and (exists[rest] x: not C(x)) with stage=2"


def fit(view, rules="", **settings):
    problem = problem_of(view, RuleSet.read(rules).rules)
    return finish(SBR().fit(problem, default_candidate(problem, Settings(**{"kernel": "linear", **settings}))))


def gram(corpus, kernel):
    x = sparse.csr_array(space_of(corpus).points.joined()).toarray().astype(float)
    looped = corpus.documents.relation("Linked").toarray() + np.eye(len(x))
    step, smoothed = looped / np.sqrt(np.outer(looped.sum(0), looped.sum(0))), x
    for _ in range(10):
        smoothed = 0.9 * step @ smoothed + 0.1 * x
    distances = ((x[:, None] - x) ** 2).sum(axis=2)
    return {
        "linear": x @ x.T,
        "graph": smoothed @ smoothed.T,
        "polynomial": ((x @ x.T + 1) / 2) ** 2,
        "rbf": np.exp(-distances),
    }[kernel]


@pytest.mark.parametrize(("kernel", "loss", "squash"), list(itertools.product(KERNELS, LOSSES, SQUASHES)))
def test_the_objectives_gradient(kernel, loss, squash):
    corpus, settings = small_corpus(), Settings(loss=loss, squash=squash)
    rules = [
        WeightedRule(penalty, 0.7)
        for penalty in active_penalties(f"{LINKS}\nforall x: B(x) -> A(x) with norm=product\n{WORD}", corpus)
    ]
    for used in (rules, []):
        objective = Objective(KERNELS[kernel](space_of(corpus), settings), corpus.labels, settings, used)
        point = objective.start() + np.random.default_rng(0).normal(0, 0.5, objective.start().shape)
        assert objective(point).gradient == pytest.approx(
            finite_differences(lambda x, o=objective: o(x).value, point), abs=1e-5
        )


@pytest.mark.parametrize("kernel", KERNELS)
def test_with_the_quadratic_loss_it_is_kernel_ridge_regression_with_a_free_bias(toy, kernel):
    view, matrix = toy.showing(np.arange(30) % 3 == 0), gram(toy, kernel)
    rows = np.flatnonzero(view.labelled)
    system = np.block(
        [[matrix[np.ix_(rows, rows)] + 0.1 * np.eye(10), np.ones((10, 1))], [np.ones((1, 10)), np.zeros((1, 1))]]
    )
    solution = np.linalg.solve(system, np.vstack([view.labels[rows] > 0, np.zeros((1, 3))]))
    assert fit(view, kernel=kernel, loss="quadratic", regularisation=0.1, iterations=500).scores == pytest.approx(
        matrix[:, rows] @ solution[:-1] + solution[-1], abs=5e-3
    )


def test_our_lbfgs_reaches_scipys_optimum(papers):
    view, settings = papers.showing(draw_split(papers, 0.1, 0).train), Settings()
    objective = Objective(problem_of(view).basis(settings), view.labels, settings)
    theirs = optimize.minimize(
        lambda x: ((point := objective(x)).value, point.gradient),
        objective.start().astype(float),
        jac=True,
        method="L-BFGS-B",
    )
    assert sum(fit(view).stages[0].terms[-1].values()) == pytest.approx(theirs.fun, rel=1e-3)


def test_nystrom_is_exact_between_landmarks_and_never_square(toy, monkeypatch):
    monkeypatch.setattr(kernels, "MAX_LANDMARKS", 12)
    features = KERNELS["rbf"](space_of(toy), Settings()).points.joined()
    assert features.shape == (30, 12)
    assert (np.abs(features @ features.T - gram(toy, "rbf")).max(axis=1) < 1e-3).sum() == 12


def test_threads_do_not_change_the_graph_kernel(papers, monkeypatch):
    basis, values = (
        KERNELS["graph"](space_of(papers), Settings()),
        np.random.default_rng(0).random((1000, 32), np.float32),
    )
    alone = basis.smooth(values)
    monkeypatch.setattr(smoothing, "_CELLS_PER_THREAD", 1)
    assert np.array_equal(basis.smooth(values), alone)


def test_stages_keep_earlier_rules(toy):
    view = toy.showing(np.arange(30) % 4 == 0)
    first = fit(view, f"a: {LINKS}\nb: {BALANCE}")
    assert [list(stage.terms[0])[2:] for stage in first.stages] == [[], ["a"], ["a", "b"]]


def test_decoding_is_the_best_label_set_that_obeys_the_hard_rules():
    corpus, atoms = small_corpus(), [atom(name, "x") for name in "ABDE"]
    tree = parse_formula("(B(x) -> A(x)) and (D(x) -> A(x))")
    rows, refused = list(itertools.product((False, True), repeat=4)), 0
    for seed in range(80):
        rng = np.random.default_rng(seed)
        always, if_red, scores = (
            random_formula(rng, atoms, 2),
            random_formula(rng, atoms, 1),
            rng.normal(0.5, 0.6, (7, 4)),
        )
        text = f'forall x: {formula_text(always)} with hard\nforall x: HasWord(x, "red") -> ({formula_text(if_red)}) with hard'
        legal = [
            [
                row
                for row in rows
                if all(boolean(f, dict(zip(atoms, row, strict=True))) for f in [tree, always, if_red][: 2 + red])
            ]
            for red in space_of(corpus).words.holding("red").tolist()
        ]
        if all(legal):
            best = [
                list(max(options, key=lambda row, s=s: np.dot(row, s - 0.5)))
                for options, s in zip(legal, scores, strict=True)
            ]
            assert Decoder.of(corpus, active_penalties(text, corpus))(scores).tolist() == best
        else:
            refused += 1
            with pytest.raises(WorkbenchError, match="cannot all hold"):
                Decoder.of(corpus, active_penalties(text, corpus))
    assert 0 < refused < 40


def test_decoding_ties_go_by_class_order(toy):
    decoder = Decoder.of(toy, active_penalties("forall x: exactly_one(classes, x) with hard", toy))
    assert all(decoder(np.full((30, 3), value))[0].tolist() == [True, False, False] for value in (0.0, 0.5, 1.0))


def test_with_the_manifold_rule_it_behaves_as_the_laplacian_svm():
    """The objectives are the same while scores stay within the clip's range, as they do with two even classes."""
    corpus, settings = (
        plane_corpus("moons", 0.08, 0),
        {"kernel": "rbf", "gamma": 20, "regularisation": 0.01, "iterations": 500},
    )
    view, rule = corpus.showing(draw_labelled(corpus, 2, 0)), LINKS.replace("Linked", "Similar") + ", weight=10"
    features = KERNELS["rbf"](space_of(view), Settings(**settings)).points.joined()
    theirs = (
        svm.laplacian_svm(features, view.labels, space_of(view).relation("Similar"), 50, 10).scores(features) + 1
    ) / 2
    ours, plain = (np.abs(fit(view, rules, **settings).scores - theirs).mean() for rules in (rule, ""))
    assert ours < 0.02 and plain > 0.1


def test_with_p_or_not_p_and_balance_it_behaves_as_the_transductive_svm():
    corpus = plane_corpus("blobs", 0.05, 0)
    points, truth = space_of(corpus).points.joined(), corpus.labels[:, 1] > 0
    slanted = [
        np.where(truth, np.inf, points[:, 1]).argmin(),
        np.where(truth, points[:, 1], -np.inf).argmax(),
    ]  # labels that mislead
    view = corpus.showing(np.isin(np.arange(200), slanted))
    theirs = svm.transductive(sparse.csr_array(points), view.labels, 5, 10).scores(points)[:, 1] > 0
    ours = (
        fit(
            view,
            f"{BALANCE}, weight=5\nfor C in classes: forall x: C(x) or not C(x) with norm=closest-vertex, stage=2, weight=5",
        ).scores[:, 1]
        > 0.5
    )
    assert ((fit(view).scores[:, 1] > 0.5) == truth).mean() < 0.95
    assert (ours == theirs).mean() >= 0.99 and (ours == truth).mean() >= 0.99
