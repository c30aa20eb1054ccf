"""The stages from a project's saved state to its report: a preview at once, the fit from cold, and then the findings.

A preview takes a few steps from the last model, so it depends on history. The fit from cold that follows does not: it
is what a saved run, a restart and an undo all give.
"""

import time
from copy import copy
from dataclasses import dataclass, replace

from workbench.analysis.checks import Review, Reviewer
from workbench.analysis.labelling import worth_labelling
from workbench.analysis.layout import layout
from workbench.analysis.network import FIRST_K, Graph, Network
from workbench.analysis.visible import VisibleLabels, main_class
from workbench.arrays import Array
from workbench.corpus.splits import MIN_HELD_OUT
from workbench.jobs.live import reporting
from workbench.jobs.live.fits import Fits, KeptResult, gives_a_model, live_key
from workbench.jobs.live.report import UPDATING, Mistake, Report, RuleEffect, RuleStatus
from workbench.jobs.live.sharing import SharedWork, work_on
from workbench.rules.ruleset import rule_names
from workbench.steps import Progress, Work, saying
from workbench.storage.caches import corpus_size
from workbench.storage.edits import earlier_states
from workbench.storage.history import edits_between
from workbench.storage.project import Project
from workbench.storage.rule_edits import entries_by_id
from workbench.storage.state import ProjectState
from workbench.training.changes import Changes, changes_between, judge
from workbench.training.estimates import Calibration
from workbench.training.result import Result
from workbench.training.setup import Setup

_SIZES_LAID_OUT_AHEAD = range(5_000, 50_000)  # a smaller map takes no time, and a larger would hold up an edit
_SLOW_TO_QUEUE = 20_000  # documents, from which a result does not wait for the next ones to label
_KEPT_RESULTS = 12  # so that an undo need not fit again
_BYTES_A_SCORE = 100  # of one document in one class, over all the models and stages of a result
_FEATURES_TO_TEXT = 3
_TRAIL = 30
_EFFECTS_EVERY = 0.7  # seconds between reports, each of which makes the page ask for its view again
_NO_MODEL = Report(
    predictions=None,
    change=None,
    queue=[],
    remainder=None,
    without_rules=None,
    score=None,
    disputes=None,
    ideas=[],
    effects={},
)


@dataclass(frozen=True, eq=False)
class _Settled:
    """A state whose fit from cold was reported, so that it could have been exported. `kept` is None if it had no model."""

    key: str
    state: ProjectState
    kept: KeptResult | None


