"""A trained rule's groundings, on its own surface."""

import streamlit as st

from workbench.analysis.explanation import rule_points
from workbench.app.norms.controls import MAX_ATOMS, ask_section
from workbench.app.plot import SAVE, plot
from workbench.app.session import Snapshot
from workbench.charts.norms import contour
from workbench.logic.landscape import Landscape, Section
from workbench.logic.parser import parse_formula
from workbench.logic.printing import formula_latex
from workbench.rules.penalty import Penalty
from workbench.training.run import Run


def _drawable_rules(run: Run) -> dict[str, Penalty]:
    """By name, those that trained and have a formula small enough to draw."""
    trained = (penalty for penalty in run.penalties if run.weights[penalty.name])
    return {penalty.name: penalty for penalty in trained if penalty.first_formula(MAX_ATOMS)}


def _groundings(run: Run, rules: dict[str, Penalty]) -> None:
    controls, picture = st.columns([1, 3], gap="large")
    with controls:
        penalty = rules[st.selectbox("Rule", rules)]
        text, before, after = rule_points(run, penalty)
        landscape = Landscape(parse_formula(text), penalty.rule.options.make_norm())
        st.latex(formula_latex(landscape.formula))
        section = Section(landscape, *ask_section(landscape.atoms))
        st.caption(
            f"Each dot is one real grounding, under {landscape.norm.name}. Training pushes them towards the bright ground. A template’s classes are pooled, and up to 400 groundings drawn."
        )
    with picture:
        plot(contour(section, 500, groundings=(before, after)), "groundings", SAVE)


def after_a_run(snapshot: Snapshot) -> None:
    if latest := snapshot.latest_run():
        _, run = latest
        if rules := _drawable_rules(run):
            _groundings(run, rules)
            return
    st.page_link(
        "train/page.py",
        label="Train with some rules first. Their groundings then appear here, on their own surfaces",
        icon=":material/model_training:",
    )
