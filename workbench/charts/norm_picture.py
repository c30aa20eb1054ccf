"""One figure of the norm explorer, as a function of its sliders."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.charts import norm_panels
from workbench.charts import norms as charts
from workbench.charts.frames import Frames
from workbench.charts.norm_words import difference_in_words, section_in_words, slopes_in_words
from workbench.charts.theme import Figure, Trace
from workbench.logic.landscape import Blend, Landscape, Section
from workbench.logic.norms import PARAMETERS, Norm
from workbench.logic.own_norms import is_typed, norm_named
from workbench.logic.syntax import Formula, walk
from workbench.ranges import ranges

ABOUT_NORMS = "A norm extends a formula’s truth table to the values between false (0) and true (1), so that training has a slope to follow."
HEIGHT = 430
EXAMPLES = (
    "a -> b",
    "a and b",
    "a or b",
    "a <-> b",
    "a xor b",
    "a or not a",
    "(a and b) or (not a and not b)",
    "a -> b and c",
)
FIRST_NORMS = ("pgauss", "ngauss")
FIRST_PROBE = (0.8, 0.3)
MORPH = "morph"
MORPH_LABEL = "From the first to the second"
PROBES = ("probe0", "probe1")
_PROBE_STEP = 0.025
_SHARE_STEP = 0.05  # of the morph, and of a held atom

# Figures are made in the server, so their `effort` is bounded. One that gets no frames is drawn again on release.
MOST_EFFORT = 500
_MOST_EFFORT_FOR_FRAMES = 16
_MOST_HELD_ATOMS = 2


class NormView(StrEnum):
    """The values stand in the address."""

    SURFACE = "Surface"
    CONTOUR = "Contour"
    SLOPES = "Slopes"
    MORPH = "Morph"
    ALL_NORMS = "All norms"
    DIFFERENCE = "Difference"
    SCORES = "Your rules"
    OWN_NORM = "Your own norm"
    QUANTIFIERS = "Quantifiers"

    @property
    def compares_two(self) -> bool:
        """Norms, in one figure."""
        return self in (NormView.DIFFERENCE, NormView.MORPH)


def parameter_label(name: str, norms: Iterable[Norm]) -> str:
    """For the slider of a parameter that all of `norms` have."""
    symbol = PARAMETERS[name].about.partition(":")[0]
    return f"{symbol} of {' and '.join(dict.fromkeys(norm.title for norm in norms))}"


def held_key(position: int) -> str:
    """That of the slider which holds the atom at this position in its formula."""
    return f"at{position}"


def stops(key: str) -> Array:
    """The values at which the slider with this key can stand."""
    if key in PARAMETERS:
        legal = PARAMETERS[key]
        low, high = legal.low, legal.high
        step = 0.025 if high <= 1 else 0.25
    else:
        low, high = 0, 1
        step = _PROBE_STEP if key in PROBES else _SHARE_STEP
    return np.linspace(low, high, round((high - low) / step) + 1).round(3)


@dataclass(frozen=True)
class Picture:
    """A view of a formula under some norms, along `axes`. `settings` are the values of the controls, by their keys."""

    view: NormView
    formula: Formula
    names: tuple[str, ...]
    axes: tuple[str, ...]
    settings: tuple[tuple[str, Any], ...]

    def of_one(self, name: str) -> "Picture":
        """Under one of its norms, and without the parameters of the others."""
        foreign = PARAMETERS.keys() - ranges(norm_named(name)).keys()
        return replace(self, names=(name,), settings=tuple(pair for pair in self.settings if pair[0] not in foreign))

    def moved(self, **values: float) -> "Picture":
        return replace(self, settings=tuple((key, values.get(key, value)) for key, value in self.settings))

    @cached_property
    def norms(self) -> list[Norm]:
        parameters = {key: value for key, value in self.settings if key in PARAMETERS}
        return [norm_named(name, **parameters) for name in self.names]

    @cached_property
    def sections(self) -> list[Section]:
        settings = dict(self.settings)
        norms = [Blend(self.norms[0], self.norms[1], settings[MORPH])] if self.view is NormView.MORPH else self.norms
        landscapes = [Landscape(self.formula, norm) for norm in norms]
        atoms = landscapes[0].atoms
        held = {atom: settings[held_key(at)] for at, atom in enumerate(atoms) if atom not in self.axes}
        return [Section(landscape, self.axes, held) for landscape in landscapes]

    @property
    def probe(self) -> dict[str, float]:
        return {key: value for key, value in self.settings if key in PROBES}

    @property
    def title(self) -> str:
        titles = [norm.title for norm in self.norms]
        match self.view:
            case NormView.MORPH:
                return f"From {titles[0]} to {titles[1]}"
            case NormView.DIFFERENCE:
                return f"{titles[0]} minus {titles[1]}"
            case NormView.ALL_NORMS:
                return "Every norm"
        return titles[0]

    @property
    def description(self) -> str:
        first = self.sections[0]
        match self.view:
            case NormView.MORPH:
                return section_in_words(first, "a weighted mean of the two norms", is_surface=True)
            case NormView.ALL_NORMS:
                return section_in_words(first, "each norm", is_surface=False)
            case NormView.DIFFERENCE:
                return difference_in_words(first, self.sections[1])
            case NormView.SLOPES:
                return f"{section_in_words(first, self.title, is_surface=False)} {slopes_in_words(first)}"
        return section_in_words(first, self.title, is_surface=self.view is NormView.SURFACE)

    def traces(self) -> list[Trace]:
        """Those of the `figure`."""
        first = self.sections[0]
        match self.view:
            case NormView.CONTOUR:
                return charts.contour_traces(first)
            case NormView.SLOPES:
                return charts.probed_traces(first, list(self.probe.values()))
            case NormView.ALL_NORMS:
                return norm_panels.side_by_side_traces(self.sections)
            case NormView.DIFFERENCE:
                return charts.difference_traces(first, self.sections[1])
        return charts.surface_traces(first)

    def figure(self) -> Figure:
        first = self.sections[0]
        match self.view:
            case NormView.CONTOUR:
                return charts.contour(first, HEIGHT)
            case NormView.SLOPES:
                return charts.probed(first, HEIGHT, list(self.probe.values()))
            case NormView.ALL_NORMS:
                return norm_panels.side_by_side(self.sections, HEIGHT)
            case NormView.DIFFERENCE:
                return charts.difference(first, self.sections[1], HEIGHT)
        return charts.surface(first, HEIGHT)

    @property
    def effort(self) -> float:
        """The formula's parts. Each counts for more under a typed norm, whose slopes and residuum are searched for."""
        search = 10 if ("implies", "residuum") in self.settings else 1
        of_a_part = max(search * (2 + len(name) / 10) if is_typed(name) else 1 for name in self.names)
        return len(list(walk(self.formula))) * of_a_part

    @property
    def follows_the_hand(self) -> bool:
        return self.effort <= _MOST_EFFORT_FOR_FRAMES and len(self.sections[0].rest) <= _MOST_HELD_ATOMS

    def frames(self) -> list[Frames]:
        """For each of its sliders. They do not depend on where that slider stands, so it is put at rest for the cache."""
        if not self.follows_the_hand:
            return []
        sliders = [key for key, value in self.settings if not isinstance(value, str) and key not in PROBES]
        frames = [_slider_frames(self.moved(**{key: stops(key)[0]}), key) for key in sliders]
        if self.probe:
            frames.append(_probe_frames(self.moved(**dict.fromkeys(PROBES, 0))))
        return frames


@lru_cache(maxsize=64)
def _slider_frames(picture: Picture, key: str) -> Frames:
    return Frames.of(key, [picture.moved(**{key: stop}).traces() for stop in stops(key).tolist()])


@lru_cache(maxsize=32)
def _probe_frames(picture: Picture) -> Frames:
    return charts.probe_frames(picture.sections[0], list(picture.probe), stops(PROBES[0]))
