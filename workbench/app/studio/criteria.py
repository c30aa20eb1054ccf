"""A defined class: its definition with the choice of a norm, and its logic on one document."""

import numpy as np

from workbench.analysis.norm_choice import Placing, joined_parts, largest_tie, movers, places_by
from workbench.analysis.screening import Standing
from workbench.app.studio import protocol
from workbench.app.studio.gists import in_short
from workbench.app.studio.live_project import LiveProject
from workbench.arrays import Array
from workbench.charts.screening import documents_on_surface
from workbench.logic.norms import NORMS, Lukasiewicz, Minimum, Norm, Product
from workbench.logic.syntax import Formula, Operator
from workbench.rules.criteria import Criteria
from workbench.rules.definitions import Definition

_MOVERS = 3
_MOST_UNREAD_DOTS = 3_000
_FIRST_NORMS = (Product.name, Minimum.name, Lukasiewicz.name)


def _working(norm: Norm, operator: Operator, truths: list[float]) -> str:
    """How the norm joins these truths, written out."""
    numbers = [f"{truth:.2f}" for truth in truths]
    match norm, operator:
        case Product(), Operator.AND:
            return " × ".join(numbers)
        case Product(), _:
            return "1 − " + " × ".join(f"{1 - truth:.2f}" for truth in truths)
        case Minimum(), _:
            return f"{'min' if operator is Operator.AND else 'max'}({', '.join(numbers)})"
        case Lukasiewicz(), Operator.AND:
            return f"max(0, {' + '.join(numbers)} − {len(truths) - 1})"
        case Lukasiewicz(), _:
            return f"min(1, {' + '.join(numbers)})"
    return f" {operator} ".join(numbers)


def _condition(live: LiveProject, definition: Definition, condition: Formula, truth: float) -> protocol.ConditionTruth:
    paths = live.corpus.taxonomy.paths
    return protocol.ConditionTruth(
        text=in_short(condition),
        paths=[paths[index] for index in definition.classes_in(condition) if index is not None],
        truth=truth,
        reason={paths[index]: is_met for index, is_met in definition.failing(condition).items()},
    )


def document_logic(live: LiveProject, index: int | None, row: int) -> protocol.DocumentLogic | None:
    """None unless the class is defined, and its ranking has come."""
    definition = live.definitions.get(index) if index is not None else None
    ranking = live.ranking(definition.index) if definition else None
    if definition is None or ranking is None:
        return None
    inputs = list(ranking.inputs[:, [row]])

    def truth(part: Formula | None = None) -> float:
        return float(definition.truth(inputs, part)[0])

    conditions = [_condition(live, definition, own, truth(own)) for own in definition.conditions]
    weakest = int(np.argmin([own.truth for own in conditions]))
    is_blank = bool(live.corpus.documents.is_blank[row])
    operator, joined = joined_parts(definition)
    norm = definition.rule.options.make_norm()
    return protocol.DocumentLogic(
        path=live.corpus.taxonomy.paths[definition.index],
        conditions=conditions,
        failing=weakest if conditions[weakest].truth < 0.5 and not is_blank else None,
        norm=norm.title,
        working=_working(norm, operator, list(map(truth, joined))) if len(joined) > 1 else "",
        truth=truth(),
        refined=float(ranking.scores[row]) if ranking.has_learned else None,
        is_blank=is_blank,
    )


def _surface(live: LiveProject, definition: Definition, inputs: list[Array], selection: protocol.Selection) -> str:
    _, joined = joined_parts(definition)
    place = min(selection.axis, len(joined) - 1)
    others = [in_short(part) for part in joined[:place] + joined[place + 1 :]]
    axes = (in_short(joined[place]), others[0] if len(others) == 1 else f"the other {len(others)}")
    documents = live.corpus.documents
    standings = live.screening(definition.index).standings
    groups = {standing: np.flatnonzero((standings == standing) & ~documents.is_blank) for standing in Standing}
    groups[Standing.UNREAD] = np.random.default_rng(0).permutation(groups[Standing.UNREAD])[:_MOST_UNREAD_DOTS]
    placing = Placing.of(definition, inputs, place)
    return str(documents_on_surface(placing, axes, groups, documents.titles, selection.in_3d).to_json(validate=False))


def _norms(live: LiveProject, definition: Definition, inputs: list[Array]) -> list[protocol.NormEffect]:
    """The norm in use, and then the others."""
    documents = live.corpus.documents
    has_text = ~documents.is_blank
    before = places_by(definition.truth(inputs))

    def effect(name: str) -> protocol.NormEffect:
        other = definition.under(name)
        truth = other.truth(inputs)
        after = places_by(truth)
        rising, falling = movers(before, after, has_text, _MOVERS)

        def mover(row: int) -> protocol.Mover:
            return protocol.Mover(documents.ids[row], documents.titles[row], int(before[row]), int(after[row]))

        return protocol.NormEffect(
            name,
            other.rule.options.make_norm().title,
            largest_tie(truth[has_text]),
            [mover(row) for row in rising],
            [mover(row) for row in falling],
        )

    return list(map(effect, dict.fromkeys([definition.rule.options.norm, *_FIRST_NORMS, *NORMS])))


def _untaught(live: LiveProject, definition: Definition) -> list[str]:
    """The criteria that no document is in."""
    sizes = (live.predicted | live.visible.members).sum(axis=0)
    return [live.corpus.taxonomy.paths[index] for index in definition.criteria if not sizes[index]]


def definition_panel(live: LiveProject, selection: protocol.Selection) -> protocol.DefinitionPanel | None:
    paths = live.corpus.taxonomy.paths
    if selection.listing is not protocol.Listing.DEFINITION or selection.sought not in paths:
        return None
    index = paths.index(selection.sought)
    panel = protocol.DefinitionPanel(paths[index], {})
    if definition := live.definitions.get(index):
        criteria = Criteria.of(definition)
        panel.demands = {paths[at]: demand for at, demand in criteria.demands.items()} if criteria else None
        panel.rule = live.rule_of(definition)
        panel.untaught = _untaught(live, definition)
        _, joined = joined_parts(definition)
        panel.axes = list(map(in_short, joined))
        if len(joined) > 1 and (ranking := live.ranking(index)):
            panel.figure = _surface(live, definition, list(ranking.inputs), selection)
            panel.ids = live.corpus.documents.ids
            panel.norms = _norms(live, definition, list(ranking.inputs))
    return panel
