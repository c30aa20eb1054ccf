"""The figures that a lesson can show. Each comes with the facts that its text may quote, and a link into a full page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any

import numpy as np
import plotly.graph_objects as go

from workbench.analysis.network import Network, violating_links
from workbench.analysis.visible import main_class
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
from workbench.teaching.regions import regions
from workbench.training.playground import Scene, train_scene
from workbench.training.run import Run
from workbench.training.trainer import train

_HEIGHT = 470
_STUCK = 2  # as `Section.flat` marks ground that has no slope though the formula does not hold
_PLAYGROUND_KEYS = {"norm": "logic", "gamma": "locality"}  # settings that the playground's address calls otherwise
_STATUS_FACTS = ("members", "induced_members", "unknown", "induced_non_members", "non_members")


@dataclass(frozen=True, eq=False)
class Illustration:
    """A figure, and the facts that a text may quote. `address` holds the query parameters with which `page` shows the same view."""

    figure: go.Figure
    facts: dict[str, float]
    page: str
    address: dict[str, Any] = field(default_factory=dict)


def _norm_facts(section: Section, probe: Sequence[float]) -> dict[str, float]:
    truth, slopes = section.at(*probe)
    final_truth, _ = section.at(*section.downhill(tuple(probe))[-1])
    _, flat = section.flat()
    _, is_true, truth_at_corners = section.landscape.corners()
    return {
        **dict(zip("ab", probe, strict=False)),
        "truth": float(truth),
        "slope": float(np.linalg.norm(slopes)),
        "atoms_pushed": float(np.count_nonzero(slopes)),
        "final_truth": float(final_truth),
        "stuck": float((flat == _STUCK).mean()),
        "true_rows": float(is_true.sum()),
        "corner_error": float(np.abs(truth_at_corners - is_true).max()),
    }


def norm_scene(
    formula: str,
    norm: str,
    view: str = "Surface",
    probe: Sequence[float] = (0.8, 0.3),
    dot: bool = True,
    **parameters: Any,
) -> Illustration:
    """A formula under a norm. The facts are taken at `probe`, which is drawn if `dot` is true."""
    landscape = Landscape(parse_formula(formula), make_norm(norm, **parameters))
    section = Section(landscape, tuple(landscape.atoms[:2]), {})
    probe = probe[: len(section.axes)]
    facts = _norm_facts(section, probe)
    drawn_probe = probe if dot else None
    if view == "Surface":
        figure = norms.surface(section, _HEIGHT, drawn_probe)
    else:
        figure = norms.contour(section, _HEIGHT, drawn_probe, slopes=view == "Slopes")
    address = {"formula": formula, "norm": norm, "beside": "nothing", "view": view, **parameters}
    if view == "Slopes":
        address |= {f"probe{axis}": value for axis, value in enumerate(probe)}
    return Illustration(figure, facts, "norms", address)


def _playground_address(rules: Sequence[str], settings: dict[str, Any]) -> dict[str, Any]:
    address: dict[str, Any] = {}
    for name, value in settings.items():
        address[_PLAYGROUND_KEYS.get(name, name)] = str(value).lower() if isinstance(value, bool) else value
    if rules:
        address["rules"] = list(rules)
    return address


def plane_scene(rules: Sequence[str] = (), progress: float = 1.0, **settings: Any) -> Illustration:
    """The playground. `progress` is how far through training to show, from 0 to 1."""
    history = train_scene(Scene(rules=tuple(rules), **settings))
    now = history.at(round(progress**2 * history.last_step))  # squared, since the first steps move the most
    facts = {
        "accuracy": now.accuracy,
        "share_true": now.share_true,
        "undecided": now.undecided,
        "accuracy_without": history.without_rules.accuracy,
        "undecided_without": history.without_rules.undecided,
        "labels": history.labelled.sum(),
        "violating": len(now.violating),
    }
    return Illustration(regions(history, now, _HEIGHT), facts, "playground", _playground_address(rules, settings))


@lru_cache(maxsize=16)
def _run(corpus: str, rules: str, seed: int) -> Run:
    loaded = finish(load_named(corpus))
    split = draw_split(loaded, CATALOGUE[corpus].labelled, seed)
    return finish(train(loaded, split, rules, Settings(tune=False, kernel="linear", iterations=300), watch=False))


def graph_scene(rules: str, weight: float = 1, corpus: str = "toy", seed: int = 0) -> Illustration:
    """The first of `rules` is the one whose broken links are shown. `WEIGHT` in them stands for `weight`."""
    run = _run(corpus, rules.replace("WEIGHT", str(weight)), seed)
    network = Network(run.corpus, "Citations", 0)
    documents = run.corpus.documents
    broken = violating_links(run.penalties[0], run.state(run.final)) if run.penalties else np.zeros((0, 2), int)
    predicted = main_class(run.corpus, run.final.predicted, run.final.scores)
    true = main_class(run.corpus, run.corpus.labels > 0)
    paints = graphs.by_class(run.corpus.taxonomy, predicted, "no class")
    drawing = graphs.Drawing(
        network.positions(np.zeros(len(true))),
        documents.titles,
        network.edges,
        paints,
        run.split.train,
        violating=broken,
    )
    citing, cited = documents.links.T
    facts = {
        "documents": len(true),
        "labels": run.split.train.sum(),
        "links": len(citing),
        "links_within": (true[citing] == true[cited]).sum(),
        "links_cut": (predicted[citing] != predicted[cited]).sum(),
        "accuracy": (predicted == true)[~run.split.train].mean(),
    }
    return Illustration(graphs.graph_picture(drawing, _HEIGHT), facts, "studio")


@cache
def _zoo() -> Knowledge:
    return finish(open_ontology(home() / "cache", sample_sources(), TIME_LIMIT)).knowledge


def ontology_scene(concept: str, predict: bool = True, **settings: Any) -> Illustration:
    """A concept's members in the sample ontology: those entailed and, with `predict`, those induced."""
    query = parse_concept(concept, _zoo())
    space = Space(_zoo(), query, MembershipSettings(**settings))
    table = membership_table(space, entail(_zoo(), [query])[:, 0])
    if not predict:
        table = table.assign(predicted=table["entailed"])
    found = statuses(table)
    facts = {name: float((found == status).sum()) for name, status in zip(_STATUS_FACTS, STATUSES, strict=True)}
    return Illustration(membership_graph(space, table, height=_HEIGHT), facts, "ontology")


SCENES: dict[str, Callable[..., Illustration]] = {
    "norm": norm_scene,
    "plane": plane_scene,
    "graph": graph_scene,
    "ontology": ontology_scene,
}
