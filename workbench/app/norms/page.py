"""The norm explorer. The whole view is in the address."""

from typing import Any

import pandas as pd
import streamlit as st

from workbench.analysis.explanation import rule_points
from workbench.app import session
from workbench.app.norms.quantifier_lab import quantifier_lab
from workbench.app.plot import SHARE, plot
from workbench.app.text import heading, literal
from workbench.app.widgets.fields import IN_ADDRESS
from workbench.app.widgets.tables import show_table
from workbench.charts import norms as charts
from workbench.errors import SettingError
from workbench.logic.landscape import MAX_TABLE_ATOMS, Landscape, Section
from workbench.logic.norms import NORMS, PARAMETERS, Norm, make_norm
from workbench.logic.parser import parse_formula
from workbench.logic.printing import formula_latex
from workbench.ranges import ranges

VIEWS = ("Surface", "Contour", "Slopes", "All norms", "Difference", "After a run", "Quantifiers")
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
NOTHING = "nothing"
MAX_SLIDERS = 12
snapshot = session.snapshot()


def ask_formula() -> str:
    own = {
        f"rule: {r.grounded.name}": text
        for r in snapshot.reviews[:60]
        if r.grounded.penalty and (text := r.grounded.penalty.first_formula(MAX_SLIDERS))
    }

    def pick() -> None:
        st.session_state.update(formula=own.get(st.session_state.example, st.session_state.example), example=None)

    text = st.text_input(
        "Formula", "a -> b", key="formula", help="Join atoms with not, and, or, xor, -> and <->.", **IN_ADDRESS
    )
    st.selectbox(
        "Examples",
        [*EXAMPLES, *own],
        None,
        key="example",
        placeholder="Examples and your rules",
        on_change=pick,
        help="A rule shows as its norm sees it: with given facts, such as words and citations, already filled in.",
    )
    return str(text)


def ask_norms(names: list[str]) -> list[Norm]:
    """With a control for each parameter that any of them has."""
    parameters: dict[str, Any] = {}
    for name, default in {key: getattr(NORMS[norm](), key) for norm in names for key in ranges(NORMS[norm])}.items():
        legal = PARAMETERS[name]
        if legal.choices:
            parameters[name] = st.selectbox(
                "Implication", list(legal.choices), key=name, help=legal.about, **IN_ADDRESS
            )
        else:
            parameters[name] = st.slider(
                f"{legal.about.partition(':')[0]} of {' and '.join(NORMS[norm].title for norm in names if name in ranges(NORMS[norm]))}",
                legal.low,
                legal.high,
                default,
                0.01 if legal.high <= 1 else 0.1,
                key=name,
                help=legal.about,
                **IN_ADDRESS,
            )
    return [make_norm(name, **parameters) for name in names]


def ask_axis(label: str, atoms: list[str], key: str) -> str:
    """The address leaves out a choice that is the first on offer, and which that is changes with the other controls.

    Assigning the choice again makes Streamlit bring the address up to date.
    """
    if key in st.session_state:
        st.session_state[key] = st.session_state[key]
    return str(st.selectbox(label, atoms, key=key, **IN_ADDRESS))


def ask_section(atoms: list[str]) -> tuple[tuple[str, ...], dict[str, float]]:
    if not 0 < len(atoms) <= MAX_SLIDERS:
        raise SettingError(f"the explorer draws formulas of 1 to {MAX_SLIDERS} atoms, such as a and b")
    if len(atoms) < 3:
        return tuple(atoms), {}
    with st.container(horizontal=True, wrap=False):
        x = ask_axis("Across", atoms, "across")
        y = ask_axis("Up", [atom for atom in atoms if atom != x], "up")
    return (x, y), {
        atom: st.slider(literal(atom), 0.0, 1.0, 0.5, 0.05, key=f"at{at}", **IN_ADDRESS)
        for at, atom in enumerate(atoms)
        if atom not in (x, y)
    }


def move_probe(point: dict[str, Any]) -> None:
    st.session_state.update(
        {f"probe{at}": min(max(round(float(point[name]), 2), 0.0), 1.0) for at, name in enumerate("xy")}
    )


def describe(section: Section, probe: list[float] | None) -> None:
    norm = section.landscape.norm
    st.latex(norm.latex)
    if probe:
        truth, slopes = section.at(*probe)
        st.markdown(
            f"At the probe: truth **{truth:z.3f}**, slope **({', '.join(f'{slope:+z.2f}' for slope in slopes)})**."
        )
    st.caption(norm.about)
    for trap in section.landscape.traps():
        st.warning(trap, icon=":material/warning:")


