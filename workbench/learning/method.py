"""The one interface behind which SBR and every baseline train."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from dataclasses import dataclass, field, replace
from typing import ClassVar, TypeAlias

from workbench.arrays import Array
from workbench.learning.losses import THRESHOLD
from workbench.learning.machines import Machine
from workbench.learning.problem import Problem
from workbench.learning.settings import Settings
from workbench.learning.stages import Stage, Step


@dataclass(frozen=True)
class Candidate:
    """One way to train: settings with the method's open fields filled in, and a weight for each rule of the problem.

    `threshold` is the score from which a class counts as true. Only the baselines move it.
    """

    settings: Settings
    weights: tuple[float, ...] = ()
    threshold: float = THRESHOLD

    def without_rules(self) -> "Candidate":
        return replace(self, weights=(0.0,) * len(self.weights))

    def with_kernel(self, kernel: str) -> "Candidate":
        return replace(self, settings=replace(self.settings, kernel=kernel))


@dataclass(frozen=True, eq=False)
class Fit:
    """Scores (documents, classes) on the scale of 0/1 targets, and the machine that gave them.

    `abstained` marks the documents of which the method could say nothing, if there can be any. `relations` has the
    scores (candidates, 1) of each learned relation.
    """

    scores: Array
    machine: Machine
    stages: tuple[Stage, ...] = ()
    abstained: Array | None = None
    relations: dict[str, Array] = field(default_factory=dict)


Fitting: TypeAlias = Generator[Step | None, None, Fit]


class Method(ABC):
    """A way to learn. To add one, define it and list it in `METHODS`."""

    title: ClassVar[str]
    about: ClassVar[str]
    trains_on_rules: ClassVar[bool] = False
    effort: ClassVar[int] = 400  # a tuned run, roughly, in SBR steps: for time estimates

    @abstractmethod
    def completions(self, problem: Problem, settings: Settings) -> list[Settings]:
        """The ways to fill in the settings that the user left open. The first is what runs without a search."""

    @abstractmethod
    def fit(self, problem: Problem, candidate: Candidate, start: Machine | None = None) -> Fitting:
        """`start` is an earlier machine with the same kernel, from which a method that takes steps may begin."""
