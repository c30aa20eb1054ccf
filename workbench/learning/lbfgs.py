"""L-BFGS as an iterator of steps.

scipy's L-BFGS-B cannot pause between steps or work in single precision, and on these problems spends more time on its
own bookkeeping than the objective takes.
"""

from collections import deque
from collections.abc import Callable, Generator
from typing import Protocol, TypeVar

import numpy as np
from scipy.linalg.blas import get_blas_funcs

from workbench.arrays import Array

MEMORY = 8
TOLERANCE = 1e-5  # converged when the last few steps together gained less than this share of the value
_PATIENCE = 3
_HALVINGS = 12


class Point(Protocol):
    @property
    def position(self) -> Array: ...
    @property
    def value(self) -> float: ...
    @property
    def gradient(self) -> Array: ...


P = TypeVar("P", bound=Point)


def _direction(gradient: Array, pairs: deque[tuple[Array, Array, float]], ease: Array | float) -> Array:
    """The two-loop recursion: minus the estimated inverse Hessian times the gradient."""
    axpy, dot = get_blas_funcs(("axpy", "dot"), (gradient,))
    direction = -gradient
    if not pairs:
        return np.asarray(ease * direction / max(float(gradient @ (ease * gradient)) ** 0.5, 1e-12))
    shares = []
    for step, change, curvature in reversed(pairs):
        shares.append(dot(step, direction) / curvature)
        direction = axpy(change, direction, a=-shares[-1])
    _, change, curvature = pairs[-1]
    direction *= ease
    direction *= curvature / dot(change, ease * change)
    for (step, change, curvature), share in zip(pairs, reversed(shares), strict=True):
        direction = axpy(step, direction, a=share - dot(change, direction) / curvature)
    return direction


def _line_search(evaluate: Callable[[Array], P], point: P, direction: Array) -> P | None:
    """Backtracks by quadratic interpolation until the value falls enough. Rule penalties have kinks, so it may not."""
    slope, length = float(point.gradient @ direction), 1.0
    for _ in range(_HALVINGS if slope < 0 else 0):
        trial = evaluate(point.position + (direction if length == 1 else length * direction))
        rise = trial.value - point.value
        if rise <= 1e-4 * length * slope:
            return trial
        length *= min(max(0.1, -slope * length / (2 * (rise - slope * length))), 0.5)
    return None


def minimise(
    evaluate: Callable[[Array], P], start: Array, iterations: int, ease: Array | float = 1.0
) -> Generator[P, None, str]:
    """Yields the start and then each accepted point. Returns why it stopped. `ease` is a diagonal preconditioner."""
    point = evaluate(start)
    yield point
    pairs: deque[tuple[Array, Array, float]] = deque(maxlen=MEMORY)
    recent = deque([point.value], maxlen=_PATIENCE + 1)
    for _ in range(iterations):
        trial = _line_search(evaluate, point, _direction(point.gradient, pairs, ease))
        if trial is None and pairs:
            pairs.clear()
            trial = _line_search(evaluate, point, _direction(point.gradient, pairs, ease))
        if trial is None:
            return "no step lowers the objective"
        step, change = trial.position - point.position, trial.gradient - point.gradient
        if (curvature := float(step @ change)) > max(1e-8 * float(change @ change), 1e-30):
            pairs.append((step, change, curvature))
        point = trial
        yield point
        recent.append(point.value)
        if len(recent) > _PATIENCE and recent[0] - point.value <= TOLERANCE * abs(point.value):
            return "converged"
    return "iteration limit"
