"""Pictures for translations: a truth table, and one small world."""

import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go

from workbench.arrays import Array
from workbench.charts.theme import BLUE, GREY, ORANGE, RED, Trace, figure, plain, translucent
from workbench.teaching.worlds import NAMES, World, Worlds

_HEIGHT = 470
_PLACES = {
    1: [(0, 0.4)],
    2: [(-0.9, 0.4), (0.9, 0.4)],
    3: [(-1.2, -0.15), (1.2, -0.15), (0, 0.85)],
    4: [(-0.6, 0.85), (-1.3, -0.35), (0.6, 0.85), (1.3, -0.35)],
}
_RADIUS = 0.33


def _label(text: str, x: float, y: float, **style: Any) -> dict[str, Any]:
    return {"text": text, "x": x, "y": y, "showarrow": False, "font": {"size": 19}, **style}


def _discs(x: Array, y: Array, true: Array) -> Trace:
    return {
        "type": "scatter",
        "mode": "markers+text",
        "x": x,
        "y": y,
        "text": np.where(true, "T", "F"),
        "textfont": {"color": "white", "size": 17},
        "marker": {"size": 40, "color": np.where(true, BLUE, RED)},
        "hoverinfo": "skip",
    }


def truth_table(worlds: Worlds, verdicts: Mapping[str, Array], marked: Array) -> go.Figure:
    """A row a world, with a column for each proposition and each of `verdicts`. Rows in the mask `marked` get a band."""
    words = worlds.vocabulary.words.values()
    heads = ["<br>".join(map(plain, textwrap.wrap(word.affirmed, 14))) for word in words]
    heads += [f"<b>{name}</b>" for name in verdicts]
    cells = np.vstack([worlds.table, *verdicts.values()])
    columns, rows = np.indices(cells.shape)
    last_row = cells.shape[1] - 1
    across = {"x0": -0.5, "x1": len(heads) - 0.5, "layer": "below", "line": {"width": 0}}
    bands = [
        {"type": "rect", **across, "y0": row - 0.46, "y1": row + 0.46, "fillcolor": translucent(ORANGE, 0.3)}
        for row in np.flatnonzero(marked)
    ]
    divide = len(words) - 0.5
    rule = {"type": "line", "x0": divide, "x1": divide, "y0": -0.5, "y1": last_row + 0.5, "line": {"color": GREY}}
    return figure(
        [_discs(columns.ravel(), rows.ravel(), cells.ravel())],
        _HEIGHT,
        annotations=[_label(head, column, -0.5, yanchor="bottom") for column, head in enumerate(heads)],
        shapes=[*bands, rule],
        xaxis={"visible": False, "range": [-0.5, len(heads) - 0.5]},
        yaxis={"visible": False, "range": [last_row + 0.5, -0.5 - 0.2 * cells.shape[1]]},
    )


def _arrow(tail: Array, head: Array) -> dict[str, Any]:
    """From the edge of one disc to the edge of another."""
    step = 1.1 * _RADIUS * (head - tail) / np.linalg.norm(head - tail)
    x, y = head - step
    ax, ay = tail + step
    look = {"arrowhead": 2, "arrowwidth": 3, "arrowcolor": GREY, "text": ""}
    return {"x": x, "y": y, "ax": ax, "ay": ay, "axref": "x", "ayref": "y", **look}


def world_picture(world: World, title: str) -> go.Figure:
    """A disc for each thing, over what is true of it, and an arrow for each true relation between two."""
    places = np.array(_PLACES[world.size], float)
    notes = [_label(f"<b>{title}</b>", 0, 1.35)]
    discs = []
    for thing, (x, y) in enumerate(places):
        own = [fact for fact in world.worth_saying if fact.things[:1] == (thing,)]
        notes.append(
            _label("<br>".join(plain(world.phrase(fact)) for fact in own), x, y - 1.2 * _RADIUS, yanchor="top")
        )
        box = {"x0": x - _RADIUS, "x1": x + _RADIUS, "y0": y - _RADIUS, "y1": y + _RADIUS}
        discs.append({"type": "circle", **box, "fillcolor": BLUE, "line": {"width": 0}, "layer": "below"})
    for fact, true in world.facts.items():
        if true and len(set(fact.things)) == len(fact.things) == 2:
            notes.append(_arrow(*places[list(fact.things)]))
    names = {"text": NAMES[: world.size], "textfont": {"color": "white", "size": 28}, "hoverinfo": "skip"}
    return figure(
        [{"type": "scatter", "mode": "text", "x": places[:, 0], "y": places[:, 1], **names}],
        _HEIGHT,
        annotations=notes,
        shapes=discs,
        xaxis={"visible": False, "range": [-1.8, 1.8]},
        yaxis={"visible": False, "range": [-1.1, 1.5], "scaleanchor": "x"},
    )
