"""Classes that no rule ties together are separate problems, since equation 1 is a sum over them.

A large problem is solved in such groups, several at a time. That bounds its memory and uses every core. The groups
follow from the data alone, so the result is the same on any machine.
"""

import math
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from workbench.arrays import Array
from workbench.hardware import cores
from workbench.learning.lbfgs import StopReason, minimise
from workbench.learning.objective import Evaluated, Objective
from workbench.learning.stages import Stage, Step
from workbench.rules.atoms import as_slice
from workbench.rules.templates import Shape

AT_ONCE = 8  # groups
_GROUP_CELLS = 250_000  # rows × classes, so that a group's arrays stay in a core's cache
_NARROWEST = 16  # classes; with fewer, a sparse product spends its time on the indices


def class_groups(shapes: Sequence[Shape], classes: int, rows: int) -> list[Array]:
    """Class numbers in groups of about equal size that no instance of the rules' `shapes` spans. A small problem has one group.

    `rows` is the larger of the number of documents and the number of basis functions.
    """
    wanted = min(math.ceil(rows * classes / _GROUP_CELLS), classes // _NARROWEST)
    if wanted < 2 or any(not len(shape.classes) for shape in shapes):
        return [np.arange(classes)]
    ties = [np.stack([shape.classes[0], slot]) for shape in shapes for slot in shape.classes]
    pairs = np.hstack([np.zeros((2, 0), int), *ties])
    _, component = connected_components(sparse.coo_array((np.ones(pairs.shape[1]), tuple(pairs)), (classes, classes)))
    sizes = np.bincount(component)
    group_of_component = (np.cumsum(sizes) - sizes / 2) * wanted // classes
    group_of = group_of_component[component]
    return [np.flatnonzero(group_of == group) for group in np.unique(group_of)]


class _Descent:
    """The minimisation of one group's objective. `table` is the whole position: (basis functions + 1, classes)."""

    def __init__(self, whole: Objective, classes: Array, table: Array, iterations: int) -> None:
        self._classes = classes
        self._table = table
        self._objective = whole.within(classes)
        self._iterations = iterations
        self._steps: Generator[Evaluated, None, StopReason] | None = None
        self._point: Evaluated | None = None
        self._scores: Array | None = None
        self.terms: dict[str, float] = {}
        self.stop_reason: StopReason | None = None

    @property
    def _position(self) -> Array:
        return self._point.position if self._point else self._table.take(self._classes, axis=1).ravel()

    def wait(self) -> None:
        """Notes the terms at the start, for the curve."""
        start = self._objective(self._position)
        self.terms = start.terms
        self._scores = start.scores

    def advance(self) -> None:
        objective = self._objective
        if self._steps is None:
            preconditioner = objective.preconditioner()
            self._steps = minimise(
                objective, self._position, self._iterations, preconditioner, objective.tolerance, objective.first_step
            )
        try:
            self._point = next(self._steps)
            self.terms = self._point.terms
            self._scores = self._point.scores
        except StopIteration as stop:
            self.write_position()
            self._point = None
            self.stop_reason = stop.value

    def write_position(self) -> None:
        if self._point:
            self._table[:, as_slice(self._classes)] = self._point.position.reshape(len(self._table), -1)

    def write_scores(self, scores: Array) -> None:
        if self._scores is None:
            self._scores = self._objective.scores(self._position)
        scores[:, as_slice(self._classes)] = self._scores


def run_in_groups(
    earlier: tuple[Stage, ...], stage: Stage, objective: Objective, groups: list[Array], iterations: int
) -> Generator[Step, None, StopReason]:
    """Moves `stage` to the minimum. Each of its steps is one step of each group that is under way."""
    stage.position = stage.position.copy()
    table = stage.position.reshape(objective.table_shape)
    descents = [_Descent(objective, classes, table, iterations) for classes in groups]

    def scores() -> Array:
        gathered = np.empty((len(objective.basis.points), table.shape[1]), np.float32)
        for descent in descents:
            descent.write_scores(gathered)
        return gathered

    def parameters() -> tuple[Array, Array]:
        for descent in descents:
            descent.write_position()
        return objective.parameters(stage.position.copy())

    with ThreadPoolExecutor(cores()) as threads:
        list(threads.map(_Descent.wait, descents[AT_ONCE:]))
        while unfinished := [descent for descent in descents if not descent.stop_reason]:
            list(threads.map(_Descent.advance, unfinished[:AT_ONCE]))
            stage.terms.append({name: sum(own.terms[name] for own in descents) for name in descents[0].terms})
            yield Step((*earlier, stage), scores, parameters)
    reasons = [descent.stop_reason for descent in descents]
    return next((reason for reason in reasons if reason and reason is not StopReason.CONVERGED), StopReason.CONVERGED)
