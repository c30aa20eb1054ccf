"""The norm explorer: one page, and a script of figures for each view of each formula, which is read when it is chosen.

Every choice is computed ahead, so the formulas are the examples, and a view has one kind of slider.
"""

import json
from dataclasses import asdict, dataclass
from itertools import product
from typing import Any
from urllib.parse import urlencode

from workbench.charts.frames import Frames, deflated
from workbench.charts.norm_picture import (
    ABOUT_NORMS,
    EXAMPLES,
    FIRST_NORMS,
    FIRST_PROBE,
    MORPH,
    MORPH_LABEL,
    PROBES,
    NormView,
    Picture,
    parameter_label,
    stops,
)
from workbench.logic.landscape import Landscape
from workbench.logic.norms import NORMS, PARAMETERS
from workbench.logic.own_norms import norm_named
from workbench.logic.parser import parse_formula
from workbench.logic.syntax import leaves
from workbench.publishing.markdown import mathematics
from workbench.ranges import ranges
from workbench.teaching.illustration import Illustration
from workbench.teaching.templates import from_template

EXPLORER = "norms.html"
FORMULAS = tuple(text for text in EXAMPLES if len(leaves(parse_formula(text))) <= 2)
_NUMERIC = tuple(name for name, legal in PARAMETERS.items() if not legal.choices)
SLIDERS = {
    NormView.SURFACE: _NUMERIC,
    NormView.CONTOUR: _NUMERIC,
    NormView.SLOPES: PROBES,
    NormView.MORPH: (MORPH,),
    NormView.ALL_NORMS: (),
    NormView.DIFFERENCE: (),
}


@dataclass(frozen=True)
class _Slider:
    key: str
    label: str
    start: float
    stops: list[float]


def _parameter_slider(name: str) -> _Slider:
    norms = [norm for norm in map(norm_named, NORMS) if name in ranges(norm)]
    return _Slider(name, parameter_label(name, norms), getattr(norms[0], name), stops(name).tolist())


def _sliders() -> list[_Slider]:
    probes = zip(PROBES, "ab", FIRST_PROBE, strict=True)
    return [
        _Slider(MORPH, MORPH_LABEL, 0.0, stops(MORPH).tolist()),
        *map(_parameter_slider, _NUMERIC),
        *(_Slider(key, f"Probe: {atom}", start, stops(key).tolist()) for key, atom, start in probes),
    ]


def explorer_link(shown: Illustration) -> str:
    """To the same view, if the explorer has it."""
    address = shown.address
    if shown.page != "norms" or address["formula"] not in FORMULAS or address["norm"] not in NORMS:
        return ""
    if address["view"] not in (NormView.SURFACE, NormView.CONTOUR, NormView.SLOPES):
        return ""
    settings = address.keys() - {"formula", "norm", "beside", "view"}
    has_them_all = all(key in SLIDERS[address["view"]] and address[key] in stops(key) for key in settings)
    return f"{EXPLORER}?{urlencode(address)}" if has_them_all else ""


def _pictures(view: NormView, text: str) -> list[Picture]:
    """One for each choice of norms."""
    formula = parse_formula(text)
    axes = tuple(Landscape(formula, norm_named(FIRST_NORMS[0])).atoms)
    unused = PROBES[len(axes) :]
    settings = tuple((own.key, own.start) for own in _sliders() if own.key in SLIDERS[view] and own.key not in unused)
    if view is NormView.ALL_NORMS:
        return [Picture(view, formula, tuple(NORMS), axes, settings)]
    if view.compares_two:
        return [Picture(view, formula, pair, axes, settings) for pair in product(NORMS, NORMS)]
    return [Picture(view, formula, (name,), axes, settings).of_one(name) for name in NORMS]


def _traps(picture: Picture) -> list[str]:
    """At each stop of its norm's parameter, or once if that has no slider."""
    if len(picture.names) > 1:
        return [""]
    sliders = [key for key, _ in picture.settings if key in _NUMERIC]
    moved = [picture.moved(**{key: stop}) for key in sliders for stop in stops(key).tolist()] or [picture]
    return [" ".join(own.sections[0].landscape.traps()) for own in moved]


def _choice(picture: Picture) -> dict[str, Any]:
    return {
        "names": picture.names,
        "title": picture.title,
        "description": picture.description,
        "traps": _traps(picture),
        "frames": [asdict(frames) for frames in picture.frames()],
    }


def sheet_file(view: NormView, formula: str) -> str:
    return f"workbench/norms-{view.name.lower()}-{FORMULAS.index(formula)}.js"


def sheet(view: NormView, formula: str) -> str:
    """The figure of the first choice of norms, and `differences`: a frame for each choice, with what it changes."""
    pictures = _pictures(view, formula)
    content = {
        "figure": deflated(pictures[0].figure().to_json(validate=False).encode()),
        "differences": asdict(Frames.of("choice", [picture.traces() for picture in pictures])),
        "choices": list(map(_choice, pictures)),
    }
    return f"document.currentScript.sheet = {json.dumps(content)};"


def explorer_page() -> str:
    norms = [norm_named(name) for name in NORMS]
    data = {
        "sheets": {view: {formula: sheet_file(view, formula) for formula in FORMULAS} for view in SLIDERS},
        "pairs": [view for view in SLIDERS if view.compares_two],
    }
    return from_template(
        "explorer.html",
        about=ABOUT_NORMS,
        views=list(SLIDERS),
        formulas=FORMULAS,
        norms=[(norm, mathematics(norm.latex)) for norm in norms],
        first_norms=FIRST_NORMS,
        sliders=_sliders(),
        data=data,
    )
