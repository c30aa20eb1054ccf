"""The playground: the SBR trainer on points in the plane, with every step kept so that it can be replayed."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from threadpoolctl import threadpool_limits

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.errors import SettingError, unknown
from workbench.features.matrix import FeatureMatrix
from workbench.features.space import space_of
from workbench.learning.kernels import ExpansionBasis
from workbench.learning.losses import SQUASHES, THRESHOLD
from workbench.learning.method import Candidate
from workbench.learning.problem import Problem
from workbench.learning.sbr import SBR
from workbench.learning.settings import Settings
from workbench.learning.stages import Step
from workbench.logic.norms import NORMS
from workbench.logic.parser import parse_rule
from workbench.logic.rule import Rule
from workbench.ranges import Checked, choice, number
from workbench.rules.evidence import violations
from workbench.rules.grounding import Interpretation
from workbench.rules.penalty import Penalty
from workbench.rules.ruleset import NamedRule, active_penalties
from workbench.samples.plane import SHAPES, draw_labelled, plane_corpus
from workbench.steps import finish
from workbench.training.metrics import correct

RULES = {
    "neighbours agree": "for C in classes: forall x, y: Similar(x, y) -> (C(x) <-> C(y)) with forall=mean-square, weight=30, stage=1",
    "A implies B": "forall x: A(x) -> B(x) with stage=1",
    "exclusive": "forall x: not (A(x) and B(x)) with stage=1",
    "transductive": "for C in classes: forall x: C(x) or not C(x) with norm=closest-vertex, weight=0.3, stage=3",
    "balance": "for C in classes: (exists[prior] x: C(x)) and (exists[rest] x: not C(x)) with stage=2",
}
GRID_X, GRID_Y = np.linspace(-1.8, 1.8, 73), np.linspace(-1.25, 1.25, 51)


@dataclass(frozen=True)
class Scene(Checked):
    """`flipped` are the points that the user has clicked: each gains its true label, or loses it."""

    shape: str = choice("moons", SHAPES, "The synthetic points.")
    noise: float = number(0.05, 0.0, 0.3, "How far points stray.")
    seed: int = number(0, 0, 9_999, "Decides the points, and which are labelled.")
    labels: int = number(2, 1, 20, "Labelled points in each class.")
    rules: tuple[str, ...] = ()
    typed: str = ""
    norm: str | None = choice(None, NORMS, "One norm for all the rules. By default, each has the one that suits it.")
    weight: float = number(1.0, 0.001, 1000.0, "Multiplies every rule’s weight.")
    gamma: float = number(20.0, 0.1, 100.0, "γ in the kernel exp(−γ‖x − y‖²). Larger is more local.")
    staged: bool = True
    flipped: tuple[int, ...] = ()

    def written(self) -> dict[str, Rule]:
        """The rules that are on, as they train."""
        for name in set(self.rules) - RULES.keys():
            raise SettingError(unknown("rule", name, RULES))
        rules = {name: parse_rule(RULES[name]) for name in self.rules} | (
            {"typed": parse_rule(self.typed)} if self.typed.strip() else {}
        )
        return {name: rule.with_options(norm=self.norm or rule.options.norm) for name, rule in rules.items()}


@dataclass(frozen=True, eq=False)
class Frame:
    """Scores on the grid (y, x, class) at one step, the points that break a rule, and figures on the unlabelled points."""

    stage: int
    surface: Array
    violating: Array
    accuracy: float
    share_true: float
    undecided: float


@dataclass(frozen=True, eq=False)
class Film:
    """`machines` begin at the no-rules model or, without stages, from scratch. Each is (stage, weights, biases)."""

    corpus: Corpus
    labelled: Array
    basis: ExpansionBasis
    penalties: list[Penalty]
    bare: tuple[int, Array, Array]
    machines: list[tuple[int, Array, Array]]

    @cached_property
    def points(self) -> Array:
        return space_of(self.corpus).points.dense_part

    @cached_property
    def _grid(self) -> Array:
        return self.basis.embed(FeatureMatrix.of(np.stack(np.meshgrid(GRID_X, GRID_Y), axis=-1).reshape(-1, 2)))

    def frame(self, step: int | None) -> Frame:
        """The given step, or for None the no-rules model."""
        stage, weights, bias = self.bare if step is None else self.machines[step]
        scores = self.basis.scores(weights) + bias
        state = Interpretation(SQUASHES["clip"](scores)[0], scores)
        violating = np.unique(
            [row for p in self.penalties for rows in violations(p, state, below=0.7).documents for row in rows]
        ).astype(int)
        free = ~self.labelled if not self.labelled.all() else self.labelled
        predicted = scores[free] > THRESHOLD
        accuracy, undecided = (
            correct(predicted, self.corpus.labels[free]).mean(),
            (np.abs(scores[free] - THRESHOLD) < 0.25).mean(),
        )
        surface = (self._grid @ weights + bias).reshape(len(GRID_Y), len(GRID_X), -1)
        return Frame(stage, surface, violating, float(accuracy), float(predicted.any(axis=1).mean()), float(undecided))


@lru_cache(maxsize=32)
def film(scene: Scene) -> Film:
    """On one thread, so that a link gives the same picture whatever the number of cores."""
    with threadpool_limits(1):
        return _film(scene)


def _film(scene: Scene) -> Film:
    corpus = plane_corpus(scene.shape, scene.noise, scene.seed)
    labelled = draw_labelled(corpus, scene.labels, scene.seed) ^ np.isin(np.arange(len(corpus)), scene.flipped)
    view, rules = corpus.showing(labelled), scene.written()
    active_penalties(scene.typed, view)  # a typed rule's mistakes, with their place
    problem = Problem(view, [NamedRule(name, rule) for name, rule in rules.items() if not rule.options.off])
    settings = Settings(kernel="rbf", gamma=scene.gamma, regularisation=0.001, iterations=150, staged=scene.staged)
    candidate = Candidate(settings, tuple(scene.weight * named.rule.options.weight for named in problem.rules))
    machines = []

    def keep(step: Step | None) -> None:
        if step:
            machines.append((step.stages[-1].number, *step.parameters()))

    finish(SBR().fit(problem, candidate.without_rules()), keep)
    bare = machines[-1]
    if problem.rules:
        machines.clear()
        finish(SBR().fit(problem, candidate), keep)
    basis = problem.basis(settings)
    assert isinstance(basis, ExpansionBasis)
    return Film(corpus, labelled, basis, problem.penalties, bare, machines or [bare])
