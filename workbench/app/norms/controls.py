"""The explorer's controls: a formula, its norms, and the section to draw. Their values are in the address."""

from typing import Any

import numpy as np
import streamlit as st

from workbench.app.plot import Stroke
from workbench.app.text import literal
from workbench.app.widgets.fields import IN_ADDRESS
from workbench.charts.norm_picture import (
    EXAMPLES,
    FIRST_NORMS,
    FIRST_PROBE,
    MORPH,
    MORPH_LABEL,
    MOST_EFFORT,
    PROBES,
    NormView,
    Picture,
    held_key,
    parameter_label,
    stops,
)
from workbench.errors import LimitError, SettingError
from workbench.logic.arithmetic import MAX_LENGTH
from workbench.logic.norms import NORMS, PARAMETERS, Norm
from workbench.logic.own_norms import norm_named, typed_name
from workbench.logic.parser import parse_formula
from workbench.logic.printing import formula_text
from workbench.logic.syntax import Formula, Quantified, leaves
from workbench.ranges import ranges

MAX_ATOMS = 12
YOUR_OWN = "your own"
FIRST_EXPRESSION = "a * b^2"
_NOTHING = "nothing"
_ARITHMETIC = (
    "The truth of “a and b”, in `+ - * / ^`, `min`, `max`, `abs`, `sqrt`, `exp`, `log` and `if(a + b > 1, …, …)`."
)
_KEPT: dict[str, Any] = {"persist_state": "session", **IN_ADDRESS}  # through views that do not show the control


def ask_examples(key: str, examples: tuple[str, ...]) -> None:
    """A list that writes into the text box with this key."""

    def pick() -> None:
        st.session_state.update({key: st.session_state.example, "example": None})

    st.selectbox(
        "Examples", examples, None, key="example", placeholder="Examples", on_change=pick, label_visibility="collapsed"
    )


def ask_formula() -> Formula:
    about = "Join atoms with not, and, or, xor, -> and <->."
    text = st.text_input("Formula", EXAMPLES[0], key="formula", help=about, **_KEPT)
    ask_examples("formula", EXAMPLES)
    return parse_formula(text)


def ask_typed_norm() -> str:
    """The norm's name. Raises a RuleError that points at a mistake."""
    about = f"{_ARITHMETIC} Up to {MAX_LENGTH} characters."
    return typed_name(st.text_input("Your T(a, b)", FIRST_EXPRESSION, key="tnorm", help=about, **_KEPT))


def _ask_norm_names(needs_two: bool) -> tuple[str, ...]:
    """One norm, and usually a second beside it."""
    names = [*NORMS, YOUR_OWN]
    first = st.selectbox("Norm", names, names.index(FIRST_NORMS[0]), key="norm", **_KEPT)
    options = names if needs_two else [*names, _NOTHING]
    second = st.selectbox("Beside it", options, names.index(FIRST_NORMS[1]), key="beside", **_KEPT)
    chosen = [first] if second == _NOTHING else [first, second]
    typed = ask_typed_norm() if YOUR_OWN in chosen else ""
    return tuple(typed if name == YOUR_OWN else name for name in chosen)


def _slider(label: str, key: str, default: float, about: str | None = None) -> float:
    """It stands only at `stops`, for each of which the figures have a frame."""
    low, second, *_, high = stops(key).tolist()
    return st.slider(label, low, high, default, round(second - low, 3), "%g", key=key, help=about, **_KEPT)


def _ask_parameter(name: str, norms: list[Norm]) -> Any:
    """One control for a parameter that all of `norms` have."""
    legal = PARAMETERS[name]
    if legal.choices:
        return st.selectbox("Implication", list(legal.choices), key=name, help=legal.about, **_KEPT)
    return _slider(parameter_label(name, norms), name, getattr(norms[-1], name), legal.about)


def _ask_parameters(names: tuple[str, ...]) -> dict[str, Any]:
    """A control for each parameter that any of these norms has."""
    norms_with: dict[str, list[Norm]] = {}
    for norm in map(norm_named, names):
        for parameter in ranges(norm):
            norms_with.setdefault(parameter, []).append(norm)
    return {parameter: _ask_parameter(parameter, norms) for parameter, norms in norms_with.items()}


def _ask_axis(label: str, atoms: list[str], key: str) -> str:
    """The address leaves out a choice that is the first on offer, and which that is changes with the other controls.

    Assigning the choice again makes Streamlit bring the address up to date.
    """
    if key in st.session_state:
        st.session_state[key] = st.session_state[key]
    return str(st.selectbox(label, atoms, key=key, **IN_ADDRESS))


def _ask_section(atoms: list[str]) -> tuple[tuple[str, ...], dict[str, float]]:
    """The atoms to draw along, and the sliders that hold the others."""
    if not 0 < len(atoms) <= MAX_ATOMS:
        raise SettingError(f"the explorer draws formulas of 1 to {MAX_ATOMS} atoms, such as a and b")
    if len(atoms) < 3:
        return tuple(atoms), {}
    with st.container(horizontal=True, wrap=False):
        x = _ask_axis("Across", atoms, "across")
        y = _ask_axis("Up", [atom for atom in atoms if atom != x], "up")
    held = {held_key(position): atom for position, atom in enumerate(atoms) if atom not in (x, y)}
    return (x, y), {key: _slider(literal(atom), key, 0.5) for key, atom in held.items()}


def ask_picture(view: NormView, formula: Formula) -> Picture:
    """Of what stands inside the formula's outer quantifiers, since that is what a norm acts on."""
    while isinstance(formula, Quantified):
        formula = formula.body
    names = tuple(NORMS) if view is NormView.ALL_NORMS else _ask_norm_names(view.compares_two)
    settings = {}
    if view is NormView.MORPH:
        settings[MORPH] = _slider(MORPH_LABEL, MORPH, 0.0)
    settings |= _ask_parameters(names)
    axes, held = _ask_section([formula_text(leaf) for leaf in leaves(formula)])
    settings |= held
    if view is NormView.SLOPES:
        for key, atom, default in zip(PROBES, axes, FIRST_PROBE, strict=False):
            settings[key] = _slider(f"Probe: {literal(atom)}", key, default)
    picture = Picture(view, formula, names, axes, tuple(settings.items()))
    if picture.effort > MOST_EFFORT:
        raise LimitError("this would take too long to draw: shorten the formula, or your norm if you typed one")
    return picture


def move_probe(picture: Picture, stroke: Stroke) -> None:
    """Sets the probe's sliders to the stops nearest to where a drag has ended."""
    for key, value in zip(picture.probe, stroke[-1], strict=False):
        st.session_state[key] = float(stops(key)[np.abs(stops(key) - value).argmin()])
