"""One rule of a project, trained under each norm in turn and scored as the Studio scores: never on hidden test labels."""

from dataclasses import dataclass, replace

import numpy as np
from msgspec import Struct

from workbench.arrays import Array
from workbench.corpus.model import NO
from workbench.errors import NothingToLearnError, SettingError
from workbench.jobs.requests import JobRequest
from workbench.logic.landscape import FLAT, Landscape, Section
from workbench.logic.printing import formula_text
from workbench.logic.syntax import Formula
from workbench.rules.grounding import Block
from workbench.rules.penalty import Penalty
from workbench.rules.ruleset import RuleSet, rule_names
from workbench.steps import Progress, Work, saying
from workbench.storage.project import Project
from workbench.storage.state import ProjectState
from workbench.training.changes import changes_between
from workbench.training.estimates import f1_influences
from workbench.training.metrics import counts_by_document, micro_f1
from workbench.training.result import Result, cross_validated, fitted
from workbench.training.setup import Setup, set_up

DOTS = 200
_NEARLY_FALSE = 0.3
_Z = 1.96


class NormSurface(Struct):
    """`truth` is a norm's surface, and `dot_truths` its height under each dot.

    `push` is the mean slope that the dots feel where they stand without the rule, and `stuck` the share that feel none
    there although they are less than half true.
    """

    truth: Array
    dot_truths: Array
    push: float
    stuck: float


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


class NormScores(Struct):
    """`formula` is what the norm acts on, drawn along `axes`. `judged` documents score it. The first score has no rule."""

    formula: str
    axes: list[str]
    atoms: int
    judged: int
    cross_validated: bool
    scores: list[NormScore]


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
    return NormSurface(section.grid()[1].round(3), section.at(*after[:2])[0].round(3), float(steepness.mean()), stuck)


def _scores(penalty: Penalty, drawn: _Drawn, results: dict[str, Result], judges: Array) -> NormScores:
    without = results[""]
    judged = _judged(results, judges)
    everywhere = drawn.values(without)
    dots = _chosen_dots(everywhere)
    scores = []
    for norm, result in results.items():
        after = drawn.values(result)[:, dots]
        surface = None
        if norm:
            landscape = Landscape(drawn.formula, penalty.rule.with_options(norm=norm).options.make_norm())
            surface = _surface(landscape, everywhere[:, dots], after)
        f1, is_worse = judged.get(norm, (None, False))
        scores.append(
            NormScore(norm, f1, is_worse, changes_between(without, result).count, after[:2].round(3), surface)
        )
    atoms = Landscape(drawn.formula, penalty.rule.options.make_norm()).atoms
    rows = without.judged_on(judges).rows
    return NormScores(
        formula_text(drawn.formula), atoms[:2], len(atoms), len(rows) if judged else 0, not judges[rows].all(), scores
    )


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
        name = rule_names(self.state.rules)[self.place]
        if name in setup.mistakes:
            raise setup.mistakes[name]
        penalty = next(penalty for penalty in setup.problem.penalties if penalty.name == name)
        if penalty.learned_relations:
            raise SettingError("norms are compared by the F1 of classes, and this rule is about a learned relation")
        drawn = _Drawn.of(penalty)
        if not setup.problem.evidence.any():
            raise NothingToLearnError(
                "no label or keyword puts a document in a class yet, so every norm trains to nothing. Add some in the Studio"
            )
        results = yield from _results(setup, name, self.norms, visible.judged)
        return _scores(penalty, drawn, results, visible.judged)
