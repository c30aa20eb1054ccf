"""The norm explorer. The whole view is in the address."""

from enum import StrEnum

import pandas as pd
import streamlit as st

from workbench.app import session
from workbench.app.norms import controls
from workbench.app.norms.after_a_run import after_a_run
from workbench.app.norms.quantifier_lab import quantifier_lab
from workbench.app.plot import SHARE, plot
from workbench.app.session import Snapshot
from workbench.app.text import heading
from workbench.app.widgets.fields import IN_ADDRESS
from workbench.app.widgets.tables import show_table
from workbench.charts import norms as charts
from workbench.logic.landscape import MAX_TABLE_ATOMS, Landscape, Section
from workbench.logic.norms import NORMS
from workbench.logic.parser import parse_formula

_HEIGHT = 370


class View(StrEnum):
    """The values stand in the address."""

    SURFACE = "Surface"
    CONTOUR = "Contour"
    SLOPES = "Slopes"
    ALL_NORMS = "All norms"
    DIFFERENCE = "Difference"
    AFTER_A_RUN = "After a run"
    QUANTIFIERS = "Quantifiers"


def _describe(section: Section, probe: list[float] | None) -> None:
    norm = section.landscape.norm
    st.latex(norm.latex)
    if probe:
        truth, slopes = section.at(*probe)
        gradient = ", ".join(f"{slope:+z.2f}" for slope in slopes)
        st.markdown(f"At the probe: truth **{truth:z.3f}**, slope **({gradient})**.")
    st.caption(norm.about)
    for trap in section.landscape.traps():
        st.warning(trap, icon=":material/warning:")


def _truth_table(landscapes: list[Landscape]) -> None:
    atoms = landscapes[0].atoms
    if len(atoms) > MAX_TABLE_ATOMS:
        return
    rows, is_true, _ = landscapes[0].corners()
    table = pd.DataFrame(rows.astype(int), columns=atoms)
    table["the formula is"] = ["true" if value else "false" for value in is_true]
    for landscape in landscapes:
        _, _, truth = landscape.corners()
        table[f"under {landscape.norm.name}"] = truth
    st.markdown("**Truth table**, and what each norm gives at its corners")
    show_table(table)


def _difference(first: Section, second: Section) -> None:
    titles = f"{first.landscape.norm.title} minus {second.landscape.norm.title}"
    st.markdown(f"**{titles}**: blue where the first finds the formula truer.")
    plot(charts.difference(first, second), "difference", SHARE)


def _one_each(view: View, sections: list[Section], probe: list[float] | None) -> None:
    """A column for each norm."""
    on_click = controls.move_probe if probe else None
    for number, (column, section) in enumerate(zip(st.columns(len(sections)), sections, strict=True), 1):
        with column.container(gap="xsmall"):
            st.markdown(f"**{section.landscape.norm.title}**")
            if view is View.SURFACE:
                figure = charts.surface(section, _HEIGHT)
            else:
                figure = charts.contour(section, _HEIGHT, probe, slopes=view is View.SLOPES)
            plot(figure, f"{view.lower()}-{number}", SHARE, on_click)
            _describe(section, probe)
    if probe:
        st.caption(
            "Arrows show where training would push. Click the map to move the probe: its path is the way downhill for the violation, 1 − truth."
        )


def _explore(snapshot: Snapshot, view: View) -> None:
    side, pictures = st.columns([1, 3], gap="large")
    with side.container(gap="xsmall"):
        formula = parse_formula(controls.ask_formula(snapshot))
        names = list(NORMS) if view is View.ALL_NORMS else controls.ask_norm_names(needs_two=view is View.DIFFERENCE)
        landscapes = [Landscape(formula, norm) for norm in controls.ask_norms(names)]
        axes, held = controls.ask_section(landscapes[0].atoms)
        probe = controls.ask_probe(axes) if view is View.SLOPES else None
    sections = [Section(landscape, axes, held) for landscape in landscapes]
    with pictures:
        if view is View.ALL_NORMS:
            by_title = {section.landscape.norm.title: section for section in sections}
            plot(charts.side_by_side(by_title), "all-norms", SHARE)
        elif view is View.DIFFERENCE:
            _difference(sections[0], sections[-1])
        else:
            _one_each(view, sections, probe)
        _truth_table(landscapes)


def show() -> None:
    snapshot = session.snapshot()
    heading(
        "Norms",
        "A norm extends a formula’s truth table to the values between false (0) and true (1), so that training has a slope to follow.",
    )
    names = [view.value for view in View]
    name = st.segmented_control(
        "View", names, default=names[0], required=True, key="view", label_visibility="collapsed", **IN_ADDRESS
    )
    match View(name):
        case View.QUANTIFIERS:
            quantifier_lab()
        case View.AFTER_A_RUN:
            after_a_run(snapshot)
        case view:
            _explore(snapshot, view)


if __name__ == "__main__":
    show()
