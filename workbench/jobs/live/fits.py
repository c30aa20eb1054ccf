"""From a project's saved state to its models: a preview, the fit from cold, and the further fits that judge it."""

from dataclasses import dataclass, field, replace

from workbench.analysis.visible import VisibleLabels
from workbench.errors import RuleError
from workbench.jobs.live.sharing import SharedWork, work_on
from workbench.learning.objective import LARGE
from workbench.rules.ruleset import RuleSet
from workbench.steps import Work
from workbench.storage.project import Project
from workbench.storage.state import ProjectState
from workbench.training.candidates import default_candidate
from workbench.training.changes import Changes, Judgement, changes_between, judge
from workbench.training.embedding import tied_to_encoder
from workbench.training.fitting import fit
from workbench.training.relations import HeldOutTuples, held_out_tuples
from workbench.training.result import Result, cross_validated, fitted, without_rule, without_rules
from workbench.training.setup import Setup, set_up

_HURRIED_STEPS = 2  # of a preview on a large corpus, or while other projects wait


def live_key(project: Project, state: ProjectState) -> str:
    """Differs whenever the project does, or the encoder that it needs: so the end of a download starts a fit."""
    documents = project.corpus(state.corpus).documents
    return state.live_key + tied_to_encoder(state.settings, documents).encoder_digest


def gives_a_model(setup: Setup) -> bool:
    return bool(setup.corpus.learned or (len(setup.corpus.taxonomy) and setup.problem.evidence.any()))


@dataclass(eq=False)
class KeptResult:
    """A result, and the slower findings that fill in behind it. Several projects may show the same one."""

    result: Result
    is_preview: bool
    baseline: Result | None = None
    tuples: dict[str, HeldOutTuples] | None = None
    effects: dict[str, tuple[Changes, Judgement | None]] = field(default_factory=dict)  # by the rules' names
    work: SharedWork = field(default_factory=SharedWork)

    def find_baseline(self) -> Work[Result]:
        self.baseline = yield from self.work.once("baseline", lambda: without_rules(self.result))
        return self.baseline

    def cross_validate(self) -> Work[None]:
        self.result = yield from self.work.once("folds", lambda: cross_validated(self.result))

    def score_tuples(self) -> Work[dict[str, HeldOutTuples]]:
        result = self.result
        baseline = yield from self.find_baseline()
        self.tuples = yield from self.work.once(
            "tuples", lambda: held_out_tuples(result.setup, result.candidate, result.final, baseline.final)
        )
        return self.tuples

    def find_effect(self, place: int, visible: VisibleLabels) -> Work[tuple[Changes, Judgement | None]]:
        """That of the rule at this place."""
        result = self.result

        def weigh() -> Work[tuple[Changes, Judgement | None]]:
            without = yield from without_rule(result, place)
            return changes_between(without, result), judge(without, result, visible.judged)

        name = result.problem.rules[place].name
        self.effects[name] = yield from self.work.once(("effect", place), weigh)
        return self.effects[name]


def _is_a_start(last: Result, setup: Setup) -> bool:
    """Whether the last model has the same features, classes, relations and kernel, and its method takes steps."""
    is_alike = (
        last.problem.space is setup.problem.space
        and last.corpus.taxonomy.paths == setup.corpus.taxonomy.paths
        and last.corpus.learned == setup.corpus.learned
        and last.candidate.settings == default_candidate(setup.problem, setup.settings).settings
    )
    return is_alike and setup.settings.method == "sbr"


class Fits:
    """Those of one saved state, as for a run with no search. But a rule with a mistake costs the others nothing.

    `unparsed` has the errors of syntax, by the rules' names. Nothing is downloaded.
    """

    def __init__(self, project: Project, state: ProjectState) -> None:
        self.state = state
        self.visible = project.visible(state)
        self.unparsed: dict[str, RuleError]
        self._rule_set, self.unparsed = RuleSet.read_usable(state.rules)
        self._settings = replace(state.settings, tune=False)
        corpus = project.corpus(state.corpus)  # itself, since an imported project may call any corpus by any name
        labels = (corpus, state.split_key, self.visible.revealed)
        settings = tied_to_encoder(self._settings, corpus.documents, self._rule_set.rules)
        self._inputs = (labels, settings, self._rule_set.declarations, self._rule_set.rules)
        self.work = work_on(self._inputs)
        self._previewing = SharedWork()

    @property
    def is_fitted(self) -> bool:
        return self.work.has("fit")

    def _set_up(self, earlier: Setup | None, for_preview: bool = False) -> Work[Setup]:
        corpus = self.visible.corpus
        split = self.visible.split
        return set_up(
            corpus, split, self._rule_set, self._settings, earlier, skip_mistakes=True, for_preview=for_preview
        )

    def _placing_mistakes(self, shared: Setup) -> Work[Setup]:
        """The same rules may have stood on other lines in the text from which the setup was made."""
        is_misplaced = shared.mistakes and shared.rule_set.text != self._rule_set.text
        return (yield from self._set_up(shared, shared.problem.supervision.is_preview)) if is_misplaced else shared

    def setup(self, earlier: Setup | None) -> Work[Setup]:
        shared = yield from self.work.once("setup", lambda: self._set_up(earlier))
        return (yield from self._placing_mistakes(shared))

    def fit(self, setup: Setup) -> Work[KeptResult]:
        def from_cold() -> Work[KeptResult]:
            return KeptResult((yield from fitted(setup)), is_preview=False)

        return self.work.once("fit", from_cold)

    def preview_setup(self, last: Result) -> Work[Setup]:
        """A preview depends on the `last` result too, so it is shared only by projects that show the same."""
        self._previewing = work_on((self._inputs, last.model))
        shared = yield from self._previewing.once("setup", lambda: self._set_up(last.setup, for_preview=True))
        return (yield from self._placing_mistakes(shared))

    def preview(self, last: Result, setup: Setup, others_wait: bool) -> Work[KeptResult | None]:
        """On the `preview_setup`. None if the last model is no start for it."""
        is_hurried = others_wait or setup.corpus.labels.size >= LARGE

        def from_the_last() -> Work[KeptResult | None]:
            if not (gives_a_model(setup) and _is_a_start(last, setup)):
                return None
            candidate = default_candidate(setup.problem, setup.settings)
            hurried = replace(candidate, settings=replace(candidate.settings, iterations=_HURRIED_STEPS))
            model = yield from fit(setup.problem, hurried if is_hurried else candidate, last.model)
            return KeptResult(Result.of(setup, candidate, model), is_preview=True)

        return self._previewing.once("fit", from_the_last)
