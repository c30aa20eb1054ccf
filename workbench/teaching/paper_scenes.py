"""Scenes of a small corpus under rules: its citation graph, and its titles."""

import textwrap
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np
import plotly.graph_objects as go

from workbench.analysis.layout import layout
from workbench.analysis.network import Graph, Network, violating_links
from workbench.analysis.visible import main_class
from workbench.arrays import Array
from workbench.charts import graphs
from workbench.charts.theme import FAINT, GREY, RED, Trace, class_captions, class_colours, figure, plain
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
from workbench.teaching.scenes import Illustration
from workbench.training.candidates import default_candidate
from workbench.training.fitting import fit
from workbench.training.setup import problem_of

_HEIGHT = 520
_SETTINGS = Settings(tune=False, kernel="linear", iterations=300)
_TITLE_WIDTH = 21  # characters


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
        """A mask of the documents on which a rule votes, such as those that hold a keyword."""
        return self.problem.supervision.votes.coverage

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
    """The citation graph, coloured by predicted class. A link is red if the colours at its ends break the first rule."""
    trained = _trained(**settings)
    corpus = trained.corpus
    network = Network(corpus, Graph.CITATIONS, 0)
    drawing = graphs.Drawing(
        _positions(corpus),
        corpus.documents.titles,
        network.edges,
        graphs.by_class(corpus.taxonomy, trained.predicted, "no class"),
        trained.labelled,
        violating=trained.broken_links,
    )
    picture = graphs.graph_picture(drawing, _HEIGHT)
    picture.update_traces(line_color=GREY, selector={"line.width": 1})  # the links are the point, and not a background
    picture.update_traces(line_width=3, selector={"line.color": RED})
    return Illustration(picture, trained.facts(), "studio")


def _title(text: str, is_bold: bool) -> str:
    lines = "<br>".join(f" {plain(line)}" for line in textwrap.wrap(text, _TITLE_WIDTH, max_lines=2, placeholder="…"))
    return f"<b>{lines}</b>" if is_bold else lines


def _title_table(trained: _Trained) -> go.Figure:
    taxonomy = trained.corpus.taxonomy
    captions = [plain(caption) for caption in class_captions(taxonomy)]
    classes, columns = np.unique(trained.true, return_inverse=True)
    lines = np.array([(columns[:row] == column).sum() for row, column in enumerate(columns)])
    titles = np.array(list(map(_title, trained.corpus.documents.titles, trained.matched)))

    def dots(mask: Array, name: str, **marker: Any) -> Trace:
        place = {"x": columns[mask], "y": lines[mask]}
        return {"type": "scatter", "mode": "markers", **place, "name": name, "marker": marker, "hoverinfo": "skip"}

    traces = []
    for index, (name, colour) in enumerate([("no class", FAINT), *zip(captions, class_colours(taxonomy), strict=True)]):
        mask = trained.predicted == index - 1
        text = {"mode": "markers+text", "text": titles[mask], "textposition": "middle right"}
        traces.append({**dots(mask, name, size=22, color=colour), **text, "textfont": {"size": 14}})
    traces.append(dots(trained.labelled, "labelled", size=29, symbol="circle-open", color=GREY, line={"width": 2}))
    is_wrong = (trained.predicted != trained.true) & (trained.predicted >= 0)
    traces.append(dots(is_wrong, "wrong", size=9, symbol="x", color="black", line={"color": "white", "width": 0.6}))
    heads = [
        {"x": column, "y": -0.9, "text": f"<b>About {captions[index]}</b>", "xanchor": "left", "showarrow": False}
        for column, index in enumerate(classes)
    ]
    return figure(
        traces,
        _HEIGHT,
        annotations=heads,
        legend={"y": 0, "yanchor": "top", "title": {"text": "The model says:", "font": {"size": 14}}},
        xaxis={"visible": False, "range": [-0.12, len(classes) - 0.12]},
        yaxis={"visible": False, "range": [lines.max() + 0.6, -1.4]},
    )


def titles_scene(**settings: Any) -> Illustration:
    """Every title, in the column of its true class, with a dot for the predicted one. Bold titles have a rule's vote."""
    trained = _trained(**settings)
    return Illustration(_title_table(trained), trained.facts(), "studio")
