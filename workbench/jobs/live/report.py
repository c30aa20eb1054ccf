"""What the resident worker reports about a project. Documents are named by their rows."""

from typing import TypedDict

import numpy as np
from msgspec import Struct

from workbench.analysis.checks import Finding
from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.errors import RuleError
from workbench.steps import Progress
from workbench.training.changes import Judgement, Paths

UPDATING = Progress("Updating")  # from an edit until its preview


class Labelling(Struct):
    """The classes of some documents: a mask (documents, classes) packed into `bits`, with the `paths` of its columns."""

    paths: tuple[str, ...]
    bits: Array

    @staticmethod
    def of(paths: tuple[str, ...], members: Array) -> "Labelling":
        return Labelling(paths, np.packbits(members, axis=1))

    def in_classes_of(self, corpus: Corpus) -> Array:
        """The mask for the corpus's classes, which an edit may have changed since."""
        column_of = {path: column for column, path in enumerate(self.paths)}
        with_a_blank = np.unpackbits(np.pad(self.bits, ((0, 0), (0, 1))), axis=1).astype(bool)
        return with_a_blank[:, [column_of.get(path, -1) for path in corpus.taxonomy.paths]]


class Predictions(Struct):
    """For every document. Unless it `is_calibrated`, its `confidence` is only its rank, from 0 for the least sure to 1."""

    classes: Labelling
    evidence: Array
    confidence: Array
    is_calibrated: bool
    is_preview: bool


class ChangeSummary(Struct):
    """`tuples` counts those that changed in each learned relation, and `added_rules` are the ids of new rules."""

    about: str
    is_preview: bool
    judgement: Judgement | None
    tuples: dict[str, int]
    added_rules: list[str]


class Change(Struct):
    """The documents that an edit or a rule moved, from the classes `before` to those `after`."""

    summary: ChangeSummary
    rows: list[int]
    before: list[Paths]
    after: list[Paths]


class HeldOutPredictions(Struct):
    """For the documents in `rows`, by models that had not seen their labels."""

    rows: Array
    predicted: Labelling


class Score(Struct):
    """Micro-F1 on the `judged` documents. `trail` holds the F1 after each recent edit.

    `confidence` is that of each judged document, as in `Predictions`.
    """

    f1: float
    interval: tuple[float, float] | None
    cross_validated: bool
    judged: HeldOutPredictions
    confidence: Array
    trail: list[float]


class Mistake(Struct):
    message: str
    line: int
    column: int

    @staticmethod
    def of(error: RuleError) -> "Mistake":
        return Mistake(error.message, error.line, error.column)


class RuleStatus(Struct):
    """`trust` is the share of its written weight that the evidence leaves a rule, and its penalty keeps `fading` of that."""

    mistake: Mistake | None = None
    matches: int = 0
    groundings: int = 0
    trust: float = 1.0
    fading: float = 1.0


class RuleReview(Struct):
    """The labels bear it out in `held` of its `cases`. `formula` is the first that a surface can show, if any."""

    status: RuleStatus
    held: int
    cases: int
    findings: list[Finding]
    needs_balance: bool
    formula: str


class RuleEffect(Struct):
    """How many documents and tuples would change if the rule were switched off."""

    changed: int
    judgement: Judgement | None


class RelationSummary(Struct):
    """A learned relation, with how many of its candidates have a label to train on."""

    name: str
    signature: tuple[str, ...]
    candidates: int
    labelled: int


class RelationScore(Struct):
    """Average precision on `tuples` whose labels the model had not seen."""

    with_rules: float
    without_rules: float
    tuples: int
    cross_validated: bool


class Idea(Struct):
    """A suggested rule as text and as a sentence. A keyword also has its `word` and its class's `path`."""

    rule: str
    sentence: str
    reason: str
    word: str
    path: str


class Report(TypedDict, total=False):
    """Each part arrives when it is known, and stands until the next of its name. Those of rules are by rule id.

    `error` says why the present rules and labels give no model. `disputes` come last of what an export needs.
    """

    error: str
    statuses: dict[str, RuleStatus]
    relations: list[RelationSummary]
    predictions: Predictions | None
    change: Change | None
    queue: list[int]
    remainder: str | None  # the path of the class that takes what fits no other
    without_rules: Labelling | None
    score: Score | None
    disputes: HeldOutPredictions | None
    relation_scores: dict[str, RelationScore]
    reviews: dict[str, RuleReview]
    ideas: list[Idea]
    effects: dict[str, RuleEffect]
