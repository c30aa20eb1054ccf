"""One project in the resident worker. After an edit it reports a preview at once, and then works through the rest.

A preview takes a few steps from the last model, so it depends on history. The fit from cold that follows does not: it
is what a saved run, a restart and an undo all give.
"""

import time
from dataclasses import dataclass, field, replace

from workbench.analysis.checks import Review, Reviewer
from workbench.analysis.labelling import worth_labelling
from workbench.analysis.layout import layout
from workbench.analysis.network import FIRST_K, Graph, Network
from workbench.analysis.visible import VisibleLabels, main_class
from workbench.arrays import Array
from workbench.corpus.splits import MIN_HELD_OUT
from workbench.errors import WorkbenchError
from workbench.jobs.live import reporting
from workbench.jobs.live.report import Idea, Mistake, Report, RuleEffect, RuleStatus
from workbench.learning.model import Model
from workbench.logic.rulebook import Rulebook
from workbench.rules.ruleset import RuleSet, rule_names
from workbench.steps import Progress, Work, saying
from workbench.storage.caches import corpus_size
from workbench.storage.history import edits_between
from workbench.storage.project import Project
from workbench.storage.rule_edits import rule_ids
from workbench.storage.state import ProjectState
from workbench.training.candidates import default_candidate
from workbench.training.changes import Changes, Judgement, changes_between, judge
from workbench.training.embedding import tied_to_encoder
from workbench.training.estimates import Calibration
from workbench.training.relations import HeldOutTuples, held_out_tuples
from workbench.training.result import Result, cross_validated, fitted, without_rule, without_rules
from workbench.training.setup import Setup, set_up

_SIZES_LAID_OUT_AHEAD = range(5_000, 50_000)  # a smaller map takes no time, and a larger would hold up an edit
_KEPT_RESULTS = 12
_BYTES_A_SCORE = 100  # of one document in one class, over all the models and stages of a result
_FEATURES_TO_TEXT = 3
_TRAIL = 30
_EFFECTS_EVERY = 0.7  # seconds between reports, each of which makes the page ask for its view again
_WITH_THE_MODEL = {"statuses", "relations"}  # parts of a report that are not worth interrupting the first fit for
_NO_MODEL = Report(
    predictions=None, change=None, queue=[], without_rules=None, score=None, disputes=None, ideas=[], effects={}
)


def live_key(project: Project, state: ProjectState) -> str:
    """Differs whenever the project does, or the encoder that it needs: so the end of a download starts a fit."""
    documents = project.corpus(state.corpus).documents
    return state.live_key + tied_to_encoder(state.settings, documents).encoder_digest


@dataclass(eq=False)
class KeptResult:
    """A result, and the slower findings that fill in behind it. All are kept, so that an undo need not fit again."""

    result: Result
    is_preview: bool
    baseline: Result | None = None
    tuples: dict[str, HeldOutTuples] | None = None
    ideas: list[Idea] | None = None
    effects: dict[str, tuple[Changes, Judgement | None]] = field(default_factory=dict)  # by the rules' names


@dataclass(frozen=True, eq=False)
class _Settled:
    """A state whose fit from cold was reported, so that it could have been exported. `kept` is None if it had no model."""

    key: str
    state: ProjectState
    kept: KeptResult | None


