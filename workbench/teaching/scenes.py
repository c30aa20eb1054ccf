"""The figures that a lesson can show. Each comes with the facts that its text may quote, and a link into a full page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any

import numpy as np
import plotly.graph_objects as go

from workbench.analysis.colouring import main_class
from workbench.analysis.network import Network, violating_links
from workbench.charts import graphs, norms
from workbench.charts.ontology import membership_graph
from workbench.corpus.splits import draw_split
from workbench.learning.settings import Settings
from workbench.logic.landscape import Landscape, Section
from workbench.logic.norms import make_norm
from workbench.logic.parser import parse_formula
from workbench.ontology.knowledge import Knowledge
from workbench.ontology.manchester import parse_concept
from workbench.ontology.membership import STATUSES, MembershipSettings, Space, membership_table, statuses
from workbench.ontology.propagation import entail
from workbench.ontology.reasoning import TIME_LIMIT
from workbench.resources import home
from workbench.samples.catalogue import CATALOGUE, load_named
from workbench.steps import finish
from workbench.storage.ontologies import open_ontology, sample_sources
from workbench.teaching.playground import Scene, film
from workbench.teaching.regions import regions
from workbench.training.run import Run
from workbench.training.trainer import train

_HEIGHT = 470


@dataclass(frozen=True, eq=False)
class Shown:
    """`address` holds the query parameters with which `page` shows the same view."""

    figure: go.Figure
    facts: dict[str, float]
    page: str
    address: dict[str, Any] = field(default_factory=dict)


def norm_scene(
    formula: str,
    norm: str,
    view: str = "Surface",
    probe: Sequence[float] = (0.8, 0.3),
    dot: bool = True,
    **parameters: Any,
) -> Shown:
    landscape = Landscape(parse_formula(formula), make_norm(norm, **parameters))
    section = Section(landscape, tuple(landscape.atoms[:2]), {})
    probe = probe[: len(section.axes)]
    truth, slopes = section.at(*probe)
    _, true, at_corners = landscape.corners()
    facts = {
        **dict(zip("ab", probe, strict=False)),
        "truth": float(truth),
        "slope": float(np.linalg.norm(slopes)),
        "atoms_pushed": float(np.count_nonzero(slopes)),
        "final_truth": float(section.at(*section.downhill(tuple(probe))[-1])[0]),
        "stuck": float((section.flat()[1] == 2).mean()),
        "true_rows": float(true.sum()),
        "corner_error": float(np.abs(at_corners - true).max()),
    }
    figure = (
        norms.surface(section, _HEIGHT, probe if dot else None)
        if view == "Surface"
        else norms.contour(section, _HEIGHT, probe if dot else None, view == "Slopes")
    )
    address = {"formula": formula, "norm": norm, "beside": "nothing", "view": view, **parameters}
    return Shown(
        figure, facts, "norms", address | {f"probe{at}": value for at, value in enumerate(probe) if view == "Slopes"}
    )


def plane_scene(rules: Sequence[str] = (), progress: float = 1.0, **settings: Any) -> Shown:
    """`progress` is how far through training to show, from 0 to 1."""
    scene = Scene(rules=tuple(rules), **settings)
    reel = film(scene)
    frame, bare = reel.frame(round(progress**2 * (len(reel.machines) - 1))), reel.frame(None)
    facts = {name: getattr(frame, name) for name in ("accuracy", "share_true", "undecided")}
    facts.update(
        accuracy_without=bare.accuracy,
        undecided_without=bare.undecided,
        labels=reel.labelled.sum(),
        violating=len(frame.violating),
    )
    renamed = {"norm": "logic", "gamma": "locality"}
    address = {
        renamed.get(name, name): str(value).lower() if isinstance(value, bool) else value
        for name, value in settings.items()
    }
    return Shown(
        regions(reel, frame, _HEIGHT), facts, "playground", {**address, **({"rules": list(rules)} if rules else {})}
    )


@lru_cache(maxsize=16)
def _run(corpus: str, rules: str, seed: int) -> Run:
    loaded = finish(load_named(corpus))
    split = draw_split(loaded, CATALOGUE[corpus].labelled, seed)
    return finish(train(loaded, split, rules, Settings(tune=False, kernel="linear", iterations=300), watch=False))


def graph_scene(rules: str, weight: float = 1, corpus: str = "toy", seed: int = 0) -> Shown:
    """The first of `rules` is the one whose broken links are shown. `WEIGHT` in them stands for `weight`."""
    run = _run(corpus, rules.replace("WEIGHT", str(weight)), seed)
    network, documents = Network(run.corpus, "Citations", 0), run.corpus.documents
    broken = violating_links(run.penalties[0], run.state(run.final)) if run.penalties else np.zeros((0, 2), int)
    predicted, true = (
        main_class(run.corpus, run.final.predicted, run.final.scores),
        main_class(run.corpus, run.corpus.labels > 0),
    )
    paints = graphs.by_class(run.corpus.taxonomy, predicted, "no class")
    drawing = graphs.Drawing(
        network.positions(np.zeros(len(true))),
        documents.titles,
        network.edges,
        paints,
        run.split.train,
        violating=broken,
    )
    a, b = documents.links.T
    facts = {
        "documents": len(true),
        "labels": run.split.train.sum(),
        "links": len(a),
        "links_within": (true[a] == true[b]).sum(),
        "links_cut": (predicted[a] != predicted[b]).sum(),
        "accuracy": (predicted == true)[~run.split.train].mean(),
    }
    return Shown(graphs.graph_picture(drawing, _HEIGHT), facts, "graph")


@cache
def _zoo() -> Knowledge:
    return finish(open_ontology(home() / "cache", sample_sources(), TIME_LIMIT)).knowledge


def ontology_scene(concept: str, predict: bool = True, **settings: Any) -> Shown:
    query = parse_concept(concept, _zoo())
    space = Space(_zoo(), query, MembershipSettings(**settings))
    table = membership_table(space, entail(_zoo(), [query])[:, 0])
    table = table if predict else table.assign(predicted=table["entailed"])
    names = ("members", "induced_members", "unknown", "induced_non_members", "non_members")
    facts = {name: float((statuses(table) == status).sum()) for name, status in zip(names, STATUSES, strict=True)}
    return Shown(membership_graph(space, table, height=_HEIGHT), facts, "ontology")


SCENES: dict[str, Callable[..., Shown]] = {
    "norm": norm_scene,
    "plane": plane_scene,
    "graph": graph_scene,
    "ontology": ontology_scene,
}
