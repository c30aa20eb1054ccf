"""One project in the resident worker. After an edit it reports a preview at once, and then works through the rest.

A preview takes a few steps from the last model, so it depends on history. The fit from cold that follows does not: it
is what a saved run, a restart and an undo all give.
"""

import time
from dataclasses import replace

import numpy as np

from workbench.analysis.changes import Moves, Tally, control_of, rule_effect
from workbench.analysis.checks import Reviewer
from workbench.analysis.fitted import Fitted
from workbench.analysis.labelling import worth_labelling
from workbench.analysis.network import FIRST_K, Graph, Network
from workbench.analysis.visible import VisibleLabels, main_class
from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.errors import WorkbenchError
from workbench.jobs.live import reports
from workbench.jobs.live.facts import Facts, RuleEffect, packed
from workbench.jobs.live.resident import live_key
from workbench.jobs.live.study import Study, judgement_of
from workbench.learning.methods import method_named
from workbench.learning.problem import Problem
from workbench.learning.settings import Settings
from workbench.logic.rulebook import Rulebook
from workbench.rules.ruleset import Grounded, NamedRule, ground_rules
from workbench.steps import Progress, T, Work, relay
from workbench.storage.caches import corpus_size
from workbench.storage.project import Project
from workbench.storage.rule_edits import rule_ids, rules_in
from workbench.storage.state import ProjectState
from workbench.training.candidates import default_candidate
from workbench.training.fitting import fit, training_view
from workbench.training.memory import check_corpus_fits
from workbench.training.preparing import find_similar, prepared, tied_to_encoder

_SIZES_LAID_OUT_AHEAD = range(5_000, 50_000)  # a smaller map takes no time, and a larger would hold up an edit
_KEPT_STUDIES = 12
_BYTES_A_SCORE = 100  # of one document in one class, over all the models and stages of a study
_FEATURES_TO_TEXT = 3
_TRAIL = 30
_EFFECTS_EVERY = 0.7  # seconds between reports, each of which makes the page ask for its view again
_NO_FACTS: Facts = {
    "predictions": None,
    "without_rules": None,
    "change": None,
    "queue": [],
    "score": None,
    "disputes": None,
    "effects": {},
    "ideas": [],
}


def _edit_between(old: ProjectState, new: ProjectState) -> str:
    """What the user did, in words."""
    if len(new.redo) > len(old.redo):
        return f"Undid: {new.redo[-1].about}"
    known = {edit.id for edit in old.undo}
    edits = [edit.about for edit in new.undo if edit.id not in known]
    if len(edits) > 1:
        return f"{len(edits)} edits, the last: {edits[-1]}"
    return edits[0] if edits else "Changed the data or the settings"


def _can_start_from(earlier: Fitted, problem: Problem, settings: Settings) -> bool:
    """Whether an earlier model has the same features, classes and kernel, and a method that takes steps.

    A model keeps no weights for learned relations, so with those every fit is from cold.
    """
    return (
        not problem.corpus.learned
        and earlier.problem.space is problem.space
        and earlier.problem.corpus.taxonomy.paths == problem.corpus.taxonomy.paths
        and earlier.candidate.settings == settings
        and method_named(settings.method).trains_on_rules
    )


def _as_classes_of(corpus: Corpus, earlier: Fitted, now: Array) -> Array:
    """An earlier model's predictions in the corpus's classes. A document whose class has gone has not moved."""
    old_paths = earlier.problem.corpus.taxonomy.paths
    paths = corpus.taxonomy.paths
    kept = [index for index, path in enumerate(old_paths) if path in paths]
    before = np.zeros_like(now)
    before[:, [paths.index(old_paths[index]) for index in kept]] = earlier.predicted[:, kept]
    lost_its_class = np.delete(earlier.predicted, kept, axis=1).any(axis=1)
    before[lost_its_class] = now[lost_its_class]
    return before


def _while(message: str, work: Work[T]) -> Work[T]:
    return relay(work, lambda progress: replace(progress, message=message))