class Session:
    """`setup`, `visible` and `names` are of the saved state. `kept` is the result last reported, with its `changes`."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.key = ""
        self.setup: Setup | None = None
        self.visible: VisibleLabels | None = None
        self.names: dict[str, str] = {}  # of the rules, by their ids
        self.reviews: dict[str, Review] = {}  # by the same ids
        self.kept: KeptResult | None = None
        self.kept_key = ""  # of the state that it was reported for
        self.changes: Changes | None = None
        self._report = Report()
        self._work: Work[None] | None = None
        self._reviewer: tuple[object, Reviewer] | None = None
        self._start_afresh()

    def _start_afresh(self) -> None:
        """Forgets what holds for one set of documents only."""
        self.kept = None
        self._results: dict[object, KeptResult] = {}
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

    def follow(self) -> None:
        """Drops the work under way, and starts on the project as it is saved now."""
        if self._work:
            self._work.close()
        state = self.project.read()
        self.key = live_key(self.project, state)
        if self._settled and self._settled.key != self.key:
            self._before_the_edit = self._settled
        self._work = self._work_on(state)

    def advance(self, seconds: float) -> Progress | None:
        """Works until there is something to report or the time is up. Returns None when nothing is left to do."""
        deadline = time.monotonic() + seconds
        try:
            for progress in self._work or ():
                if self._report.keys() - _WITH_THE_MODEL or time.monotonic() > deadline:
                    return progress
        except WorkbenchError as error:
            self._report["error"] = str(error)
        return None

    def take_report(self) -> Report:
        """What has been found since it was last taken."""
        report = self._report
        self._report = Report()
        return report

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

    def _work_on(self, state: ProjectState) -> Work[None]:
        setup, visible = yield from self._set_up(state)
        if not (setup.corpus.learned or (len(setup.corpus.taxonomy) and setup.problem.evidence.any())):
            self.kept = None
            self._settled = _Settled(self.key, state, None)
            self._report |= _NO_MODEL | Report(error="", relation_scores={})
            yield from self._review(state, setup)
            return

        kept = yield from self._quickest_result(state, setup)
        self._report_model(state, kept, visible)
        if kept.is_preview:
            yield Progress("Settling")
            kept.result = yield from saying("Settling", fitted(setup))
            kept.is_preview = False
            self._report_model(state, kept, visible)
        yield Progress("Scoring")
        yield from saying("Comparing with no rules", self._compare(state, kept, visible))
        yield from saying("Scoring", self._score(state, kept, visible))
        yield from self._review(state, setup)
        if len(setup.corpus.taxonomy) and kept.ideas is None:
            penalties = [review.penalty for review in self.reviews.values() if review.penalty]
            kept.ideas = yield from saying("Looking for ideas", reporting.ideas(kept.result, penalties))
        self._report["ideas"] = kept.ideas or []
        yield from saying("Weighing each rule", self._weigh_rules(kept, visible))
        if len(setup.corpus) in _SIZES_LAID_OUT_AHEAD:
            yield Progress("Laying out the map")
            self.positions(Network(setup.corpus, Graph.of(setup.corpus), FIRST_K))

    def _set_up(self, state: ProjectState) -> Work[tuple[Setup, VisibleLabels]]:
        """As for a run with no search, but a rule with a mistake costs the others nothing. Nothing is downloaded."""
        visible = self.project.visible(state)
        if self.setup is None or self.setup.corpus.documents is not visible.corpus.documents:
            self._start_afresh()
            self._documents_size = _FEATURES_TO_TEXT * corpus_size(visible.corpus)
            yield Progress("Reading the documents")
        rule_set, unparsed = RuleSet.read_usable(state.rules)
        settings = replace(state.settings, tune=False)
        setup = yield from set_up(visible.corpus, visible.split, rule_set, settings, self.setup, skip_mistakes=True)
        self.setup = setup
        self.visible = replace(visible, corpus=setup.corpus)
        self.names = dict(zip(rule_ids(Rulebook.read(state.rules)), rule_names(state.rules), strict=True))

        statuses = reporting.statuses(setup) | {name: RuleStatus(Mistake.of(own)) for name, own in unparsed.items()}
        self._report["statuses"] = {rule_id: statuses[name] for rule_id, name in self.names.items() if name in statuses}
        self._report["relations"] = list(map(reporting.relation_summary, setup.problem.corpus.learned))
        return setup, self.visible

    def _warm_start(self, setup: Setup) -> Model | None:
        """The last model, if it has the same features, classes, relations and kernel, and its method takes steps."""
        if self.kept is None:
            return None
        last = self.kept.result
        fits = (
            last.problem.space is setup.problem.space
            and last.corpus.taxonomy.paths == setup.corpus.taxonomy.paths
            and last.corpus.learned == setup.corpus.learned
            and last.candidate.settings == default_candidate(setup.problem, setup.settings).settings
        )
        return last.model if fits and setup.settings.method == "sbr" else None

    def _quickest_result(self, state: ProjectState, setup: Setup) -> Work[KeptResult]:
        """One that was kept, or else a preview, or else a fit from cold."""
        rule_set = setup.rule_set
        key = (state.corpus, state.split_key, state.revealed, setup.settings, rule_set.declarations, rule_set.rules)
        kept = self._results.pop(key, None)
        if kept is None:
            start = self._warm_start(setup)
            kept = KeptResult((yield from fitted(setup, start=start)), is_preview=start is not None)
        self._results[key] = kept
        for oldest in list(self._results)[:-_KEPT_RESULTS]:
            del self._results[oldest]
        return kept

    def _report_model(self, state: ProjectState, kept: KeptResult, visible: VisibleLabels) -> None:
        """Until it is cross-validated, the last calibration stands in for its own."""
        result = kept.result
        self.kept = kept
        self.kept_key = self.key
        if not kept.is_preview:
            self._settled = _Settled(self.key, state, kept)
        self._report |= Report(
            error="",
            predictions=reporting.predictions(result, self._calibration, kept.is_preview),
            queue=worth_labelling(result.model, ~visible.labelled) if len(result.corpus.taxonomy) else [],
        )
        self._report_change(state, kept, visible)

    def _report_change(self, state: ProjectState, kept: KeptResult, visible: VisibleLabels) -> None:
        """From the last result that could be exported or, before any edit, from the model without rules."""
        if edited := self._before_the_edit:
            before = edited.kept.result if edited.kept else None
            about = edits_between(edited.state, state)
            old_ids = set(rule_ids(Rulebook.read(edited.state.rules)))
            added = [rule_id for rule_id in self.names if rule_id not in old_ids]
        elif kept.baseline:
            before = kept.baseline
            about = "All the rules together"
            added = []
        else:
            self.changes = None
            self._report["change"] = None
            return
        self.changes = changes_between(before, kept.result)
        judgement = judge(before, kept.result, visible.judged) if before and not kept.is_preview else None
        self._report["change"] = reporting.change(about, self.changes, judgement, kept.is_preview, added)

    def _compare(self, state: ProjectState, kept: KeptResult, visible: VisibleLabels) -> Work[None]:
        kept.baseline = kept.baseline or (yield from without_rules(kept.result))
        self._report["without_rules"] = reporting.labelling(kept.baseline, kept.baseline.final)
        if self._before_the_edit is None:
            self._report_change(state, kept, visible)

    def _score(self, state: ProjectState, kept: KeptResult, visible: VisibleLabels) -> Work[None]:
        """Labels that do not train give a score at once. Otherwise it waits for cross-validation, as disputes always do."""
        if early := reporting.score(kept.result, visible.judged, self._calibration, self._trail):
            self._report["score"] = early
        kept.result = yield from cross_validated(kept.result)
        is_judged_in_folds = visible.judged.sum() < MIN_HELD_OUT
        if is_judged_in_folds and self._before_the_edit and (before := self._before_the_edit.kept):
            before.result = yield from cross_validated(before.result)  # the edit may have cut that short
        result = kept.result
        score = reporting.score(result, visible.judged, result.calibration, self._trail)
        self._trail = score.trail[-_TRAIL:] if score else self._trail
        self._calibration = result.calibration
        self._report_change(state, kept, visible)
        self._report |= Report(
            score=score,
            predictions=reporting.predictions(result, result.calibration, is_preview=False),
            disputes=reporting.held_out(result, result.disputes),
        )
        if kept.tuples is None:
            assert kept.baseline
            kept.tuples = yield from held_out_tuples(result.setup, result.candidate, result.final, kept.baseline.final)
        self._report["relation_scores"] = reporting.relation_scores(kept.tuples)

    def _review(self, state: ProjectState, setup: Setup) -> Work[None]:
        key = (state.corpus, state.split_key, setup.settings)
        if self._reviewer is None or self._reviewer[0] != key:
            self._reviewer = (key, reviewer_of(setup))
        yield Progress("Checking the rules")
        self.reviews = dict(zip(self.names, (yield from self._reviewer[1].reviewing(state.rules)), strict=True))
        self._report["reviews"] = {rule_id: reporting.rule_review(own) for rule_id, own in self.reviews.items()}

    def _weigh_rules(self, kept: KeptResult, visible: VisibleLabels) -> Work[None]:
        """Each rule's own effect, the newest first."""
        result = kept.result
        ids = {name: rule_id for rule_id, name in self.names.items()}
        effects: dict[str, RuleEffect] = {}
        last_report = time.monotonic()
        for place, named in reversed(list(enumerate(result.problem.rules))):
            if named.name not in kept.effects:
                without = yield from without_rule(result, place)
                kept.effects[named.name] = (changes_between(without, result), judge(without, result, visible.judged))
            changes, judgement = kept.effects[named.name]
            effects[ids[named.name]] = RuleEffect(changes.count, judgement)
            if time.monotonic() - last_report > _EFFECTS_EVERY:
                last_report = time.monotonic()
                self._report["effects"] = dict(effects)
        self._report["effects"] = effects


def reviewer_of(setup: Setup) -> Reviewer:
    """It sees the training labels only, and reads the declarations for itself."""
    return Reviewer(replace(setup.corpus, learned=()).showing(setup.split.judging), setup.settings)
