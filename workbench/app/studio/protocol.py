"""What the Studio's script asks for, and the view that it gets. The script's own types are generated from these.

Classes go by their paths, documents by their ids, and rules by ids that come from their text.
"""

from enum import StrEnum, auto
from typing import Annotated, Literal

from msgspec import Meta, Struct

from workbench.analysis.network import FIRST_K, Graph
from workbench.analysis.screening import Standing
from workbench.charts.shares import ShareRow
from workbench.corpus.grouping import Period
from workbench.corpus.task import Task
from workbench.jobs.live import report
from workbench.jobs.live.questions import Explanation
from workbench.jobs.live.tuples import FormulaAnswer, TupleExplanation, TupleList, TupleListing
from workbench.rules.criteria import Demand
from workbench.training.changes import Ids, Paths
from workbench.training.class_scores import ClassScore
from workbench.training.stopping import RecallTarget

MOST_LISTED = 2_000
Move = tuple[Paths, Paths]  # from some classes to others
Share = Annotated[float, Meta(ge=0, le=1)]


class Listing(StrEnum):
    """The lists of documents. The last three show something else in their place."""

    CHANGED = auto()
    ERRORS = auto()
    BY_CLASS = auto()  # the errors, below each class's scores
    DISPUTED = auto()
    QUEUE = auto()
    AUDIT = auto()
    MINE = auto()
    EVERYTHING = auto()
    TO_REVIEW = auto()
    IN_CLASS = auto()
    MATCHES = auto()
    EFFECT = auto()
    BREAKS = auto()
    READING = auto()
    DECIDED = auto()
    ASK = auto()
    DEFINITION = auto()
    FINDINGS = auto()


class Selection(Struct, forbid_unknown_fields=True):
    """What one tab is looking at. With a `relation`, it lists that relation's `tuples` instead of documents.

    `pair` narrows a list to the documents that make one move, and `threshold` is the confidence below which a
    prediction is to be reviewed. `explained` is the class for which the open `document` is explained, and
    `text_start` a document with the place from which its text is shown.
    Each queue leaves out the documents that were `skipped` in it.

    `sought` is the class that is defined, read for or counted, and `standing` says which decisions on it are listed. Its
    surface has the part numbered `axis` across. Shares are grouped `by` a column and, if that holds dates, a `period`.
    """

    listing: Listing = Listing.CHANGED
    query: str = ""
    path: str | None = None
    rule: str | None = None
    pair: Move | None = None
    limit: Annotated[int, Meta(ge=0)] = 100
    threshold: Share = 0.0
    document: str | None = None
    explained: str | None = None
    text_start: tuple[str, Annotated[int, Meta(ge=0)]] | None = None
    relation: str | None = None
    tuples: TupleListing = TupleListing.CHANGED
    open_tuple: Ids | None = None
    formula: str = ""
    falsest_first: bool = False
    skipped: dict[str, list[str]] = {}
    sought: str | None = None
    standing: Standing = Standing.INCLUDED
    axis: Annotated[int, Meta(ge=0)] = 0
    in_3d: bool = False
    by: str | None = None
    period: Period | None = None

    @property
    def is_reading(self) -> bool:
        return self.listing in (Listing.READING, Listing.DECIDED, Listing.DEFINITION)

    @property
    def is_blind(self) -> bool:
        """An audit shows nothing of what the model or the rules make of a document, which would sway its label."""
        return self.listing is Listing.AUDIT


class Colouring(StrEnum):
    PREDICTED = auto()
    WITHOUT_RULES = auto()
    FIXED = auto()
    RIGHT = auto()
    TRUE = auto()
    SCORE = auto()


class MapOptions(Struct, forbid_unknown_fields=True):
    """`scored` is the class whose score is shown.

    `part` narrows the map to what is `near` the open document, or to the component with that number, from the largest.
    """

    graph: Graph = Graph.SIMILARITY
    k: Annotated[int, Meta(ge=1, le=30)] = FIRST_K
    colouring: Colouring = Colouring.PREDICTED
    scored: str = ""
    part: str = ""
    height: Annotated[int, Meta(ge=240, le=10_000)] = 480


class LoopStatus(Struct):
    """`waiting` while the last edit has neither a result nor an `error`, and `outdated` while it has no result."""

    waiting: bool
    outdated: bool
    settled: bool
    has_model: bool
    doing: str
    error: str
    stopped: bool


class ProjectCounts(Struct):
    documents: int
    labelled: int
    training: int
    hidden: int
    held_back: int
    own: int
    audited: int
    decided: int
    only_read: int  # labelled by a decision alone, so that no score is checked against them
    forgotten: int
    links: int
    changed: int
    errors: int
    disputed: int
    for_confidence: int


