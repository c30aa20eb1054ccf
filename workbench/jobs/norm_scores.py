"""One rule of a project, trained under each norm in turn and scored as the Studio scores: never on hidden test labels."""

from dataclasses import dataclass, replace
from typing import Any, TypedDict

import numpy as np

from workbench.analysis.fitted import Fitted
from workbench.analysis.visible import VisibleLabels
from workbench.arrays import Array
from workbench.corpus.model import NO
from workbench.errors import NothingToLearnError, SettingError
from workbench.jobs.live.study import Study
from workbench.learning.model import Outcome
from workbench.learning.problem import Problem
from workbench.learning.settings import Settings
from workbench.logic.landscape import FLAT, Landscape, Section
from workbench.logic.printing import formula_text
from workbench.logic.rulebook import Rulebook
from workbench.logic.syntax import Formula
from workbench.rules.grounding import Block
from workbench.rules.penalty import Penalty
from workbench.rules.ruleset import Grounded, NamedRule, ground_rules
from workbench.steps import Progress, Work, relay
from workbench.storage.project import Project
from workbench.storage.rule_edits import rules_in
from workbench.storage.state import ProjectState
from workbench.training.candidates import default_candidate
from workbench.training.estimates import f1_influences
from workbench.training.fitting import fit, training_view
from workbench.training.metrics import counts_by_document, micro_f1
from workbench.training.preparing import find_similar, prepared, tied_to_encoder

DOTS = 200
_NEARLY_FALSE = 0.3
_Z = 1.96


class NormScore(TypedDict):
    """The fit under one norm, or without the rule if `norm` is empty.

    `truth` is the norm's surface, and `dots` (axes, groundings) are where this fit leaves a draw of the groundings.
    `push` is the mean slope that those feel where they stand without the rule, and `stuck` the share that feel none
    there although they are less than half true. `changed` counts the documents whose classes differ from that fit's.
    `is_worse` says that the best F1 beats this one by more than chance would, on the same documents.
    """

    norm: str
    f1: float | None
    is_worse: bool
    changed: int
    truth: list[Any] | None
    dots: list[list[float]]
    dot_truths: list[float] | None
    push: float
    stuck: float


class NormScores(TypedDict):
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

    def values(self, fitted: Fitted) -> Array:
        """(atoms, groundings), with a template's classes pooled."""
        values = self.block.body.evaluate(fitted.interpretation()).branches[self.branch].values
        return np.asarray(np.clip(np.reshape(values, (len(values), -1)), 0, 1), float)


def _chosen_dots(before: Array) -> Array:
    """A draw of the groundings. Those in which every atom is nearly false come last, as most of a template's are."""
    is_false = before.max(axis=0) < _NEARLY_FALSE
    return np.argsort(is_false + np.random.default_rng(0).random(len(is_false)))[:DOTS]


def _study(problem: Problem, settings: Settings, visible: VisibleLabels) -> Work[Study]:
    candidate = default_candidate(problem, settings)
    model = yield from fit(problem, candidate)
    study = Study(visible, Fitted(problem, candidate, model), settled=True)
    if not study.has_judges:
        yield from study.cross_validate()
    return study


def _showing(progress: Progress, work: Work[Study]) -> Work[Study]:
    return relay(work, lambda _: progress)


def _studies(
    problem: Problem, name: str, norms: list[str], settings: Settings, visible: VisibleLabels
) -> Work[dict[str, Study]]:
    """Without the rule of this name, under the empty name, and then with it under each norm."""
    studies = {}
    for done, norm in enumerate(["", *norms]):
        rules = [
            replace(named, rule=named.rule.with_options(norm=norm)) if named.name == name else named
            for named in problem.rules
            if norm or named.name != name
        ]
        progress = Progress(f"Training under {norm}" if norm else "Training without the rule", done / (len(norms) + 1))
        studies[norm] = yield from _showing(progress, _study(problem.with_rules(rules), settings, visible))
    return studies


def _judged(studies: dict[str, Study], labels: Array) -> dict[str, tuple[float, bool]]:
    """Each F1, and whether it is clearly worse than the best. Empty if the labels cannot score a model."""
    held_out: dict[str, Outcome] = {norm: study.held_out for norm, study in studies.items() if study.held_out}
    if not held_out:
        return {}
    answers = labels[held_out[""].rows]
    if not (answers == NO).any():
        return {}
    f1 = {norm: micro_f1(outcome.predicted, answers) for norm, outcome in held_out.items()}
    influences = {norm: f1_influences(counts_by_document(own.predicted, answers)) for norm, own in held_out.items()}
    best = max(f1, key=f1.__getitem__)
    margins = {norm: _Z * float(np.linalg.norm(own - influences[best])) for norm, own in influences.items()}
    return {norm: (f1[norm], f1[best] - f1[norm] > margins[norm]) for norm in f1}


