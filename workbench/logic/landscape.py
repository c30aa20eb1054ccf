"""A formula under a norm, as something to look at: its values, slopes, truth table and traps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from workbench.arrays import Array
from workbench.errors import SettingError
from workbench.logic.norms import Gaussians, HypercubeDistance, Norm, Surface
from workbench.logic.printing import formula_text
from workbench.logic.syntax import TRUE, Formula, leaves, substitute

FLAT = 1e-3  # a slope under this moves nothing in training
STUCK = 2  # as `Section.flat` marks ground that has no slope though the formula does not hold
MAX_TABLE_ATOMS = 8
DESCENT_STEPS = 80
_SIGMAS_TO_SUGGEST = (0.5, 0.4, 0.35, 0.3, 0.25, 0.2, 0.15, 0.1)


@dataclass(frozen=True)
class Blend(Norm):
    """One norm on its way to becoming another: the mean of their truths, in which the second has this `share`."""

    name = "blend"
    first: Norm
    second: Norm
    share: float

    def bind(self, formula: Formula) -> Surface:
        surfaces = [self.first.bind(formula), self.second.bind(formula)]

        def between(first: Array, second: Array) -> Array:
            return (1 - self.share) * first + self.share * second

        def surface(values: Sequence[Array]) -> tuple[Array, list[Array]]:
            truths, slopes = zip(*(own(values) for own in surfaces), strict=True)
            return between(*truths), list(map(between, *slopes))

        return surface


@dataclass(frozen=True)
class Landscape:
    formula: Formula
    norm: Norm

    @cached_property
    def atoms(self) -> list[str]:
        return [formula_text(leaf) for leaf in leaves(self.formula)]

    @cached_property
    def _surface(self) -> Surface:
        if self.atoms:
            return self.norm.bind(self.formula)
        return lambda _: (np.asarray(float(substitute(self.formula, {}) == TRUE)), [])

    def at(self, values: Mapping[str, ArrayLike]) -> tuple[Array, dict[str, Array]]:
        """The truth, and its slope along each atom. Values broadcast against each other."""
        arrays = []
        for name in self.atoms:
            if name not in values:
                raise SettingError(f"no value for {name}: this formula needs values for {', '.join(self.atoms)}")
            try:
                arrays.append(np.asarray(values[name], np.float64))
            except (TypeError, ValueError):
                raise SettingError(f"the value of {name} must be a number or an array of numbers") from None
            if not ((arrays[-1] >= 0) & (arrays[-1] <= 1)).all():
                raise SettingError(f"the value of {name} must lie between 0 and 1")
        try:
            arrays = list(np.broadcast_arrays(*arrays))
        except ValueError:
            raise SettingError("the arrays of values have shapes that do not fit together") from None
        truth, slopes = self._surface(arrays)
        return np.clip(truth, 0, 1), dict(zip(self.atoms, slopes, strict=True))

    def corners(self) -> tuple[Array, Array, Array]:
        """Rows of the truth table, whether each is true, and its truth under the norm.

        For a wide formula: all false, all true, and the rows with one atom, or two adjacent atoms, true.
        """
        size = len(self.atoms)
        one = np.eye(size)
        wide = np.vstack([np.zeros(size), np.ones(size), one, one[1:] + one[:-1]])
        rows = np.array(list(product((0.0, 1.0), repeat=size))) if size <= MAX_TABLE_ATOMS else wide
        values = dict(zip(self.atoms, rows.T, strict=True))
        return rows, Landscape(self.formula, HypercubeDistance()).at(values)[0] > 0.5, self.at(values)[0]

    def constant(self) -> float | None:
        """Its value, if it is the same everywhere."""
        points = np.vstack([np.random.default_rng(0).random((64, len(self.atoms))), self.corners()[0]])
        truth = self.at(dict(zip(self.atoms, points.T, strict=True)))[0]
        return float(truth.mean()) if np.ptp(truth) < 1e-9 else None

    def inverted(self) -> bool:
        """Whether a corner's truth is on the wrong side of ½, as happens to the Gaussians on wide formulas."""
        _, true, truth = self.corners()
        return bool((true != (truth > 0.5)).any())

    def traps(self) -> list[str]:
        """What would keep training from doing what the formula says, in words."""
        value = self.constant()
        if value is not None:
            return [f"It is constant ({value:g}) under {self.norm.name}, so training learns nothing from it."]
        if isinstance(self.norm, Gaussians) and self.inverted():
            narrower = (replace(self.norm, sigma=sigma) for sigma in _SIGMAS_TO_SUGGEST if sigma < self.norm.sigma)
            safe = next((norm.sigma for norm in narrower if not Landscape(self.formula, norm).inverted()), 0.05)
            return [
                f"At σ = {self.norm.sigma:g}, {self.norm.name} puts a corner of its truth table on the wrong side of ½. Try σ = {safe:g}."
            ]
        return []


@dataclass(frozen=True, eq=False)
class Section:
    """A landscape along one or two of its atoms, with the others held at `rest` (½ if not given)."""

    landscape: Landscape
    axes: tuple[str, ...]
    rest: Mapping[str, float]

    def at(self, *coordinates: ArrayLike) -> tuple[Array, list[Array]]:
        held = {name: self.rest.get(name, 0.5) for name in self.landscape.atoms}
        truth, slopes = self.landscape.at({**held, **dict(zip(self.axes, coordinates, strict=True))})
        return truth, [slopes[axis] for axis in self.axes]

    def grid(self, points: int = 41) -> tuple[Array, Array]:
        """The ticks, and the truth at each: a row for each tick of the second axis."""
        ticks = np.linspace(0, 1, points)
        return ticks, self.at(*np.meshgrid(*[ticks] * len(self.axes)))[0]

    def flat(self, points: int = 60) -> tuple[Array, Array]:
        """Cell centres, and where there is no slope: 1 where the formula holds anyway, 2 where it does not, else 0."""
        ticks = (np.arange(points) + 0.5) / points
        off_any_crease = 1e-4
        mesh = np.meshgrid(*[ticks] * len(self.axes))
        centres = [values + off_any_crease * (axis + 1) for axis, values in enumerate(mesh)]
        truth, slopes = self.at(*centres)
        return ticks, (np.linalg.norm(slopes, axis=0) < FLAT) * np.where(truth > 0.99, 1, STUCK)

    def stuck_share(self) -> float:
        """Of the section, where there is no slope though the formula does not hold."""
        return float((self.flat()[1] == STUCK).mean())

    def downhill(self, start: Sequence[ArrayLike]) -> Array:
        """The path of gradient descent on the violation: (steps, axes), or (steps, axes, starts) from several starts."""
        path = [np.array(start[: len(self.axes)], float)]
        while len(path) <= DESCENT_STEPS:
            moved = np.clip(path[-1] + 0.03 * np.clip(self.at(*path[-1])[1], -2, 2), 0, 1)
            has_moved = np.abs(moved - path[-1]).max(axis=0) >= 0.03 * FLAT
            if not has_moved.any():
                break
            path.append(np.where(has_moved, moved, path[-1]))
        return np.array(path)

    def corners(self) -> tuple[Array, Array]:
        """The section's corners, and the formula there: 1 if true, 0 if false, and between if the other atoms decide."""
        rows = np.array(list(product((0.0, 1.0), repeat=len(self.axes))))
        crisp = Section(Landscape(self.landscape.formula, HypercubeDistance()), self.axes, self.rest)
        truth, _ = crisp.at(*rows.T)
        return rows, truth