def truth_table(landscapes: list[Landscape]) -> None:
    if len(landscapes[0].atoms) <= MAX_TABLE_ATOMS:
        rows, true, _ = landscapes[0].corners()
        table = pd.DataFrame(rows.astype(int), columns=landscapes[0].atoms)
        table["the formula is"] = ["true" if value else "false" for value in true]
        st.markdown("**Truth table**, and what each norm gives at its corners")
        show_table(table.assign(**{f"under {landscape.norm.name}": landscape.corners()[2] for landscape in landscapes}))


def after_a_run() -> None:
    _, run = snapshot.latest_run() or ("", None)
    found = {
        p.name: p
        for p in (run.penalties if run else ())
        if run and run.weights[p.name] and p.first_formula(MAX_SLIDERS)
    }
    if not (run and found):
        st.page_link(
            "train/page.py",
            label="Train with some rules first. Their groundings then appear here, on their own surfaces",
            icon=":material/model_training:",
        )
        return
    controls, picture = st.columns([1, 3], gap="large")
    with controls:
        penalty = found[st.selectbox("Rule", found)]
        text, before, after = rule_points(run, penalty)
        landscape = Landscape(parse_formula(text), penalty.rule.options.make_norm())
        st.latex(formula_latex(landscape.formula))
        section = Section(landscape, *ask_section(landscape.atoms))
        st.caption(
            f"Each dot is one real grounding, under {landscape.norm.name}. Training pushes them towards the bright ground. A template’s classes are pooled, and up to 400 groundings drawn."
        )
    with picture:
        plot(charts.contour(section, 500, groundings=(before, after)), "groundings", SHARE[:2])


def explore(view: str) -> None:
    controls, pictures = st.columns([1, 3], gap="large")
    with controls.container(gap="xsmall"):
        formula, names = parse_formula(ask_formula()), list(NORMS)
        if view != "All norms":
            first = st.selectbox("Norm", NORMS, names.index("pgauss"), key="norm", **IN_ADDRESS)
            second = st.selectbox(
                "Beside it",
                [*NORMS] if view == "Difference" else [*NORMS, NOTHING],
                names.index("ngauss"),
                key="beside",
                **IN_ADDRESS,
            )
            names = [first] if second == NOTHING else [first, second]
        landscapes = [Landscape(formula, norm) for norm in ask_norms(names)]
        axes, rest = ask_section(landscapes[0].atoms)
        sections, probe = [Section(landscape, axes, rest) for landscape in landscapes], None
        if view == "Slopes":
            probe = [
                st.slider(f"Probe: {literal(axis)}", 0.0, 1.0, start, 0.01, key=f"probe{at}", **IN_ADDRESS)
                for at, (axis, start) in enumerate(zip(axes, (0.8, 0.3), strict=False))
            ]
    with pictures:
        if view == "All norms":
            plot(
                charts.side_by_side({section.landscape.norm.title: section for section in sections}), "all-norms", SHARE
            )
        elif view == "Difference":
            st.markdown(
                f"**{landscapes[0].norm.title} minus {landscapes[-1].norm.title}**: blue where the first finds the formula truer."
            )
            plot(charts.difference(sections[0], sections[-1]), "difference", SHARE)
        else:
            for at, (column, section) in enumerate(zip(st.columns(len(sections)), sections, strict=True)):
                with column.container(gap="xsmall"):
                    st.markdown(f"**{section.landscape.norm.title}**")
                    figure = (
                        charts.surface(section, 370)
                        if view == "Surface"
                        else charts.contour(section, 370, probe, view == "Slopes")
                    )
                    plot(figure, f"{view.lower()}-{at + 1}", SHARE, move_probe if probe else None)
                    describe(section, probe)
            if probe:
                st.caption(
                    "Arrows show where training would push. Click the map to move the probe: its path is the way downhill for the violation, 1 − truth."
                )
        truth_table(landscapes)


heading(
    "Norms",
    "A norm extends a formula’s truth table to the values between false (0) and true (1), so that training has a slope to follow.",
)
match st.segmented_control(
    "View", VIEWS, default=VIEWS[0], required=True, key="view", label_visibility="collapsed", **IN_ADDRESS
):
    case "Quantifiers":
        quantifier_lab()
    case "After a run":
        after_a_run()
    case chosen:
        explore(chosen)