def _on_surface(score: NormScore, landscape: Landscape, before: Array, after: Array) -> NormScore:
    """`before` and `after` are the dots' atoms without the rule and with it. Atoms not drawn are held at their means."""
    atoms = landscape.atoms
    section = Section(landscape, tuple(atoms[:2]), dict(zip(atoms, before.mean(axis=1), strict=True)))
    truth, slopes = landscape.at(dict(zip(atoms, before, strict=True)))
    steepness = np.linalg.norm(list(slopes.values()), axis=0)
    return {
        **score,
        "truth": section.grid()[1].round(3).tolist(),
        "dot_truths": section.at(*after[:2])[0].round(3).tolist(),
        "push": float(steepness.mean()),
        "stuck": float(((steepness < FLAT) & (truth < 0.5)).mean()),
    }


def _scores(penalty: Penalty, drawn: _Drawn, studies: dict[str, Study]) -> NormScores:
    without = studies[""]
    judged = _judged(studies, without.visible.corpus.labels)
    everywhere = drawn.values(without.fitted)
    dots = _chosen_dots(everywhere)
    scores = []
    for norm, study in studies.items():
        after = drawn.values(study.fitted)[:, dots]
        f1, is_worse = judged.get(norm, (None, False))
        score = NormScore(
            norm=norm,
            f1=f1,
            is_worse=is_worse,
            changed=int((study.fitted.predicted != without.fitted.predicted).any(axis=1).sum()),
            truth=None,
            dots=after[:2].round(3).tolist(),
            dot_truths=None,
            push=0,
            stuck=0,
        )
        if norm:
            landscape = Landscape(drawn.formula, penalty.rule.with_options(norm=norm).options.make_norm())
            score = _on_surface(score, landscape, everywhere[:, dots], after)
        scores.append(score)
    atoms = Landscape(drawn.formula, penalty.rule.options.make_norm()).atoms
    return NormScores(
        formula=formula_text(drawn.formula),
        axes=atoms[:2],
        atoms=len(atoms),
        judged=len(without.held_out.rows) if judged and without.held_out else 0,
        cross_validated=not without.has_judges,
        scores=scores,
    )


def _trains(item: Grounded) -> bool:
    penalty = item.penalty
    return bool(penalty and penalty.groundings and not penalty.rule.options.off)


def compare_norms(project: Project, state: dict[str, Any], place: int, norms: list[str]) -> Work[NormScores]:
    """For the rule at this `place` in the project's rules, with the others as they are and with no search."""
    asked = ProjectState.of(state)
    visible = project.visible(asked)
    corpus = visible.corpus
    split = visible.split
    if not len(corpus.taxonomy):
        raise NothingToLearnError("there are no classes to score yet. Add some in the Studio")
    settings = tied_to_encoder(replace(asked.settings, method="sbr"))
    corpus = yield from prepared(corpus, settings)
    view = corpus.showing(split.train)

    written = [NamedRule(rule.name, rule) for rule in rules_in(Rulebook.read(asked.rules))]
    yield from find_similar(view, written)
    yield Progress("Grounding the rules")
    grounded = ground_rules(asked.rules, view)
    chosen = grounded[place]
    if chosen.error:
        raise chosen.error
    if chosen.penalty is None or chosen.penalty.learned_relations:
        raise SettingError("norms are compared by the F1 of classes, and this rule is about a learned relation")
    drawn = _Drawn.of(chosen.penalty)
    learned = tuple(item.learned for item in grounded if item.learned is not None)
    view = training_view(replace(corpus, learned=learned), split, settings)
    problem = Problem(view, [NamedRule(item.name, item.rule) for item in grounded if item.rule and _trains(item)])
    if not problem.evidence.any():
        raise NothingToLearnError(
            "no label or keyword puts a document in a class yet, so every norm trains to nothing. Add some in the Studio"
        )
    studies = yield from _studies(problem, chosen.name, norms, settings, replace(visible, corpus=corpus))
    return _scores(chosen.penalty, drawn, studies)
