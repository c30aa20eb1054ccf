"""A small corpus as a table of its titles."""

from dataclasses import dataclass
from itertools import cycle

from markupsafe import Markup

from workbench.arrays import Array
from workbench.charts.theme import GREY, SHAPES, class_captions, class_colours
from workbench.corpus.model import Corpus
from workbench.teaching.templates import from_template


@dataclass(frozen=True)
class _Topic:
    name: str
    colour: str
    sign: str


@dataclass(frozen=True)
class _Title:
    text: str
    said: _Topic
    has_a_vote: bool
    is_labelled: bool
    is_wrong: bool


_NO_TOPIC = _Topic("no topic", GREY, "○")


def title_table(corpus: Corpus, true: Array, predicted: Array, matched: Array, labelled: Array) -> Markup:
    """Each title under its `true` class, with the sign of the `predicted` one, or -1. The others are masks."""
    taxonomy = corpus.taxonomy
    topics = dict(enumerate(map(_Topic, class_captions(taxonomy), class_colours(taxonomy), cycle(SHAPES.values()))))
    topics[-1] = _NO_TOPIC
    columns: dict[str, list[_Title]] = {topics[index].name: [] for index in sorted(set(true))}
    for row, text in enumerate(corpus.documents.titles):
        is_wrong = predicted[row] not in (true[row], -1)
        title = _Title(text, topics[predicted[row]], matched[row], labelled[row], is_wrong)
        columns[topics[true[row]].name].append(title)
    return from_template("titles.html", columns=columns, said=[topics[index] for index in sorted(set(predicted))])
