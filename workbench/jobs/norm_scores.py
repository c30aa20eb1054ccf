"""One rule of a project, trained under each norm in turn and scored as the Studio scores: never on hidden test labels."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
from msgspec import Struct

from workbench.analysis.norm_choice import joined_parts
from workbench.analysis.norm_surfaces import DrawnFormula, NormSurface, Panels, definition_panels, penalty_panels
from workbench.arrays import Array
from workbench.corpus.model import NO
from workbench.corpus.splits import UNUSED, Split
from workbench.errors import NothingToLearnError, SettingError
from workbench.jobs.requests import JobRequest
from workbench.learning.settings import Settings
from workbench.logic.landscape import FLAT
from workbench.logic.printing import formula_text
from workbench.logic.syntax import leaves
from workbench.rules.definitions import Definition
from workbench.rules.ruleset import RuleSet, rule_names
from workbench.samples.catalogue import load_named, sample_rules
from workbench.steps import Progress, Work, saying
from workbench.storage.project import Project
from workbench.storage.state import ProjectState
from workbench.training.changes import changes_between
from workbench.training.estimates import f1_influences
from workbench.training.metrics import counts_by_document, micro_f1
from workbench.training.result import Result, cross_validated, fitted
from workbench.training.setup import Setup, set_up

EXAMPLE = "sleep"  # a sample whose first rule is a definition
_Z = 1.96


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
        fraction = done / (len(norms) + 1)
        under_norm = yield from saying(message, setup.with_rules(rules), fraction)
        results[norm] = yield from saying(message, _scored(under_norm, judges), fraction)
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


def _scores(panels: Panels, results: dict[str, Result], judges: Array) -> NormScores:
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


def _joins_several(definition: Definition) -> bool:
    _, parts = joined_parts(definition)
    return len(parts) > 1


def _compared(setup: Setup, name: str, norms: list[str], judges: Array) -> Work[NormScores]:
    if name in setup.mistakes:
        raise setup.mistakes[name]
    problem = setup.problem
    place, penalty = next((place, own) for place, own in enumerate(problem.penalties) if own.name == name)
    if penalty.learned_relations:
        raise SettingError("norms are compared by the F1 of classes, and this rule is about a learned relation")
    drawn = DrawnFormula.of(penalty)
    if not problem.evidence.any():
        raise NothingToLearnError(
            "no label or keyword puts a document in a class yet, so every norm trains to nothing. Add some in the Studio"
        )
    results = yield from _results(setup, name, norms, judges)
    definition = problem.definitions.get(place)
    if definition and _joins_several(definition):
        return _scores(definition_panels(definition, results), results, judges)
    return _scores(penalty_panels(penalty, drawn, results), results, judges)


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

    is_common: ClassVar[bool] = True
    norms: list[str]

    def run(self, project: Project) -> Work[NormScores]:
        corpus = yield from load_named(EXAMPLE)
        rules = sample_rules(EXAMPLE) or ""
        no_labels = Split(np.full(len(corpus), UNUSED, np.int8))
        setup = yield from set_up(corpus, no_labels, RuleSet.read(rules), Settings(tune=False))
        return (yield from _compared(setup, rule_names(rules)[0], self.norms, np.zeros(len(corpus), bool)))
