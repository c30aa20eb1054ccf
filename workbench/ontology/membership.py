"""Class-membership prediction: a similarity graph over the individuals, and the learners that corpora use."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import entr

from workbench.arrays import Array, Sparse
from workbench.features.neighbours import exact_nearest
from workbench.learning.baselines import BASELINES, NearestNeighbours
from workbench.ontology.concepts import Concept, Kind, named
from workbench.ontology.knowledge import Knowledge
from workbench.ranges import Checked, choice, number

STATUSES = ("member", "induced member", "unknown", "induced non-member", "non-member")
_COST = 100.0
_CLASSES_TRIED = 16  # when choosing one to show first
_MANY_INDUCED = 10
_LEVELS = (0, 0.5, 1)  # the projections of a non-member, an unknown and a member

SOLVERS = ("rg", "cm", "lp", "svm", "lapsvm", "knn")  # the baselines that the slides compare


@dataclass(frozen=True)
class MembershipSettings(Checked):
    """`features` are the IRIs of the feature concepts; all the named classes by default."""

    method: str = choice("rg", SOLVERS, "The learner.")
    k: int = number(5, 1, 50, "How many nearest neighbours each individual is joined to.")
    mu: float = number(0.1, 1e-4, 100.0, "μ: how strongly neighbours must agree.")
    threshold: float = number(1e-4, 0.0, 1.0, "Abstain where the score is nearer to 0 than this.")
    p: float = number(2.0, 0.5, 10.0, "The power in the dissimilarity.")
    weights: str = choice(
        "entropy", ("entropy", "uniform"), "Entropy gives more say to concepts that divide the individuals evenly."
    )
    measure: str = choice(
        "projection", ("projection", "as-printed"), "As printed in the slides, an individual differs from itself."
    )
    keep_query: bool = False  # whether the query's own classes stay among the features, where they leak the answer
    features: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Space:
    """The individuals as points: 1, ½ or 0 for each feature concept."""

    knowledge: Knowledge
    query: Concept
    settings: MembershipSettings

    @cached_property
    def columns(self) -> list[int]:
        """The places of the feature concepts among the named classes."""
        wanted = set(self.settings.features or self.knowledge.classes)
        if not self.settings.keep_query:
            wanted -= {part.name for part in self.query.walk() if part.kind == Kind.CLASS}
        return [at for at, iri in enumerate(self.knowledge.classes) if iri in wanted]

    @cached_property
    def projections(self) -> Array:
        return np.asarray((self.knowledge.entailed[:, self.columns] + 1) / 2)

    @cached_property
    def weights(self) -> Array:
        entropy = np.sum([entr((self.projections == value).mean(axis=0)) for value in _LEVELS], axis=0)
        weights = entropy if self.settings.weights == "entropy" and entropy.any() else np.ones(len(self.columns))
        return np.asarray(weights / max(weights.sum(), 1e-12))

    @property
    def points(self) -> Array:
        """Vectors whose Euclidean distance is the dissimilarity at p = 2."""
        if not self.columns:
            return np.zeros((len(self.projections), 1))
        return np.asarray(self.projections * np.sqrt(self.weights))

    def similarities(self, rows: slice, among: Array | slice = slice(None)) -> Array:
        """1 − d, from some individuals to others, by default to all: (rows, among)."""
        as_printed = self.settings.measure == "as-printed"
        total = np.zeros((len(self.projections[rows]), len(self.projections)))
        for level in _LEVELS:
            gaps = np.abs(self.projections - level)
            if as_printed and level != 1:  # only shared membership counts as no difference
                gaps = np.maximum(gaps, 0.5)
            total += ((self.projections[rows] == level) * self.weights) @ (gaps**self.settings.p).T
        dissimilarities = total[:, among].round(12) ** (1 / self.settings.p)
        if as_printed:
            dissimilarities /= max(len(self.columns), 1)
        return np.asarray(1 - dissimilarities)

    @cached_property
    def graph(self) -> Sparse:
        return exact_nearest(self.similarities, len(self.projections), self.settings.k).graph(self.settings.k)

    def has_evidence(self, labels: Array) -> Array:
        """Whether each column of labels says anything about each individual: (individuals, columns).

        It does for one that shares a feature concept with a labelled individual, and for one that the reasoner has
        placed in or out of most feature concepts. Any other is ½ nearly everywhere, as a region is in the classes of
        wines. Its nearest neighbours and its side of a hyperplane then follow from what is not known about it.
        """
        varying = self.projections[:, np.ptp(self.projections, axis=0) > 0]
        is_member = (varying == 1).astype(np.float32)
        is_labelled = labels != 0
        shares_a_concept = is_member @ (is_member.T @ is_labelled) > 0
        is_well_described = 2 * (varying != 0.5).sum(axis=1, keepdims=True) > varying.shape[1]
        return np.asarray(is_labelled | shares_a_concept | (is_well_described & is_labelled.any(axis=0)))

    def predict(self, labels: Array, method: str) -> tuple[Array, Array]:
        """Scores and decisions (1, -1, or 0 to abstain) for each column of labels. With no evidence, the score is 0."""
        baseline = BASELINES[method]
        mu = 1.0 if isinstance(baseline, NearestNeighbours) else self.settings.mu  # it has no graph term to weigh
        scores = np.where(self.has_evidence(labels), baseline.signed_scores(self, labels, _COST, mu), 0)
        return scores, (np.sign(scores) * (np.abs(scores) >= self.settings.threshold)).astype(int)

    def shared(self, a: int, b: int) -> list[str]:
        """The feature concepts that both are known to be in, most telling first."""
        both = np.flatnonzero((self.projections[a] == 1) & (self.projections[b] == 1))
        return [self.knowledge.classes[self.columns[at]] for at in both[np.argsort(-self.weights[both], kind="stable")]]


def membership_table(space: Space, entailed: Array) -> pd.DataFrame:
    """A row for each individual. What is entailed is never overruled, so `predicted` differs from it only where it is 0."""
    scores, decisions = space.predict(entailed[:, None], space.settings.method)
    predicted = np.where(entailed != 0, entailed, decisions[:, 0])
    return pd.DataFrame(
        {
            "individual": space.knowledge.individuals,
            "entailed": entailed,
            "predicted": predicted,
            "score": scores[:, 0].round(6),
        }
    )


def induced(table: pd.DataFrame) -> pd.DataFrame:
    return table[(table["entailed"] == 0) & (table["predicted"] != 0)]


def statuses(table: pd.DataFrame) -> Array:
    """One of `STATUSES` for each individual."""
    return np.array([STATUSES[at] for at in 2 - table["entailed"] - table["predicted"]])


def most_open(knowledge: Knowledge) -> str:
    """The IRI of the class that best shows prediction.

    It has known members, known non-members and, under the default settings, induced assertions alike.
    """
    members = (knowledge.entailed == 1).sum(axis=0)
    non_members = (knowledge.entailed == -1).sum(axis=0)
    unknowns = (knowledge.entailed == 0).sum(axis=0)
    upper_bounds = np.min([members, non_members, unknowns], axis=0)
    candidates: list[int] = np.argsort(-upper_bounds, kind="stable")[:_CLASSES_TRIED].tolist()
    best = candidates[0]
    best_merit = 0
    for column in candidates:
        if upper_bounds[column] <= best_merit:
            break
        space = Space(knowledge, named(knowledge.classes[column]), MembershipSettings())
        table = membership_table(space, knowledge.entailed[:, column])
        merit = min(upper_bounds[column], len(induced(table)))
        if merit > best_merit:
            best = column
            best_merit = merit
    return knowledge.classes[best]


def cautions(table: pd.DataFrame) -> list[str]:
    lacking = [name for sign, name in ((1, "member"), (-1, "non-member")) if sign not in table["entailed"].to_numpy()]
    without_evidence = ((table["entailed"] == 0) & (table["score"] == 0)).sum()
    answers = induced(table)["predicted"]
    is_one_sided = len(answers) >= _MANY_INDUCED and (answers == 1).all()
    found = []
    if lacking:
        found.append(
            f"The ontology entails no {' and no '.join(lacking)} of this concept, so predictions have little to go on."
        )
    elif is_one_sided:
        found.append(
            f"All {len(answers):,} induced assertions are memberships. If the known non-members are things of another "
            "kind, the learner has only learned to tell the kinds apart: state a few that are of the members’ kind."
        )
    if without_evidence:
        found.append(
            f"Individuals that stay unknown, as the known members and non-members say nothing of them: {without_evidence:,}."
        )
    return found
