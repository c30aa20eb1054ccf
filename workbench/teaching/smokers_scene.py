"""The scene of smokers and their friends, in which predicates of people are learned from a few facts and rules."""

from functools import cache, lru_cache

import numpy as np

from workbench.analysis.layout import layout_of_pairs
from workbench.arrays import Array
from workbench.charts.graphs import Drawing, Paint, graph_picture
from workbench.charts.theme import BLUE, GREY, ORANGE, translucent
from workbench.corpus.model import Corpus
from workbench.corpus.predicates import UNKNOWN, YES
from workbench.corpus.splits import tuple_order
from workbench.errors import SettingError, unknown
from workbench.learning.losses import THRESHOLD
from workbench.learning.settings import Settings
from workbench.rules.ruleset import RuleSet
from workbench.samples.worlds import smokers
from workbench.steps import finish
from workbench.teaching.illustration import Illustration
from workbench.training.candidates import default_candidate
from workbench.training.fitting import fit
from workbench.training.setup import problem_of

_HEIGHT = 520
_DECLARATIONS = "learn smokes(p: person) with kernel=identity\nlearn cancer(p: person) with kernel=identity"
_CAPTIONS = {"smokes": ("smokes", "does not smoke"), "cancer": ("has cancer", "has no cancer")}
_SMOKER = "smokes, "


@cache
def _world() -> Corpus:
    return RuleSet.read(_DECLARATIONS).declared(smokers())


@cache
def _friendships() -> Array:
    """(friendships, 2), each once."""
    pairs = _world().predicate("friends").tuples
    return np.asarray(pairs[pairs[:, 0] < pairs[:, 1]])


@cache
def _positions() -> Array:
    pairs = _world().predicate("friends").tuples
    people = len(_world().domain_named["person"])
    return layout_of_pairs(pairs, people)


@lru_cache(maxsize=64)
def _train(rules: str, known: float, seed: int) -> tuple[Corpus, dict[str, Array]]:
    """The world with only the known facts, and each learned predicate's score for each person."""
    hidden = {own.name: tuple_order(own, seed) >= round(known * len(own)) for own in _world().learned}
    view = _world().hiding(hidden)
    problem = problem_of(view, RuleSet.read(rules).rules)
    model = finish(fit(problem, default_candidate(problem, Settings(tune=False, iterations=200))))
    return view, {name: scores[:, 0] for name, scores in model.outcome.relations.items()}


def _labels(corpus: Corpus, name: str) -> Array:
    return next(own.labels for own in corpus.learned if own.name == name)


def smokers_scene(
    rules: str = "", more_rules: str = "", weight: float = 1, show: str = "smokes", known: float = 0.4, seed: int = 0
) -> Illustration:
    """People, coloured by what the model says of `show`. It is told the share `known` of each predicate's facts.

    Each answer has a shape too. When they are for cancer, the shapes also tell whom it takes for a smoker.
    """
    if show not in _CAPTIONS:
        raise SettingError(unknown("predicate", show, _CAPTIONS))
    view, scores = _train(f"{rules}\n{more_rules}".replace("WEIGHT", str(weight)), known, seed)
    is_known = _labels(view, show) != UNKNOWN
    is_true = _labels(_world(), show) == YES
    is_predicted = scores[show] > THRESHOLD
    judged = is_known if is_known.all() else ~is_known
    one, other = _friendships().T
    facts = {
        "people": len(is_true),
        "labels": is_known.sum(),
        "friends_alike": (is_true[one] == is_true[other]).mean(),
        "predicted": is_predicted.sum(),
        "hidden": (is_true & judged).sum(),
        "found": (is_true & is_predicted & judged).sum(),
        "false_alarms": (~is_true & is_predicted & judged).sum(),
        "accuracy": (is_predicted == is_true)[judged].mean(),
    }
    yes, no = _CAPTIONS[show]
    is_also_a_smoker = (scores["smokes"] > THRESHOLD) & (show == "cancer")
    paints = [
        Paint(yes, np.flatnonzero(is_predicted & ~is_also_a_smoker), ORANGE, 0.8, "square"),
        Paint(no, np.flatnonzero(~is_predicted & ~is_also_a_smoker), BLUE, 0.7, "circle"),
        Paint(_SMOKER + yes, np.flatnonzero(is_predicted & is_also_a_smoker), ORANGE, 0.8, "diamond"),
        Paint(_SMOKER + no, np.flatnonzero(~is_predicted & is_also_a_smoker), BLUE, 0.8, "triangle-up"),
    ]
    names = view.domain_named["person"].ids_of(np.arange(len(is_true)))
    drawing = Drawing(_positions(), list(names), {"friends": _friendships()}, paints, is_known, ring_name="known")
    picture = graph_picture(drawing, _HEIGHT).update_traces(
        line_color=translucent(GREY, 0.7), selector={"mode": "lines"}
    )
    counts = "; ".join(
        f"“{paint.name}” of {len(paint.rows)} ({paint.shape.removesuffix('-up')}s)"
        for paint in paints
        if len(paint.rows)
    )
    description = (
        f"A graph of {facts['people']} people and their friendships. The model says {counts}. "
        f"It was told the truth about the {facts['labels']} with rings."
    )
    return Illustration(picture, description, facts, "studio")
