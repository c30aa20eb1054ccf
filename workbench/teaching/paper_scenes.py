"""Scenes of a small corpus under rules: its citation graph, and its titles."""

from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np

from workbench.analysis.layout import layout
from workbench.analysis.network import Graph, Network, violating_links
from workbench.analysis.visible import main_class
from workbench.arrays import Array
from workbench.charts import graphs
from workbench.charts.theme import GREY, RED, SHAPES
from workbench.corpus.documents import LINKED
from workbench.corpus.model import YES, Corpus
from workbench.corpus.splits import draw_split
from workbench.errors import SettingError, unknown
from workbench.learning.model import Outcome
from workbench.learning.problem import Problem
from workbench.learning.settings import Settings
from workbench.rules.grounding import Interpretation
from workbench.rules.presets import rule_set_of, task_of_labels
from workbench.samples.catalogue import CATALOGUE, load_named
from workbench.samples.plane import draw_labelled
from workbench.steps import finish
from workbench.teaching.illustration import Illustration
from workbench.teaching.title_table import title_table
from workbench.training.candidates import default_candidate
from workbench.training.fitting import fit
from workbench.training.setup import problem_of
from workbench.weak_supervision.votes import has_given_premise

_HEIGHT = 520
_SETTINGS = Settings(tune=False, kernel="linear", iterations=300)


@dataclass(frozen=True, eq=False)
class _Trained:
    """`corpus` has every label, and `problem` only those of the mask `labelled`."""

    corpus: Corpus
    labelled: Array
    problem: Problem
    outcome: Outcome

    @cached_property
    def true(self) -> Array:
        return main_class(self.corpus, self.corpus.labels == YES)

    @cached_property
    def predicted(self) -> Array:
        """Each document's class, or -1."""
        return main_class(self.corpus, self.outcome.predicted, self.outcome.scores)

    @cached_property
    def matched(self) -> Array:
        """A mask of the documents on which a rule votes, such as those that hold a keyword, however little it is trusted."""
        matched = np.zeros(len(self.corpus), bool)
        for penalty in filter(has_given_premise, self.problem.penalties):
            matched |= penalty.matches
        return matched

    @cached_property
    def broken_links(self) -> Array:
        """The pairs of documents whose predicted classes break the first rule."""
        if not self.problem.penalties:
            return np.zeros((0, 2), int)
        decided = self.outcome.predicted.astype(np.float32)
        return violating_links(self.problem.penalties[0], Interpretation(decided, decided))

    def facts(self) -> dict[str, float]:
        citing, cited = self.corpus.documents.links.T
        is_right = self.predicted == self.true
        judged = self.labelled if self.labelled.all() else ~self.labelled
        return {
            "documents": len(self.corpus),
            "labels": self.labelled.sum(),
            "links": len(citing),
            "links_within": (self.true[citing] == self.true[cited]).sum(),
            "links_cut": (self.predicted[citing] != self.predicted[cited]).sum(),
            "matched": self.matched.sum(),
            "matched_wrong": (self.matched & ~is_right).sum(),
            "largest_class": np.bincount(self.predicted + 1).max() / len(self.corpus),
            "accuracy": is_right[judged].mean(),
        }


@cache
def _corpus(name: str) -> Corpus:
    if name not in CATALOGUE:
        raise SettingError(unknown("corpus", name, CATALOGUE))
    return finish(load_named(name))


@lru_cache(maxsize=64)
def _train(corpus: str, rules: str, without: str, labels: int | None, seed: int) -> _Trained:
    loaded = _corpus(corpus)
    if labels is None:
        labelled = draw_split(loaded, CATALOGUE[corpus].labelled, seed).train
    else:
        labelled = draw_labelled(loaded, labels, seed)
    view = loaded.showing(labelled)
    rule_set = rule_set_of(rules, view, task_of_labels(loaded) if "recommended" in rules else None)
    problem = problem_of(view, [named for named in rule_set.rules if named.name != without])
    model = finish(fit(problem, default_candidate(problem, _SETTINGS)))
    return _Trained(loaded, labelled, problem, model.outcome)


def _trained(
    rules: str = "",
    more_rules: str = "",
    without: str = "",
    weight: float = 1,
    corpus: str = "toy",
    labels: int | None = None,
    seed: int = 0,
) -> _Trained:
    """`WEIGHT` in the rules stands for `weight`, and the rule named `without` is left out. `labels` are for each class."""
    text = f"{rules}\n{more_rules}".replace("WEIGHT", str(weight))
    return _train(corpus, text, without, labels, seed)


@cache
def _positions(corpus: Corpus) -> Array:
    return layout(corpus.documents.relation(LINKED), np.zeros(len(corpus)))


def graph_scene(**settings: Any) -> Illustration:
    """The citation graph, with a colour and a shape for each predicted class. Thick red links break the first rule."""
    trained = _trained(**settings)
    corpus = trained.corpus
    network = Network(corpus, Graph.CITATIONS, 0)
    in_no_class, *in_classes = graphs.by_class(corpus.taxonomy, trained.predicted, "no class")
    shapes = list(SHAPES)
    paints = [replace(paint, shape=shapes[trained.predicted[paint.rows[0]] % len(shapes)]) for paint in in_classes]
    drawing = graphs.Drawing(
        _positions(corpus),
        corpus.documents.titles,
        network.edges,
        [replace(in_no_class, shape="x"), *paints],
        trained.labelled,
        violating=trained.broken_links,
    )
    picture = graphs.graph_picture(drawing, _HEIGHT)
    picture.update_traces(line_color=GREY, selector={"line.width": 1})  # the links are the point, and not a background
    picture.update_traces(line_width=3, selector={"line.color": RED})
    picture.update_layout(legend_itemsizing="trace")
    facts = trained.facts()
    sizes = ", ".join(f"{len(paint.rows)} {paint.name}" for paint in (*paints, in_no_class) if len(paint.rows))
    description = (
        f"A graph of {facts['documents']} papers and {facts['links']} citations. Shapes show the model’s topics: {sizes}. "
        f"The {facts['labels']} labelled papers have rings."
    )
    if len(trained.broken_links):
        description += " Thick red links break the rule."
    return Illustration(picture, description, facts, "studio")


def titles_scene(**settings: Any) -> Illustration:
    """Every title, in the column of its true class, with a sign for the predicted one. Bold titles have a rule's vote."""
    trained = _trained(**settings)
    table = title_table(trained.corpus, trained.true, trained.predicted, trained.matched, trained.labelled)
    description = (
        "Each title stands under its true topic, after a sign for the topic that the model gives it. "
        "A rule speaks of the bold ones, and a cross marks a mistake."
    )
    return Illustration(table, description, trained.facts(), "studio")