class Session:
    """`news` gathers the facts that have not been sent. `study` is the one last reported, and `rules` go with it."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.key = ""
        self.news: Facts = {}
        self.study: Study | None = None
        self.rules: dict[str, Grounded] = {}
        self.visible: VisibleLabels | None = None
        self.layouts: dict[tuple[str, int], Array] = {}
        self._work: Work[None] | None = None
        self._reported: ProjectState | None = None
        self._studies: dict[object, Study] = {}
        self._unlabelled: tuple[object, Corpus] | None = None
        self._reviewer: tuple[object, Reviewer] | None = None
        self._trail: list[float] = []
        self._documents_size = 0

    def size(self) -> int:
        """Roughly its bytes in memory: the documents with their features, and the scores of each model kept."""
        if self.visible is None:
            return 0
        return self._documents_size + _BYTES_A_SCORE * self.visible.corpus.labels.size * len(self._studies)

    def follow(self) -> None:
        """Drops the work under way, and starts on the project as it is saved now."""
        if self._work:
            self._work.close()
        state = self.project.read()
        self.key = live_key(state)
        self._work = self._work_on(state)

    def advance(self, seconds: float) -> Progress | None:
        """Works until there is news or the time is up. Returns None when nothing is left to do."""
        deadline = time.monotonic() + seconds
        try:
            for progress in self._work or ():
                if self.news or time.monotonic() > deadline:
                    return progress
        except WorkbenchError as error:
            self.news["trouble"] = str(error)
        return None

    def _work_on(self, state: ProjectState) -> Work[None]:
        visible, settings = yield from self._prepare(state)
        if len(visible.corpus.taxonomy):
            yield from find_similar(
                visible.corpus, (NamedRule("", rule) for rule in rules_in(Rulebook.read(state.rules)))
            )
        self._ground(state, visible.corpus)
        view = visible.corpus.showing(visible.split.train)
        earlier = self.study
        study = yield from self._first_result(state, visible, settings)
        if study is None:
            yield from self._review(state, view)
            return
        about = _edit_between(self._reported, state) if self._reported else ""
        self._reported = state
        moves = yield from self._moves(earlier, study)
        self.study = study
        self._report_model(study, about, moves)
        yield Progress("Settling")

        if not study.settled:
            yield from self._settle(study)
            still_holds = (study.fitted.predicted[moves.rows] == moves.after).all(axis=1)
            moves = Moves(moves.rows[still_holds], moves.before[still_holds], moves.after[still_holds])
            self._report_model(study, about, moves)
        yield from _while("Comparing with no rules", self._compare(study, is_first=not about))
        yield from _while("Scoring", self._score(study, earlier, about, moves))
        yield from self._review(state, view)
        yield from _while("Looking for ideas", self._suggest(study))
        yield from self._weigh_rules(study)
        if len(visible.corpus) in _SIZES_LAID_OUT_AHEAD:
            yield Progress("Laying out the map")
            kind = Graph.CITATIONS if len(visible.corpus.documents.links) else Graph.SIMILARITY
            self.positions(Network(visible.corpus, kind, FIRST_K))

    def positions(self, network: Network) -> Array:
        """A graph's layout, which stays as it is from edit to edit."""
        assert self.visible is not None
        key = (network.kind, network.k)
        if key not in self.layouts:
            fitted = self.study.fitted if self.study else None
            groups = main_class(fitted.problem.corpus, fitted.predicted) if fitted else self.visible.true_class()
            self.layouts[key] = network.positions(groups)
        return self.layouts[key]

    def _prepare(self, state: ProjectState) -> Work[tuple[VisibleLabels, Settings]]:
        """The corpus under its features. Nothing is downloaded unasked."""
        visible = self.project.visible(state)
        corpus = visible.corpus
        settings = tied_to_encoder(state.settings)
        if self.visible and self.visible.corpus.documents is not corpus.documents:
            self._start_afresh()
        if self.visible and self.visible.corpus.representation == settings.representation:
            corpus = replace(corpus, representation=settings.representation)
        else:
            check_corpus_fits(corpus)
            yield Progress("Reading the documents")
            corpus = yield from prepared(corpus, settings)
            self._documents_size = _FEATURES_TO_TEXT * corpus_size(corpus)
        self.visible = replace(visible, corpus=corpus)
        return self.visible, settings

    def _start_afresh(self) -> None:
        """Nothing that was known holds for other documents."""
        self.study = None
        self.visible = None
        self.layouts = {}
        self._reported = None
        self._studies = {}
        self._trail = []

    def _ground(self, state: ProjectState, corpus: Corpus) -> None:
        """Each rule by itself, so that one with a mistake costs the others nothing."""
        key = (state.corpus, corpus.representation)
        if self._unlabelled is None or self._unlabelled[0] != key:
            self._unlabelled = (key, corpus.showing(np.zeros(len(corpus), bool)))
            self.rules = {}
        known = [item.penalty for item in self.rules.values() if item.penalty]
        grounded = ground_rules(state.rules, self._unlabelled[1], reuse=known) if len(corpus.taxonomy) else []
        self.rules = dict(zip(rule_ids(Rulebook.read(state.rules)), grounded, strict=False))

    def _first_result(self, state: ProjectState, visible: VisibleLabels, settings: Settings) -> Work[Study | None]:
        """The quickest that can be had: an earlier study, a preview, or a fit from cold. None if nothing can teach."""
        active = tuple(
            NamedRule(item.name, item.rule)
            for item in self.rules.values()
            if item.rule and item.penalty and item.penalty.groundings and not item.rule.options.off
        )
        declarations = {item.rule: item.learned for item in self.rules.values() if item.learned is not None}
        trees = (*declarations, *(named.rule for named in active))
        key = (state.corpus, state.split_key, visible.revealed, settings, trees)
        study = self._studies.pop(key, None)
        if study is None:
            corpus = replace(visible.corpus, learned=tuple(declarations.values()))
            problem = self._problem(training_view(corpus, visible.split, settings), active)
            if problem is None or not problem.evidence.any():
                self.study = None
                self._reported = state
                self.news |= _NO_FACTS
                self.news |= Facts(trouble="", standings=reports.standings(self.rules, None))
                return None
            candidate = default_candidate(problem, settings)
            earlier = self.study.fitted if self.study else None
            start = earlier.model if earlier and _can_start_from(earlier, problem, candidate.settings) else None
            model = yield from fit(problem, candidate, start)
            study = Study(visible, Fitted(problem, candidate, model), settled=start is None)
        self._studies[key] = study
        for oldest in list(self._studies)[:-_KEPT_STUDIES]:
            del self._studies[oldest]
        return study

    def _problem(self, view: Corpus, rules: tuple[NamedRule, ...]) -> Problem | None:
        if not len(view.taxonomy):
            return None
        earlier = self.study.fitted.problem if self.study else None
        shares_work = earlier and earlier.corpus.taxonomy == view.taxonomy
        is_same_space = earlier and earlier.corpus.representation == view.representation
        try:
            return Problem(view, rules, earlier if shares_work and is_same_space else None)
        except WorkbenchError:
            self.news["standings"] = reports.standings(self.rules, None)
            raise

    def _moves(self, earlier: Study | None, study: Study) -> Work[Moves]:
        after = study.fitted.predicted
        if earlier is None:
            return Moves.between(np.zeros_like(after), after)
        before = _as_classes_of(study.visible.corpus, earlier.fitted, after)
        is_preview_of_earlier = not study.settled and _can_start_from(
            earlier.fitted, study.fitted.problem, study.fitted.candidate.settings
        )
        if study is earlier or not is_preview_of_earlier:
            return Moves.between(before, after)
        earlier.control = earlier.control or (yield from control_of(earlier.fitted))
        return Moves.between(before, after, earlier.control.predicted)

    def _report_model(self, study: Study, about: str, moves: Moves) -> None:
        self.news |= Facts(
            trouble="",
            predictions=reports.predictions(study),
            change=study.change(about, moves) if about else None,
            standings=reports.standings(self.rules, study.fitted),
            queue=worth_labelling(study.fitted.model, ~study.visible.labelled),
        )

    def _settle(self, study: Study) -> Work[None]:
        preview = study.fitted
        model = yield from _while("Settling", fit(preview.problem, preview.candidate))
        study.fitted = replace(preview, model=model)
        study.control = None
        study.settled = True

    def _compare(self, study: Study, is_first: bool) -> Work[None]:
        """Fits the control for the next edit, and the model without rules. Before any edit, that is what changed."""
        fitted = study.fitted
        study.control = study.control or (yield from control_of(fitted))
        if study.baseline is None:
            candidate = fitted.candidate.without_rules()
            study.baseline = Fitted(fitted.problem, candidate, (yield from fit(fitted.problem, candidate)))
        has_labels = fitted.problem.corpus.labelled.any()
        without_rules = study.baseline.predicted & has_labels
        self.news["without_rules"] = packed(study.visible.corpus, without_rules)
        if is_first:
            self.news["change"] = study.change("All the rules together", Moves.between(without_rules, fitted.predicted))

    def _score(self, study: Study, earlier: Study | None, about: str, moves: Moves) -> Work[None]:
        if not study.has_judges:
            yield from study.cross_validate()
        score = reports.score(study)
        if score:
            self._trail = [*self._trail, score["f1"]][-_TRAIL:]
            score["trail"] = self._trail
        self.news["score"] = score
        if about and not study.has_judges and (tally := _out_of_fold_tally(earlier, study)):
            self.news["change"] = {**study.change(about, moves), "judgement": judgement_of(tally)}
        yield from study.cross_validate()
        self.news["disputes"] = reports.disputes(study)

    def _review(self, state: ProjectState, view: Corpus) -> Work[None]:
        if not self.rules:
            return
        key = (state.corpus, state.split_key, view.representation, state.settings)
        if self._reviewer is None or self._reviewer[0] != key:
            self._reviewer = (key, Reviewer(view, state.settings))
        reviews = yield from self._reviewer[1].reviewing(state.rules)
        self.news["reviews"] = dict(zip(self.rules, map(reports.rule_review, reviews), strict=True))

    def _suggest(self, study: Study) -> Work[None]:
        if study.ideas is None:
            study.ideas = yield from reports.ideas(study, list(self.rules.values()))
        self.news["ideas"] = study.ideas

    def _weigh_rules(self, study: Study) -> Work[None]:
        """Each rule's own effect, the newest first."""
        assert study.control
        places = {named.rule: place for place, named in enumerate(study.fitted.problem.rules)}
        effects: dict[str, RuleEffect] = {}
        last_report = time.monotonic()
        for rule_id, item in reversed(self.rules.items()):
            if item.rule not in places:
                continue
            if item.rule not in study.effects:
                work = rule_effect(study.fitted, study.control, places[item.rule])
                study.effects[item.rule] = yield from _while("Weighing each rule", work)
            moves = study.effects[item.rule]
            effects[rule_id] = {"changed": len(moves.rows), "judgement": study.judgement(moves)}
            if time.monotonic() - last_report > _EFFECTS_EVERY:
                last_report = time.monotonic()
                self.news["effects"] = dict(effects)
        self.news["effects"] = effects


def _out_of_fold_tally(earlier: Study | None, study: Study) -> Tally | None:
    """What an edit to the rules did to the cross-validated predictions. None if the labels or classes changed too."""
    if not (earlier and earlier.out_of_fold and study.out_of_fold):
        return None
    labels = study.fitted.problem.corpus.labels
    if not np.array_equal(earlier.fitted.problem.corpus.labels, labels):
        return None
    if not np.array_equal(earlier.out_of_fold.rows, study.out_of_fold.rows):
        return None
    return Tally.of(earlier.out_of_fold.predicted, study.out_of_fold.predicted, labels[study.out_of_fold.rows])
