"""Semantic Based Regularization: kernel machines fitted to the labels, and then to the rules in stages."""

from collections.abc import Generator, Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from workbench.arrays import Array
from workbench.corpus.documents import LINKED
from workbench.learning.class_groups import class_groups, run_in_groups
from workbench.learning.lbfgs import StopReason, minimise
from workbench.learning.losses import THRESHOLD
from workbench.learning.machines import KernelMachine, Machine
from workbench.learning.method import Candidate, Fit, Fitting, Method
from workbench.learning.objective import LARGE, Evaluated, Objective, WeightedRule
from workbench.learning.problem import Problem
from workbench.learning.settings import Settings
from workbench.learning.stages import Stage, Step
from workbench.learning.thresholds import class_thresholds
from workbench.rules.keywords import keyword_of
from workbench.rules.penalty import Penalty, counts_by_shares
from workbench.steps import relay

WARM_STEPS = 15
_FIRST_WARM_STEP = 0.1  # the optimum is near, so a full one would overshoot
# Dense vectors let a few labels move every score, so they need more than words do.
REGULARISATION_WITH_EMBEDDINGS = 0.45
REGULARISATION_WITH_LINKS_TOO = 0.7  # which carry a wrong vote further


def schedule(problem: Problem, candidate: Candidate) -> dict[int, tuple[WeightedRule, ...]]:
    """The rules that train in each stage, in order of stage.

    Stage 0 fits the labels and the weak labels, which is a convex problem. Each later stage adds its own rules to the earlier ones.
    """
    staged = candidate.settings.staged
    numbers = problem.stages if staged else [1] * len(problem.penalties)
    rules = map(WeightedRule, problem.penalties, problem.trusted(candidate.weights).tolist())
    active = [
        (number, rule)
        for place, (number, rule) in enumerate(zip(numbers, rules, strict=True))
        if rule.weight > 0 and rule.penalty.groundings and place not in problem.definitions
    ]
    stages = {number for number, _ in active}
    if staged or not active:
        stages.add(0)
    return {stage: tuple(rule for number, rule in active if number <= stage) for stage in sorted(stages)}


def _run_whole(
    earlier: tuple[Stage, ...], stage: Stage, objective: Objective, iterations: int
) -> Generator[Step, None, StopReason]:
    def record(point: Evaluated) -> Step:
        stage.terms.append(point.terms)
        stage.position = point.position
        return Step(
            (*earlier, stage),
            lambda: objective.scores(point.position) if point.scores is None else point.scores,
            partial(objective.parameters, point.position),
        )

    steps = minimise(
        objective, stage.position, iterations, objective.preconditioner(), objective.tolerance, objective.first_step
    )
    return (yield from relay(steps, record))


def _run_stage(
    problem: Problem, earlier: tuple[Stage, ...], stage: Stage, objective: Objective, iterations: int
) -> Generator[Step, None, Stage]:
    """Minimises one stage's objective, from the position that the stage holds."""
    groups = groups_of(problem, (penalty for penalty, _ in objective.rules), len(objective.basis.mean))
    if len(groups) > 1:
        stage.stop_reason = yield from run_in_groups(earlier, stage, objective, groups, iterations)
    else:
        stage.stop_reason = yield from _run_whole(earlier, stage, objective, iterations)
    return stage


def groups_of(problem: Problem, penalties: Iterable[Penalty], basis_functions: int) -> list[Array]:
    """The classes that train together under some of the problem's rules. A learned relation ties them all."""
    classes = len(problem.corpus.taxonomy)
    if problem.corpus.learned:
        return [np.arange(classes)]
    shapes = [shape for penalty in penalties for shape in penalty.shapes]
    return class_groups(shapes, classes, max(len(problem.corpus), basis_functions))


def _with_own_thresholds(problem: Problem, candidate: Candidate, objective: Objective) -> Array:
    """A mask of the classes: all under a rule that counts by their shares, and otherwise the criteria that have no keyword."""
    taxonomy = problem.corpus.taxonomy
    if any(counts_by_shares(penalty.rule) and not penalty.learned_relations for penalty, _ in objective.rules):
        return np.ones(len(taxonomy), bool)
    criteria = {index for own in problem.definitions_at(candidate.weights).values() for index in own.criteria}
    keywords = filter(None, (keyword_of(named.rule) for named in problem.rules)) if criteria else ()
    return np.isin(np.arange(len(taxonomy)), list(criteria - {taxonomy.index_of(own.class_name) for own in keywords}))


