"""L-BFGS as an iterator of steps.

scipy's L-BFGS-B cannot pause between steps or work in single precision, and on these problems spends more time on its
own bookkeeping than the objective takes.
"""

from collections import deque
from collections.abc import Callable, Generator
from enum import StrEnum
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
from scipy.linalg.blas import get_blas_funcs

from workbench.arrays import Array

MEMORY = 8
TOLERANCE = 1e-5  # converged when the last few steps together gained less than this share of the value
_PATIENCE = 3
_BACKTRACKS = 12
_ARMIJO = 1e-4


class StopReason(StrEnum):
    CONVERGED = "converged"
    ITERATION_LIMIT = "iteration limit"
    NO_DESCENT = "no step lowers the objective"
    SOLVED = "solved"  # by a method that takes no steps


class Point(Protocol):
    """A function's value and gradient at a position."""

    @property
    def position(self) -> Array: ...
    @property
    def value(self) -> float: ...
    @property
    def gradient(self) -> Array: ...


P = TypeVar("P", bound=Point)


class _Pair(NamedTuple):
    """One step s, the change y of the gradient along it, and their inner product."""

    step: Array
    change: Array
    curvature: float


def _direction(gradient: Array, pairs: deque[_Pair], preconditioner: Array | float) -> Array:
    """The two-loop recursion: minus the estimated inverse Hessian times the gradient."""
    axpy, dot = get_blas_funcs(("axpy", "dot"), (gradient,))
    direction = -gradient
    if not pairs:
        length = float(gradient @ (preconditioner * gradient)) ** 0.5
        return np.asarray(preconditioner * direction / max(length, 1e-12))
    alphas = []
    for pair in reversed(pairs):
        alphas.append(dot(pair.step, direction) / pair.curvature)
        direction = axpy(pair.change, direction, a=-alphas[-1])
    newest = pairs[-1]
    direction *= preconditioner
    direction *= newest.curvature / dot(newest.change, preconditioner * newest.change)
    for pair, alpha in zip(pairs, reversed(alphas), strict=True):
        beta = dot(pair.change, direction) / pair.curvature
        direction = axpy(pair.step, direction, a=alpha - beta)
    return direction


def _line_search(evaluate: Callable[[Array], P], point: P, direction: Array) -> P | None:
    """Backtracks by quadratic interpolation until the value falls enough. Rule penalties have kinks, so it may not."""
    slope = float(point.gradient @ direction)
    goes_downhill = slope < 0
    if not goes_downhill:
        return None
    length = 1.0
    for _ in range(_BACKTRACKS):
        trial = evaluate(point.position + (direction if length == 1 else length * direction))
        rise = trial.value - point.value
        satisfies_armijo = rise <= _ARMIJO * length * slope
        if satisfies_armijo:
            return trial
        minimum_of_parabola = -slope * length / (2 * (rise - slope * length))
        length *= min(max(0.1, minimum_of_parabola), 0.5)
    return None


def minimise(
    evaluate: Callable[[Array], P],
    start: Array,
    iterations: int,
    preconditioner: Array | float = 1.0,
    tolerance: float = TOLERANCE,
    first_step: float = 1.0,
) -> Generator[P, None, StopReason]:
    """Yields the start and then each accepted point, and returns why it stopped.

    `preconditioner` is the diagonal of a rough inverse Hessian, up to a factor. `first_step` is the length that is
    tried first, before anything is known of the curvature.
    """
    point = evaluate(start)
    yield point
    pairs: deque[_Pair] = deque(maxlen=MEMORY)
    recent_values = deque([point.value], maxlen=_PATIENCE + 1)
    for _ in range(iterations):
        direction = _direction(point.gradient, pairs, preconditioner)
        trial = _line_search(evaluate, point, direction if pairs else first_step * direction)
        if trial is None and pairs:
            pairs.clear()
            trial = _line_search(evaluate, point, _direction(point.gradient, pairs, preconditioner))
        if trial is None:
            return StopReason.NO_DESCENT
        step = trial.position - point.position
        change = trial.gradient - point.gradient
        curvature = float(step @ change)
        curves_upwards = curvature > max(1e-8 * float(change @ change), 1e-30)
        if curves_upwards:
            pairs.append(_Pair(step, change, curvature))
        point = trial
        yield point
        recent_values.append(point.value)
        gained_little = recent_values[0] - point.value <= tolerance * abs(point.value)
        if len(recent_values) > _PATIENCE and gained_little:
            return StopReason.CONVERGED
    return StopReason.ITERATION_LIMIT
