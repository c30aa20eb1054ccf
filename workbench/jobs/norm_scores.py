"""One rule of a project, trained under each norm in turn and scored as the Studio scores: never on hidden test labels."""

from dataclasses import dataclass, replace

import numpy as np
from msgspec import Struct

from workbench.analysis.norm_choice import Placing, joined_parts, largest_tie
from workbench.arrays import Array
from workbench.corpus.model import NO
from workbench.corpus.splits import UNUSED, Split
from workbench.errors import NothingToLearnError, SettingError
from workbench.jobs.requests import JobRequest
from workbench.learning.settings import Settings
from workbench.logic.landscape import FLAT, Landscape, Section
from workbench.logic.printing import formula_text
from workbench.logic.syntax import Formula, leaves
from workbench.rules.definitions import Definition
from workbench.rules.grounding import Block
from workbench.rules.penalty import Penalty
from workbench.rules.ruleset import RuleSet, rule_names
from workbench.samples.catalogue import load_named, sample_rules
from workbench.steps import Progress, Work, saying
from workbench.storage.project import Project
from workbench.storage.state import ProjectState
from workbench.training.changes import changes_between
from workbench.training.estimates import f1_influences
from workbench.training.metrics import counts_by_document, micro_f1
from workbench.training.ranking import ranking_of
from workbench.training.result import Result, cross_validated, fitted
from workbench.training.setup import Setup, set_up

DOTS = 200
EXAMPLE = "sleep"  # a sample whose first rule is a definition
_NEARLY_FALSE = 0.3
_Z = 1.96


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


class NormScore(Struct):
    """The fit under one norm or, if `norm` is empty, without the rule.

    `is_worse` says that the best F1 beats this one by more than chance would, on the same documents. `changed` counts
    the documents that the rule moves, and `dots` (axes, groundings) are where the fit leaves a draw of its groundings.
    """

    norm: str
    f1: float | None
    is_worse: bool
    changed: int
    dots: Array
    surface: NormSurface | None

    @property
    def is_flat(self) -> bool:
        """Whether the rule does nothing under this norm."""
        pressure = self.surface.pressure if self.surface else None
        return pressure is not None and pressure.push < FLAT and not self.changed

    @property
    def tied(self) -> int:
        return (self.surface and self.surface.tied) or 0


class NormScores(Struct):
    """`formula` is what the norm acts on, drawn along `axes`. `judged` documents score it. The first score has no rule."""

    formula: str
    axes: list[str]
    atoms: int
    documents: int
    judged: int
    cross_validated: bool
    scores: list[NormScore]

    @property
    def is_a_definition(self) -> bool:
        return any(score.surface and score.surface.tied is not None for score in self.scores)


@dataclass(frozen=True, eq=False)
class _Drawn:
    """The formula of a rule that has the most groundings: the `branch` of this place in a `block`."""

    formula: Formula
    block: Block
    branch: int

    @staticmethod
    def of(penalty: Penalty) -> "_Drawn":
        counts = {}
        for grounder, block in penalty.blocks:
            with_atoms = (branch for branch in block.body.branches if branch.surface)
            for place, branch in enumerate(with_atoms):
                formula = grounder.shape.named(branch.formula, 0, penalty.corpus.taxonomy)
                rows = len(np.arange(block.body.shape[0])[branch.rows])
                counts[_Drawn(formula, block, place)] = rows * block.body.shape[1]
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


def _scored(setup: Setup, judges: Array) -> Work[Result]:
    result = yield from fitted(setup)
    return result if len(result.judged_on(judges).rows) else (yield from cross_validated(result))


def _results(setup: Setup, name: str, norms: list[str], judges: Array) -> Work[dict[str, Result]]:
    """Without the rule of this name, under the empty name, and then with it under each norm."""
    results = {}
    for done, norm in enumerate(["", *norms]):
        rules = tuple(
            replace(named, rule=named.rule.with_options(norm=norm)) if named.name == name else named
            for named in setup.rule_set.rules
            if norm or named.name != name
        )
        message = f"Training under {norm}" if norm else "Training without the rule"
        results[norm] = yield from saying(message, _scored(setup.with_rules(rules), judges), done / (len(norms) + 1))
    return results