def _fit(problem: Problem, candidate: Candidate, objective: Objective, stages: tuple[Stage, ...]) -> Fit:
    """The bias of a class that has a threshold of its own is moved so that this lies at ½."""
    position = stages[-1].position
    scores = objective.scores(position)
    weights, biases = objective.parameters(position)
    if (has_own := _with_own_thresholds(problem, candidate, objective)).any():
        shifts = has_own * (THRESHOLD - class_thresholds(problem, scores))
        scores = scores + shifts
        biases = biases + shifts
    abstained = None if len(objective.rows) else np.ones(len(scores), bool)  # it had neither labels nor votes
    machine = objective.basis.machine(weights, biases)
    machine = replace(machine, relation_weights={task.name: own for task, own in objective.relation_weights(position)})
    return Fit(scores, machine, stages, abstained, objective.relation_scores(position))


class SBR(Method):
    title = "SBR"
    about = "Kernel machines trained on the labels, and then under the rules."
    trains_on_rules = True
    effort = 1_400

    def completions(self, problem: Problem, settings: Settings) -> list[Settings]:
        """The kernels to try. The graph kernel comes first where there are links, unless they mislead."""
        if settings.regularisation is None and problem.corpus.representation.has_embeddings:
            links_help = problem.supervision.classifier.follows == LINKED
            settings = replace(
                settings, regularisation=REGULARISATION_WITH_LINKS_TOO if links_help else REGULARISATION_WITH_EMBEDDINGS
            )
        if settings.kernel:
            return [settings]
        kernels = ["linear", "rbf"] if problem.space.features.numeric else ["linear"]
        if len(problem.corpus.documents.links):
            kernels = [*kernels, "graph"] if problem.supervision.links_mislead else ["graph", *kernels]
        return [replace(settings, kernel=kernel) for kernel in kernels]

    def fit(self, problem: Problem, candidate: Candidate, start: Machine | None = None) -> Fitting:
        if isinstance(start, KernelMachine):
            return self._fit_from(start, problem, candidate)
        return self._fit_in_stages(problem, candidate)

    def _fit_in_stages(self, problem: Problem, candidate: Candidate) -> Fitting:
        """Each stage starts where the last one ended. One that an earlier candidate has run is not run again."""
        settings = candidate.settings
        targets = problem.targets(candidate.weights)
        basis = problem.basis(settings, candidate.weights)
        if targets.size >= LARGE:
            yield None  # that took long enough for an edit to be waiting
        keywords = problem.keywords(candidate.weights)
        vote_weights = tuple(candidate.weights[place] for place in problem.supervision.votes.rules)
        stages: tuple[Stage, ...] = ()
        for number, rules in schedule(problem, candidate).items():
            objective = Objective(basis, targets, settings, rules, problem.relation_tasks)
            key = (settings, keywords, vote_weights, tuple(problem.definitions_at(candidate.weights)), rules)
            if key not in problem.finished_stages:
                position = stages[-1].position if stages else objective.start()
                stage = yield from _run_stage(
                    problem, stages, Stage(number, [], position), objective, settings.iterations
                )
                problem.finished_stages[key] = stage
            stages += (problem.finished_stages[key],)
        return _fit(problem, candidate, objective, stages)

    def _fit_from(self, start: KernelMachine, problem: Problem, candidate: Candidate) -> Fitting:
        """A few steps of the last stage. The result depends on `start`, so it is a preview and not a run."""
        settings = candidate.settings
        number, rules = schedule(problem, candidate).popitem()
        targets = problem.targets(candidate.weights)
        basis = problem.basis(settings, candidate.weights)
        objective = Objective(basis, targets, settings, rules, problem.relation_tasks)
        objective.first_step = _FIRST_WARM_STEP
        position = objective.position(start.weights, start.biases, start.relation_weights)
        iterations = min(WARM_STEPS, settings.iterations)
        stage = yield from _run_stage(problem, (), Stage(number, [], position), objective, iterations)
        return _fit(problem, candidate, objective, (stage,))
