"""The map: the listed documents in colour, among all the others, on the citation or similarity graph."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import networkx as nx
import numpy as np

from workbench.analysis.network import CITATIONS, FIRST_K, Graph, Statistics, exported, spread_out, within_two_steps
from workbench.analysis.visible import Status
from workbench.app.studio import listings
from workbench.app.studio.scene import Scene, Selection
from workbench.arrays import Array
from workbench.charts import graphs
from workbench.charts.theme import FAINT, class_captions
from workbench.errors import SettingError
from workbench.jobs.live.facts import unpacked
from workbench.training.metrics import correct

MAX_NEIGHBOURS = 30
_COMPONENTS_OFFERED = 50
_MOST_SPREAD_OUT = 300  # documents in a part of the map, for it to get a layout of its own at once
_MIN_LINKS = 20  # between labelled documents, for their agreement to mean anything


class Colouring(StrEnum):
    PREDICTED = "Predicted class"
    WITHOUT_RULES = "Class without rules"
    FIXED = "Fixed or broken by rules"
    RIGHT = "Right or wrong"
    TRUE = "True class"
    SCORE = "One class’s score"


@dataclass(frozen=True)
class MapOptions:
    """`scored` is the path of the class whose score is shown.

    `part` narrows the map to what is `near` the open document, or to the component with that number, from the largest.
    """

    graph: str = Graph.SIMILARITY
    k: int = FIRST_K
    colouring: str = Colouring.PREDICTED
    scored: str = ""
    part: str = ""
    height: int = 480


def _without_rules(scene: Scene) -> Array:
    labelling = scene.facts.get("without_rules")
    return unpacked(scene.corpus, labelling) if labelling else np.zeros_like(scene.predicted)


def _rightness(scene: Scene) -> Array:
    """Out of fold where no label is held out, so that a project whose labels all train is judged too."""
    statuses = np.full(len(scene.corpus), Status.NOT_JUDGED, object)
    if score := scene.facts.get("score"):
        is_right = correct(unpacked(scene.corpus, score["predicted"]), scene.corpus.labels[score["rows"]])
        statuses[score["rows"]] = np.where(is_right, Status.RIGHT, Status.WRONG)
    return np.where(scene.visible.labelled, statuses, Status.NOT_JUDGED)


def _fixes(scene: Scene) -> Array:
    was_right = correct(_without_rules(scene), scene.corpus.labels)
    is_right = correct(scene.predicted, scene.corpus.labels)
    cases = [~scene.visible.judged, was_right & is_right, is_right, was_right]
    return np.select(cases, [Status.NOT_JUDGED, Status.STILL_RIGHT, Status.FIXED, Status.BROKEN], Status.STILL_WRONG)


def _members(scene: Scene, options: MapOptions) -> Array:
    """The classes that the map speaks of: a mask (documents, classes)."""
    match options.colouring:
        case Colouring.WITHOUT_RULES:
            return _without_rules(scene)
        case Colouring.TRUE:
            return scene.visible.members
    return scene.predicted


def _class_names(scene: Scene, members: Array) -> list[str]:
    taxonomy = scene.corpus.taxonomy
    captions = dict(zip(taxonomy.paths, class_captions(taxonomy), strict=True))
    return [" + ".join(captions[path] for path in paths) for paths in scene.paths(members)]


def _paints(scene: Scene, selection: Selection, options: MapOptions, members: Array) -> list[graphs.Paint]:
    match options.colouring:
        case Colouring.FIXED:
            return graphs.by_status(_fixes(scene))
        case Colouring.RIGHT:
            return graphs.by_status(_rightness(scene))
        case Colouring.SCORE if answer := scene.ask("truths", path=options.scored):
            return graphs.by_score(np.array(answer["truths"]))
    paths = scene.corpus.taxonomy.paths
    listed_class = paths.index(selection.path) if selection.path in paths else None
    nobody = "label not shown" if options.colouring == Colouring.TRUE else "no class"
    return graphs.by_classes(scene.corpus, members, nobody, listed_class)


def _only(paint: graphs.Paint, listed: Array, is_enlarged: bool) -> graphs.Paint:
    kept = listed[paint.rows]
    return replace(
        paint,
        scale=paint.scale * (1.6 if is_enlarged else 1),
        rows=paint.rows[kept],
        colour=paint.colour if isinstance(paint.colour, str) else paint.colour[kept],
    )


def _network(scene: Scene, options: MapOptions) -> dict[str, Any]:
    """The arguments of the worker's question."""
    if options.graph not in list(Graph) or not 1 <= options.k <= MAX_NEIGHBOURS:
        raise SettingError(f"a map joins each document to between 1 and {MAX_NEIGHBOURS} others")
    return {"kind": options.graph, "k": int(options.k), "features": scene.state.settings.features}


