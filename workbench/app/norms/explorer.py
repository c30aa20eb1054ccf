"""The views that draw a formula under norms."""

from functools import partial

import pandas as pd
import streamlit as st

from workbench.app.norms import controls
from workbench.app.plot import SHARE, plot
from workbench.app.text import literal
from workbench.app.widgets.tables import show_table
from workbench.charts.norm_picture import NormView, Picture
from workbench.logic.landscape import MAX_TABLE_ATOMS, Landscape
from workbench.logic.own_norms import is_typed
from workbench.logic.syntax import Formula, Quantified, leaves


def _draw(picture: Picture, name: str) -> None:
    on_stroke = partial(controls.move_probe, picture) if picture.probe else None
    plot(picture.figure(), name, SHARE, frames=picture.frames(), on_stroke=on_stroke, description=picture.description)


def _describe(landscape: Landscape) -> None:
    if not is_typed(landscape.norm.name):
        st.latex(landscape.norm.latex)
    st.caption(landscape.norm.about)
    for trap in landscape.traps():
        st.warning(literal(trap), icon=":material/warning:")


def _one_each(picture: Picture) -> None:
    """A column for each norm."""
    for number, (column, name) in enumerate(zip(st.columns(len(picture.names)), picture.names, strict=True), 1):
        own = picture.of_one(name)
        with column.container(gap="xsmall"):
            st.markdown(f"**{literal(own.title)}**")
            _draw(own, f"{picture.view.lower()}-{number}")
            _describe(own.sections[0].landscape)
    if picture.probe:
        st.caption(
            "Arrows show where training would push. Drag the probe about the map: its path is the way downhill for the violation, 1 − truth."
        )


def _together(picture: Picture) -> None:
    """One figure for all the norms."""
    if picture.view is NormView.DIFFERENCE:
        st.markdown(f"**{literal(picture.title)}**: blue where the first finds the formula truer.")
    if picture.view is NormView.MORPH:
        st.markdown(f"**{literal(picture.title)}**: on the way, a weighted mean of the two.")
    _draw(picture, picture.view.lower().replace(" ", "-"))


def _truth_table(picture: Picture) -> None:
    landscapes = [Landscape(picture.formula, norm) for norm in picture.norms]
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
    show_table(table, file_name="truth-table.csv")


def _explain_quantifiers(asked: Formula, drawn: Formula) -> None:
    sentences = []
    if isinstance(asked, Quantified):
        sentences.append("This is the formula inside the quantifier, for one grounding: that is what a norm acts on.")
    if any(isinstance(leaf, Quantified) for leaf in leaves(drawn)):
        sentences.append("A quantified part of a formula is one atom here, with an axis or a slider of its own.")
    if sentences:
        sentences.append("**Quantifiers** shows how many groundings become one number.")
        st.info(" ".join(sentences), icon=":material/info:")


def explore(view: NormView) -> None:
    side, pictures = st.columns([1, 4], gap="medium")
    with side.container(gap="xsmall"):
        formula = controls.ask_formula()
        picture = controls.ask_picture(view, formula)
        if not picture.follows_the_hand:
            st.caption("This one takes longer, so it is drawn again when you let go of a slider.")
    with pictures.container(gap="xsmall"):
        with st.container():
            _explain_quantifiers(formula, picture.formula)
        if view in (NormView.SURFACE, NormView.CONTOUR, NormView.SLOPES):
            _one_each(picture)
        else:
            _together(picture)
        _truth_table(picture)
