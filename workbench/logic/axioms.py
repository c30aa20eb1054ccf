"""Whether a typed “and” is a t-norm: each axiom is tried on a grid, which can refute it and cannot prove it."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.logic.arithmetic import parse_expression
from workbench.logic.own_norms import Conjunction, as_truths

TICKS = np.arange(33) / 32  # exact in binary, so that rounding does not decide a comparison such as a + b > 1
_TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False)
class AxiomCheck:
    """`broken` marks where the axiom fails: (a, b), each along `TICKS`. `example` is its worst failure, or empty."""

    axiom: str
    meaning: str
    broken: Array
    example: str

    @property
    def holds(self) -> bool:
        return not self.example


def _verdict(axiom: str, meaning: str, gaps: Array, example: str) -> AxiomCheck:
    broken = gaps > _TOLERANCE
    return AxiomCheck(axiom, meaning, broken, example if broken.any() else "")


def _worst(gaps: Array) -> tuple[int, ...]:
    return tuple(int(index) for index in np.unravel_index(gaps.argmax(), gaps.shape))


def _stated(table: Array, a: int, b: int) -> str:
    value = f"= {table[a, b]:z.4g}" if np.isfinite(table[a, b]) else "is undefined"
    return f"T({TICKS[a]:g}, {TICKS[b]:g}) {value}"


def _range(table: Array) -> AxiomCheck:
    gaps = np.where(np.isfinite(table), np.abs(table - 0.5) - 0.5, np.inf)
    return _verdict("Range", "it gives a truth from 0 to 1", gaps, _stated(table, *_worst(gaps)))


def _identity(table: Array) -> AxiomCheck:
    gaps = np.zeros_like(table)
    gaps[:, -1] = np.abs(table[:, -1] - TICKS)
    gaps[-1, :] = np.abs(table[-1, :] - TICKS)
    a, b = _worst(gaps)
    example = f"{_stated(table, a, b)}, not {TICKS[min(a, b)]:g}"
    return _verdict("Identity", "“a and true” is as true as a", gaps, example)


def _commutativity(table: Array) -> AxiomCheck:
    gaps = np.abs(table - table.T)
    a, b = _worst(gaps)
    example = f"{_stated(table, a, b)}, but {_stated(table, b, a)}"
    return _verdict("Commutativity", "“a and b” is as true as “b and a”", gaps, example)


def _monotonicity(table: Array) -> AxiomCheck:
    highest_below = np.maximum.accumulate(np.maximum.accumulate(table, axis=0), axis=1)
    gaps = highest_below - table
    a, b = _worst(gaps)
    example = f"{_stated(table, *_worst(table[: a + 1, : b + 1]))}, but {_stated(table, a, b)}"
    return _verdict("Monotonicity", "it never falls as a or b rises", gaps, example)


def _associativity(conjunction: Conjunction) -> AxiomCheck:
    """A pair (a, b) breaks it if some third truth c does."""
    a, b, c = np.meshgrid(TICKS, TICKS, TICKS, indexing="ij")
    left = conjunction(conjunction(a, b), c)
    right = conjunction(a, conjunction(b, c))
    gaps = np.abs(left - right)
    at = _worst(gaps)
    example = (
        f"T(T({a[at]:g}, {b[at]:g}), {c[at]:g}) = {left[at]:.4g}, "
        f"but T({a[at]:g}, T({b[at]:g}, {c[at]:g})) = {right[at]:.4g}"
    )
    return _verdict("Associativity", "brackets in “a and b and c” do not matter", gaps.max(axis=2), example)


def examine(text: str) -> list[AxiomCheck]:
    """The range is judged on the expression as typed, and the four axioms on the truths that training makes of it."""
    expression = parse_expression(text)
    conjunction = as_truths(expression)
    a, b = np.meshgrid(TICKS, TICKS, indexing="ij")
    table = conjunction(a, b)
    return [
        _range(expression(a, b)),
        _identity(table),
        _commutativity(table),
        _monotonicity(table),
        _associativity(conjunction),
    ]
