"""Where a rule's groundings lie on the surface of each norm, given a result for each."""

from dataclasses import dataclass

import numpy as np
from msgspec import Struct

from workbench.analysis.norm_choice import Placing, joined_parts, largest_tie
from workbench.arrays import Array
from workbench.errors import SettingError
from workbench.logic.landscape import FLAT, Landscape, Section
from workbench.logic.printing import formula_text
from workbench.logic.syntax import Formula, leaves
from workbench.rules.definitions import Definition
from workbench.rules.grounding import Block
from workbench.rules.penalty import Penalty
from workbench.training.ranking import ranking_of
from workbench.training.result import Result

DOTS = 200
_NEARLY_FALSE = 0.3


class Pressure(Struct):
    """`push` is the mean slope that the dots feel where they stand without the rule, and `stuck` the share that feel none
    there although they are less than half true.
    """

    push: float
    stuck: float


class NormSurface(Struct):
    """`truth` is a norm's surface, and `dot_truths` its height under each dot.

    A penalty has a `pressure`. A definition exerts none, but orders the documents, of which `tied` share one truth.
    """

    truth: Array
    dot_truths: Array
    pressure: Pressure | None = None
    tied: int | None = None


@dataclass(frozen=True, eq=False)
class DrawnFormula:
    """The formula of a rule that has the most groundings: the `branch` of this place in a `block`."""

    formula: Formula
    block: Block
    branch: int

    @staticmethod
    def of(penalty: Penalty) -> "DrawnFormula":
        counts = {}
        for grounder, block in penalty.blocks:
            with_atoms = (branch for branch in block.body.branches if branch.surface)
            for place, branch in enumerate(with_atoms):
                formula = grounder.shape.named(branch.formula, 0, penalty.corpus.taxonomy)
                rows = len(np.arange(block.body.shape[0])[branch.rows])
                counts[DrawnFormula(formula, block, place)] = rows * block.body.shape[1]
        if not counts:
            raise SettingError("this rule has no grounding that speaks of a class, so no norm changes what it does")
        return max(counts, key=counts.__getitem__)

    def values(self, result: Result) -> Array:
        """(atoms, groundings), with a template's classes pooled."""
        values = self.block.body.evaluate(result.interpretation()).branches[self.branch].values
        return np.asarray(np.clip(np.reshape(values, (len(values), -1)), 0, 1), float)


def _chosen_dots(before: Array) -> Array:
    """A draw of the groundings. Those in which every atom is nearly false come last, as most of a template's are."""
    is_false = before.max(axis=0) < _NEARLY_FALSE
    return np.argsort(is_false + np.random.default_rng(0).random(len(is_false)))[:DOTS]


def _surface(landscape: Landscape, before: Array, after: Array) -> NormSurface:
    """`before` and `after` are the dots' atoms without the rule and with it. Atoms not drawn are held at their means."""
    atoms = landscape.atoms
    section = Section(landscape, tuple(atoms[:2]), dict(zip(atoms, before.mean(axis=1), strict=True)))
    truth, slopes = landscape.at(dict(zip(atoms, before, strict=True)))
    steepness = np.linalg.norm(list(slopes.values()), axis=0)
    stuck = float(((steepness < FLAT) & (truth < 0.5)).mean())
    pressure = Pressure(float(steepness.mean()), stuck)
    return NormSurface(section.grid()[1].round(3), section.at(*after[:2])[0].round(3), pressure)


@dataclass(frozen=True)
class Panels:
    """The dots (axes, groundings) and the surface of each result, on the `axes` of a `formula`."""

    formula: Formula
    axes: list[str]
    dots: dict[str, Array]
    surfaces: dict[str, NormSurface]


def penalty_panels(penalty: Penalty, drawn: DrawnFormula, results: dict[str, Result]) -> Panels:
    everywhere = drawn.values(results[""])
    chosen = _chosen_dots(everywhere)
    dots = {norm: drawn.values(result)[:, chosen] for norm, result in results.items()}
    surfaces = {}
    for norm in filter(None, results):
        landscape = Landscape(drawn.formula, penalty.rule.with_options(norm=norm).options.make_norm())
        surfaces[norm] = _surface(landscape, everywhere[:, chosen], dots[norm])
    return Panels(drawn.formula, list(map(formula_text, leaves(drawn.formula)))[:2], dots, surfaces)


def definition_panels(definition: Definition, results: dict[str, Result]) -> Panels:
    """The documents on the surface of the first criterion against the others."""
    chosen = np.random.default_rng(0).permutation(len(results[""].corpus))[:DOTS]
    dots = {}
    surfaces = {}
    for norm in filter(None, results):
        inputs = ranking_of(results[norm].model, definition.index).inputs
        placing = Placing.of(definition.under(norm), list(inputs), 0)
        dots[norm] = np.array([placing.across, placing.along])[:, chosen]
        truth = placing.section.grid()[1].round(3)
        surfaces[norm] = NormSurface(truth, placing.truth[chosen].round(3), tied=largest_tie(placing.truth))
    dots[""] = np.zeros((2, 0))
    _, (first, *others) = joined_parts(definition)
    rest = formula_text(others[0]) if len(others) == 1 else "the other criteria"
    return Panels(definition.sides.body, [formula_text(first), rest], dots, surfaces)
