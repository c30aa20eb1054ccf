"""What the resident worker reports about a project. It all travels as JSON. Documents are named by their rows."""

from typing import TypedDict

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import Corpus


class Labelling(TypedDict):
    """The classes of some documents: the distinct sets of most specific paths, and which set each document has."""

    sets: list[list[str]]
    of: list[int]


def packed(corpus: Corpus, members: Array) -> Labelling:
    """From a mask (documents, classes)."""
    numbers: dict[bytes, int] = {}
    of = [numbers.setdefault(row.tobytes(), len(numbers)) for row in corpus.most_specific(members)]
    paths = corpus.taxonomy.paths
    return {"sets": [[paths[at] for at in np.flatnonzero(np.frombuffer(row, bool))] for row in numbers], "of": of}


def unpacked(corpus: Corpus, labelling: Labelling) -> Array:
    """As a mask (documents, classes) with ancestors. A class that the corpus no longer has is left out."""
    taxonomy = corpus.taxonomy
    index_of = {path: index for index, path in enumerate(taxonomy.paths)}
    sets = np.zeros((len(labelling["sets"]), len(taxonomy)), bool)
    for members, paths in zip(sets, labelling["sets"], strict=True):
        for path in index_of.keys() & paths:
            members[taxonomy.lineage(index_of[path])] = True
    return sets[labelling["of"]]


class Predictions(TypedDict):
    """For every document. They are a preview until they are `settled` by a fit from cold."""

    classes: Labelling
    evidence: list[bool]
    margins: list[float]
    settled: bool


class Judgement(TypedDict):
    fixed: int
    broken: int
    verdict: str


class Change(TypedDict):
    """The documents that an edit or a rule moved. There is a `judgement` where labels that did not train can give one."""

    about: str
    rows: list[int]
    before: Labelling
    after: Labelling
    judgement: Judgement | None


class Score(TypedDict):
    """Micro-F1 on the documents in `rows`, whose labels the model that gave `predicted` had not seen.

    `trail` holds the F1 after each recent edit. `calibration` is the slope and intercept of a `Calibration`.
    """

    f1: float
    interval: tuple[float, float] | None
    cross_validated: bool
    rows: list[int]
    predicted: Labelling
    calibration: tuple[float, float] | None
    trail: list[float]


class Disputes(TypedDict):
    """The labelled documents that a model which had not seen their labels firmly puts in other classes."""

    rows: list[int]
    predicted: Labelling


class Mistake(TypedDict):
    message: str
    line: int
    column: int


class RuleStanding(TypedDict):
    """`trust` is the share of its written weight that the evidence leaves a rule."""

    mistake: Mistake | None
    matches: int
    groundings: int
    trust: float


class RuleReview(TypedDict):
    """`findings` are pairs of a level and a message. `formula` is the first that a surface can show, if any."""

    held: int
    cases: int
    findings: list[tuple[str, str]]
    needs_balance: bool
    formula: str


class RuleEffect(TypedDict):
    changed: int
    judgement: Judgement | None


class Idea(TypedDict):
    """A suggested rule as text. A keyword also has its `word` and its class's `path`."""

    rule: str
    reason: str
    word: str
    path: str


class Facts(TypedDict, total=False):
    """Each arrives when it is known, and stands until the next of its name. Those of rules are by rule id.

    `trouble` says why the present rules and labels give no model.
    """

    trouble: str
    predictions: Predictions | None
    without_rules: Labelling | None
    change: Change | None
    queue: list[int]
    score: Score | None
    disputes: Disputes | None
    standings: dict[str, RuleStanding]
    reviews: dict[str, RuleReview]
    effects: dict[str, RuleEffect]
    ideas: list[Idea]