def _edges(network: dict[str, Any]) -> dict[str, Array]:
    return {name: np.array(pairs, int).reshape(-1, 2) for name, pairs in network["edges"].items()}


def _part(part: str, edges: dict[str, Array], components: Array, open_row: int | None) -> Array | None:
    """A mask of the documents to draw, or None for all."""
    if part == "near" and open_row is not None:
        return within_two_steps(edges, len(components), open_row)
    return np.asarray(components == int(part)) if part.isdecimal() and int(part) <= components.max() else None


def _in_words(statistics: Statistics) -> str:
    agreement = statistics.agreement
    links = agreement.links
    if links >= _MIN_LINKS:
        verdict = f"{agreement.same / links:.0%} of the {links:,} links between training documents stay within a class; chance gives {agreement.chance:.0%}."
    else:
        verdict = f"Too few links join training documents ({links}) to tell whether links stay within a class."
    return f"{verdict} Components: {statistics.components:,}. Isolated: {statistics.isolated:,}. Reached by no label: {statistics.unreached:,}."


def map_panel(scene: Scene, selection: Selection, options: MapOptions) -> dict[str, Any] | None:
    """None while the worker lays the graph out."""
    network = scene.ask("network", **_network(scene, options))
    if network is None:
        return None
    documents = scene.corpus.documents
    edges = _edges(network)
    components = np.array(network["components"])
    listed = np.isin(np.arange(len(documents)), listings.selected(scene, selection).rows)
    open_row = documents.index.get(selection.document or "")
    shown = _part(options.part, edges, components, open_row)
    positions = np.array(network["positions"], float)
    if shown is not None and shown.sum() <= _MOST_SPREAD_OUT:
        positions = spread_out(positions, edges, shown)
    are_few_among_many = shown is None and bool(listed.mean() < 0.2)
    members = _members(scene, options)
    paints = [_only(paint, listed, are_few_among_many) for paint in _paints(scene, selection, options, members)]
    is_open_shown = shown is None or open_row is None or shown[open_row]
    drawing = graphs.Drawing(
        positions=positions,
        titles=documents.titles,
        edges=edges,
        paints=[graphs.Paint("not in this list", np.flatnonzero(~listed), FAINT, 0.6), *paints],
        ringed=scene.visible.split.train & listed,
        shown=shown,
        violating=np.array(listings.rule_answer(scene, selection).get("broken_links", []), int).reshape(-1, 2),
        selected=open_row if is_open_shown else None,
        directed=CITATIONS,
        notes=_class_names(scene, members),
    )
    return {
        "figure": graphs.graph_picture(drawing, max(options.height, 240)).to_json(validate=False),
        "ids": documents.ids,
        "components": [size for size in np.bincount(components)[:_COMPONENTS_OFFERED].tolist() if size > 1],
        "statistics": _in_words(Statistics.of(edges, scene.corpus.showing(scene.visible.split.train))),
    }


def graphml(scene: Scene, options: MapOptions) -> str:
    network = scene.ask_and_wait("network", **_network(scene, options))
    predictions = {"predicted": scene.predicted, "predicted_without_rules": _without_rules(scene)}
    return "\n".join(nx.generate_graphml(exported(scene.visible, _edges(network), predictions)))