class ScoreBasis(StrEnum):
    HELD_OUT = auto()
    AUDIT = auto()
    CROSS_VALIDATION = auto()
    OWN_PICKS = auto()  # cross-validation on documents that the user picked, which are no random draw


class ScoredClass(Struct):
    """A leaf or, with the path `NO_PATH`, being in no class."""

    path: str
    score: ClassScore


class ShownScore(Struct):
    f1: float
    interval: tuple[float, float] | None
    trail: list[float]
    basis: ScoreBasis
    judged: int
    fresh: bool
    classes: list[ScoredClass]


class EmbeddingStatus(Struct):
    """It is `lacking` if the project needs embeddings that cannot be had.

    An encoder `is_foreign` if it is known not to read the documents' `language`. `cost` is that of embedding their
    `passages`, in words, and `install` a command that must be run first.
    """

    possible: bool
    on: bool
    lacking: bool
    encoder: str
    language: str
    is_foreign: bool
    passages: int
    cost: str
    install: str
    progress: tuple[str, float] | None
    failure: str


class TaskStatus(Struct):
    """`stated` is None until a rule says how many classes a document has. It forbids `outside` of the user's labels."""

    stated: Task | None
    outside: int


class HistoryStep(Struct):
    """`decided` is the document, if it was a decision on one."""

    id: str
    about: str
    is_labelling: bool
    decided: str | None


class ClassRow(Struct):
    """`definition` is its formula in a few words, if it has one. One that `takes_the_rest` has no label and no vote."""

    path: str
    name: str
    caption: str
    colour: str
    parent: str | None
    depth: int
    leaf: bool
    key: int | None
    description: str
    share: float | None
    size: int
    labelled: int
    takes_the_rest: bool
    definition: str | None


class WrittenRule(Struct, frozen=True):
    """What a rule's text says by itself. A keyword has a `class_name`, and a declaration the name that it `learns`.

    `task` is the one that it states, if it is on.
    """

    name: str
    sentence: str
    gist: str
    parses: bool
    on: bool = True
    words: tuple[str, ...] = ()
    class_name: str | None = None
    learns: str | None = None
    hard: bool = False
    fixed: bool = False
    weight: float = 0.0
    norm: str = ""
    task: Task | None = None


class RuleDetails(Struct):
    source: str
    comment: str
    review: report.RuleReview | None


class RuleRow(Struct):
    """A keyword has the `path` of its class, and the rule in focus has `details`."""

    id: str
    written: WrittenRule
    path: str | None
    details: RuleDetails | None


class RuleFigures(Struct):
    """A column for each, with an item for each rule, since an edit can change all of one. They are None until they come.

    `bad` and `warning` hold the places of such rules, and `mistakes` are by the rules' ids.
    """

    matches: list[int | None]
    groundings: list[int | None]
    trust: list[float]
    fading: list[float]
    effects: list[report.RuleEffect | None]
    bad: list[int]
    warning: list[int]
    mistakes: dict[str, report.Mistake]


class RuleConflict(Struct):
    """A rule that two edits changed at the same time. `other` is empty if one of them deleted it."""

    id: str
    in_use: str
    other: str


class EditorWords(Struct):
    """What the editor colours and completes."""

    classes: list[str]
    predicates: list[str]
    keywords: list[str]


class ShownDecision(Struct):
    """It is not `own` if it follows from a label."""

    standing: Standing
    reason: str
    own: bool


class DocumentRow(Struct):
    """`label` is None if there is none to show, and `predicted` if nothing bears on the document.

    In a reading, the `confidence` is its score in the class that is sought.
    """

    id: str
    title: str
    label: Paths | None
    own: bool
    predicted: Paths | None
    confidence: float
    pair: Move | None = None
    decision: ShownDecision | None = None


class ConfusionMatrix(Struct):
    """Documents by their labels (rows) and their predictions (columns), which both go through `kinds`."""

    kinds: list[Paths]
    counts: list[list[int]]


class DocumentList(Struct):
    """`size` counts the list, `found` what a search or a pair leaves of it, and `pairs` its commonest moves."""

    name: Listing
    size: int
    found: int
    items: list[DocumentRow]
    pairs: list[tuple[Move, int]]
    change: report.ChangeSummary | None
    confusion: ConfusionMatrix | None


class TextPiece(Struct):
    """`rule` is one that tests for these words, and `passage` the number of the key passage that holds them."""

    text: str
    rule: str | None
    passage: int | None


class TextSection(Struct):
    """The characters on show, of a text of this `length`. The section before it starts at `earlier`."""

    start: int
    end: int
    earlier: int
    length: int


