"""What the pages of steps and of challenges share: fields with a few options, and what each setting of them shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any
from urllib.parse import quote

from markupsafe import Markup

from workbench.charts.frames import deflated
from workbench.publishing.markdown import phrase
from workbench.teaching.illustration import Rendering
from workbench.teaching.lessons import Control

CONTENTS = "index.html"


class FieldKind(StrEnum):
    CHOICE = auto()
    SLIDER = auto()
    PLAYER = auto()


@dataclass(frozen=True)
class PageField:
    """It stands at the place of one of its options, each of which has a caption."""

    kind: FieldKind
    label: Markup
    captions: Sequence[str]
    start: int

    @staticmethod
    def of(control: Control, figure: dict[str, Any]) -> "PageField":
        start = control.options.index(control.start(figure))
        if control.is_slider:
            return PageField(FieldKind.SLIDER, phrase(control.label), [f"{own:g}" for own in control.options], start)
        captions = [phrase(control.caption(option)) for option in control.options]
        return PageField(FieldKind.CHOICE, phrase(control.label), captions, start)


@dataclass(frozen=True)
class PageState:
    """The `words` that change with a page's fields, and the figure then. `link` opens that in the norm explorer."""

    words: Markup
    view: Rendering
    link: str = ""


@dataclass(frozen=True)
class Neighbours:
    """Where a page stands among its like, and the files before and after it, if any."""

    place: str
    back: str
    onward: str

    @staticmethod
    def among(files: Sequence[str], at: int, kind: str) -> "Neighbours":
        back = files[at - 1] if at > 0 else ""
        onward = files[at + 1] if at + 1 < len(files) else ""
        return Neighbours(f"{kind} {at + 1} of {len(files)}", quote(back), quote(onward))


def script_data(states: Sequence[PageState], by_places: Mapping[tuple[int, ...], int], first: int) -> dict[str, Any]:
    """For `assets/site/states.js`. `by_places` gives the number of the state for each setting of the fields."""
    return {
        "charts": [deflated(state.view.chart.encode()) if state.view.chart else None for state in states],
        "states": {",".join(map(str, places)): number for places, number in by_places.items()},
        "first": first,
    }
