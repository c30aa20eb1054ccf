"""What `project.json` holds."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import msgspec

from workbench.analysis.screening import Decision, Decisions
from workbench.arrays import JsonObject
from workbench.corpus.splits import Split
from workbench.corpus.taxonomy import NO_PATH
from workbench.learning.settings import Settings
from workbench.storage.differences import Difference, patched
from workbench.storage.migrations import project_from_format_1, project_from_format_2
from workbench.training.stopping import RecallTarget

_NOT_WORK = ("title", "features")  # the fields of `EarlierData` that `ProjectState` lacks


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class EarlierData:
    """A corpus with the user's work on it, set aside when something replaced it.

    `title` is the corpus's name on the screen. The other fields are those of `ProjectState`.
    """

    title: str
    corpus: str
    rules: str
    labelled: float | None
    roles: str
    own_labels: dict[str, list[str]]
    forgotten_labels: dict[str, list[str]]
    audited: list[str] = field(default_factory=list)
    implied_labels: dict[str, list[str]] = field(default_factory=dict)
    is_untouched: bool = False
    decisions: Decisions = field(default_factory=dict)
    features: str | None = None  # the setting of that name, which formats 1 and 2 did not keep

    @property
    def key(self) -> str:
        return _digest(asdict(self))

    def work(self) -> dict[str, Any]:
        """The fields to put back into a `ProjectState`."""
        return {name: value for name, value in vars(self).items() if name not in _NOT_WORK}


@dataclass(frozen=True)
class Started:
    """An experiment that was started: the saved name of its corpus, and the fields of its `Design`."""

    corpus: str
    design: dict[str, Any]

    @property
    def key(self) -> str:
        return _digest(asdict(self))


@dataclass(frozen=True)
class Inputs:
    """What a result was made from. `corpus` is a saved name, and `split` differs whenever the training labels do."""

    corpus: str
    split: Any
    rules: str
    settings: Settings


@dataclass(frozen=True)
class RunHeader(Inputs):
    """What a list of runs needs. `revealed` says that test labels had been seen, and `on_picks` is `trains_on_picks`."""

    corpus_name: str
    time: float
    revealed: bool
    metrics: JsonObject
    on_picks: bool = False


@dataclass(frozen=True)
class Edit:
    """The way back from one change, which `about` names for the user.

    `differences` lead back to the earlier values of the `ProjectState` fields that it changed. `features` and `encoder`
    are the earlier settings of those names, if it changed them. `labels` holds the earlier own labels of the documents
    that it relabelled, and `decisions` the earlier ones of those that it decided, with None where there was none.
    """

    id: str
    about: str
    differences: dict[str, Difference] = field(default_factory=dict)
    labels: dict[str, list[str]] = field(default_factory=dict)
    features: str | None = None
    decisions: dict[str, dict[str, Decision | None]] = field(default_factory=dict)
    encoder: str | None = None

    @property
    def corpus(self) -> str | None:
        """The earlier one's saved name, if it changed that."""
        return patched("", self.differences["corpus"]) if "corpus" in self.differences else None


@dataclass(frozen=True)
class ProjectState:
    """`roles` is an uploaded split, a digit for each document; without it, the share `labelled` is drawn.

    `own_labels` are those that the user gave in the app, by document id, and `forgotten_labels` those put aside since.
    The own labels of `audited` documents, which were drawn at random, score the model and do not train it.
    `decisions` are the answers that the user gave while reading likeliest first, and `recall_target` says when to stop.
    `implied_labels` are labels from the corpus's files that a nesting has put above another of the same document. The
    corpus cannot tell them from inherited ones, and they must outlast a move of the subclass.
    `is_untouched` says that nothing has been edited since the corpus came in. `mined` are the rules that were suggested
    from labels.
    `revealed` lists the corpora whose test labels the user has put on show, and `seen` those whose test labels have
    come into view in another way. `experiment` is the design last started on this corpus. `undo`, `redo`,
    `experiments` and `replaced` are oldest first.
    """

    name: str
    corpus: str
    rules: str = ""
    undo: tuple[Edit, ...] = ()
    settings: Settings = Settings()
    labelled: float | None = None
    roles: str = ""
    own_labels: dict[str, list[str]] = field(default_factory=dict)
    revealed: tuple[str, ...] = ()
    experiment: dict[str, Any] = field(default_factory=dict)
    ontology: str = ""
    forgotten_labels: dict[str, list[str]] = field(default_factory=dict)
    replaced: tuple[EarlierData, ...] = ()
    experiments: tuple[Started, ...] = ()
    audited: list[str] = field(default_factory=list)
    redo: tuple[Edit, ...] = ()
    seen: tuple[str, ...] = ()
    implied_labels: dict[str, list[str]] = field(default_factory=dict)
    is_untouched: bool = False
    mined: tuple[str, ...] = ()
    decisions: Decisions = field(default_factory=dict)
    recall_target: RecallTarget = RecallTarget()

    @staticmethod
    def of(values: JsonObject) -> "ProjectState":
        return msgspec.convert(project_from_format_2(project_from_format_1(values)), ProjectState)

    def for_a_job(self) -> "ProjectState":
        """Without the record of edits."""
        return replace(self, undo=(), redo=(), is_untouched=False)

    def setup(self, title: str) -> EarlierData:
        work = {own.name: getattr(self, own.name) for own in fields(EarlierData) if own.name not in _NOT_WORK}
        return EarlierData(title, **work, features=self.settings.features)

    @property
    def is_study(self) -> bool:
        """Whether some of the corpus's labels are kept from training."""
        return bool(self.roles) or self.labelled is not None

    def trains_on_picks(self, split: Split) -> bool:
        """Whether most training labels are of documents that the user picked from many more. Those tend to be hard cases."""
        picked = len(self.own_labels) - len(self.audited)
        return bool(split.judging.sum() < 2 * picked < len(split.roles))

    @property
    def decided(self) -> int:
        return sum(map(len, self.decisions.values()))

    @property
    def tagged(self) -> list[str]:
        """The documents to which the user gave some classes outside an audit, where a label need not be complete."""
        audited = set(self.audited)
        return [name for name, paths in self.own_labels.items() if NO_PATH not in paths and name not in audited]

    @property
    def has_seen_test_labels(self) -> bool:
        return self.corpus in self.revealed or (self.is_study and self.corpus in self.seen)

    @property
    def split_source(self) -> str | tuple[float | None, int]:
        """What decides the split: an uploaded one, or else the share and the seed that draw it."""
        return self.roles or (self.labelled, self.settings.seed)

    @cached_property
    def split_key(self) -> str:
        """Differs whenever the training labels do. Saved runs hold it, so a part that is empty leaves it as it was."""
        later_parts = filter(None, (self.audited, msgspec.to_builtins(self.decisions)))
        return _digest([self.split_source, self.own_labels, *later_parts])

    @cached_property
    def live_key(self) -> str:
        """Differs whenever training could, or the labels that may be shown."""
        return _digest([self.corpus, self.split_key, self.rules, asdict(self.settings), self.revealed])