class Pipeline:
    """`key` is that of the state that is worked on, and `report` has what was found for it and has not been sent.

    `setup`, `visible` and `names` are of the last state that was set up. `kept` is the result last reported, with its `changes`.
    """

    def __init__(self, project: Project) -> None:
        self.project = project
        self.key = ""
        self.report = Report()
        self.has_answered = False  # with a first result for the state, or with there being none
        self.setup: Setup | None = None
        self.visible: VisibleLabels | None = None
        self.names: dict[str, str] = {}  # of the rules, by their ids
        self.reviews: dict[str, Review] = {}  # by the same ids
        self.kept: KeptResult | None = None
        self.kept_key = ""  # of the state that it was reported for
        self.changes: Changes | None = None
        self.others_wait = False  # for the worker, so that a preview should hurry
        self._reviewer: tuple[object, Reviewer] | None = None
        self._on_the_text = SharedWork()  # what depends on comments and on rules that are off, too
        self._start_afresh()

    def _start_afresh(self) -> None:
        """Forgets what holds for one set of documents only."""
        self.kept = None
        self._results: list[SharedWork] = []
        self._layouts: dict[tuple[str, int], Array] = {}
        self._settled: _Settled | None = None
        self._before_the_edit: _Settled | None = None
        self._calibration: Calibration | None = None
        self._trail: list[float] = []
        self._documents_size = 0

    def size(self) -> int:
        """Roughly its bytes in memory: the documents with their features, and the scores of each model kept."""
        scores = self.setup.corpus.labels.size if self.setup else 0
        return self._documents_size + _BYTES_A_SCORE * scores * len(self._results)

    def new_matches(self) -> dict[str, int]:
        """Those of the saved keywords that have no status yet. It changes nothing, so it may run beside the work."""
        setup = self.setup
        state = self.project.read()
        if setup is None or setup.corpus.documents is not self.project.corpus(state.corpus).documents:
            return {}
        new = {rule_id: entry for rule_id, entry in entries_by_id(state.rules).items() if rule_id not in self.names}
        return reporting.keyword_matches(setup.problem.space.words, new)

    def positions(self, network: Network) -> Array:
        """A graph's layout, which stays as it is from edit to edit."""
        assert self.visible is not None
        key = (network.kind, network.k)
        if key not in self._layouts:
            shown = self.kept.result if self.kept else self.visible
            groups = main_class(
                shown.corpus, self.kept.result.final.with_evidence if self.kept else self.visible.members
            )
            self._layouts[key] = layout(network.graph, groups)
        return self._layouts[key]

    def start(self, state: ProjectState, key: str, since: str) -> Work[None]:
        """`since` is the key of an earlier state whose result is on show, if that came from another worker."""
        self.key = key
        self.report = Report()
        self.has_answered = False
        if self._settled and self._settled.key != key:
            self._before_the_edit = self._settled
        return self._work_on(state, since)

    def _work_on(self, state: ProjectState, since: str) -> Work[None]:
        fits = Fits(self.project, state)
        if self.setup is None or self.setup.corpus.documents is not fits.visible.corpus.documents:
            self._start_afresh()
            self._documents_size = _FEATURES_TO_TEXT * corpus_size(fits.visible.corpus)
            yield Progress("Reading the documents")
        self._results = [*(work for work in self._results if work is not fits.work), fits.work][-_KEPT_RESULTS:]
        if since:
            yield from self._recall(state, since)
        if self.kept and not fits.is_fitted:
            yield from saying(UPDATING.message, self._preview(fits, self.kept.result))
            yield Progress("Settling")

        settling = self._settle(fits)
        kept = yield from (saying("Settling", settling) if self.has_answered else settling)
        if kept is None:
            yield from self._review(fits)
            return
        visible = self._visible()
        yield Progress("Scoring")
        yield from saying("Comparing with no rules", self._compare(state, kept, visible))
        yield from saying("Scoring", self._score(state, kept, visible))
        yield from self._review(fits)
        yield from saying("Looking for ideas", self._find_ideas(kept))
        yield from saying("Weighing each rule", self._weigh_rules(kept, visible))
        if len(visible.corpus) in _SIZES_LAID_OUT_AHEAD:
            yield Progress("Laying out the map")
            self.positions(Network(visible.corpus, Graph.of(visible.corpus), FIRST_K))

    def _visible(self) -> VisibleLabels:
        assert self.visible
        return self.visible

    def _recall(self, state: ProjectState, key: str) -> Work[None]:
        """Finds the result of the earlier state with this key again, so that the edits since can be compared with it."""
        earlier = next((own for own in earlier_states(state) if live_key(self.project, own) == key), None)
        if earlier and earlier.corpus == state.corpus:
            fits = Fits(self.project, earlier)
            setup = yield from fits.setup(None)
            self.kept = (yield from fits.fit(setup)) if gives_a_model(setup) else None
            self._before_the_edit = _Settled(key, earlier, self.kept)

    def _preview(self, fits: Fits, last: Result) -> Work[None]:
        setup = yield from fits.preview_setup(last)
        self._report_setup(fits, setup)
        if preview := (yield from fits.preview(last, setup, self.others_wait)):
            yield from self._report_model(fits.state, preview)

    def _settle(self, fits: Fits) -> Work[KeptResult | None]:
        """The fit from cold, if the rules and labels give one."""
        setup = yield from fits.setup(self.setup)
        self._report_setup(fits, setup)
        if gives_a_model(setup):
            kept = yield from fits.fit(setup)
            yield from self._report_model(fits.state, kept)
            return kept
        self.kept = None
        self.has_answered = True
        self._settled = _Settled(self.key, fits.state, None)
        self.report |= _NO_MODEL | Report(error="", relation_scores={})
        return None

    def _report_setup(self, fits: Fits, setup: Setup) -> None:
        self.setup = setup
        self.visible = replace(fits.visible, corpus=setup.corpus)
        self.names = dict(zip(entries_by_id(fits.state.rules), rule_names(fits.state.rules), strict=True))
        unparsed = {name: RuleStatus(Mistake.of(error)) for name, error in fits.unparsed.items()}
        statuses = reporting.statuses(setup) | unparsed
        self.report["statuses"] = {rule_id: statuses[name] for rule_id, name in self.names.items() if name in statuses}
        self.report["relations"] = list(map(reporting.relation_summary, setup.problem.corpus.learned))

    def _report_model(self, state: ProjectState, kept: KeptResult) -> Work[None]:
        """Until it is cross-validated, the last calibration stands in for its own."""
        result = kept.result
        visible = self._visible()
        self.kept = kept
        self.kept_key = self.key
        if not kept.is_preview:
            self._settled = _Settled(self.key, state, kept)
            self.report["remainder"] = reporting.remainder(result)
        self.report |= Report(error="", predictions=reporting.predictions(result, self._calibration, kept.is_preview))
        self._report_change(state, kept, visible)
        if len(result.corpus) >= _SLOW_TO_QUEUE:
            yield UPDATING
        self.report["queue"] = worth_labelling(result.model, ~visible.labelled) if len(result.corpus.taxonomy) else []
        self.has_answered = True

    def _report_change(self, state: ProjectState, kept: KeptResult, visible: VisibleLabels) -> None:
        """From the last result that could be exported or, before any edit, from the model without rules."""
        if edited := self._before_the_edit:
            before = edited.kept.result if edited.kept else None
            about = edits_between(edited.state, state)
            old_ids = entries_by_id(edited.state.rules)
            added = [rule_id for rule_id in self.names if rule_id not in old_ids]
        elif kept.baseline:
            before = kept.baseline
            about = "All the rules together"
            added = []
        else:
            self.changes = None
            self.report["change"] = None
            return
        self.changes = changes_between(before, kept.result)
        judgement = judge(before, kept.result, visible.judged) if before and not kept.is_preview else None
        self.report["change"] = reporting.change(about, self.changes, judgement, kept.is_preview, added)

    def _compare(self, state: ProjectState, kept: KeptResult, visible: VisibleLabels) -> Work[None]:
        baseline = yield from kept.find_baseline()
        self.report["without_rules"] = reporting.labelling(baseline, baseline.final)
        if self._before_the_edit is None:
            self._report_change(state, kept, visible)

    def _score(self, state: ProjectState, kept: KeptResult, visible: VisibleLabels) -> Work[None]:
        """Labels that do not train give a score at once. Otherwise it waits for cross-validation, as disputes always do."""
        if early := reporting.score(kept.result, visible.judged, self._calibration, self._trail):
            self.report["score"] = early
        yield from kept.cross_validate()
        is_judged_in_folds = visible.judged.sum() < MIN_HELD_OUT
        if is_judged_in_folds and self._before_the_edit and (before := self._before_the_edit.kept):
            yield from before.cross_validate()  # the edit may have cut that short
        result = kept.result
        score = reporting.score(result, visible.judged, result.calibration, self._trail)
        self._trail = score.trail[-_TRAIL:] if score else self._trail
        self._calibration = result.calibration
        self._report_change(state, kept, visible)
        self.report |= Report(
            score=score,
            predictions=reporting.predictions(result, result.calibration, is_preview=False),
            disputes=reporting.held_out(result, result.disputes),
        )
        self.report["relation_scores"] = reporting.relation_scores((yield from kept.score_tuples()))

    def _review(self, fits: Fits) -> Work[None]:
        """Its reviewer remembers each rule, so the next edit has only its own rules checked."""
        assert self.setup
        state = fits.state
        key = (state.corpus, state.split_key, self.setup.settings)
        last = self._reviewer[1] if self._reviewer and self._reviewer[0] == key else reviewer_of(self.setup)

        def review() -> Work[tuple[Reviewer, list[Review]]]:
            reviewer = copy(last)
            return reviewer, (yield from reviewer.reviewing(state.rules))

        yield Progress("Checking the rules")
        self._on_the_text = work_on((fits.work, state.rules))
        reviewer, reviews = yield from self._on_the_text.once("reviews", review)
        self._reviewer = (key, reviewer)
        self.reviews = dict(zip(self.names, reviews, strict=True))
        self.report["reviews"] = {rule_id: reporting.rule_review(own) for rule_id, own in self.reviews.items()}

    def _find_ideas(self, kept: KeptResult) -> Work[None]:
        """They leave out what a rule says already, even one that is switched off."""
        ideas = []
        if len(kept.result.corpus.taxonomy):
            penalties = [review.penalty for review in self.reviews.values() if review.penalty]
            ideas = yield from self._on_the_text.once("ideas", lambda: reporting.ideas(kept.result, penalties))
        self.report["ideas"] = ideas

    def _weigh_rules(self, kept: KeptResult, visible: VisibleLabels) -> Work[None]:
        """Each rule's own effect, the newest first."""
        ids = {name: rule_id for rule_id, name in self.names.items()}
        effects: dict[str, RuleEffect] = {}
        last_report = time.monotonic()
        for place, named in reversed(list(enumerate(kept.result.problem.rules))):
            changes, judgement = yield from kept.find_effect(place, visible)
            effects[ids[named.name]] = RuleEffect(changes.count, judgement)
            if time.monotonic() - last_report > _EFFECTS_EVERY:
                last_report = time.monotonic()
                self.report["effects"] = dict(effects)
        self.report["effects"] = effects


def reviewer_of(setup: Setup) -> Reviewer:
    """It sees the training labels only, and reads the declarations for itself."""
    return Reviewer(replace(setup.corpus, learned=()).showing(setup.split.judging), setup.settings)
