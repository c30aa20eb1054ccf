"""The record of training: its stages, and each step within one."""

from collections.abc import Callable
from dataclasses import dataclass

from workbench.arrays import Array
from workbench.learning.lbfgs import StopReason


@dataclass(eq=False)
class Stage:
    """The objective's terms at each step of one stage, and where it is. `stop_reason` is None until it has ended."""

    number: int
    terms: list[dict[str, float]]
    position: Array
    stop_reason: StopReason | None = None


@dataclass(frozen=True, eq=False)
class Step:
    """One optimiser step, in the last of `stages`. Its scores and its (weights, biases) are computed only if asked for."""

    stages: tuple[Stage, ...]
    scores: Callable[[], Array]
    parameters: Callable[[], tuple[Array, Array]]
