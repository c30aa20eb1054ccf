"""Semantic Based Regularization: kernel machines fitted to the labels, and then to the rules in stages."""

from collections.abc import Generator
from dataclasses import replace
from functools import partial
from itertools import product

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.learning.kernels import KERNELS
from workbench.learning.lbfgs import minimise
from workbench.learning.learner import Candidate, Fit, Fitting, Learner, Stage, Step
from workbench.learning.links import links_mislead
from workbench.learning.objective import Evaluated, Objective
from workbench.learning.settings import Settings
from workbench.rules.penalty import Penalty, stages_of
from workbench.steps import relay

# The multiples of their written weights that the search tries. The graph kernel already smooths over the links.
LINK_FACTORS = (1.0, 4.0, 0.0)
LINK_FACTORS_WITH_GRAPH = (1.0, 0.0)
BALANCE_FACTORS = (1.0, 2.0, 0.0)


class SBR(Learner):
    title = "SBR"
    about = "Kernel machines trained on the labels, and then under the rules."
    trains_on_rules = True
    effort = 1_400

    def __init__(self, corpus: Corpus, penalties: list[Penalty], settings: Settings) -> None:
        super().__init__(corpus, penalties, settings)
        self.stage_numbers = stages_of(penalties)
        self._stages: dict[object, Stage] = {}

    def kernels(self) -> list[str]:
        """The graph kernel comes first where there are links, unless the training labels speak against them."""
        documents = self.corpus.documents
        if self.settings.kernel:
            return [self.settings.kernel]
        kernels = ["linear", "rbf"] if documents.numeric else ["linear"]
        if not len(documents.links):
            return kernels
        return [*kernels, "graph"] if links_mislead(self.corpus) else ["graph", *kernels]

    def families(self) -> list[str]:
        """Which factor scales each rule in the search. A hard rule in a balance rule's stage is scaled with it."""
        staged = list(zip(self.penalties, self.stage_numbers, strict=True))
        balanced = {stage for penalty, stage in staged if penalty.family == "balance"}
        return [
            "fixed"
            if p.rule.options.fixed or not p.rule.options.weight
            else "balance"
            if p.rule.options.hard and s in balanced
            else p.family
            for p, s in staged
        ]

    def candidates(self) -> list[Candidate]:
        found = []
        for kernel in self.kernels():
            for links, balance in product(
                LINK_FACTORS_WITH_GRAPH if kernel == "graph" else LINK_FACTORS, BALANCE_FACTORS
            ):
                factors = [{"links": links, "balance": balance}.get(family, 1.0) for family in self.families()]
                weights = tuple(
                    p.rule.options.weight * factor for p, factor in zip(self.penalties, factors, strict=True)
                )
                found.append(Candidate(replace(self.settings, kernel=kernel), weights))
        return list(dict.fromkeys(found))

    def fit(self, candidate: Candidate) -> Fitting:
        """Stages that an earlier candidate shares are reused."""
        settings, documents = replace(candidate.settings, tune=False, seed=0), self.corpus.documents
        basis = KERNELS[settings.kernel or "linear"](documents, settings)
        objective = Objective(basis, self.corpus.labels, settings)
        numbers = self.stage_numbers if settings.staged else [1] * len(self.penalties)
        active = [row for row in zip(numbers, self.penalties, candidate.weights, strict=True) if row[2] > 0]
        stages: tuple[Stage, ...] = ()
        position = objective.start()
        if settings.staged or not active:
            stages = (self._stages.setdefault((settings, ()), Stage(0)),)
            position = yield from _run(stages, objective, position, settings.iterations)
        for number in sorted({stage for stage, _, _ in active}):
            rules = tuple((penalty, weight) for stage, penalty, weight in active if stage <= number)
            objective = Objective(basis, self.corpus.labels, settings, rules)
            stages += (self._stages.setdefault((settings, rules), Stage(number)),)
            position = yield from _run(stages, objective, position, settings.iterations)
        return Fit(objective.scores(position), objective.machine(position)[0], stages)


def _run(
    stages: tuple[Stage, ...], objective: Objective, position: Array, iterations: int
) -> Generator[Step, None, Array]:
    """Runs the last of `stages` from `position`, unless it has run already."""
    stage = stages[-1]

    def step(point: Evaluated) -> Step:
        nonlocal position
        position = point.position
        stage.terms.append(point.terms)
        return Step(
            stages,
            lambda: objective.scores(point.position) if point.scores is None else point.scores,
            partial(objective.machine, position),
        )

    if stage.position is None:
        stage.terms = []
        stage.stop_reason = yield from relay(minimise(objective, position, iterations, objective.ease()), step)
        stage.position = position
    return stage.position