def _judged(results: dict[str, Result], judges: Array) -> dict[str, tuple[float, bool]]:
    """Each F1, and whether it is clearly worse than the best. Empty if the labels cannot score a model."""
    held_out = {norm: result.judged_on(judges) for norm, result in results.items()}
    answers = results[""].corpus.labels[held_out[""].rows]
    if not (answers == NO).any():
        return {}
    f1 = {norm: micro_f1(outcome.predicted, answers) for norm, outcome in held_out.items()}
    influences = {norm: f1_influences(counts_by_document(own.predicted, answers)) for norm, own in held_out.items()}
    best = max(f1, key=f1.__getitem__)
    margins = {norm: _Z * float(np.linalg.norm(own - influences[best])) for norm, own in influences.items()}
    return {norm: (f1[norm], f1[best] - f1[norm] > margins[norm]) for norm in f1}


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
class _Panels:
    """The dots (axes, groundings) and the surface of each result, on the `axes` of a `formula`."""

    formula: Formula
    axes: list[str]
    dots: dict[str, Array]
    surfaces: dict[str, NormSurface]


def _penalty_panels(penalty: Penalty, drawn: _Drawn, results: dict[str, Result]) -> _Panels:
    everywhere = drawn.values(results[""])
    chosen = _chosen_dots(everywhere)
    dots = {norm: drawn.values(result)[:, chosen] for norm, result in results.items()}
    surfaces = {}
    for norm in filter(None, results):
        landscape = Landscape(drawn.formula, penalty.rule.with_options(norm=norm).options.make_norm())
        surfaces[norm] = _surface(landscape, everywhere[:, chosen], dots[norm])
    return _Panels(drawn.formula, list(map(formula_text, leaves(drawn.formula)))[:2], dots, surfaces)


def _definition_panels(definition: Definition, results: dict[str, Result]) -> _Panels:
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
    return _Panels(definition.sides.body, [formula_text(first), rest], dots, surfaces)


def _scores(panels: _Panels, results: dict[str, Result], judges: Array) -> NormScores:
    without = results[""]
    judged = _judged(results, judges)
    scores = []
    for norm, result in results.items():
        f1, is_worse = judged.get(norm, (None, False))
        changed = changes_between(without, result).count
        scores.append(NormScore(norm, f1, is_worse, changed, panels.dots[norm][:2].round(3), panels.surfaces.get(norm)))
    rows = without.judged_on(judges).rows
    return NormScores(
        formula=formula_text(panels.formula),
        axes=panels.axes,
        atoms=len(leaves(panels.formula)),
        documents=len(without.corpus),
        judged=len(rows) if judged else 0,
        cross_validated=not judges[rows].all(),
        scores=scores,
    )


def _compared(setup: Setup, name: str, norms: list[str], judges: Array) -> Work[NormScores]:
    if name in setup.mistakes:
        raise setup.mistakes[name]
    problem = setup.problem
    place, penalty = next((place, own) for place, own in enumerate(problem.penalties) if own.name == name)
    if penalty.learned_relations:
        raise SettingError("norms are compared by the F1 of classes, and this rule is about a learned relation")
    drawn = _Drawn.of(penalty)
    if not problem.evidence.any():
        raise NothingToLearnError(
            "no label or keyword puts a document in a class yet, so every norm trains to nothing. Add some in the Studio"
        )
    results = yield from _results(setup, name, norms, judges)
    definition = problem.definitions.get(place)
    joins_criteria = definition is not None and len(joined_parts(definition)[1]) > 1
    if definition and joins_criteria:
        return _scores(_definition_panels(definition, results), results, judges)
    return _scores(_penalty_panels(penalty, drawn, results), results, judges)


class CompareNorms(JobRequest[NormScores], frozen=True):
    """For the rule at this `place` in the state's rules, with the others as they are and with no search."""

    state: ProjectState
    place: int
    norms: list[str]

    def run(self, project: Project) -> Work[NormScores]:
        visible = project.visible(self.state)
        if not len(visible.corpus.taxonomy):
            raise NothingToLearnError("there are no classes to score yet. Add some in the Studio")
        yield Progress("Grounding the rules")
        rule_set, _ = RuleSet.read_usable(self.state.rules)
        settings = replace(self.state.settings, method="sbr", tune=False)
        setup = yield from set_up(visible.corpus, visible.split, rule_set, settings, skip_mistakes=True)
        return (yield from _compared(setup, rule_names(self.state.rules)[self.place], self.norms, visible.judged))


class CompareNormsOnExample(JobRequest[NormScores], frozen=True):
    """For the definition of the sample `EXAMPLE`. It has no labels, as at the start of a review."""

    norms: list[str]

    def run(self, project: Project) -> Work[NormScores]:
        corpus = yield from load_named(EXAMPLE)
        rules = sample_rules(EXAMPLE) or ""
        no_labels = Split(np.full(len(corpus), UNUSED, np.int8))
        setup = yield from set_up(corpus, no_labels, RuleSet.read(rules), Settings(tune=False))
        return (yield from _compared(setup, rule_names(rules)[0], self.norms, np.zeros(len(corpus), bool)))
