"""The map: the listed documents in colour, among all the others, on the citation or similarity graph."""

from dataclasses import replace

import networkx as nx
import numpy as np

from workbench.analysis.network import CITATIONS, Statistics, exported, spread_out, within_two_steps
from workbench.analysis.visible import Rightness
from workbench.app.studio import listings
from workbench.app.studio.live_project import LiveProject
from workbench.app.studio.protocol import Colouring, MapOptions, MapPanel, Selection
from workbench.arrays import Array
from workbench.charts import graphs
from workbench.charts.theme import FAINT, class_captions
from workbench.jobs.live.questions import ClassTruths, LayOut
from workbench.training.changes import specific_paths
from workbench.training.metrics import correct

_COMPONENTS_OFFERED = 50
_MOST_SPREAD_OUT = 300  # documents in a part of the map, for it to get a layout of its own at once
_MIN_LINKS = 20  # between labelled documents, for their agreement to mean anything


def _without_rules(live: LiveProject) -> Array:
    labelling = live.report.get("without_rules")
    return labelling.in_classes_of(live.corpus) if labelling else np.zeros_like(live.predicted)


def _rightness(live: LiveProject) -> Array:
    """Out of fold where no label is held out, so that a project whose labels all train is judged too."""
    statuses = np.full(len(live.corpus), Rightness.NOT_JUDGED, object)
    if score := live.report.get("score"):
        is_right = correct(score.judged.predicted.in_classes_of(live.corpus), live.corpus.labels[score.judged.rows])
        statuses[score.judged.rows] = np.where(is_right, Rightness.RIGHT, Rightness.WRONG)
    return np.where(live.visible.labelled, statuses, Rightness.NOT_JUDGED)


def _fixes(live: LiveProject) -> Array:
    was_right = correct(_without_rules(live), live.corpus.labels)
    is_right = correct(live.predicted, live.corpus.labels)
    cases = [~live.visible.judged, was_right & is_right, is_right, was_right]
    return np.select(
        cases, [Rightness.NOT_JUDGED, Rightness.STILL_RIGHT, Rightness.FIXED, Rightness.BROKEN], Rightness.STILL_WRONG
    )


def _members(live: LiveProject, options: MapOptions) -> Array:
    """The classes that the map speaks of: a mask (documents, classes)."""
    match options.colouring:
        case Colouring.WITHOUT_RULES:
            return _without_rules(live)
        case Colouring.TRUE:
            return live.visible.members
    return live.predicted


def _class_names(live: LiveProject, members: Array) -> list[str]:
    taxonomy = live.corpus.taxonomy
    captions = dict(zip(taxonomy.paths, class_captions(taxonomy), strict=True))
    return [" + ".join(captions[path] for path in paths) for paths in specific_paths(live.corpus, members)]


def _paints(live: LiveProject, selection: Selection, options: MapOptions, members: Array) -> list[graphs.Paint]:
    match options.colouring:
        case Colouring.FIXED:
            return graphs.by_status(_fixes(live))
        case Colouring.RIGHT:
            return graphs.by_status(_rightness(live))
        case Colouring.SCORE if truths := live.ask(ClassTruths(options.scored)):
            return graphs.by_score(np.array(truths))
    paths = live.corpus.taxonomy.paths
    listed_class = paths.index(selection.path) if selection.path in paths else None
    nobody = "no class, or label not shown" if options.colouring == Colouring.TRUE else "no class"
    return graphs.by_classes(live.corpus, members, nobody, listed_class)


def _only(paint: graphs.Paint, listed: Array, is_enlarged: bool) -> graphs.Paint:
    kept = listed[paint.rows]
    return replace(
        paint,
        scale=paint.scale * (1.6 if is_enlarged else 1),
        rows=paint.rows[kept],
        colour=paint.colour if isinstance(paint.colour, str) else paint.colour[kept],
    )


def _layout(live: LiveProject, options: MapOptions) -> LayOut:
    return LayOut(options.graph, options.k, live.state.settings.features)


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


def map_panel(live: LiveProject, selection: Selection, options: MapOptions) -> MapPanel | None:
    """None while the worker lays the graph out."""
    network = live.ask(_layout(live, options))
    if network is None:
        return None
    documents = live.corpus.documents
    edges = network.edges
    components = network.components
    listed = np.isin(np.arange(len(documents)), listings.selected_rows(live, selection))
    open_row = documents.index.get(selection.document or "")
    shown = _part(options.part, edges, components, open_row)
    positions = network.positions.astype(float)
    if shown is not None and shown.sum() <= _MOST_SPREAD_OUT:
        positions = spread_out(positions, edges, shown)
    are_few_among_many = shown is None and bool(listed.mean() < 0.2)
    members = _members(live, options)
    paints = [_only(paint, listed, are_few_among_many) for paint in _paints(live, selection, options, members)]
    is_open_shown = shown is None or open_row is None or shown[open_row]
    drawing = graphs.Drawing(
        positions=positions,
        titles=documents.titles,
        edges=edges,
        paints=[graphs.Paint("not in this list", np.flatnonzero(~listed), FAINT, 0.6), *paints],
        ringed=live.visible.split.train & listed,
        shown=shown,
        violating=np.array(listings.rule_documents(live, selection).broken_links, int).reshape(-1, 2),
        selected=open_row if is_open_shown else None,
        directed=CITATIONS,
        notes=_class_names(live, members),
    )
    return MapPanel(
        figure=graphs.graph_picture(drawing, options.height).to_json(validate=False),
        ids=documents.ids,
        components=[size for size in np.bincount(components)[:_COMPONENTS_OFFERED].tolist() if size > 1],
        statistics=_in_words(Statistics.of(edges, live.corpus.showing(live.visible.split.train))),
    )


def graphml(live: LiveProject, options: MapOptions) -> str:
    network = live.ask_and_wait(_layout(live, options))
    predictions = {"predicted": live.predicted, "predicted_without_rules": _without_rules(live)}
    return "\n".join(nx.generate_graphml(exported(live.visible, network.edges, predictions)))
