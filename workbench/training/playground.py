"""The playground: the SBR trainer on points in the plane, with every step kept so that it can be replayed."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.corpus.predicates import NO, UNKNOWN, YES
from workbench.errors import LimitError, SettingError, unknown
from workbench.features.matrix import FeatureMatrix
from workbench.features.space import space_of
from workbench.hardware import one_thread
from workbench.learning.kernels import ExpansionBasis
from workbench.learning.losses import SQUASHES, THRESHOLD
from workbench.learning.method import Candidate
from workbench.learning.problem import Problem
from workbench.learning.sbr import SBR
from workbench.learning.settings import Settings
from workbench.learning.stages import Step
from workbench.logic.own_norms import is_typed, norm_choice
from workbench.logic.parser import parse_rule
from workbench.logic.rule import Rule
from workbench.logic.syntax import Quantifier
from workbench.ranges import Checked, choice, number
from workbench.rules.grounding import Body, Interpretation, Nested
from workbench.rules.penalty import Penalty
from workbench.rules.ruleset import NamedRule, RuleSet
from workbench.samples.plane import POINTS, SHAPES, draw_labelled, plane_corpus, with_points
from workbench.steps import Progress, Work, finish, relay
from workbench.training.metrics import correct
from workbench.training.setup import problem_of

RULES = {
    "neighbours agree": "for C in classes: forall x, y: Similar(x, y) -> (C(x) <-> C(y)) with forall=mean-square, weight=30, stage=1",
    "A implies B": "forall x: A(x) -> B(x) with stage=1",
    "exclusive": "forall x: not (A(x) and B(x)) with stage=1",
    "transductive": "for C in classes: forall x: C(x) or not C(x) with norm=closest-vertex, weight=0.3, stage=3",
    "balance": "for C in classes: (exists[prior] x: C(x)) and (exists[rest] x: not C(x)) with stage=2",
}
PENS = {"A": (YES, NO), "B": (NO, YES), "U": (UNKNOWN, UNKNOWN)}  # the labels of a point that each one draws
MAX_DRAWN = 150
MAX_GROUNDINGS = 250_000  # of a typed rule
GRID_X = np.linspace(-1.8, 1.8, 73)
GRID_Y = np.linspace(-1.25, 1.25, 51)
_ITERATIONS = 150
_BROKEN_BELOW = 0.7  # the truth under which a grounding is drawn as breaking its rule
_UNDECIDED_WITHIN = 0.25  # of the threshold


@dataclass(frozen=True)
class Scene(Checked):
    """`flipped` are the points that the user has clicked: each gains its true label, or loses it.

    `drawn` are the user's own points: each has one of `PENS`, an x and a y. They train, and are not scored.
    """

    shape: str = choice("moons", SHAPES, "The synthetic points.")
    noise: float = number(0.05, 0.0, 0.3, "How far points stray.")
    seed: int = number(0, 0, 9_999, "Decides the points, and which are labelled.")
    labels: int = number(2, 1, 20, "Labelled points in each class.")
    rules: tuple[str, ...] = ()
    typed: str = ""
    norm: str | None = norm_choice(None, "One norm for all the rules. By default, each has the one that suits it.")
    weight: float = number(1.0, 0.001, 1000.0, "Multiplies every rule’s weight.")
    gamma: float = number(20.0, 0.1, 100.0, "γ in the kernel exp(−γ‖x − y‖²). Larger is more local.")
    staged: bool = True
    flipped: tuple[int, ...] = ()
    drawn: tuple[tuple[str, float, float], ...] = ()

    @property
    def has_typed_parts(self) -> bool:
        """Whether the user wrote its rule or its norm, so that there is no telling how long it trains."""
        return bool(self.typed.strip()) or is_typed(self.norm or "")

    def written(self) -> dict[str, Rule]:
        """The rules that are on, as they train."""
        rules = {}
        for name in self.rules:
            if name not in RULES:
                raise SettingError(unknown("rule", name, RULES))
            rules[name] = parse_rule(RULES[name])
        if self.typed.strip():
            rules["typed"] = parse_rule(self.typed)
        return {name: rule.with_options(norm=self.norm or rule.options.norm) for name, rule in rules.items()}


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """The model after one optimiser step, and the objective's `terms` there. Stage 0 fits the labels alone."""

    stage: int
    terms: dict[str, float]
    weights: Array
    biases: Array


@dataclass(frozen=True, eq=False)
class Assessment:
    """What one checkpoint makes of the plane.

    `surface` holds its scores on the grid: (y, x, classes). `violating` are the points that break a rule. The three
    shares are taken on the shape's unlabelled points.
    """

    surface: Array
    violating: Array
    accuracy: float
    share_true: float
    undecided: float


