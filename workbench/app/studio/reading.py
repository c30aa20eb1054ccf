"""Reading likeliest first: the queue, what has been decided, and whether to stop."""

import numpy as np

from workbench.analysis.recall_statement import PREMISE, advice, claim
from workbench.analysis.screening import Screening, Standing
from workbench.app.studio import protocol
from workbench.app.studio.live_project import LiveProject
from workbench.arrays import Array
from workbench.jobs.live.questions import RankClass

_IN_TURN = 30  # documents on offer. The stopping test would not hold if the user could pick from them all


def _scores(live: LiveProject, index: int) -> Array | None:
    """None while they are on their way. With no model, all documents tie."""
    if ranking := live.ranking(index):
        return ranking.scores
    has_no_model = not live.watch.is_waiting and (live.report.get("predictions") is None or live.report.get("error"))
    return np.zeros(len(live.corpus)) if has_no_model else None


def to_read(live: LiveProject, selection: protocol.Selection) -> Array:
    index = live.sought(selection)
    scores = None if index is None else _scores(live, index)
    if index is None or scores is None:
        return np.zeros(0, int)
    queue = live.screening(index).queue(scores, live.state.settings.seed)
    return queue if selection.query.strip() else queue[:_IN_TURN]


def decided(live: LiveProject, selection: protocol.Selection) -> Array:
    """Those of one standing, the last read first."""
    index = live.sought(selection)
    if index is None:
        return np.zeros(0, int)
    screening = live.screening(index)
    rows = np.flatnonzero(screening.standings == selection.standing)
    return rows[np.argsort(-np.nan_to_num(screening.turns[rows]), kind="stable")]


def shown_decision(screening: Screening, row: int) -> protocol.ShownDecision | None:
    standing = Standing(screening.standings[row])
    is_own = screening.corpus.documents.ids[row] in screening.decisions
    return None if standing is Standing.UNREAD else protocol.ShownDecision(standing, screening.reasons[row], is_own)


def reading_panel(live: LiveProject, index: int, ahead: list[protocol.OpenDocument]) -> protocol.ReadingPanel:
    screening = live.screening(index)
    reading = screening.reading
    path = live.corpus.taxonomy.paths[index]
    ranking = live.ranking(index)
    ranked = live.ask(RankClass(path)) if ranking else None
    return protocol.ReadingPanel(
        path=path,
        counts={standing.value: screening.count(standing) for standing in Standing},
        exclusions=screening.exclusions,
        found_at=reading.found_at,
        read=reading.read,
        target=screening.target,
        claim=claim(screening),
        advice=advice(screening),
        premise=PREMISE,
        may_stop=screening.may_stop,
        is_random=ranking is None and _scores(live, index) is not None,
        is_fresh=ranked is not None and ranked.key == live.watch.wanted,
        ahead=ahead,
    )
