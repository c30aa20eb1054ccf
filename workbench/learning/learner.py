"""The one interface behind which SBR and every baseline train."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import ClassVar, TypeAlias

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.learning.settings import Settings
from workbench.rules.penalty import Penalty


@dataclass(frozen=True)
class Candidate:
    """One way to train: settings with the method's open fields filled in, and a weight for each rule."""

    settings: Settings
    weights: tuple[float, ...] = ()


@dataclass(eq=False)
class Stage:
    """The objective's terms at each step of one stage and, once it has ended, where and why it did."""

    number: int
    terms: list[dict[str, float]] = field(default_factory=list)
    position: Array | None = None
    stop_reason: str = ""


@dataclass(frozen=True, eq=False)
class Step:
    """One optimiser step, in the last of `stages`. The scores and the (weights, biases) are computed only if asked for."""

    stages: tuple[Stage, ...]
    scores: Callable[[], Array]
    machine: Callable[[], tuple[Array, Array]]


@dataclass(frozen=True, eq=False)
class Fit:
    """Scores (documents, classes) on the scale of 0/1 targets, and `weights` (features, classes) if the model has any."""

    scores: Array
    weights: Array | None = None
    stages: tuple[Stage, ...] = ()


Fitting: TypeAlias = Generator[Step | None, None, Fit]


class Learner(ABC):
    """A method set up on one training view. To add a method, define one and list it in `METHODS`."""

    title: ClassVar[str]
    about: ClassVar[str]
    trains_on_rules: ClassVar[bool] = False
    effort: ClassVar[int] = 400  # a tuned run, roughly, in SBR steps: for time estimates

    def __init__(self, corpus: Corpus, penalties: list[Penalty], settings: Settings) -> None:
        self.corpus, self.penalties, self.settings = corpus, penalties, settings

    @abstractmethod
    def candidates(self) -> list[Candidate]:
        """What a search should try. The first is what runs without one."""

    @abstractmethod
    def fit(self, candidate: Candidate) -> Fitting: ...
