"""Formulas under norms, and norms of one's own."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from workbench.arrays import Array
from workbench.logic.landscape import Landscape
from workbench.logic.own_norms import Conjunction, norm_named, register
from workbench.logic.parser import parse_formula


def truth(formula: str, values: Mapping[str, ArrayLike], norm: str = "lukasiewicz", **parameters: Any) -> float | Array:
    """A formula's truth under a norm, given a number or an array between 0 and 1 for each atom."""
    result, _ = Landscape(parse_formula(formula), norm_named(norm, **parameters)).at(values)
    return float(result) if result.ndim == 0 else result


def add_norm(name: str, conjunction: Conjunction) -> None:
    """Adds a t-norm for this process, which rules then name as `with norm=<name>`.

    `conjunction(a, b)` takes two NumPy arrays of truths and gives the truth of “a and b”, element by element. Its
    slopes and its residuum are derived. A saved run holds only the name, so add the norm again before `load_run`.
    """
    register(name, conjunction)
