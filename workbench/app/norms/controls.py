"""The explorer's controls: a formula, its norms, and the section to draw. Their values are in the address."""

from typing import Any

import streamlit as st

from workbench.app.session import Snapshot
from workbench.app.text import literal
from workbench.app.widgets.fields import IN_ADDRESS
from workbench.errors import SettingError
from workbench.logic.norms import NORMS, PARAMETERS, Norm, make_norm
from workbench.ranges import ranges

MAX_ATOMS = 12
_MOST_OWN_RULES = 60
_EXAMPLES = (
    "a -> b",
    "a and b",
    "a or b",
    "a <-> b",
    "a xor b",
    "a or not a",
    "(a and b) or (not a and not b)",
    "a -> b and c",
)
_NOTHING = "nothing"
_FIRST_PROBE = (0.8, 0.3)


def ask_formula(snapshot: Snapshot) -> str:
    """A text box, and a list of examples and of the project's rules that writes into it."""
    examples = {example: example for example in _EXAMPLES}
    for penalty in snapshot.penalties[:_MOST_OWN_RULES]:
        if formula := penalty.first_formula(MAX_ATOMS):
            examples[f"rule: {penalty.name}"] = formula

    def pick() -> None:
        picked = st.session_state.example
        st.session_state.update(formula=examples.get(picked, picked), example=None)

    text = st.text_input(
        "Formula", "a -> b", key="formula", help="Join atoms with not, and, or, xor, -> and <->.", **IN_ADDRESS
    )
    st.selectbox(
        "Examples",
        list(examples),
        None,
        key="example",
        placeholder="Examples and your rules",
        on_change=pick,
        help="A rule shows as its norm sees it: with given facts, such as words and citations, already filled in.",
    )
    return str(text)


def ask_norm_names(needs_two: bool) -> list[str]:
    """One norm, and usually a second beside it."""
    names = list(NORMS)
    first = st.selectbox("Norm", names, names.index("pgauss"), key="norm", **IN_ADDRESS)
    options = names if needs_two else [*names, _NOTHING]
    second = st.selectbox("Beside it", options, names.index("ngauss"), key="beside", **IN_ADDRESS)
    return [first] if second == _NOTHING else [first, second]


def _ask_parameter(name: str, norms: list[str]) -> Any:
    """One control for a parameter that all of `norms` have."""
    legal = PARAMETERS[name]
    if legal.choices:
        return st.selectbox("Implication", list(legal.choices), key=name, help=legal.about, **IN_ADDRESS)
    symbol = legal.about.partition(":")[0]
    label = f"{symbol} of {' and '.join(NORMS[norm].title for norm in norms)}"
    default = getattr(NORMS[norms[-1]](), name)
    step = 0.01 if legal.high <= 1 else 0.1
    return st.slider(label, legal.low, legal.high, default, step, key=name, help=legal.about, **IN_ADDRESS)


def ask_norms(names: list[str]) -> list[Norm]:
    """The norms of these names, with a control for each parameter that any of them has."""
    norms_with: dict[str, list[str]] = {}
    for name in names:
        for parameter in ranges(NORMS[name]):
            norms_with.setdefault(parameter, []).append(name)
    parameters = {parameter: _ask_parameter(parameter, norms) for parameter, norms in norms_with.items()}
    return [make_norm(name, **parameters) for name in names]


def _ask_axis(label: str, atoms: list[str], key: str) -> str:
    """The address leaves out a choice that is the first on offer, and which that is changes with the other controls.

    Assigning the choice again makes Streamlit bring the address up to date.
    """
    if key in st.session_state:
        st.session_state[key] = st.session_state[key]
    return str(st.selectbox(label, atoms, key=key, **IN_ADDRESS))


def ask_section(atoms: list[str]) -> tuple[tuple[str, ...], dict[str, float]]:
    """The atoms to draw along, and the value at which to hold each of the others."""
    if not 0 < len(atoms) <= MAX_ATOMS:
        raise SettingError(f"the explorer draws formulas of 1 to {MAX_ATOMS} atoms, such as a and b")
    if len(atoms) < 3:
        return tuple(atoms), {}
    with st.container(horizontal=True, wrap=False):
        x = _ask_axis("Across", atoms, "across")
        y = _ask_axis("Up", [atom for atom in atoms if atom != x], "up")
    held = {}
    for position, atom in enumerate(atoms):
        if atom not in (x, y):
            held[atom] = st.slider(literal(atom), 0.0, 1.0, 0.5, 0.05, key=f"at{position}", **IN_ADDRESS)
    return (x, y), held


def ask_probe(axes: tuple[str, ...]) -> list[float]:
    """A point of the section."""
    return [
        st.slider(f"Probe: {literal(atom)}", 0.0, 1.0, _FIRST_PROBE[axis], 0.01, key=f"probe{axis}", **IN_ADDRESS)
        for axis, atom in enumerate(axes)
    ]


def move_probe(point: dict[str, Any]) -> None:
    """Sets the probe's sliders to a point that was clicked."""
    for axis, name in enumerate("xy"):
        value = round(float(point[name]), 2)
        st.session_state[f"probe{axis}"] = min(max(value, 0.0), 1.0)
