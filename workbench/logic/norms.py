"""Step II of the paper's conversion, that of the propositional expression.

Norms are ways to extend a formula's truth table to truth values between 0 and 1.

The surface on screen and the penalty in training both come from `Norm.bind`. To add a norm, define one
class and list it in `NORMS`; its numeric fields become rule options and sliders.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, ClassVar, TypeAlias

import numpy as np

from workbench.arrays import Array
from workbench.errors import SettingError, unknown
from workbench.logic.diagram import NEVER, Diagram, diagram_of
from workbench.logic.syntax import Connective, Constant, Formula, Operator, leaves
from workbench.ranges import Checked, Range, choice, number, ranges

Surface: TypeAlias = Callable[[Sequence[Array]], tuple[Array, list[Array]]]
"""From one array for each leaf, all of one shape, to the truth and its slope along each leaf."""

Sloped: TypeAlias = tuple[Array, Any, Any]
"""A binary operation's value, and its slopes along the first and second operand."""


@dataclass(frozen=True)
class Norm(Checked, ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    latex: ClassVar[str]
    about: ClassVar[str]

    @abstractmethod
    def bind(self, formula: Formula) -> Surface:
        """The formula as a function of its `leaves`, of which it needs at least one."""


@dataclass(frozen=True)
class TNorm(Norm):
    """`and` is the t-norm, `not` is 1 − x, and the rest follows by De Morgan, on the formula as written."""

    implies: str = choice("material", ("material", "residuum"), "Read a → b as “not a or b”, or as the residuum.")

    @abstractmethod
    def conjunction(self, a: Array, b: Array) -> Sloped: ...

    @abstractmethod
    def residuum(self, a: Array, b: Array) -> Sloped:
        """The largest c with T(a, c) ≤ b. Only its values where a > b are used; elsewhere it is 1."""

    def bind(self, formula: Formula) -> Surface:
        inputs = leaves(formula)

        def surface(values: Sequence[Array]) -> tuple[Array, list[Array]]:
            tape = _Tape(self, inputs, values)
            return tape.differentiate(tape.record(formula))

        return surface


class _Tape:
    """One evaluation under a t-norm, recorded so that it can be differentiated in reverse.

    Each operation takes and returns places on the tape. `slopes[place]` pairs each of its operands with a slope.
    """

    def __init__(self, norm: TNorm, inputs: list[Formula], values: Sequence[Array]) -> None:
        self.norm = norm
        self.inputs = {leaf: index for index, leaf in enumerate(inputs)}
        self.values = list(values)
        self.slopes: list[tuple[tuple[int, Any], ...]] = [()] * len(values)

    def push(self, value: Array, *slopes: tuple[int, Any]) -> int:
        self.values.append(value)
        self.slopes.append(slopes)
        return len(self.values) - 1

    def negation(self, a: int) -> int:
        return self.push(1 - self.values[a], (a, -1))

    def both(self, a: int, b: int) -> int:
        value, along_a, along_b = self.norm.conjunction(self.values[a], self.values[b])
        return self.push(value, (a, along_a), (b, along_b))

    def implication(self, a: int, b: int) -> int:
        if self.norm.implies == "material":
            return self.negation(self.both(a, self.negation(b)))
        premise = self.values[a]
        conclusion = self.values[b]
        rounding = 8 * np.finfo(premise.dtype).eps  # some residua jump at a = b, and rounding must not decide that
        broken = premise > conclusion + rounding
        value, along_a, along_b = self.norm.residuum(np.where(broken, premise, 1), np.where(broken, conclusion, 0))
        return self.push(np.where(broken, value, 1), (a, broken * along_a), (b, broken * along_b))

    def record(self, formula: Formula) -> int:
        if isinstance(formula, Constant):
            return self.push(np.full_like(self.values[0], formula.value))
        if not isinstance(formula, Connective):
            return self.inputs[formula]
        operands = [self.record(operand) for operand in formula.operands]
        match formula.kind, operands:
            case Operator.NOT, [a]:
                return self.negation(a)
            case Operator.IMPLIES, [a, b]:
                return self.implication(a, b)
            case ((Operator.IFF | Operator.XOR), [a, b]):
                same = self.both(self.implication(a, b), self.implication(b, a))
                return same if formula.kind == Operator.IFF else self.negation(same)
            case Operator.AND, _:
                return reduce(self.both, operands)
            case Operator.OR, _:
                return self.negation(reduce(self.both, map(self.negation, operands)))
        return self.at_most_one(operands)

    def at_most_one(self, operands: list[int]) -> int:
        """No operand holds together with any before it, which keeps the formula linear in size."""
        none = self.negation(operands[0])
        clauses = []
        for operand in operands[1:]:
            clauses.append(self.negation(self.both(operand, self.negation(none))))
            none = self.both(none, self.negation(operand))
        return reduce(self.both, clauses)

    def differentiate(self, output: int) -> tuple[Array, list[Array]]:
        """A gradient stays one number until it meets a slope that varies, so negations cost nothing."""
        value = self.values[output]
        gradients: dict[int, Any] = {output: value.dtype.type(1)}
        for place in range(output, len(self.inputs) - 1, -1):
            gradient = gradients.pop(place, None)
            if gradient is None:
                continue
            for operand, slope in self.slopes[place]:
                part = gradient * slope
                gradients[operand] = gradients[operand] + part if operand in gradients else part
        return value, [np.broadcast_to(gradients[place], value.shape) for place in range(len(self.inputs))]


@dataclass(frozen=True)
class Product(TNorm):
    name = "product"
    title = "Product"
    latex = r"T(a,b) = a\,b"
    about = "Treats atoms as independent chances. Smooth, but the slope fades as any operand of an “and” nears 0."

    def conjunction(self, a: Array, b: Array) -> Sloped:
        return a * b, b, a

    def residuum(self, a: Array, b: Array) -> Sloped:
        return b / a, -b / a / a, 1 / a


@dataclass(frozen=True)
class Minimum(TNorm):
    name = "minimum"
    title = "Minimum"
    latex = r"T(a,b) = \min(a,b)"
    about = "An “and” is as true as its weakest part. Only that one atom feels any slope."

    def conjunction(self, a: Array, b: Array) -> Sloped:
        return np.minimum(a, b), a <= b, a > b

    def residuum(self, a: Array, b: Array) -> Sloped:
        return b, False, True


@dataclass(frozen=True)
class Lukasiewicz(TNorm):
    name = "lukasiewicz"
    title = "Łukasiewicz"
    latex = r"T(a,b) = \max(0,\ a+b-1)"
    about = (
        "Shortfalls add up. The slope is constant where there is one, and there is none where a + b < 1 in an “and”."
    )

    def conjunction(self, a: Array, b: Array) -> Sloped:
        total = a + b - 1
        has_slope = total > 0
        return total * has_slope, has_slope, has_slope

    def residuum(self, a: Array, b: Array) -> Sloped:
        return 1 - a + b, np.float32(-1), True


@dataclass(frozen=True)
class Hamacher(TNorm):
    name = "hamacher"
    title = "Hamacher"
    latex = r"T(a,b) = \frac{a\,b}{\gamma + (1-\gamma)(a+b-ab)}"
    about = "A family around the product (γ = 1). At γ = 0 the slope is undefined at the origin, and taken as 0."
    gamma: float = number(0.5, 0.0, 10.0, "γ: 1 gives the product; larger values make “and” stricter.")

    def conjunction(self, a: Array, b: Array) -> Sloped:
        g = self.gamma
        denominator = g + (1 - g) * (a + b - a * b)
        denominator = np.where(denominator > 0, denominator, 1)
        u = a / denominator
        v = b / denominator
        return u * b, v * (g + (1 - g) * b) / denominator, u * (g + (1 - g) * a) / denominator

    def residuum(self, a: Array, b: Array) -> Sloped:
        g = self.gamma
        mixed = g + (1 - g) * a
        denominator = a - (1 - g) * b * (1 - a)
        value = b * mixed / denominator
        return value, ((1 - g) * b - value * (1 + (1 - g) * b)) / denominator, (a / denominator) * (mixed / denominator)


@dataclass(frozen=True)
class Yager(TNorm):
    name = "yager"
    title = "Yager"
    latex = r"T(a,b) = \max\!\big(0,\ 1 - ((1-a)^\omega + (1-b)^\omega)^{1/\omega}\big)"
    about = "A family from Łukasiewicz (ω = 1) towards the minimum. Its residuum is very steep as a nears b."
    omega: float = number(2.0, 1.0, 10.0, "ω: 1 gives Łukasiewicz; large values approach the minimum.")

    def conjunction(self, a: Array, b: Array) -> Sloped:
        gap, along_a, along_b = self._length(1 - a, 1 - b, 1)
        has_slope = gap < 1
        return (1 - gap) * has_slope, along_a * has_slope, along_b * has_slope

    def residuum(self, a: Array, b: Array) -> Sloped:
        gap, along_b, along_a = self._length(1 - b, 1 - a, -1)
        return 1 - gap, -along_a, along_b

    def _length(self, u: Array, v: Array, sign: int) -> Sloped:
        """(u^ω ± v^ω)^(1/ω) and the size of its slopes, which are taken as 0 where it is 0."""
        w = self.omega
        u = np.maximum(u, 0)
        v = np.maximum(v, 0)
        length = np.maximum(u**w + sign * v**w, 0) ** (1 / w)
        has_slope = length > 0
        safe = np.where(has_slope, length, 1)
        return length, has_slope * (u / safe) ** (w - 1), has_slope * (v / safe) ** (w - 1)


@dataclass(frozen=True)
class TableNorm(Norm):
    """Depends on the truth table alone, so equivalent formulas over the same atoms get the same surface."""

    @abstractmethod
    def truth(self, diagram: Diagram, values: Sequence[Array]) -> tuple[Array, list[Array]]: ...

    def bind(self, formula: Formula) -> Surface:
        return partial(self.truth, diagram_of(formula))


@dataclass(frozen=True)
class Gaussians(TableNorm):
    sigma: float = number(0.35, 0.05, 1.0, "σ: the width of the bump on each corner.")

    def bumps(self, diagram: Diagram, values: Sequence[Array], on: bool) -> tuple[Array, list[Array]]:
        """The sum of a bump on each row whose truth is `on`, clipped at 1.

        A variable's two weights are scaled to sum to 1 and the scale is put back afterwards, which is what
        accounts for the variables that the diagram skips. Doubles, as narrow bumps underflow in singles.
        """
        variance = self.sigma**2
        dtype = values[0].dtype
        xs = [x.astype(np.float64) for x in values]
        totals = [np.logaddexp(-(x**2) / (2 * variance), -((1 - x) ** 2) / (2 * variance)) for x in xs]
        chances = [np.exp(-((1 - x) ** 2) / (2 * variance) - total) for x, total in zip(xs, totals, strict=True)]
        share, along = diagram.probability(chances, on)
        scale = np.exp(np.minimum(sum(totals), 700))
        height = scale * share
        scale = np.where(height < 1, scale, 0) / variance
        slopes = [scale * (share * (p - x) + d * p * (1 - p)) for x, p, d in zip(xs, chances, along, strict=True)]
        return np.minimum(height, 1).astype(dtype), [slope.astype(dtype) for slope in slopes]


@dataclass(frozen=True)
class PGauss(Gaussians):
    name = "pgauss"
    title = "PGAUSS"
    latex = r"t(x) = \min\!\Big(1, \sum_{c\ \mathrm{true}} e^{-\|x-c\|^2/2\sigma^2}\Big)"
    about = "A hill on every true corner. It also pulls towards corners, and is flat far from them when σ is small."

    def truth(self, diagram: Diagram, values: Sequence[Array]) -> tuple[Array, list[Array]]:
        return self.bumps(diagram, values, True)


@dataclass(frozen=True)
class NGauss(Gaussians):
    name = "ngauss"
    title = "NGAUSS"
    latex = r"t(x) = \max\!\Big(0,\ 1 - \sum_{c\ \mathrm{false}} e^{-\|x-c\|^2/2\sigma^2}\Big)"
    about = "A pit on every false corner. There is no slope at the very bottom of a pit, where the rule is most broken."

    def truth(self, diagram: Diagram, values: Sequence[Array]) -> tuple[Array, list[Array]]:
        depth, slopes = self.bumps(diagram, values, False)
        return 1 - depth, [-slope for slope in slopes]


@dataclass(frozen=True)
class HypercubeDistance(TableNorm):
    name = "hypercube-distance"
    title = "Hypercube distance"
    latex = r"t(x) = \sum_{c\ \mathrm{true}}\ \prod_i \big(1 - |c_i - x_i|\big)"
    about = "The chance that the formula holds if each atom is a separate coin. A tautology is flat at 1."

    def truth(self, diagram: Diagram, values: Sequence[Array]) -> tuple[Array, list[Array]]:
        return diagram.probability(values)


@dataclass(frozen=True)
class ClosestVertex(TableNorm):
    name = "closest-vertex"
    title = "Closest vertex"
    latex = r"t(x) = \max\!\big(0,\ 1 - \min_{c\ \mathrm{true}} \|x-c\|\big)"
    about = "Falls with the distance to the nearest true corner. The slope flips where two corners are equally near."

    def truth(self, diagram: Diagram, values: Sequence[Array]) -> tuple[Array, list[Array]]:
        point = np.stack(values)
        if diagram.root == NEVER:
            return np.zeros_like(values[0]), list(np.zeros_like(point))
        offset = diagram.best_row(point.reshape(len(values), -1) - 0.5).reshape(point.shape) - point
        distance = np.sqrt((offset**2).sum(axis=0))
        has_slope = (distance > 0) & (distance < 1)
        return np.maximum(1 - distance, 0), list(offset * has_slope / np.where(has_slope, distance, 1))


NORMS: dict[str, type[Norm]] = {
    norm.name: norm
    for norm in (Lukasiewicz, Product, Minimum, PGauss, NGauss, HypercubeDistance, ClosestVertex, Hamacher, Yager)
}

PARAMETERS: dict[str, Range] = {name: legal for norm in NORMS.values() for name, legal in ranges(norm).items()}


def make_norm(name: str, **parameters: Any) -> Norm:
    """The norm called `name`. A parameter that belongs to another norm is checked, then left unused."""
    if name not in NORMS:
        raise SettingError(unknown("norm", name, NORMS))
    return with_parameters(NORMS[name], parameters)


def with_parameters(kind: type[Norm], parameters: dict[str, Any]) -> Norm:
    for key, value in parameters.items():
        if key not in PARAMETERS:
            raise SettingError(unknown("norm parameter", key, PARAMETERS))
        PARAMETERS[key].check(key, value)
    return kind(**{key: value for key, value in parameters.items() if key in ranges(kind)})
