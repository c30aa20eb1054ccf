"""Type a t-norm, see which axioms it breaks and where, and go on to train with it."""

import streamlit as st

from workbench.app.norms import controls
from workbench.app.plot import SHARE, plot
from workbench.charts import norm_panels
from workbench.charts import norms as charts
from workbench.charts.norm_picture import HEIGHT, NormView
from workbench.logic.axioms import TICKS, AxiomCheck, examine
from workbench.logic.landscape import Landscape, Section
from workbench.logic.own_norms import norm_named
from workbench.logic.parser import parse_formula

_EXAMPLES = (
    "(a + b) / 2",
    "a + b - 1",
    "sqrt(a * b)",
    "a * b / (2 - a - b + a * b)",
    "if(a + b > 1, min(a, b), 0)",
    "max(0, a + b - 1)",
)


def _score_it() -> None:
    st.session_state.update(view=NormView.SCORES.value, compared=True)
    st.query_params["compared"] = "true"  # Streamlit writes no control there before the second run that draws it


def _summary(verdicts: list[AxiomCheck]) -> str:
    broken = [verdict.axiom.lower() for verdict in verdicts if not verdict.holds]
    if broken:
        return f"**Not a t-norm:** it breaks {', '.join(broken)}, in the red places."
    return f"**It keeps every axiom** at the {len(TICKS)} values tried for each truth."


def own_norm() -> None:
    side, pictures = st.columns([1, 4], gap="medium")
    with side.container(gap="xsmall"):
        box = st.container()
        controls.ask_examples("tnorm", _EXAMPLES)
        with box:
            norm = norm_named(controls.ask_typed_norm())
        st.button("Score it on your rules", on_click=_score_it, icon=":material/leaderboard:", type="tertiary")
        address = {"logic": controls.YOUR_OWN, "tnorm": norm.title, "rules": "neighbours agree"}
        st.page_link("playground/page.py", label="Train with it", icon=":material/scatter_plot:", query_params=address)
        st.caption("In training, a value below 0 or undefined counts as 0, and one above 1 as 1.")
    verdicts = examine(norm.title)
    with pictures.container(gap="xsmall"):
        st.markdown(_summary(verdicts))
        surface, axioms = st.columns([2, 3])
        with surface:
            section = Section(Landscape(parse_formula("a and b"), norm), ("a", "b"), {})
            plot(charts.surface(section, HEIGHT), "own-norm", SHARE)
        with axioms:
            plot(norm_panels.broken_axioms(verdicts, HEIGHT), "axioms", SHARE)
        for verdict in verdicts:
            finding = ":green[It holds.]" if verdict.holds else f":red[Broken:] {verdict.example}."
            st.markdown(f"**{verdict.axiom}**: {verdict.meaning}. {finding}")
