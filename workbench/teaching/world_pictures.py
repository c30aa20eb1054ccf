"""Pictures for translations: a truth table, and one small world."""

import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.charts.theme import BLUE, GREY, figure, plain
from workbench.teaching.illustration import Illustration
from workbench.teaching.templates import from_template
from workbench.teaching.worlds import NAMES, Fact, World, Worlds

_HEIGHT = 470
_PLACES = {
    1: [(0, 0.4)],
    2: [(-0.9, 0.4), (0.9, 0.4)],
    3: [(-1.2, -0.15), (1.2, -0.15), (0, 0.85)],
    4: [(-0.6, 0.85), (-1.3, -0.35), (0.6, 0.85), (1.3, -0.35)],
}
_RADIUS = 0.33
_TITLE_WIDTH = 30  # characters
_PHRASE_WIDTH = 14


def _label(text: str, x: float, y: float, **style: Any) -> dict[str, Any]:
    return {"text": text, "x": x, "y": y, "showarrow": False, "font": {"size": 19}, **style}


def _wrapped(text: str, width: int) -> str:
    return "<br>".join(map(plain, textwrap.wrap(text, width)))


def truth_table(worlds: Worlds, verdicts: Mapping[str, Array], marked: Array) -> Illustration:
    """A row a world, with a column for each proposition and each of `verdicts`, which differ in the mask `marked`."""
    propositions = [word.affirmed for word in worlds.vocabulary.words.values()]
    cells = np.vstack([worlds.table, *verdicts.values()]).T.tolist()
    rows = zip(cells, marked, strict=True)
    table = from_template("truth_table.html", propositions=propositions, verdicts=list(verdicts), rows=rows)
    description = f"A truth table, with a row for each of the {len(cells)} ways that things can be."
    if marked.any():
        description += " The sign ≠ marks where your formula differs from the sentence."
    return Illustration(table, description)


def _arrow(tail: Array, head: Array) -> dict[str, Any]:
    """From the edge of one disc to the edge of another."""
    step = 1.1 * _RADIUS * (head - tail) / np.linalg.norm(head - tail)
    x, y = head - step
    ax, ay = tail + step
    look = {"arrowhead": 2, "arrowwidth": 3, "arrowcolor": GREY, "text": ""}
    return {"x": x, "y": y, "ax": ax, "ay": ay, "axref": "x", "ayref": "y", **look}


def _joins_two(fact: Fact) -> bool:
    return len(set(fact.things)) == len(fact.things) == 2


def world_picture(world: World, title: str) -> Illustration:
    """A disc for each thing, over what is true of it, and an arrow for each true relation between two."""
    places = np.array(_PLACES[world.size], float)
    notes = [_label(f"<b>{_wrapped(title, _TITLE_WIDTH)}</b>", 0, 1.25, yanchor="bottom")]
    relations = [word for word in world.vocabulary.words.values() if word.arity == 2]
    arrows_say_it_all = len(relations) == 1 and world.size > 1
    written = [fact for fact in world.worth_saying if not (arrows_say_it_all and _joins_two(fact))]
    if arrows_say_it_all:
        key = _wrapped(f"An arrow from x to y: {relations[0].phrase('xy')}", 2 * _TITLE_WIDTH)
        notes.append(_label(key, 0, -1.6, yanchor="bottom", font={"size": 14}))
    discs = []
    for thing, (x, y) in enumerate(places):
        own = [fact for fact in written if fact.things[:1] == (thing,)]
        phrases = "<br>".join(_wrapped(world.phrase(fact), _PHRASE_WIDTH) for fact in own)
        notes.append(_label(phrases, x, y - 1.2 * _RADIUS, yanchor="top"))
        box = {"x0": x - _RADIUS, "x1": x + _RADIUS, "y0": y - _RADIUS, "y1": y + _RADIUS}
        discs.append({"type": "circle", **box, "fillcolor": BLUE, "line": {"width": 0}, "layer": "below"})
    for fact, true in world.facts.items():
        if true and _joins_two(fact):
            notes.append(_arrow(*places[list(fact.things)]))
    names = {"text": NAMES[: world.size], "textfont": {"color": "white", "size": 28}, "hoverinfo": "skip"}
    picture = figure(
        [{"type": "scatter", "mode": "text", "x": places[:, 0], "y": places[:, 1], **names}],
        _HEIGHT,
        annotations=notes,
        shapes=discs,
        xaxis={"visible": False, "range": [-1.8, 1.8]},
        yaxis={"visible": False, "range": [-1.6, 1.8], "scaleanchor": "x"},
    )
    return Illustration(picture, f"{title}. Suppose that {world.described()}.")
