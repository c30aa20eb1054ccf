"""The scene of a review, in which a norm joins the truths of four criteria, and so decides the order of reading."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from workbench.analysis.norm_choice import Placing, largest_tie
from workbench.arrays import Array
from workbench.charts.norms import TRUTH_BAR, UNIT_AXIS
from workbench.charts.theme import BLUE, GREY, RED, TRUTH_SCALE, Figure, figure
from workbench.corpus.language import ENGLISH
from workbench.corpus.model import YES
from workbench.corpus.splits import UNUSED, Split
from workbench.errors import SettingError, unknown
from workbench.experiments.reading import places_found
from workbench.experiments.recall import TARGET, read_for_recall
from workbench.learning.settings import Settings
from workbench.logic.own_norms import norm_named
from workbench.rules.definitions import Definition
from workbench.rules.ruleset import RuleSet
from workbench.samples.catalogue import sample_rules
from workbench.samples.sleep import sleep_studies
from workbench.steps import finish
from workbench.teaching.illustration import Illustration
from workbench.training.ranking import likeliest_first, ranking_of
from workbench.training.result import fitted
from workbench.training.setup import set_up

_HEIGHT = 470
_CHARTS = ("surface", "curve")
_TRIAL = 2  # the place, in the definition, of the criterion that is drawn across


@dataclass(frozen=True, eq=False)
class _Review:
    """`inputs` are the criteria's truths, learned from keywords alone. The model never sees `is_relevant`."""

    definition: Definition
    inputs: list[Array]
    is_relevant: Array

    @cached_property
    def truth(self) -> Array:
        return self.definition.truth(self.inputs)

    @cached_property
    def found_at(self) -> tuple[int, ...]:
        """The places of the relevant records, from 1, when the truest are read first."""
        order = likeliest_first(self.truth, np.ones(len(self.truth), bool), seed=0)
        return places_found(order, self.is_relevant)

    def facts(self) -> dict[str, float]:
        records = len(self.truth)
        relevant = len(self.found_at)
        is_zero = self.truth == 0
        needed = read_for_recall(tuple(range(1, relevant + 1)))
        return {
            "records": records,
            "relevant": relevant,
            "recall": TARGET.recall,
            "largest_tie": largest_tie(self.truth),
            "at_zero": is_zero.sum(),
            "share_at_zero": is_zero.mean(),
            "relevant_at_zero": (is_zero & self.is_relevant).sum(),
            "read": read_for_recall(self.found_at),
            "read_at_random": round(needed * (records + 1) / (relevant + 1)),  # the mean of an order statistic
        }


@lru_cache(maxsize=8)
def _review(seed: int) -> _Review:
    corpus = sleep_studies(seed=seed).in_language(ENGLISH)
    no_labels = Split(np.full(len(corpus), UNUSED, np.int8))
    setup = finish(set_up(corpus, no_labels, RuleSet.read(sample_rules("sleep") or ""), Settings(tune=False)))
    model = finish(fitted(setup)).model
    ((definition, _),) = model.defined
    inputs = list(ranking_of(model, definition.index).inputs)
    return _Review(definition, inputs, corpus.labels[:, definition.index] == YES)


def _surface(review: _Review) -> Figure:
    """The records on the "and" of one criterion and the rest. Ground that is flat at 0 is left bare."""
    placing = Placing.of(review.definition, review.inputs, _TRIAL)
    ticks, heights = placing.section.grid(101)
    ground = {
        "type": "heatmap",
        "x": ticks,
        "y": ticks,
        "z": np.where(heights > 0, heights.round(3), np.nan),
        "zmin": 0,
        "zmax": 1,
        "colorscale": TRUTH_SCALE,
        "colorbar": TRUTH_BAR,
        "hoverinfo": "skip",
    }
    is_zero = review.truth == 0
    groups = [
        ("not relevant", ~review.is_relevant & ~is_zero, {"symbol": "circle", "size": 5, "color": "white"}),
        ("not relevant, at 0", ~review.is_relevant & is_zero, {"symbol": "x", "size": 6, "color": GREY}),
        ("relevant", review.is_relevant & ~is_zero, {"symbol": "diamond", "size": 11, "color": "white"}),
        ("relevant, at 0", review.is_relevant & is_zero, {"symbol": "x", "size": 14, "color": RED}),
    ]
    dots = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": f"{name} ({mask.sum()})",
            "x": placing.across[mask].round(3),
            "y": placing.along[mask].round(3),
            "marker": {**marker, "line": {"color": "#222", "width": 0.6}},
            "hoverinfo": "skip",
        }
        for name, mask, marker in groups
    ]
    flat: dict[str, Any] = {"text": "flat at 0", "x": 0.25, "y": 0.25, "showarrow": False}
    return figure(
        [ground, *dots],
        _HEIGHT,
        annotations=[flat] if placing.section.at(flat["x"], flat["y"])[0] == 0 else [],
        xaxis={**UNIT_AXIS, "title": "a: it is a trial"},
        yaxis={**UNIT_AXIS, "title": "b: it meets the other three"},
    )


def _curve(review: _Review, title: str) -> Figure:
    records = len(review.truth)
    relevant = len(review.found_at)
    read = read_for_recall(review.found_at)
    found = {"x": [0, *review.found_at, records], "y": [*range(relevant + 1), relevant], "name": f"by {title}"}
    chance = {"x": [0, records], "y": [0, relevant], "name": "at random, on average"}
    enough = {"x": [read], "y": [review.found_at.index(read) + 1], "name": f"{TARGET.recall:.0%} found"}
    traces = [
        {"type": "scatter", "mode": "lines", **found, "line": {"color": BLUE, "shape": "hv", "width": 3}},
        {"type": "scatter", "mode": "lines", **chance, "line": {"color": GREY, "dash": "dash", "width": 2}},
        {"type": "scatter", "mode": "markers", **enough, "marker": {"color": RED, "symbol": "diamond", "size": 14}},
    ]
    return figure(
        traces,
        _HEIGHT,
        xaxis={"title": "records read", "range": [0, 1.04 * records], "ticklabelstandoff": 8},
        yaxis={"title": "relevant records found", "range": [0, 1.06 * relevant]},
    )


def _surface_in_words(facts: dict[str, float], title: str) -> str:
    words = (
        f"{facts['records']} synthetic records on a map of “a and b” under {title}, brighter where truer. Most lie on top "
        f"of each other along the bottom. Large marks are the {facts['relevant']} relevant ones."
    )
    if not facts["at_zero"]:
        return f"{words} None has a truth of exactly 0."
    return f"{words} Bare ground is exactly 0, and crosses are the {facts['at_zero']} records with that truth."


def _curve_in_words(facts: dict[str, float], title: str) -> str:
    return (
        f"Relevant records found against records read, in the order of {title}. The diamond marks {facts['recall']:.0%} "
        f"of them, after {facts['read']} records. The dashed line is a random order, which needs about "
        f"{facts['read_at_random']}."
    )


def criteria_scene(norm: str = "product", chart: str = "surface", seed: int = 0) -> Illustration:
    """The synthetic review of sleeping pills, drawn from `seed`, with its definition under `norm`."""
    if chart not in _CHARTS:
        raise SettingError(unknown("chart", chart, _CHARTS))
    title = norm_named(norm).title
    learned = _review(seed)
    review = replace(learned, definition=learned.definition.under(norm))
    facts = review.facts()
    if chart == "surface":
        return Illustration(_surface(review), _surface_in_words(facts, title), facts, "studio")
    return Illustration(_curve(review, title), _curve_in_words(facts, title), facts, "studio")
