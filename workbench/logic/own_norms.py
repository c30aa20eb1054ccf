"""T-norms that users give, as Python functions or as typed arithmetic. Their slopes and residua are found numerically.

A function is listed in `NORMS`, for its process. A typed norm is listed nowhere: its name is its expression in quotes,
so it travels in the text of the rule that uses it.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, ClassVar, TypeAlias

import numpy as np

from workbench.arrays import Array
from workbench.errors import RuleError, SettingError
from workbench.logic.arithmetic import parse_expression
from workbench.logic.norms import NORMS, Norm, Sloped, TNorm, make_norm, with_parameters
from workbench.ranges import Range

Conjunction: TypeAlias = Callable[[Array, Array], Array]

_STEP = 1e-6  # of the central differences
_HALVINGS = 40  # of the bisection that finds the residuum
_TOLERANCE = 1e-9
_GRID = np.linspace(0, 1, 33)


@dataclass(frozen=True)
class OwnNorm(TNorm):
    """Works in double precision, since differences in single would be mostly rounding."""

    latex = r"T(a,b)"
    about = "Given as a Python function."
    function: ClassVar[Conjunction]

    def conjunction(self, a: Array, b: Array) -> Sloped:
        value, along_a, along_b = self._sloped(np.clip(a, 0, 1).astype(float), np.clip(b, 0, 1).astype(float))
        return value.astype(a.dtype), along_a.astype(a.dtype), along_b.astype(a.dtype)

    def residuum(self, a: Array, b: Array) -> Sloped:
        """The largest c with T(a, c) ≤ b. Its slopes follow from differentiating T(a, c) = b."""
        premise = np.clip(a, 0, 1).astype(float)
        low = np.zeros_like(premise)
        high = np.ones_like(premise)
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            is_allowed = self._value(premise, middle) <= b
            low = np.where(is_allowed, middle, low)
            high = np.where(is_allowed, high, middle)
        _, along_a, along_c = self._sloped(premise, low)
        along_b = np.divide(1, along_c, out=np.zeros_like(low), where=along_c > _TOLERANCE)
        return low.astype(a.dtype), (-along_a * along_b).astype(a.dtype), along_b.astype(a.dtype)

    def _value(self, a: Array, b: Array) -> Array:
        return np.asarray(type(self).function(a, b), float)

    def _sloped(self, a: Array, b: Array) -> Sloped:
        along_a = _slope(lambda moved: self._value(moved, b), a)
        along_b = _slope(lambda moved: self._value(a, moved), b)
        return self._value(a, b), along_a, along_b


def _slope(function: Callable[[Array], Array], at: Array) -> Array:
    """A central difference, which turns one-sided at 0 and at 1."""
    above = np.minimum(at + _STEP, 1)
    below = np.maximum(at - _STEP, 0)
    return np.asarray((function(above) - function(below)) / (above - below))


def _check(name: str, conjunction: Conjunction) -> None:
    """On a grid: it is defined everywhere, never falls as a truth rises, and is “and” at the corners."""
    a, b = np.meshgrid(_GRID, _GRID, indexing="ij")
    try:
        with np.errstate(all="ignore"):
            values = np.asarray(conjunction(a, b), float)
    except (TypeError, ValueError) as error:
        raise SettingError(f"{name} must take two arrays: write np.minimum for min, and np.where for if") from error
    if values.shape != a.shape:
        raise SettingError(f"{name} must give a truth for each pair of elements, in the shape of its arguments")
    is_truth = (values >= -_TOLERANCE) & (values <= 1 + _TOLERANCE)
    if not is_truth.all():
        at = tuple(np.argwhere(~is_truth)[0])
        raise SettingError(f"{name}({a[at]:g}, {b[at]:g}) is {values[at]:g}, which is not a truth between 0 and 1")
    corners = values[np.ix_([0, -1], [0, -1])]
    if not np.allclose(corners, [[0, 0], [0, 1]], atol=_TOLERANCE):
        raise SettingError(f"{name} must agree with “and”: 1 at (1, 1), and 0 at the other three corners")
    if min(np.diff(values, axis=0).min(), np.diff(values, axis=1).min()) < -_TOLERANCE:
        raise SettingError(f"{name} must not fall as either of its arguments rises")


def register(name: str, conjunction: Conjunction) -> None:
    """Lists the function in `NORMS`, in place of any earlier function of that name."""
    if not isinstance(name, str) or not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise SettingError(f"a norm's name is a word of small letters, digits and _, not {name}")
    if name in NORMS and not issubclass(NORMS[name], OwnNorm):
        raise SettingError(f"{name} is a built-in norm: choose another name")
    _check(name, conjunction)
    NORMS[name] = type(name, (OwnNorm,), {"name": name, "title": name, "function": staticmethod(conjunction)})


def own_norms(names: Iterable[str]) -> list[str]:
    """Those of the names that belong to users' functions, each once."""
    return sorted({name for name in names if not is_typed(name) and issubclass(NORMS[name], OwnNorm)})


def values_on_grid(name: str) -> Array:
    """What the user's function of that name gives. A saved run keeps this, to know the function again."""
    norm = NORMS[name]
    assert issubclass(norm, OwnNorm)
    return np.asarray(norm.function(*np.meshgrid(_GRID, _GRID, indexing="ij")), float)


def as_truths(expression: Conjunction) -> Conjunction:
    """The expression kept within 0 and 1, and 0 where it is undefined, as 0 / 0 is."""
    return lambda a, b: np.clip(np.nan_to_num(expression(a, b)), 0, 1)


def typed_name(expression: str) -> str:
    """The name of the norm whose “and” is this arithmetic. Raises a RuleError that points at a mistake in it."""
    parse_expression(expression)
    return f'"{expression.strip()}"'


def is_typed(name: str) -> bool:
    return len(name) > 1 and name[0] == name[-1] == '"'


@lru_cache(maxsize=256)
def _typed_class(name: str) -> type[OwnNorm]:
    expression = name[1:-1]
    try:
        conjunction = as_truths(parse_expression(expression))
    except RuleError as error:
        raise SettingError(f"in the typed norm, {error.message}") from None
    described = {"name": name, "title": expression, "about": "Typed as arithmetic."}
    return type("TypedNorm", (OwnNorm,), {**described, "function": staticmethod(conjunction)})


def norm_named(name: str, **parameters: Any) -> Norm:
    """`make_norm`, for typed norms too."""
    return with_parameters(_typed_class(name), parameters) if is_typed(name) else make_norm(name, **parameters)


class _NormNames(Range):
    """The names in `NORMS`, and any expression in quotes."""

    def check(self, name: str, value: object) -> None:
        if isinstance(value, str) and is_typed(value):
            _typed_class(value)
        else:
            super().check(name, value)


def norm_choice(default: str | None, about: str) -> Any:
    """A field of a `Checked` class that names a norm."""
    return field(default=default, metadata={"range": _NormNames(about, choices=NORMS)})