@dataclass(frozen=True, eq=False)
class History:
    """A scene's training. `checkpoints` begin at the model without rules or, without stages, from scratch."""

    corpus: Corpus
    labelled: Array
    basis: ExpansionBasis
    penalties: list[Penalty]
    baseline: Checkpoint
    checkpoints: list[Checkpoint]

    @cached_property
    def points(self) -> Array:
        """(points, 2)"""
        return space_of(self.corpus).points.dense_part

    @property
    def last_step(self) -> int:
        return len(self.checkpoints) - 1

    def at(self, step: int) -> Assessment:
        return self._assess(self.checkpoints[step])

    @cached_property
    def without_rules(self) -> Assessment:
        return self._assess(self.baseline)

    @cached_property
    def _embedded_grid(self) -> Array:
        places = np.stack(np.meshgrid(GRID_X, GRID_Y), axis=-1).reshape(-1, 2)
        return self.basis.embed(FeatureMatrix.of(places))

    def _violating(self, scores: Array) -> Array:
        truth, _ = SQUASHES["clip"](scores)
        interpretation = Interpretation(truth, scores)
        is_violating = np.zeros(len(scores), bool)
        for penalty in self.penalties:
            for _, block in penalty.blocks:
                if block.quantifier.kind == Quantifier.FORALL:
                    is_broken = block.body.evaluate(interpretation).truth.min(axis=1) < _BROKEN_BELOW
                    for points in block.table.documents.values():
                        is_violating[points[is_broken]] = True
        return np.flatnonzero(is_violating)

    def _assess(self, checkpoint: Checkpoint) -> Assessment:
        scores = self.basis.scores(checkpoint.weights) + checkpoint.biases
        surface = self._embedded_grid @ checkpoint.weights + checkpoint.biases
        labelled = self.labelled[:POINTS]
        judged = np.flatnonzero(labelled if labelled.all() else ~labelled)
        predicted = scores[judged] > THRESHOLD
        is_undecided = np.abs(scores[judged] - THRESHOLD) < _UNDECIDED_WITHIN
        return Assessment(
            surface=surface.reshape(len(GRID_Y), len(GRID_X), -1),
            violating=self._violating(scores),
            accuracy=float(correct(predicted, self.corpus.labels[judged]).mean()),
            share_true=float(predicted.any(axis=1).mean()),
            undecided=float(is_undecided.mean()),
        )


def _checkpoints(problem: Problem, candidate: Candidate) -> Work[list[Checkpoint]]:
    """Fits the candidate, and keeps every step."""
    checkpoints = []

    def keep(step: Step | None) -> Progress:
        if step:
            stage = step.stages[-1]
            checkpoints.append(Checkpoint(stage.number, stage.terms[-1], *step.parameters()))
        return Progress(f"Training: step {len(checkpoints)}", min(len(checkpoints) / _ITERATIONS, 0.9))

    with one_thread():  # so that a link gives the same picture whatever the number of cores
        yield from relay(SBR().fit(problem, candidate), keep)
    return checkpoints


def _points_of(scene: Scene) -> tuple[Corpus, Array]:
    """The shape's points and then the drawn ones, and a mask of those that are labelled."""
    corpus = plane_corpus(scene.shape, scene.noise, scene.seed)
    is_flipped = np.isin(np.arange(len(corpus)), scene.flipped)
    labelled = draw_labelled(corpus, scene.labels, scene.seed) ^ is_flipped
    if not scene.drawn:
        return corpus, labelled
    places = np.array([(x, y) for _, x, y in scene.drawn])
    labels = np.array([PENS[pen] for pen, _, _ in scene.drawn])
    return with_points(corpus, places, labels), np.append(labelled, labels.any(axis=1))


def _groundings(body: Body) -> int:
    """With those of the quantifiers inside it."""
    nested = (leaf for branch in body.branches for leaf in branch.leaves if isinstance(leaf, Nested))
    return math.prod(body.shape) + sum(_groundings(leaf.block.body) for leaf in nested)


def _check_typed(text: str, view: Corpus) -> None:
    rule_set = RuleSet.read(text)
    count = sum(_groundings(body) for named in rule_set.rules for body in named.grounded(view).bodies)
    if count > MAX_GROUNDINGS:
        raise LimitError(
            f"this rule has {count:,} groundings, and the playground takes {MAX_GROUNDINGS:,}. "
            "Tie its variables together, as in: forall x, y, z: Similar(x, y) and Similar(y, z) and A(x) -> A(z)"
        )


def training(scene: Scene) -> Work[History]:
    """Raises a RuleError, with its place, if the typed rule has a mistake, and a LimitError if it is too large."""
    corpus, labelled = _points_of(scene)
    view = corpus.showing(labelled)
    rules = [NamedRule(name, rule) for name, rule in scene.written().items() if not rule.options.off]
    _check_typed(scene.typed, view)

    problem = problem_of(view, rules)
    settings = Settings(
        kernel="rbf", gamma=scene.gamma, regularisation=0.001, iterations=_ITERATIONS, staged=scene.staged
    )
    candidate = Candidate(settings, tuple(scene.weight * named.rule.options.weight for named in rules))
    checkpoints = yield from _checkpoints(problem, candidate.without_rules())
    baseline = checkpoints[-1]
    if rules:
        checkpoints = (yield from _checkpoints(problem, candidate)) or [baseline]
    basis = problem.basis(settings)
    assert isinstance(basis, ExpansionBasis)
    return History(corpus, labelled, basis, problem.penalties, baseline, checkpoints)


@lru_cache(maxsize=32)
def train_scene(scene: Scene) -> History:
    """In this process. A server leaves a scene that `has_typed_parts` to a worker."""
    return finish(training(scene))
