"""The main figures of the app, as Plotly figures."""

from collections.abc import Callable
from typing import Any

import numpy as np

from workbench.analysis.layout import layout
from workbench.analysis.network import Graph, Network
from workbench.analysis.visible import main_class
from workbench.api.arguments import check_corpus, check_run
from workbench.arrays import Array
from workbench.charts import experiments, graphs, norms, training
from workbench.charts.theme import Figure
from workbench.corpus.model import YES, Corpus
from workbench.errors import SettingError, unknown
from workbench.experiments.findings import Findings
from workbench.features.space import NEIGHBOURS
from workbench.logic.landscape import Landscape, Section
from workbench.logic.own_norms import norm_named
from workbench.logic.parser import parse_formula
from workbench.training.run import Run

_RUN_FIGURES: dict[str, Callable[[Run], Figure]] = {
    "classes": training.per_class,
    "gain": training.ladder,
    "rules": training.rule_satisfaction,
    "loss": lambda run: training.loss_curves(run.curve),
}


def plot_run(run: Run, kind: str = "classes") -> Figure:
    """One of a run's figures.

    `classes` is each class's F1 without and with the rules, `gain` is micro-F1 as each ingredient is added, `rules` is
    how well each rule holds, and `loss` is each term of the objective by step.
    """
    check_run(run, "plot_run")
    if kind not in _RUN_FIGURES:
        raise SettingError(unknown("figure", kind, _RUN_FIGURES))
    if kind in ("classes", "gain") and run.scores is None:
        raise SettingError(f"the figure {kind} needs held-out labels, and this run has none")
    if kind != "classes" and not run.curve:
        raise SettingError(f"the figure {kind} needs a run that was trained on rules by train, with the method sbr")
    return _RUN_FIGURES[kind](run)


def plot_graph(shown: Corpus | Run) -> Figure:
    """The documents and their links, or their nearest neighbours if they have none.

    A corpus is coloured by its labels. A run is coloured by its predictions, with its training labels ringed.
    """
    if isinstance(shown, Run):
        classes = main_class(shown.corpus, shown.final.predicted, shown.final.scores)
        return _graph(shown.corpus, classes, "no class", ringed=shown.split.train)
    check_corpus(shown, "plot_graph")
    return _graph(shown, main_class(shown, shown.labels == YES), "no label", ringed=np.zeros(len(shown), bool))


def _graph(corpus: Corpus, classes: Array, classless: str, ringed: Array) -> Figure:
    network = Network(corpus, Graph.of(corpus), NEIGHBOURS)
    drawing = graphs.Drawing(
        positions=layout(network.graph, classes),
        titles=corpus.documents.titles,
        edges=network.edges,
        paints=graphs.by_class(corpus.taxonomy, classes, classless),
        ringed=ringed,
    )
    return graphs.graph_picture(drawing)


def plot_norm(formula: str, norm: str = "lukasiewicz", **parameters: Any) -> Figure:
    """A formula's truth as a surface over its first two atoms, with any others held at ½."""
    landscape = Landscape(parse_formula(formula), norm_named(norm, **parameters))
    if not landscape.atoms:
        raise SettingError("a formula needs at least one atom to be drawn")
    return norms.surface(Section(landscape, tuple(landscape.atoms[:2]), {}))


def plot_experiment(findings: Findings, study: str | None = None) -> Figure:
    """Mean F1 with 95% intervals, from what `experiment` returns. Where that holds several studies, the first is drawn.

    After the study of reading, it is recall against the records read.
    """
    if not isinstance(findings, Findings):
        raise SettingError("plot_experiment takes the findings that experiment returns")
    if findings.replays:
        return experiments.recall_curves(findings.replays)
    studies = {comparison.study: comparison for comparison in findings.studies}
    name = study or next(iter(studies))
    if name not in studies:
        raise SettingError(unknown("study", name, studies))
    return experiments.overview(studies[name])