class ConditionTruth(Struct):
    """`paths` are its criteria, and `reason` is what a decision says of them if it fails."""

    text: str
    paths: list[str]
    truth: float
    reason: dict[str, bool]


class DocumentLogic(Struct):
    """How the class with this `path` gets its `truth` on a document, which labels may have `refined`.

    `failing` is the place of the weakest condition, if that is more false than true.
    """

    path: str
    conditions: list[ConditionTruth]
    failing: int | None
    norm: str
    working: str
    truth: float
    refined: float | None
    is_blank: bool


class OpenDocument(Struct):
    """`nearest` and `neighbours` go with those of `why`. A document `has_passages` if it is long, and can be explained."""

    row: DocumentRow
    role: str
    hidden: bool
    texts: list[list[TextPiece]]
    section: TextSection
    has_passages: bool
    columns: dict[str, str]
    why: Explanation | None
    nearest: list[DocumentRow]
    neighbours: list[DocumentRow]
    logic: DocumentLogic | None


class Mover(Struct):
    """A document, and its places in the order under two norms."""

    id: str
    title: str
    before: int
    after: int


class NormEffect(Struct):
    """`tied` is the size of the largest group of documents that it cannot tell apart."""

    name: str
    title: str
    tied: int
    rising: list[Mover]
    falling: list[Mover]


class DefinitionPanel(Struct):
    """`demands` are by the criteria's paths, or None if the formula says more. No document is in those that are `untaught`.

    `figure` is JSON, whose dots have their rows in `ids`. It can have any of the `axes` across.
    """

    path: str
    demands: dict[str, Demand] | None
    rule: str | None = None
    untaught: list[str] = []
    axes: list[str] = []
    figure: str | None = None
    ids: tuple[str, ...] = ()
    norms: list[NormEffect] = []


class ReadingPanel(Struct):
    """`counts` are by standing. The documents `ahead` are the next in the queue, so that a key need not wait for them.

    The order `is_fresh` once it has learned from the last edit.
    """

    path: str
    counts: dict[str, int]
    exclusions: list[tuple[str, int]]
    found_at: tuple[int, ...]
    read: int
    target: RecallTarget
    claim: str
    advice: str
    premise: str
    may_stop: bool
    is_random: bool
    is_fresh: bool
    ahead: list[OpenDocument]


class FindingsPanel(Struct):
    """The shares of all classes or, `by` a column with so many `groups`, those of the class with this `path`."""

    columns: list[str]
    by: str | None
    period: Period | None
    periods: list[Period]
    path: str
    groups: int
    figure: str
    height: int
    rows: list[ShareRow]
    basis: str


class RelationPanel(Struct):
    summary: report.RelationSummary
    score: report.RelationScore | None
    tuples: TupleList | None
    why: TupleExplanation | None


class ClassPromise(Struct):
    """How many predictions of a class are `accepted`, and the `score` of held-out predictions that are as sure."""

    path: str
    accepted: int
    score: ClassScore | None


class ExportCounts(Struct):
    """`right` is the share of the accepted predictions that is expected to be right, if that can be estimated."""

    given: int
    accepted: int
    review: int
    right: float | None
    classes: list[ClassPromise]


class MapPanel(Struct):
    """`figure` is JSON, whose dots have their rows in `ids`. `components` are the sizes of the largest."""

    figure: str
    ids: tuple[str, ...]
    components: list[int]
    statistics: str


class View(Struct):
    """All that the Studio draws. Its `stamp` changes whenever the rest could."""

    stamp: str
    status: LoopStatus
    counts: ProjectCounts
    score: ShownScore | None
    calibrated: bool
    seen: bool
    is_relational: bool
    embeddings: EmbeddingStatus
    task: TaskStatus
    undo: HistoryStep | None
    redo: HistoryStep | None
    classes: list[ClassRow]
    relations: list[report.RelationSummary]
    rules: list[RuleRow]
    figures: RuleFigures
    conflicts: list[RuleConflict]
    text: str
    vocabulary: EditorWords
    norms: list[str]
    presets: list[str]
    ideas: list[report.Idea]
    export: ExportCounts
    relation: RelationPanel | None
    answer: FormulaAnswer | None
    document: OpenDocument | None
    map: MapPanel | None
    definition: DefinitionPanel | None
    reading: ReadingPanel | None
    findings: FindingsPanel | None
    list: DocumentList


class PageRequest(Struct):
    """What the script asks of the page around it. With no `rule`, the form opens on a new one."""

    what: Literal["rule form", "declaration form", "save run", "data page"]
    rule: str | None = None
